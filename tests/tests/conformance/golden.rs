//! Code that the first release generated, as games have it, still compiles and reads today's packs.
//! Never generate the files in `golden/v1` again.

use datac_tests::Project;

use crate::suite::{Suite, assert_same, compile_drivers, folder, run_drivers};

#[test]
fn code_of_the_first_format_still_reads_everything() {
    let script = "open base.pack mount dlc.pack mount sequel.pack mount base.fr.pack rows queries constants";
    let generated = Project::copy_of(&folder().join("golden/v1"));
    let found = run_drivers(&compile_drivers(&generated.path(""), false), &Suite::get().packs(), script);
    assert_same("the first release's code", &Suite::get().run(script), &found);
}
