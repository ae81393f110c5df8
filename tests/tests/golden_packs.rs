//! The packs that the loader's own tests read are what the compiler writes today.

use std::fs;

use datac_loader::PackSet;
use datac_loader::format::VERSION;
use datac_tests::{Project, repository};

/// The set has gained sections since, and lists packs with the same digests.
#[test]
fn the_golden_packs_match_a_fresh_build() {
    let tests = repository().join("runtime-loader/tests");
    let project = Project::copy_of(&tests.join("fixture"));
    let listed = |set: Vec<u8>| {
        let entries = PackSet::open(&set).unwrap().packs();
        Vec::from_iter(entries.map(|entry| (entry.to_string(), entry.digest(), entry.is_streamed())))
    };
    let golden = fs::read(tests.join(format!("golden/v{VERSION}/packs.set"))).unwrap();
    assert_eq!(listed(project.build().read("out/default/packs.set")), listed(golden));
}
