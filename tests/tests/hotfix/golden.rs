//! Patches and an index of format 1, which every later release must still apply. Never make them again.

use datac_tests::{Project, repository};

use crate::studio::{Studio, says};

#[test]
fn files_of_the_first_format_still_apply() {
    let studio = Studio(Project::copy_of(&repository().join("tests/tests/hotfix/golden")));
    let mut base = "shipped";
    for (patch, damage) in [("1-daily", 35), ("2-spare", 40), ("3-daily", 666)] {
        let keys = "--pub daily.pub --pub spare.pub";
        studio.hotfix(&format!("apply --base {base} --patch {patch}.patch {keys} --output {patch}")).exits(0);
        assert_eq!(studio.damage(patch), damage);
        base = patch;
    }
    says(
        studio.hotfix("pull --channel channel --base shipped --pub daily.pub --store store"),
        0,
        "version 1",
    );
    assert_eq!(studio.damage("store"), 40);
}
