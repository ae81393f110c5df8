//! The computed values of tables that are still being worked out.

use datac_schema::expr::{Expr, Held};
use datac_schema::model::{FieldId, Type};
use foldhash::HashMap;

use super::{Evaluator, Fault, Outcome, Val};
use crate::link::LinkedSlot;
use crate::rows::{BlockBuilder, State};

/// A copy of one segment's block, with the values that have been computed so far.
pub(crate) struct Draft<'a> {
    pub(crate) block: BlockBuilder<()>,
    /// By slot, the values that are more than bits. An expression cannot borrow from a block that grows.
    pub(crate) values: HashMap<u32, Val<'a>>,
}

/// One record's value for a computed field.
#[derive(Clone, Copy)]
pub(crate) struct Cell<'a> {
    pub(crate) record: LinkedSlot<'a>,
    pub(crate) field: FieldId,
}

impl<'a> Cell<'a> {
    #[inline]
    pub(crate) fn place(self) -> LinkedSlot<'a> {
        self.record.field(self.field.1)
    }
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub(crate) fn draft(&self, place: LinkedSlot<'a>) -> Option<&Draft<'a>> {
        self.drafts.get(place.owner.table.index())?.get(place.owner.position)
    }

    /// A local record's field, if a formula has just given it a value.
    #[inline]
    pub(super) fn drafted_bits(&self, expr: &Expr) -> Option<(u64, Held)> {
        let (place, held) = self.local_place(expr)?;
        let value = self.draft(place)?.block.slot(place.index);
        (value.state() == State::Computed).then(|| (value.bits(), held))
    }

    /// What a formula has given for a place that the sources leave absent. `None` if it has yet to run.
    pub(super) fn drafted(&self, place: LinkedSlot<'a>, ty: &'a Type) -> Outcome<Option<Val<'a>>> {
        let draft = self.draft(place).ok_or(Fault::Reported)?;
        let value = draft.block.slot(place.index);
        match value.state() {
            State::Absent => Ok(None),
            State::Null => Ok(Some(Val::Null)),
            State::Failed => Err(Fault::Reported),
            _ => Ok(self.of_bits(value.bits(), ty).or_else(|| draft.values.get(&place.index).cloned())),
        }
    }

    /// A record's field, which may be one that a formula has still to fill.
    #[inline]
    pub fn read_field(&mut self, record: LinkedSlot<'a>, field: FieldId) -> Outcome<Val<'a>> {
        let (place, declared) = (record.field(field.1), &self.schema[field.0].fields[field.1]);
        if place.state() != State::Absent || declared.formula.is_none() {
            return self.read(place, &declared.ty);
        }
        self.drafted(place, &declared.ty)?.ok_or_else(|| {
            self.awaited.push(Cell { record, field });
            Fault::Pending
        })
    }
}
