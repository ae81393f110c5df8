//! Rows by key, position, handle and index.

use std::ops::Bound;

use datac_loader::{Fixed, Handle, Table};

use crate::golden::{ISLES, PEAKS, held, item, keys, with};

fn rarity(table: Table<'_>, name: &str) -> i32 {
    table.info().row().field("rarity").unwrap().ty().choice().unwrap().member(name).unwrap().value()
}

#[test]
fn every_row_is_found_by_its_key_its_position_and_its_handle() {
    let database = with(&[ISLES, PEAKS]);
    for table in database.tables() {
        assert_eq!((table.rows().count(), table.is_empty()), (table.len(), false));
        assert!(table.row(table.len()).is_none() && table.row(usize::MAX).is_none());
        for (position, row) in table.into_iter().enumerate() {
            assert_eq!(table.row(position).unwrap().key(), row.key());
            let by_handle = row.handle().and_then(|handle| table.resolve(handle));
            let expected = Some(row.key()).filter(|key| key.parts().len() > 0);
            assert_eq!(
                [table.get(row.key()), by_handle].map(|found| found.map(|row| row.key())),
                [expected; 2]
            );
        }
    }
}

#[test]
fn string_keys_match_exactly() {
    let database = with(&[]);
    let items = database.table("items").unwrap();
    assert_eq!(keys(items.get("épée")), "épée");
    assert!(["", "Sword", "swor", "swords", "cutlass"].iter().all(|&key| items.get(key).is_none()));
    assert!(items.get(0).is_none() && items.get(("sword", 1)).is_none());
}

#[test]
fn integer_keys_match_by_value_whatever_their_type() {
    let database = with(&[]);
    let (levels, zones) = (database.table("levels").unwrap(), database.table("zones").unwrap());
    assert_eq!(keys([levels.get(-1i64), levels.get(0u8), levels.get(1)].map(Option::unwrap)), "-1 0 1");
    assert!([-2, 2, 255, 1 << 32, i64::MIN].iter().all(|&key| levels.get(key).is_none()));
    assert!(levels.get(u64::MAX).is_none() && levels.get("0").is_none());
    assert_eq!(zones.get(u64::MAX).unwrap().key().as_int(), Some(u64::MAX.into()));
    assert!(zones.get(7u8).is_some() && zones.get(-1).is_none() && zones.get(8).is_none());
}

#[test]
fn a_composite_key_needs_every_part() {
    let database = with(&[]);
    let prices = database.table("prices").unwrap();
    let rare = rarity(prices, "rare");
    assert_eq!(prices.get(("sword", rare, -3)).unwrap().field("gold").unwrap().as_f64(), Some(0.5));
    assert!(prices.get(("sword", rare, 2)).is_none() && prices.get(("sword", rare)).is_none());

    let texts = prices.info().key_columns().zip(["ore", "common", "2"]);
    let parts: Vec<_> = texts.map(|(column, text)| column.parse(text).unwrap()).collect();
    let offered = held!(Ref, database.table("offers").unwrap().row(1).unwrap().field("price").unwrap());
    assert_eq!(prices.get(&parts[..]).unwrap().key(), offered.key());
}

/// Save files hold these bytes.
#[test]
fn a_handle_is_the_same_everywhere() {
    let database = with(&[ISLES]);
    let handle = item(&database, "pearl").handle().unwrap();
    assert_eq!(u128::from_le_bytes(handle.to_bytes()), 0x016d_ebfb_ffe0_13ce_b703_6ae5_d5b2_ddd4);
    let (handle, later) = (Handle::from_bytes(handle.to_bytes()), with(&[ISLES, PEAKS]));
    assert_eq!(keys(later.table("items").unwrap().resolve(handle)), "pearl");
    assert!(later.table("gates").unwrap().resolve(handle).is_none());
    assert!(with(&[]).table("items").unwrap().resolve(handle).is_none());
}

#[test]
fn an_index_merges_chunks_and_leaves_out_nulls() {
    let database = with(&[ISLES, PEAKS]);
    let items = database.table("items").unwrap();
    let price = items.index("price").unwrap();
    assert_eq!(keys(price.range::<u32>(..)), "ore cutlass sword pearl crown");
    assert_eq!(keys(price.equal(100)), "sword pearl");
    assert_eq!(keys(price.range(5..100)), "ore cutlass");
    assert_eq!(keys(price.range((Bound::Excluded(5), Bound::Included(100)))), "cutlass sword pearl");
    assert_eq!(keys(price.range(99.5..)), "sword pearl crown");
    assert_eq!(keys(price.equal(6).chain(price.range(..-1)).chain(price.range(901..))), "");
    assert_eq!(keys(price.range((Bound::Included(100), Bound::Included(5)))), "");
    assert!(items.index("name").is_none() && items.index("nothing").is_none());
}

#[test]
fn an_index_takes_every_kind_of_value() {
    let database = with(&[ISLES, PEAKS]);
    let index = |table, field| database.table(table).unwrap().index(field).unwrap();
    let epic = rarity(database.table("items").unwrap(), "epic");
    assert_eq!(keys(index("items", "rarity").equal(epic)), "épée pearl crown");
    assert_eq!(keys(index("items", "made_from").equal("ore")), "sword épée");
    assert_eq!(keys(index("items", "made_from").equal(item(&database, "pearl").key())), "crown");
    assert_eq!(keys(index("zones", "name").range("h".."n")), "7 4000");
    assert_eq!(index("prices", "gold").range(Fixed::ZERO..Fixed::ONE).count(), 1);
}

#[test]
fn a_float_is_compared_at_the_width_of_its_field() {
    let database = with(&[ISLES, PEAKS]);
    let mass = database.table("items").unwrap().index("mass").unwrap();
    assert_eq!([keys(mass.equal(0.1f32)), keys(mass.equal(0.1f64))], ["ore pearl"; 2]);
    assert_eq!(keys(mass.range(..=0.1)), "ore pearl");
    assert_eq!(keys(mass.equal(2)), "crown");
    assert_eq!(keys(mass.equal(f64::NAN)), "");
}

#[test]
fn the_first_parts_of_a_composite_value_find_all_that_share_them() {
    let database = with(&[]);
    let offers = database.table("offers").unwrap().index("price").unwrap().equal("sword");
    let mut stocks: Vec<_> = offers.map(|row| row.field("stock").unwrap().as_i64().unwrap()).collect();
    stocks.sort_unstable();
    assert_eq!(stocks, [1, 3]);
}
