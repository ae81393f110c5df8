//! The rows that each row is made from, and how much it takes from them.

use datac_schema::model::{Schema, StructId, Type};
use foldhash::{HashMap, HashSet};

use super::merger::Layer;
use crate::rows::{SLOT_SIZE, Segment, Slot, State, children};

#[derive(Clone)]
pub(super) struct Lineage {
    /// The row, then each parent with its own parents. Those that it takes nothing from are left out, so
    /// that a long chain costs no more for each row than a short one.
    pub(super) rows: Vec<usize>,
    /// No parent is missing.
    pub(super) is_whole: bool,
    /// In bytes, of the values that it copies from the others.
    pub(super) inherited: usize,
}

/// `parents` has no cycle. A parent that is `None` has been reported. Each row is given to `change` with those
/// above it, after its parents, and `change` may give a row to take its place.
pub(super) fn lineages<'a>(
    schema: &Schema,
    id: StructId,
    rows: &mut [Layer<'a>],
    parents: &[Vec<Option<usize>>],
    mut change: impl FnMut(&[usize], &[Layer<'a>], bool) -> Option<Layer<'a>>,
) -> Vec<Lineage> {
    let mut known: Vec<Option<Lineage>> = vec![None; rows.len()];
    let mut tally = Tally { schema, sizes: HashMap::default(), is_used: Vec::new(), inherited: 0 };
    let mut pending: Vec<usize> = (0..rows.len()).rev().collect();
    while let Some(row) = pending.pop() {
        let unknown: Vec<usize> =
            parents[row].iter().flatten().copied().filter(|&row| known[row].is_none()).collect();
        if !unknown.is_empty() {
            pending.extend([row].into_iter().chain(unknown));
        } else if known[row].is_none() {
            let above = parents[row].iter().map(|parent| known[(*parent)?].as_ref());
            let is_whole = above.clone().all(|lineage| lineage.is_some_and(|lineage| lineage.is_whole));
            let (mut all, mut seen) = (vec![row], HashSet::default());
            let is_only_parent = parents[row].len() == 1;
            all.extend(
                above
                    .flatten()
                    .flat_map(|above| &above.rows)
                    .filter(|&&row| is_only_parent || seen.insert(row)),
            );
            rows[row] = change(&all, rows, is_whole).unwrap_or(rows[row]);
            let inherited = tally.prune(id, &mut all, rows);
            known[row] = Some(Lineage { rows: all, is_whole, inherited });
        }
    }
    known.into_iter().flatten().collect()
}

/// Goes through a row's layers as merging them will, without copying anything.
struct Tally<'a> {
    schema: &'a Schema,
    /// Of each collection that has been inherited.
    sizes: HashMap<(*const Segment, u32), usize>,
    is_used: Vec<bool>,
    inherited: usize,
}

impl Tally<'_> {
    fn prune(&mut self, id: StructId, lineage: &mut Vec<usize>, rows: &[Layer<'_>]) -> usize {
        if lineage.len() == 1 {
            return 0;
        }
        self.is_used = (0..lineage.len()).map(|position| position == 0).collect();
        self.record(id, &lineage.iter().map(|&row| rows[row].slot).enumerate().collect::<Vec<_>>());
        let mut is_used = self.is_used.iter();
        lineage.retain(|_| is_used.next() == Some(&true));
        std::mem::take(&mut self.inherited)
    }

    /// Each layer comes with its position in the lineage.
    fn record(&mut self, id: StructId, layers: &[(usize, Slot<'_, Segment>)]) {
        for (position, field) in self.schema[id].fields.iter().enumerate() {
            let values = layers.iter().map(|&(layer, record)| (layer, record.field(position)));
            let mut given = values.filter(|(_, value)| value.state() != State::Absent);
            let Some((layer, top)) = given.clone().next() else { continue };
            self.is_used[layer] = true;
            match field.ty.present() {
                Type::Struct(inner) if top.has_value() => {
                    self.record(
                        *inner,
                        &given.clone().take_while(|(_, value)| value.has_value()).collect::<Vec<_>>(),
                    );
                    // A null hides the layers below it.
                    given
                        .find(|(_, value)| !value.has_value())
                        .into_iter()
                        .for_each(|(layer, _)| self.is_used[layer] = true);
                }
                _ if layer == 0 => {}
                ty @ (Type::List(_) | Type::Map(..) | Type::Union(_)) => {
                    let place = (std::ptr::from_ref(top.owner), top.index);
                    self.inherited += *self.sizes.entry(place).or_insert_with(|| size(self.schema, top, ty));
                }
                ty => self.inherited += size(self.schema, top, ty),
            }
        }
    }
}

/// Of what lies behind a value's own slot.
fn size(schema: &Schema, value: Slot<'_, Segment>, ty: &Type) -> usize {
    let mut total = match ty.present() {
        _ if !value.has_value() => 0,
        textual if textual.is_textual() => value.bytes().len(),
        Type::Curve(_) => 2 * value.len() * SLOT_SIZE,
        Type::Link(link) => {
            let parts = schema[*link].key.iter().enumerate();
            parts.map(|(position, part)| SLOT_SIZE + size(schema, value.key_part(position), part)).sum()
        }
        _ => 0,
    };
    children(schema, value, ty, |_, child, ty| total += SLOT_SIZE + size(schema, child, ty));
    total
}
