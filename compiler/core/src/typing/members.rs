//! Matches a source's names to fields. Rows mostly repeat one order of names, so each name remembers the
//! one that followed it.

use datac_read::At;
use datac_schema::model::{Schema, StructId};
use datac_schema::names::loose;
use datac_schema::suggest::nearest;
use foldhash::HashMap;

use super::Reading;
use super::shortcuts::Shortcut;

/// A name that a source has used in some struct.
pub(super) struct Member {
    name: String,
    pub(super) loose: String,
    /// The positions of the fields that read it.
    pub(super) fields: Vec<usize>,
    /// Where one field alone reads it, and has a shortcut.
    pub(super) shortcut: Option<(usize, Shortcut)>,
    next: usize,
}

/// Each struct's names start from an entry of their own, which matches nothing.
#[derive(Default)]
pub(super) struct Members {
    all: Vec<Member>,
    starts: Vec<Option<usize>>,
    by_name: HashMap<(StructId, String), usize>,
    /// Which fields have been given, for each record that is open.
    pub(super) given: Vec<bool>,
    /// The place of the member that holds Unreal's name for the row in hand, if no field is to read it.
    pub(super) passed_over: Option<At>,
}

impl Members {
    /// What comes before a struct's first name.
    #[inline]
    pub(super) fn start(&mut self, id: StructId) -> usize {
        if self.starts.len() <= id.index() {
            self.starts.resize(id.index() + 1, None);
        }
        *self.starts[id.index()].get_or_insert_with(|| {
            self.all.push(Member {
                name: String::new(),
                loose: String::new(),
                fields: Vec::new(),
                shortcut: None,
                next: usize::MAX,
            });
            self.all.len() - 1
        })
    }

    #[inline]
    pub(super) fn after(
        &mut self,
        previous: usize,
        name: &str,
        reading: &Reading<'_>,
        id: StructId,
    ) -> usize {
        let guess = self.all[previous].next;
        if self.all.get(guess).is_none_or(|member| !is_same_name(&member.name, name)) {
            self.all[previous].next = self.find(name, reading, id);
            return self.all[previous].next;
        }
        guess
    }

    #[cold]
    fn find(&mut self, name: &str, reading: &Reading<'_>, id: StructId) -> usize {
        *self.by_name.entry((id, name.to_owned())).or_insert_with(|| {
            let fields = reading.schema[id].fields_reading(name).to_vec();
            let shortcut = if let [only] = fields[..] {
                reading.plan.shortcut(id, only).map(|shortcut| (only, shortcut))
            } else {
                None
            };
            self.all.push(Member {
                name: name.to_owned(),
                loose: loose(name),
                fields,
                shortcut,
                next: usize::MAX,
            });
            self.all.len() - 1
        })
    }
}

impl std::ops::Index<usize> for Members {
    type Output = Member;

    #[inline]
    fn index(&self, member: usize) -> &Member {
        &self.all[member]
    }
}

/// `==`, without a call to `memcmp` for each of a file's names.
#[inline(always)]
fn is_same_name(known: &str, name: &str) -> bool {
    fn ends<const N: usize>(text: &[u8]) -> (Option<&[u8; N]>, Option<&[u8; N]>) {
        (text.first_chunk(), text.last_chunk())
    }
    let (known, name) = (known.as_bytes(), name.as_bytes());
    known.len() == name.len()
        && match name.len() {
            2..4 => ends::<2>(known) == ends(name),
            4..8 => ends::<4>(known) == ends(name),
            8..=16 => ends::<8>(known) == ends(name),
            _ => known == name,
        }
}

/// The field among `candidates` that a name is a slip for.
pub(super) fn near_field(
    schema: &Schema,
    id: StructId,
    name: &str,
    candidates: impl Iterator<Item = usize> + Clone,
) -> Option<usize> {
    let names = candidates
        .clone()
        .flat_map(|position| schema[id].fields[position].source_names())
        .map(String::as_str);
    let near = nearest(name, names)?;
    candidates
        .into_iter()
        .find(|&position| schema[id].fields[position].source_names().iter().any(|known| known == near))
}
