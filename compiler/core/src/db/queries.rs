//! The three kinds of query. Each is a plain function under `#[apply(...)]`, and its callers get a
//! reference to the remembered result.

/// Remembered for as long as the process lives and nothing that it read changes.
macro_rules! query {
    ($(#[$doc:meta])* $vis:vis fn $name:ident($db:ident: &dyn Db $(, $arg:ident: $ty:ty)* $(,)?) -> $out:ty $body:block) => {
        $(#[$doc])*
        $vis fn $name($db: &dyn Db $(, $arg: $ty)*) -> &$out {
            $crate::db::memo!(memo($db $(, $arg: $ty)*) -> $out = $crate::db::traced(|| $body));
            memo($db, $db.root() $(, $arg)*).read()
        }
    };
}

/// Also kept in the cache, for later runs.
macro_rules! kept_query {
    ($(#[$doc:meta])* $vis:vis fn $name:ident($db:ident: &dyn Db $(, $arg:ident: $ty:ty)* $(,)?) -> $out:ty $body:block) => {
        $(#[$doc])*
        $vis fn $name($db: &dyn Db $(, $arg: $ty)*) -> &$out {
            $crate::db::memo!(memo($db $(, $arg: $ty)*) -> $out = {
                let query = datac_host::fingerprint::Fingerprint::of(&(module_path!(), stringify!($name) $(, &$arg)*));
                $crate::db::kept($db, query, || $body)
            });
            memo($db, $db.root() $(, $arg)*).read()
        }
    };
}

/// For a value that most edits leave as it is, such as a table's keys. Its readers depend on its hash, which
/// the cache keeps, and not on what it read. The hash must cover all that a reader can see of the value.
macro_rules! boundary_query {
    ($(#[$doc:meta])* $vis:vis fn $name:ident($db:ident: &dyn Db $(, $arg:ident: $ty:ty)* $(,)?) -> $out:ty $body:block) => {
        $(#[$doc])*
        $vis fn $name($db: &dyn Db $(, $arg: $ty)*) -> &$out {
            use datac_host::fingerprint::Fingerprint;
            use $crate::db::{Boundary, Read, kept, memo, traced};

            const NAME: &str = concat!(module_path!(), "::", stringify!($name));
            memo!(value($db $(, $arg: $ty)*) -> $out = traced(|| $body));
            memo!(hash($db $(, $arg: $ty)*) -> Fingerprint = {
                let arguments = postcard::to_stdvec(&($(&$arg,)*)).expect("ids and paths can be written");
                let work = || Fingerprint::of(value($db, $db.root() $(, $arg)*).read());
                kept($db, Fingerprint::of(&(NAME, &arguments)), work)
                    .map_read(|&value| Read::Boundary { name: NAME, arguments, value })
            });
            inventory::submit!(Boundary {
                name: NAME,
                fingerprint: |db, arguments| {
                    let ($($arg,)*) = postcard::from_bytes::<($($ty,)*)>(arguments).ok()?;
                    Some(*hash(db, db.root() $(, $arg)*).read())
                },
            });
            let result = value($db, $db.root() $(, Clone::clone(&$arg))*);
            match $db.cache() {
                Some(_) => result.read_through(hash($db, $db.root() $(, $arg)*)),
                None => result.read(),
            }
        }
    };
}

macro_rules! memo {
    ($name:ident($db:ident $(, $arg:ident: $ty:ty)*) -> $out:ty = $traced:expr) => {
        #[salsa::tracked]
        fn $name($db: &dyn Db, _root: $crate::db::Root $(, $arg: $ty)*) -> $crate::db::Traced<$out> {
            $traced
        }
    };
}

pub(crate) use boundary_query;
pub(crate) use kept_query;
pub(crate) use memo;
pub(crate) use query;
