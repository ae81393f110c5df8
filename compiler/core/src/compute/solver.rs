//! Runs each formula after those that it needs. It keeps a stack of its own, so a chain may be of any length.

use std::sync::Arc;

use datac_schema::diagnostic::{Code, Diagnostic, quote};
use datac_schema::expr::Expression;
use datac_schema::model::{Field, FieldId, FormulaGroup, LayerId, Schema, TableId};
use foldhash::HashMap;

use crate::db::Db;
use crate::eval::{Cell, Draft, Evaluator, Fault, Val, WORK_LIMIT};
use crate::link::{Linked, LinkedSegment, LinkedSlot};
use crate::rows::{Block, BlockBuilder, State, for_each_record, row_key_text};
use crate::typing::Locator;

/// Besides [`WORK_LIMIT`], formulas may take time in step with their rows.
const WORK_PER_VALUE: usize = 100;
const WORK_PER_SLOT_OF_ITS_ROW: usize = 10;

#[derive(Default)]
pub(super) struct Solved {
    pub(super) parts: Vec<Filled>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// A segment's block with its computed values.
#[derive(Default)]
pub(super) struct Filled {
    pub(super) block: Block,
    pub(super) has_nested: bool,
    /// For each slot that was added, that of the field that it is a part of.
    pub(super) owners: Vec<u32>,
}

/// What the schema says of a computed field, found once for all its rows.
struct Plan<'a> {
    field: FieldId,
    declared: &'a Field,
    expression: Option<&'a Expression>,
}

impl<'a> Plan<'a> {
    fn of(schema: &'a Schema, field: FieldId) -> Self {
        Self { field, declared: &schema[field.0].fields[field.1], expression: schema.formula(field) }
    }
}

/// Why a formula's value cannot be used.
pub(super) enum Failure {
    Fault(Fault),
    /// A code, what is wrong with the value, and what to do.
    Misfit(Box<(Code, String, Option<String>)>),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

pub(super) struct Solver<'a> {
    pub(super) schema: &'a Schema,
    pub(super) evaluator: Evaluator<'a>,
    pub(super) locator: Locator<'a>,
    /// The last that changes anything that the formulas read.
    pub(super) top_layer: Option<LayerId>,
    /// By table.
    solved: Vec<Solved>,
    stack: Vec<Cell<'a>>,
    /// The cells that wait for those above them, each with its position on the stack.
    waiting: HashMap<(TableId, usize, u32), usize>,
}

/// `written` has the group's tables with what their sources give for computed fields.
pub(super) fn solve<'a>(
    mut evaluator: Evaluator<'a>,
    db: &'a dyn Db,
    group: &FormulaGroup,
    written: &[&'a Linked],
    top_layer: Option<LayerId>,
) -> Vec<Solved> {
    let schema = crate::project::schema(db);
    let mut solved = Vec::from_iter(schema.tables.iter().map(|_| Solved::default()));
    evaluator.drafts.resize_with(schema.tables.len(), Vec::new);
    for &table in &group.tables {
        for part in &evaluator.world.table(table).parts {
            let block = BlockBuilder::over(Block::clone(&part.as_typed));
            evaluator.drafts[table.index()].push(Draft { block, values: HashMap::default() });
            solved[table.index()].parts.push(Filled::default());
        }
    }
    let (locator, stack, waiting) = (Locator::new(db), Vec::new(), HashMap::default());
    let mut solver = Solver { schema, evaluator, locator, top_layer, solved, stack, waiting };
    solver.run(group, written);
    let mut finish = |table: &TableId| {
        let mut solved = std::mem::take(&mut solver.solved[table.index()]);
        for (part, draft) in solved.parts.iter_mut().zip(solver.evaluator.drafts[table.index()].drain(..)) {
            part.block = draft.block.block;
        }
        solved
    };
    group.tables.iter().map(&mut finish).collect()
}

fn identity(cell: Cell<'_>) -> (TableId, usize, u32) {
    let place = cell.place();
    (place.owner.table, place.owner.position, place.index)
}

impl<'a> Solver<'a> {
    fn run(&mut self, group: &FormulaGroup, written: &[&'a Linked]) {
        let schema = self.schema;
        let fields = Vec::from_iter(group.tables.iter().map(|&table| schema.computed_fields(table)));
        let reads_its_row_alone =
            |&field: &FieldId| schema.formula(field).is_none_or(|it| it.needs.tables.is_empty());
        // Such formulas share one pass over the rows, which are then in the processor's cache.
        for pass in group.fields.chunk_by(|one, next| reads_its_row_alone(one) && reads_its_row_alone(next)) {
            for (position, &table) in group.tables.iter().enumerate() {
                let own = pass.iter().filter(|field| fields[position].contains(field));
                let own = Vec::from_iter(own.map(|&field| Plan::of(schema, field)));
                for parts in self.evaluator.world.table(table).parts.iter().zip(&written[position].parts) {
                    self.run_on(parts, &own);
                }
            }
        }
    }

    fn run_on(&mut self, (part, written): (&'a LinkedSegment, &'a LinkedSegment), plans: &[Plan<'a>]) {
        let (schema, block) = (self.schema, &part.segment.block);
        let slots_per_row = block.slot_count() / block.rows.len().max(1);
        let allowance = WORK_PER_VALUE + WORK_PER_SLOT_OF_ITS_ROW * slots_per_row;
        let (row_struct, has_claims) =
            (schema[part.table].row, !Arc::ptr_eq(&part.as_typed, &written.as_typed));
        for &index in &block.rows {
            for plan in plans {
                for_each_record(
                    schema,
                    (LinkedSlot { owner: part, index }, row_struct),
                    plan.field.0,
                    |record| {
                        let cell = Cell { record, field: plan.field };
                        if !self.attempt(cell, plan, allowance) {
                            self.settle(cell, allowance);
                        }
                        let given = LinkedSlot { owner: written, index: cell.place().index };
                        if has_claims && given.state() != cell.place().state() {
                            self.compare(cell, given);
                        }
                    },
                );
            }
        }
    }

    /// Works out what a cell has been found to need, and then the cell.
    #[inline(never)]
    fn settle(&mut self, cell: Cell<'a>, allowance: usize) {
        self.stack.push(cell);
        self.wait();
        while let Some(&top) = self.stack.last() {
            if !self.attempt(top, &Plan::of(self.schema, top.field), allowance) {
                self.wait();
                continue;
            }
            self.stack.pop();
            self.waiting.remove(&identity(top));
        }
    }

    /// False if it needs cells that have no value yet.
    #[inline(always)]
    fn attempt(&mut self, cell: Cell<'a>, plan: &Plan<'a>, allowance: usize) -> bool {
        let place = cell.place();
        if self.draft(place).block.slot(place.index).state() != State::Absent {
            return true;
        }
        // Once the limit has been reported, nothing more is worked out.
        let Some(expression) = plan.expression.filter(|_| self.evaluator.work_left > 0) else {
            self.draft(place).block.mark(place.index, State::Failed);
            return true;
        };
        self.evaluator.work_left = (self.evaluator.work_left + allowance).min(WORK_LIMIT);
        self.evaluator.locals[0] = Val::Record(cell.record, cell.field.0);
        self.evaluator.awaited.clear();
        match self.work_out(place, plan.declared, &expression.root) {
            Ok(()) => {}
            Err(Failure::Fault(Fault::Pending)) => return false,
            Err(failure) => self.fail(cell, expression, failure),
        }
        true
    }

    /// Puts what the top cell needs above it.
    fn wait(&mut self) {
        let (top, awaited) = (self.stack.len() - 1, std::mem::take(&mut self.evaluator.awaited));
        self.waiting.insert(identity(self.stack[top]), top);
        match awaited.iter().find_map(|&cell| self.waiting.get(&identity(cell))) {
            Some(&first) => self.refuse_cycle(first),
            None => self.stack.extend(awaited.iter().rev()),
        }
        self.evaluator.awaited = awaited;
    }

    #[inline]
    pub(super) fn draft(&mut self, place: LinkedSlot<'a>) -> &mut Draft<'a> {
        &mut self.evaluator.drafts[place.owner.table.index()][place.owner.position]
    }

    /// Notes that the slots added to a block since it was last told are parts of this value.
    pub(super) fn own_added_slots(&mut self, place: LinkedSlot<'a>) {
        let added = self.draft(place).block.block.slot_count() - place.owner.as_typed.slot_count();
        let filled = &mut self.solved[place.owner.table.index()].parts[place.owner.position];
        filled.owners.resize(added, place.index);
        filled.has_nested = true;
    }

    #[cold]
    fn fail(&mut self, cell: Cell<'a>, expression: &'a Expression, failure: Failure) {
        let (place, name) = (cell.place(), &self.schema[cell.field.0].fields[cell.field.1].name);
        self.draft(place).block.mark(place.index, State::Failed);
        match failure {
            Failure::Fault(Fault::Reported | Fault::Pending) => {}
            Failure::Fault(Fault::TooMuchWork) => {
                let message = format!("the formula for `{name}` visits more than {WORK_LIMIT} values");
                let help = "a search with `==`, as in `rows.find(r, r.id == self.parent)`, is a lookup and not a scan";
                self.report(
                    place,
                    Diagnostic::error(Code::Limit, expression.span.clone(), message).help(help),
                );
            }
            Failure::Fault(Fault::At(fault)) => {
                let (range, what) = *fault;
                let message =
                    format!("`{name}` cannot be computed: {} {what}", quote(&expression.text[range.clone()]));
                let help = (what == "is null")
                    .then(|| "give it a value, or have the formula test it with `has(...)` first".to_owned());
                let error = self.explained(cell, expression, Code::ComputeFailed, message).maybe_help(help);
                self.report(
                    place,
                    error.related(expression.span.part(&expression.text, range), "the formula"),
                );
            }
            Failure::Misfit(misfit) => {
                let (code, what, help) = *misfit;
                let error =
                    self.explained(cell, expression, code, format!("the formula for `{name}` gives {what}"));
                self.report(place, error.maybe_help(help).related(expression.span.clone(), "the formula"));
            }
        }
    }

    /// An error at a cell, which also points at the values that its formula read.
    pub(super) fn explained(
        &mut self,
        cell: Cell<'a>,
        expression: &'a Expression,
        code: Code,
        message: String,
    ) -> Diagnostic {
        let mut error = self.locator.error(code, cell.place().written(), message);
        self.evaluator.locals[0] = Val::Record(cell.record, cell.field.0);
        for read in self.evaluator.blame(&expression.root, Some(cell.record), Vec::new()) {
            let label = self.evaluator.describe(&mut self.locator, &read);
            error = error.related(self.locator.span(read.place.written()), label);
        }
        error
    }

    pub(super) fn report(&mut self, place: LinkedSlot<'a>, diagnostic: Diagnostic) {
        self.solved[place.owner.table.index()].diagnostics.push(diagnostic);
    }

    /// The waiting cells from this position on the stack need one another.
    #[cold]
    fn refuse_cycle(&mut self, first: usize) {
        const SHOWN: usize = 12;
        let on_the_way =
            (first..self.stack.len()).filter(|&at| self.waiting.get(&identity(self.stack[at])) == Some(&at));
        let cells = Vec::from_iter(on_the_way.map(|at| self.stack[at]));
        let mut names = Vec::from_iter(cells.iter().take(SHOWN).map(|&cell| self.name(cell)));
        let mut error = self.locator.error(Code::ComputeCycle, cells[0].place().written(), "");
        for (cell, name) in cells.iter().zip(&names).skip(1) {
            error =
                error.related(self.locator.span(cell.place().written()), format!("`{name}` is on the way"));
        }
        names.extend((cells.len() > SHOWN).then(|| format!("{} more", cells.len() - SHOWN)));
        error.message = format!("`{0}` needs itself: {1} -> {0}", names[0], names.join(" -> "));
        if let Some(formula) = self.schema.formula(cells[0].field) {
            error = error.related(formula.span.clone(), "the formula");
        }
        let help = "break the loop in the data, or make the field `overridable` and give one of them a value";
        self.report(cells[0].place(), error.help(help));
        cells.iter().for_each(|cell| self.draft(cell.place()).block.mark(cell.place().index, State::Failed));
    }

    /// Such as `recipes.sword.cost`.
    fn name(&mut self, cell: Cell<'a>) -> String {
        let (place, table) = (cell.place(), cell.record.owner.table);
        let row = self.evaluator.world.table(table).row(place.row_number());
        let key = row_key_text(self.schema, table, row).unwrap_or_else(|| place.row_number().to_string());
        let row =
            datac_schema::path::join(
                [self.schema[table].name.text.as_str(), &key]
                    .into_iter()
                    .take(if self.schema[table].single { 1 } else { 2 }),
            );
        format!("{row}.{}", self.locator.path(place.written()))
    }
}
