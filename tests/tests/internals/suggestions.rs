//! The nearest name to a misspelt one.

use datac_schema::suggest::{Suggester, nearest};

#[test]
fn suggests_only_what_is_near() {
    let names = ["iron_sword", "iron_shield", "rat"];
    assert_eq!(nearest("iron_swrod", names), Some("iron_sword"));
    assert_eq!(nearest("IronSword", names), Some("iron_sword"));
    assert_eq!(nearest("ratt", names), Some("rat"));
    assert_eq!(nearest("dragon", names), None);
    assert_eq!(nearest("x", ["y"]), None);
}

#[test]
fn finds_a_slip_at_either_end_among_many_names() {
    let names: Vec<String> = (0..5000).map(|n| format!("item_{n:05}_sword")).collect();
    let suggester = Suggester::new(names.iter().map(String::as_str));
    assert_eq!(suggester.nearest("itme_01234_sword"), Some("item_01234_sword"));
    assert_eq!(suggester.nearest("item_01234_swrod"), Some("item_01234_sword"));
}

#[test]
fn a_slip_is_one_edit() {
    use datac_schema::suggest::is_slip;
    assert!(["sped", "speeed", "spede", "spead", "spéed"].iter().all(|slip| is_slip(slip, "speed")));
    assert!(!is_slip("speed", "speed") && !is_slip("min_speed", "max_speed") && !is_slip("tier1", "tier2"));
}
