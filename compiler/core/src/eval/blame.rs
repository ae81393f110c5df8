//! Runs a failed expression again, to find the values that decided it.

use datac_schema::diagnostic::{count_of, quote};
use datac_schema::expr::{Expr, Ty};
use datac_schema::model::Type;

use super::{Evaluator, Val, Visit, WORK_LIMIT};
use crate::link::LinkedSlot;
use crate::rows::show;
use crate::typing::Locator;

impl<'a> Evaluator<'a> {
    /// Those most to blame come first. `this` is the expression's `self`, and `bound` has the places of
    /// its other names.
    pub(crate) fn blame(
        &mut self,
        expr: &'a Expr,
        this: Option<LinkedSlot<'a>>,
        bound: Vec<Visit<'a>>,
    ) -> Vec<Visit<'a>> {
        const MOST: usize = 6;
        let work_left = std::mem::replace(&mut self.work_left, WORK_LIMIT);
        self.reads = Some(Vec::new());
        let _ = self.eval(expr);
        self.work_left = work_left;
        let mut reads = [bound, self.reads.take().unwrap_or_default()].concat();
        let is_elsewhere = |place: LinkedSlot<'_>| {
            this.is_some_and(|this| {
                !std::ptr::eq(this.owner, place.owner) || this.row_number() != place.row_number()
            })
        };
        // A value that was passed through is worth showing if it leads to another row, or is all there is.
        let has_better = reads.iter().any(|read| !read.is_passed_through && !is_elsewhere(read.place));
        reads.retain(|read| {
            !has_better
                || !read.is_passed_through
                || !matches!(
                    read.ty.present(),
                    Type::List(_) | Type::Map(..) | Type::Struct(_) | Type::Union(_)
                )
        });
        reads.sort_by_key(|read| (is_elsewhere(read.place), read.is_passed_through, !read.place.has_value()));
        let mut seen = foldhash::HashSet::default();
        reads.retain(|read| seen.insert((std::ptr::from_ref(read.place.owner), read.place.index)));
        reads.truncate(MOST);
        reads
    }

    /// Such as "damage is `12`".
    pub(crate) fn describe(&mut self, locator: &mut Locator<'a>, read: &Visit<'a>) -> String {
        let computed = self.drafted(read.place, read.ty).ok().flatten().filter(|_| !read.place.has_value());
        let value = match (computed, read.ty.present()) {
            (Some(Val::Null) | None, _) if !read.place.has_value() => "is not given".to_owned(),
            (Some(value), ty) => {
                format!("is {}", quote(&self.show(&value, &Ty::of(self.schema, ty)).unwrap_or_default()))
            }
            (None, Type::List(_) | Type::Map(..)) => format!("has {}", count_of(read.place.len(), "element")),
            _ => format!("is {}", quote(&show(self.schema, read.place, read.ty))),
        };
        format!("{} {value}", locator.path(read.place.written()))
    }
}
