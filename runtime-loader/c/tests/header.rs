//! `include/datac.h` is what cbindgen makes of the sources.

use std::path::Path;

#[test]
fn the_header_is_up_to_date() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let bindings =
        cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs")).generate();
    let mut fresh = Vec::new();
    bindings.unwrap().write(&mut fresh);
    let (fresh, path) = (String::from_utf8(fresh).unwrap(), folder.join("include/datac.h"));
    if std::env::var_os("DATAC_BLESS").is_some() {
        std::fs::write(&path, &fresh).unwrap();
    }
    let committed = std::fs::read_to_string(&path).unwrap();
    assert!(
        committed.lines().eq(fresh.lines()),
        "datac.h is stale: run `DATAC_BLESS=1 cargo test -p datac-c`"
    );
}
