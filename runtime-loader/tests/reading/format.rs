//! The golden values in docs/pack-format.md that other readers check themselves against.

use datac_loader::format::{fill_key_slots, key_hash, key_slot_count, name_id};

use crate::golden::BASE;

fn holds(pack: &[u8], wanted: &[u8]) -> bool {
    pack.windows(wanted.len()).any(|bytes| bytes == wanted)
}

#[test]
fn hashes() {
    assert_eq!(name_id("legendary"), 0xB8D0_B3D2_6B95_C9DB);
    assert_eq!(key_hash(&["sword".into()]), 0xE088_A679_57AF_375D);
    assert_eq!(key_hash(&["sword".into(), (-3).into()]), 0x06E9_4948_AC5F_A87D);
    assert_eq!(key_hash(&[(-3).into()]), -3i64 as u64);
}

#[test]
fn key_slots() {
    let mut slots = vec![0; key_slot_count(3) * 4];
    assert!(fill_key_slots(&mut slots, 0, 3, |row| key_hash(&[
        ["sword", "ore", "épée"][row as usize].into()
    ])));
    assert_eq!((slots.len(), &slots[4..8]), (20, &0x56E7_F785_u32.to_le_bytes()[..]));
    assert!(holds(BASE, &slots));
}

#[test]
fn a_condition_s_code() {
    assert!(holds(BASE, b"\x06\x05\0level\x03\x0A\0\0\0\0\0\0\0\x2A\x06\x03\0met\x2B"));
}
