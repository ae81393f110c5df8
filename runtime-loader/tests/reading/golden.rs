//! The golden build, and short ways into it.

use datac_loader::{Database, Row, Value};

pub const SET: &[u8] = include_bytes!("../golden/v1/packs.set");
pub const BASE: &[u8] = include_bytes!("../golden/v1/base.pack");
pub const ISLES: &[u8] = include_bytes!("../golden/v1/isles.pack");
pub const PEAKS: &[u8] = include_bytes!("../golden/v1/peaks.pack");
pub const BASE_FR: &[u8] = include_bytes!("../golden/v1/base.fr.pack");
pub const ISLES_FR: &[u8] = include_bytes!("../golden/v1/isles.fr.pack");

/// `base`, and then these.
pub fn with<'a>(packs: &[&'a [u8]]) -> Database<'a> {
    let mut database = Database::open(BASE).unwrap();
    packs.iter().for_each(|pack| database.mount(pack).unwrap());
    database
}

/// A field of the table that has one of every type.
pub fn sample<'a>(database: &'a Database<'_>, field: &str) -> Value<'a> {
    database.table("sample").unwrap().row(0).unwrap().field(field).unwrap()
}

pub fn item<'a>(database: &'a Database<'_>, key: &str) -> Row<'a> {
    database.table("items").unwrap().get(key).unwrap()
}

/// The rows' keys, with spaces between.
pub fn keys<'a>(rows: impl IntoIterator<Item = Row<'a>>) -> String {
    rows.into_iter().map(|row| row.key().to_string()).collect::<Vec<_>>().join(" ")
}

/// What a value holds, where it must be of this variant.
macro_rules! held {
    ($variant:ident, $value:expr) => {
        match $value {
            datac_loader::Value::$variant(held) => held,
            _ => panic!("{} is not a {}", stringify!($value), stringify!($variant)),
        }
    };
}
pub(crate) use held;
