//! Matches a source's names to fields. Rows mostly repeat one order of names, so each name remembers the
//! one that followed it.

use datac_schema::model::{FieldSource, Schema, StructId};
use datac_schema::names::loose;
use datac_schema::suggest::nearest;
use foldhash::HashMap;

use super::field_plans::Plan;
use super::shortcuts::Shortcut;

/// A search for the header tries cells of data as names, and those can be very long.
pub(super) const LONGEST_NAME: usize = 1024;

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
        schema: &Schema,
        plan: &Plan,
        id: StructId,
    ) -> usize {
        let guess = self.all[previous].next;
        if self.all.get(guess).is_none_or(|member| !is_same_name(&member.name, name)) {
            self.all[previous].next = self.find(name, schema, plan, id);
            return self.all[previous].next;
        }
        guess
    }

    #[cold]
    fn find(&mut self, name: &str, schema: &Schema, plan: &Plan, id: StructId) -> usize {
        *self.by_name.entry((id, name.to_owned())).or_insert_with(|| {
            let fields = fields_reading(schema, plan, id, name);
            let shortcut = if let [only] = fields[..] {
                plan.fields(id)[only].shortcut.map(|shortcut| (only, shortcut))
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

pub(super) fn source_names(schema: &Schema, id: StructId, position: usize) -> &[String] {
    if let FieldSource::Names(names) = &schema[id].fields[position].from { names } else { &[] }
}

/// The fields with exactly this name, or else with this name spelled another way.
pub(super) fn fields_reading(schema: &Schema, plan: &Plan, id: StructId, name: &str) -> Vec<usize> {
    let positions = 0..schema[id].fields.len();
    let exact: Vec<usize> = positions
        .clone()
        .filter(|&position| source_names(schema, id, position).iter().any(|known| known == name))
        .collect();
    if !exact.is_empty() || name.starts_with('#') || name.len() > LONGEST_NAME {
        return exact;
    }
    let name = loose(datac_read::unreal::authored_name(name).unwrap_or(name));
    positions.filter(|&position| plan.fields(id)[position].loose_names.contains(&name)).collect()
}

/// The field among `candidates` that a name is a slip for.
pub(super) fn near_field(
    schema: &Schema,
    id: StructId,
    name: &str,
    candidates: impl Iterator<Item = usize> + Clone,
) -> Option<usize> {
    let names =
        candidates.clone().flat_map(|position| source_names(schema, id, position)).map(String::as_str);
    let near = nearest(name, names)?;
    candidates
        .into_iter()
        .find(|&position| source_names(schema, id, position).iter().any(|known| known == near))
}
