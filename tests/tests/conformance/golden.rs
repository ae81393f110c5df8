//! What the first release wrote, as games have it, works with what today's writes. Never make the files in
//! `golden/v1` again.

use datac_tests::Project;

use super::suite::{Suite, assert_same, compile_drivers, folder, run_drivers};

const SCRIPT: &str = "open base.pack mount dlc.pack mount sequel.pack mount base.fr.pack \
    check packs.set dlc.pack rows queries constants";

#[test]
fn code_of_the_first_format_still_reads_everything() {
    let generated = Project::copy_of(&folder().join("golden/v1/code"));
    let found = run_drivers(&compile_drivers(&generated.path(""), false), &Suite::get().packs(), SCRIPT);
    assert_same("the first release's code", &Suite::get().run(SCRIPT), &found);
}

#[test]
fn packs_of_the_first_format_still_read_whole() {
    let found = Suite::get().run_in(&folder().join("golden/v1/packs"), SCRIPT);
    assert_same("the first release's packs", &Suite::get().run(SCRIPT), &found);
}
