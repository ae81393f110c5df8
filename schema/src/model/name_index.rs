//! Finds an enum's member, a variant or a field by any of its spellings, however many there are.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::Name;
use crate::names::normal_form;

/// The positions that answer to each spelling. It is filled on first use, once the names are all known.
#[derive(Clone, Debug, Default)]
pub(crate) struct NameIndex(OnceLock<HashMap<String, Vec<usize>>>);

impl NameIndex {
    pub(super) fn get<Spellings: Iterator<Item = String>>(
        &self,
        spelling: &str,
        spellings_by_position: impl Iterator<Item = Spellings>,
    ) -> &[usize] {
        let index = self.0.get_or_init(|| {
            let mut index: HashMap<String, Vec<usize>> = HashMap::default();
            for (position, spellings) in spellings_by_position.enumerate() {
                for spelling in spellings {
                    let positions = index.entry(spelling).or_default();
                    if positions.last() != Some(&position) {
                        positions.push(position);
                    }
                }
            }
            index
        });
        index.get(spelling).map_or(&[], Vec::as_slice)
    }
}

/// The names of an enum's members or a union's variants.
#[derive(Clone, Debug, Default)]
pub(crate) struct Choices {
    exact: NameIndex,
    lower: NameIndex,
    former: NameIndex,
}

impl Choices {
    /// The position of the name that `text` spells: exactly, else ignoring case, else as it once was.
    #[inline]
    pub(super) fn find<'a>(
        &self,
        names: impl ExactSizeIterator<Item = &'a Name> + Clone,
        text: &str,
    ) -> Option<usize> {
        /// So few are quicker to compare than to hash.
        const FEW: usize = 8;
        let exact = match names.len() {
            ..=FEW => names.clone().position(|name| name.text == text),
            _ => self
                .exact
                .get(text, names.clone().map(|name| [name.text.clone()].into_iter()))
                .first()
                .copied(),
        };
        exact.or_else(|| {
            let lower = normal_form(text).to_lowercase();
            let only = |positions: &[usize]| if let [only] = positions { Some(*only) } else { None };
            let current = names.clone().map(|name| [name.text.to_lowercase()].into_iter());
            let former = names.map(|name| name.was.iter().map(|old| old.to_lowercase()));
            only(self.lower.get(&lower, current)).or_else(|| only(self.former.get(&lower, former)))
        })
    }
}
