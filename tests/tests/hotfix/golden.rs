//! Keys, patches, a channel and a store of format 1, which every later release must still open. Never make
//! them again. The secret key signs nothing but these.

use datac_loader::hotfix::Store;
use datac_tests::{Project, repository};

use super::studio::{Studio, says};

const KEYS: &str = "--pub daily.pub --pub spare.pub";

fn golden() -> Studio {
    Studio(Project::copy_of(&repository().join("tests/tests/hotfix/golden")))
}

#[test]
fn patches_of_the_first_format_still_apply() {
    let (studio, mut base) = (golden(), "shipped");
    for (patch, damage) in [("1-daily", 35), ("2-spare", 40), ("3-daily", 666)] {
        studio.hotfix(&format!("apply --base {base} --patch {patch}.patch {KEYS} --output {patch}")).exits(0);
        assert_eq!(studio.damage(patch), damage);
        base = patch;
    }
}

#[test]
fn a_channel_and_a_store_of_the_first_format_carry_on() {
    let studio = golden();
    let pull =
        |store: &str| studio.hotfix(&format!("pull --channel channel --base shipped {KEYS} --store {store}"));
    let store = Store::open(studio.path("store"), studio.path("shipped")).unwrap();
    assert_eq!((store.version(), store.set_aside(), store.channel()), (1, None, Some("channel")));
    store.build().unwrap().verify().unwrap();
    says(pull("fresh"), 0, "version 2");
    assert_eq!(studio.damage("fresh"), 40);

    studio.hotfix("rollback --channel channel --to 1 --key daily").exits(0);
    says(pull("fresh"), 0, "version 3");
    assert_eq!(studio.damage("fresh"), 35);

    studio.with_damage("today", 50);
    studio.hotfix("publish --channel channel --base shipped --build today --key daily").exits(0);
    says(pull("store"), 0, "version 4");
    assert_eq!(studio.damage("store"), 50);
}
