//! Every type reads back as the fixture wrote it.

use datac_loader::Value;
use datac_loader::schema::Kind;

use crate::golden::{held, sample, with};

#[test]
fn numbers_keep_their_whole_range() {
    let database = with(&[]);
    let get = |field| sample(&database, field);
    assert_eq!(get("flag").as_bool(), Some(true));
    let signed = ["i8", "i16", "i32", "i64"].map(|field| held!(Int, get(field)));
    assert_eq!(signed, [i8::MIN.into(), i16::MIN.into(), i32::MIN.into(), i64::MIN]);
    let unsigned = ["u8", "u16", "u32", "u64"].map(|field| held!(UInt, get(field)));
    assert_eq!(unsigned, [u8::MAX.into(), u16::MAX.into(), u32::MAX.into(), u64::MAX]);
    assert_eq!((held!(F32, get("f32")), held!(F64, get("f64"))), (0.3, -1e300));
    assert_eq!(held!(Fixed, get("fixed")).to_bits(), 429_496_730);
}

#[test]
fn a_conversion_that_would_change_a_value_gives_none() {
    let database = with(&[]);
    let get = |field| sample(&database, field);
    assert_eq!((get("u64").as_i64(), get("u64").as_u64()), (None, Some(u64::MAX)));
    assert_eq!((get("i8").as_i64(), get("i8").as_u64()), (Some(-128), None));
    assert_eq!((get("u8").as_f64(), get("f32").as_i64()), (Some(255.0), None));
    assert_eq!((get("string").as_f64(), get("u8").as_str(), get("u8").as_bool()), (None, None, None));
    assert!(
        get("stock").as_list().is_none() && get("grid").as_map().is_none() && get("u8").field("a").is_none()
    );
}

#[test]
fn strings_and_names() {
    let database = with(&[]);
    let fields = ["string", "empty", "text", "rarity", "tag", "icon", "variable", "json"];
    let json = r#"{"a":[1,true,null],"b":"x"}"#;
    let expected =
        ["héllo 世界", "", "Welcome", "epic", "Stealth.Detection.Sight", "/Game/UI/T_Sword", "level", json];
    assert_eq!(fields.map(|field| sample(&database, field).as_str().unwrap()), expected);
}

#[test]
fn times() {
    let database = with(&[]);
    assert_eq!(held!(Time, sample(&database, "time")).as_micros(), 91_800_000_000);
    assert_eq!(held!(Duration, sample(&database, "duration")).as_micros(), 5_400_180_000);
    assert_eq!(held!(Date, sample(&database, "date")).unix_days(), 19_782);
    assert_eq!(held!(DateTime, sample(&database, "datetime")).unix_micros(), -500_000);
}

#[test]
fn null_is_not_zero() {
    let database = with(&[]);
    assert!(sample(&database, "absent").is_null());
    assert_eq!(sample(&database, "zero").as_i64(), Some(0));
}

#[test]
fn an_enum_is_stored_by_its_first_name_and_flags_by_number() {
    let database = with(&[]);
    let epic = held!(Enum, sample(&database, "rarity"));
    assert_eq!(epic.value(), datac_loader::format::name_id("legendary") as i32);
    let flags = held!(Flags, sample(&database, "elements"));
    assert_eq!(flags.bits(), 1 | 1 << 63);
    assert!(flags.iter().map(|member| member.name()).eq(["fire", "void"]));
}

#[test]
fn lists_and_maps() {
    let database = with(&[]);
    let grid = sample(&database, "grid").as_list().unwrap();
    let numbers =
        |line: Value<'_>| line.as_list().unwrap().iter().map(|cell| cell.as_i64().unwrap()).collect();
    assert_eq!(grid.iter().map(numbers).collect::<Vec<Vec<_>>>(), [vec![1, 2], vec![], vec![3]]);
    assert!(grid.get(1).unwrap().as_list().unwrap().is_empty() && grid.get(3).is_none());

    let stock = sample(&database, "stock").as_map().unwrap();
    let entries = stock.iter().map(|(key, count)| (key.field("id").unwrap().as_str(), count.as_i64()));
    assert!(entries.eq([(Some("ore"), Some(-2)), (Some("sword"), Some(7))]));
    assert_eq!((stock.len(), stock.is_empty(), stock.entry(1).unwrap().1.as_i64()), (2, false, Some(7)));
    assert!(stock.entry(2).is_none());
}

#[test]
fn structs_nest_and_recurse() {
    let database = with(&[]);
    assert_eq!(sample(&database, "drop").field("weight").unwrap().as_i64(), Some(3));
    let bonus = sample(&database, "bonus").as_record().unwrap();
    assert_eq!(bonus.info().name(), "Drop");
    assert_eq!(
        bonus.field_at(1).map(|(field, value)| (field.name(), value.as_i64())),
        Some(("weight", Some(9)))
    );
    assert!(bonus.field_at(2).is_none() && bonus.field("nothing").is_none());
    let trees = std::iter::successors(Some(sample(&database, "tree")), |tree| {
        tree.field("children")?.as_list()?.get(0)
    });
    assert!(trees.map(|tree| tree.field("label").unwrap().as_str().unwrap()).eq(["root", "branch", "leaf"]));
}

#[test]
fn a_union_shows_its_variant() {
    let database = with(&[]);
    let effects = sample(&database, "effects").as_list().unwrap();
    let Some(Value::Union(union, variant, heal)) = effects.get(0) else { panic!("not a union") };
    assert_eq!((union.name(), union.tag(), variant.name()), ("Effect", Some("type"), "heal"));
    assert_eq!(heal.field("amount").unwrap().as_i64(), Some(-5));
    let granted = effects.get(1).unwrap().field("item").unwrap();
    assert_eq!(granted.field("price").unwrap().as_i64(), Some(100));
}

#[test]
fn a_reference_knows_which_of_its_tables_it_is_in() {
    let database = with(&[]);
    let either = sample(&database, "either").as_list().unwrap().iter().map(|value| held!(Ref, value));
    let found = either.map(|link| (link.table().info().name(), link.row().unwrap().key().as_str().unwrap()));
    assert!(found.eq([("gates", "lucky"), ("items", "ore")]));
}

#[test]
fn a_local_leads_to_its_element() {
    let database = with(&[]);
    let start = held!(Local, sample(&database, "start"));
    assert_eq!(start.key().as_str(), Some("hello"));
    let next = start.element().field("next").unwrap();
    assert_eq!(next.field("line").unwrap().as_str(), Some("Farewell"));
    assert!(next.field("next").unwrap().is_null());
}

#[test]
fn the_schema_describes_the_build() {
    let database = with(&[]);
    let schema = database.schema();
    let names = ["items", "levels", "zones", "prices", "offers", "gates", "sample"];
    assert!(schema.tables().map(|table| table.name()).eq(names));
    assert!(schema.tables().filter(|table| table.is_single()).map(|table| table.name()).eq(["sample"]));
    assert!(
        schema.variables().map(|field| field.name()).eq(["level", "met", "luck", "gold", "rank", "owned"])
    );

    let prices = database.table("prices").unwrap().info();
    assert!(prices.key_fields().map(|field| field.name()).eq(["item", "rarity", "level"]));
    assert!(prices.key_columns().map(|column| column.ty().kind()).eq([Kind::String, Kind::Enum, Kind::I16]));
    assert!(prices.indexes().map(|(field, columns)| (field.name(), columns.len())).eq([("gold", 1)]));

    let stock = database.table("sample").unwrap().info().row().field("stock").unwrap().ty();
    assert_eq!((stock.kind(), stock.size(), stock.element().unwrap().kind()), (Kind::Map, 8, Kind::I16));
    assert!(stock.key().unwrap().tables().map(|table| table.name()).eq(["items"]));

    let choice = |name| schema.choices().find(|choice| choice.name() == name).unwrap();
    assert!(choice("Element").is_numbered() && !choice("Rarity").is_numbered());
    assert_eq!(choice("Element").member_with_value(63).unwrap().name(), "void");
    assert_eq!(choice("Effect").member("grant").unwrap().structure().size(), 6);
}

#[test]
fn a_first_name_still_finds_what_was_renamed() {
    let database = with(&[]);
    let ore = database.table("things").unwrap().get("ore").unwrap();
    assert_eq!(ore.field("cost").unwrap().as_i64(), Some(5));
    assert!(ore.table().index("cost").is_some() && database.table("nothing").is_none());
    let rarity = ore.record().info().field("rarity").unwrap().ty().choice().unwrap();
    assert_eq!(rarity.member("legendary").unwrap().name(), "epic");
}
