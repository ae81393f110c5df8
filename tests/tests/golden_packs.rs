//! The packs that the loader's own tests read are what the compiler writes today.

use std::fs;

use datac_loader::format::VERSION;
use datac_tests::{Project, repository};

const FILES: [&str; 7] =
    ["packs.set", "base.pack", "base.fr.pack", "isles.pack", "isles.fr.pack", "peaks.pack", "peaks.fr.pack"];

#[test]
fn the_golden_packs_match_a_fresh_build() {
    let tests = repository().join("runtime-loader/tests");
    let project = Project::copy_of(&tests.join("fixture"));
    project.build();
    let golden = tests.join(format!("golden/v{VERSION}"));
    for file in FILES {
        let fresh = project.read(format!("out/default/{file}"));
        if std::env::var_os("DATAC_BLESS").is_some() {
            fs::create_dir_all(&golden).unwrap();
            fs::write(golden.join(file), &fresh).unwrap();
        }
        assert!(
            fs::read(golden.join(file)).is_ok_and(|bytes| bytes == fresh),
            "{file} is not what it was. If games that have shipped can still read it, run \
             `DATAC_BLESS=1 cargo test -p datac-tests golden_packs`; if not, it needs a new format version"
        );
    }
}
