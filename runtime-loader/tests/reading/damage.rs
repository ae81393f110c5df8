//! Whatever the bytes, no accessor panics or hangs. The crate forbids `unsafe`, so a read outside them
//! would be a panic too.

use datac_loader::{Database, Error, Pack, PackSet};

use crate::golden::*;
use crate::walk::Walk;

const PACKS: [&[u8]; 5] = [BASE, ISLES, PEAKS, BASE_FR, ISLES_FR];

/// Mounts as many as will, and reads everything.
fn read(packs: [&[u8]; 5]) -> Option<Walk> {
    let mut database = Database::open(packs[0]).ok()?;
    let mut walk = Walk::default();
    for pack in &packs[1..] {
        walk.steps += usize::from(database.mount(pack).is_ok());
    }
    walk.database(&database);
    Some(walk)
}

/// Calls `read` with a small change and a large one at each position.
fn alter(sound: &[u8], mut read: impl FnMut(&[u8])) {
    let mut bytes = sound.to_vec();
    for (position, &byte) in sound.iter().enumerate() {
        for other in [byte ^ (1 << (position % 3)), !byte] {
            bytes[position] = other;
            read(&bytes);
        }
        bytes[position] = byte;
    }
}

#[test]
fn any_alignment_reads_the_same() {
    let expected = read(PACKS).unwrap();
    assert!(expected.steps > 150, "the walk reached only {} values", expected.steps);
    for shift in 1..=16 {
        let shifted = PACKS.map(|pack| [&[0; 16][..shift], pack].concat());
        assert_eq!(read(shifted.each_ref().map(|bytes| &bytes[shift..])).unwrap().hash(), expected.hash());
    }
}

#[test]
fn any_byte_of_any_pack_may_be_altered() {
    let sound = read(PACKS).unwrap().hash();
    for which in 0..PACKS.len() {
        let (mut tried, mut noticed) = (0, 0);
        alter(PACKS[which], |damaged| {
            let mut packs = PACKS;
            packs[which] = damaged;
            tried += 1;
            noticed += usize::from(read(packs).is_none_or(|walk| walk.hash() != sound));
        });
        assert!(noticed * 3 > tried, "the walk saw {noticed} of {tried} changes to pack {which}");
    }
}

/// An offset or a count near its limit overflows where `usize` is 32 bits, and several at once form loops.
#[test]
fn whole_words_may_be_altered_several_at_once() {
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % below
    };
    for _ in 0..1000 {
        let mut packs = PACKS.map(<[u8]>::to_vec);
        for _ in 0..=random(12) {
            let pack = &mut packs[random(9).saturating_sub(4)];
            let word =
                [0, 1, u32::MAX, u32::MAX - 7, 1 << 31, i32::MAX as u32, random(600) as u32][random(7)];
            let position = 24 + random(pack.len() - 28);
            pack[position..][..4].copy_from_slice(&word.to_le_bytes());
        }
        read(packs.each_ref().map(Vec::as_slice));
    }
}

#[test]
fn a_cut_or_extended_file_is_refused() {
    for pack in PACKS {
        for len in 0..pack.len() {
            let expected = if len < 8 { Error::NotAPack } else { Error::WrongSize };
            assert_eq!(Pack::open(&pack[..len]).err(), Some(expected));
        }
        assert_eq!(Pack::open(&[pack, &[0]].concat()).err(), Some(Error::WrongSize));
    }
    assert!((0..SET.len()).all(|len| PackSet::open(&SET[..len]).is_err()));
}

/// With its size mended a cut pack opens, and its root is whatever lies at the cut.
#[test]
fn a_cut_pack_that_claims_its_size_is_safe() {
    for which in 0..PACKS.len() {
        for len in 24..PACKS[which].len() {
            let mut cut = PACKS[which][..len].to_vec();
            cut[16..24].copy_from_slice(&(len as u64).to_le_bytes());
            assert_eq!(Pack::open(&cut).is_ok(), len >= 160);
            let mut packs = PACKS;
            packs[which] = &cut;
            read(packs);
        }
    }
}

#[test]
fn any_byte_of_the_set_may_be_altered() {
    let mut opened = 0;
    alter(SET, |damaged| {
        opened += PackSet::open(damaged).map_or(0, |set| {
            Walk::default().set(set);
            1
        });
    });
    assert!(opened > SET.len());
}

#[cfg(feature = "verify")]
#[test]
fn verify_notices_every_change() {
    assert_eq!(PACKS.map(|pack| Pack::open(pack).and_then(Pack::verify)), [Ok(()); 5]);
    alter(ISLES, |damaged| assert!(Pack::open(damaged).and_then(Pack::verify).is_err()));
    assert_eq!(PackSet::open(SET).and_then(PackSet::verify), Ok(()));
    alter(SET, |damaged| assert!(PackSet::open(damaged).and_then(PackSet::verify).is_err()));
}
