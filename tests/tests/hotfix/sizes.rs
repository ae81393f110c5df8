//! The sizes that patches must stay under. The benchmark holds them to the same goals at 100,000 rows.

use datac_tests::edits::{EDITS, Goal, Shipped};

#[test]
fn patches_meet_their_goals() {
    let shipped = Shipped::new(3000);
    for edit in EDITS {
        let size = shipped.patch(edit);
        let most = match edit.goal {
            Some(Goal::Bytes(most)) => Some(most),
            // A table this small leaves the signature and the digests a share that is out of proportion.
            Some(Goal::TimesBsdiff(times)) => {
                shipped.bsdiff().map(|peer| (times * peer as f64) as usize + 300)
            }
            None => None,
        };
        assert!(most.is_none_or(|most| size <= most), "{}: {size} bytes, against {most:?}", edit.name);
    }
}
