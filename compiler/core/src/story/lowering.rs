//! What lowering keeps while it walks the rows.

use std::ops::Range;

use datac_schema::diagnostic::{Code, Diagnostic, Span};
use datac_schema::layout::Withheld;
use datac_schema::model::{Schema, StructId, TableId, TargetId, Type};
use datac_story::code::Words;
use datac_story::model::{Expr, Node, Step, StepId, Value, VariableId};
use foldhash::HashMap;

use super::types::{Deferred, Enum, Term, Types};
use super::{Detail, Place, Row, Script};
use crate::db::Db;
use crate::eval::View;
use crate::link::{Linked, LinkedSlot, Linker};
use crate::project::schema;
use crate::rows::{State, for_each_value, row_key_text, show};
use crate::select::layout;
use crate::typing::Locator;

/// A row, a struct or a union's variant.
#[derive(Clone, Copy)]
pub(super) struct Record<'db> {
    pub(super) slot: LinkedSlot<'db>,
    pub(super) id: StructId,
}

/// Where some text is written, to point at a part of it.
#[derive(Clone, Copy)]
pub(super) enum Origin<'db> {
    Value(LinkedSlot<'db>),
    Goal(&'db Span, &'db str),
}

impl<'db> Origin<'db> {
    pub(super) fn text(self) -> &'db str {
        match self {
            Self::Value(value) => value.str(),
            Self::Goal(_, text) => text,
        }
    }
}

pub(super) type Part<'db> = (Origin<'db>, Range<usize>);

pub(super) fn whole(value: LinkedSlot<'_>) -> Part<'_> {
    (Origin::Value(value), 0..value.str().len())
}

pub(super) struct Lowering<'db> {
    pub(super) db: &'db dyn Db,
    pub(super) schema: &'db Schema,
    pub(super) view: View,
    pub(super) withheld: Option<&'db Withheld>,
    pub(super) linker: Linker<'db>,
    pub(super) locator: Locator<'db>,
    pub(super) script: Script,
    /// That of the row in hand.
    pub(super) table: TableId,
    /// Some file could not be read to its end, so what seems to be missing may not be.
    pub(super) is_incomplete: bool,
    /// The expression in hand is that of a `call` step.
    pub(super) is_statement: bool,
    texts: HashMap<String, u32>,
    /// By table and title.
    pub(super) nodes: HashMap<(TableId, String), u32>,
    pub(super) types: Types,
    pub(super) enums: Vec<Enum>,
    /// By label.
    pub(super) variables: HashMap<String, VariableId>,
    /// By variable.
    pub(super) terms: Vec<Term>,
    /// What stands in place of a smart variable, and of other things that are known only at the end.
    pub(super) definitions: HashMap<VariableId, (Expr, Part<'db>)>,
    /// The values that declarations give.
    pub(super) starts: Vec<(VariableId, Expr)>,
    /// Those of the functions that the project does not declare: the parameters', then the result's.
    pub(super) inferred: HashMap<String, Vec<Term>>,
    pub(super) deferred: Vec<(Deferred<'db>, Part<'db>)>,
    /// By node: what has to hold for it to have something to play.
    pub(super) availability: Vec<Expr>,
    /// Each line's text, by its id.
    pub(super) lines: HashMap<&'db str, (LinkedSlot<'db>, LinkedSlot<'db>)>,
    /// How often each identity has been given in the node in hand.
    pub(super) identities: HashMap<String, usize>,
}

pub(super) fn lower<'db>(
    db: &'db dyn Db,
    tables: &[(TableId, &'db Linked)],
    view: View,
    audience: Option<TargetId>,
) -> Script {
    let Some(&(table, _)) = tables.first() else { return Script::default() };
    let (schema, is_incomplete) = (schema(db), tables.iter().any(|table| table.1.incomplete));
    let mut lowering = Lowering {
        db,
        schema,
        view,
        withheld: audience.map(|target| &layout(db, target).withheld),
        linker: Linker::new(db),
        locator: Locator::new(db),
        script: Script { is_broken: is_incomplete, ..Script::default() },
        table,
        is_incomplete,
        is_statement: false,
        texts: HashMap::default(),
        nodes: HashMap::default(),
        types: Types::default(),
        enums: Vec::new(),
        variables: HashMap::default(),
        terms: Vec::new(),
        definitions: HashMap::default(),
        starts: Vec::new(),
        inferred: HashMap::default(),
        deferred: Vec::new(),
        availability: Vec::new(),
        lines: HashMap::default(),
        identities: HashMap::default(),
    };
    let rows = tables
        .iter()
        .flat_map(|&(table, rows)| rows.rows().map(move |slot| Record { slot, id: schema[table].row }));
    let rows = Vec::from_iter(rows);
    rows.iter().for_each(|&row| lowering.add_node(row));
    lowering.declare(&rows);
    for (position, &row) in rows.iter().enumerate() {
        let start = lowering.here();
        (lowering.table, lowering.identities) = (row.slot.owner.table, HashMap::default());
        if schema[lowering.table].is_script() {
            lowering.node(row)
        } else {
            lowering.conversation(row)
        }
        lowering.script.story.nodes[position].steps = start..lowering.here();
    }
    lowering.goals();
    lowering.settle_types();
    lowering.inline();
    lowering.find_entries(&rows);
    lowering.script
}

impl<'db> Lowering<'db> {
    fn add_node(&mut self, row: Record<'db>) {
        let (table, number) = (row.slot.owner.table, row.slot.row_number());
        let title = row_key_text(self.schema, table, row.slot).unwrap_or_default();
        let node = self.script.rows.len() as u32;
        self.script.is_broken |= *self.nodes.entry((table, title.clone())).or_insert(node) != node;
        let key = self.schema[table].key.first().map_or(row.slot, |&position| row.slot.field(position));
        self.script.rows.push(Row {
            table,
            row: number,
            key: Place::of(key),
            counts_visits: false,
            variables: Default::default(),
        });
        let title = self.intern(&title);
        self.script.story.nodes.push(Node { title, steps: 0..0, visits: None, is_entry: false });
    }

    /// Each record in these rows that is this variant of a step.
    pub(super) fn steps_of_kind(&self, rows: &[Record<'db>], kinds: [&str; 2]) -> [Vec<Record<'db>>; 2] {
        let (schema, mut found) = (self.schema, [Vec::new(), Vec::new()]);
        for row in rows.iter().filter(|row| schema[row.slot.owner.table].is_script()) {
            for_each_value(schema, row.slot, row.id, &mut |slot, ty, _| {
                if let Type::Union(union) = ty {
                    let variant = &schema[*union].variants[slot.variant()];
                    let kind = kinds.iter().position(|&kind| kind == variant.name.text);
                    kind.into_iter().for_each(|kind| found[kind].push(Record { slot, id: variant.fields }));
                }
                matches!(ty.leaf(), Type::Struct(_) | Type::Union(_))
            });
        }
        found
    }

    /// A field's value, if it has one, with its type.
    pub(super) fn typed(&mut self, record: Record<'db>, name: &str) -> Option<(LinkedSlot<'db>, &'db Type)> {
        let position = self.schema[record.id].field_named(name)?;
        let (value, field) = (record.slot.field(position), &self.schema[record.id].fields[position]);
        self.script.is_broken |=
            matches!(value.state(), State::Failed | State::Absent) || field.ty == Type::Invalid;
        if !field.only.is_empty() {
            self.script.fields.insert((record.slot.owner.table, (record.id, position)));
        }
        (value.has_value() && field.ty != Type::Invalid).then_some((value, field.ty.present()))
    }

    /// A field that holds text. The project may have given it another type, and then it has none.
    pub(super) fn string(&mut self, record: Record<'db>, name: &str) -> Option<LinkedSlot<'db>> {
        self.typed(record, name).filter(|it| it.1.is_textual()).map(|it| it.0)
    }

    /// A field that names something, whatever the project has narrowed it to.
    pub(super) fn shown(&mut self, record: Record<'db>, name: &str) -> Option<String> {
        self.typed(record, name).map(|(value, ty)| show(self.schema, value, ty))
    }

    pub(super) fn flag(&mut self, record: Record<'db>, name: &str) -> bool {
        self.typed(record, name).is_some_and(|it| it.0.bits() != 0)
    }

    pub(super) fn elements(&mut self, record: Record<'db>, name: &str) -> Vec<(LinkedSlot<'db>, &'db Type)> {
        let Some((list, Type::List(element))) = self.typed(record, name) else { return Vec::new() };
        self.script.is_broken |= list.elements().any(|item| !item.has_value());
        list.elements().filter(|item| item.has_value()).map(|item| (item, &**element)).collect()
    }

    pub(super) fn records(&mut self, record: Record<'db>, name: &str) -> Vec<Record<'db>> {
        let elements = self.elements(record, name).into_iter();
        elements.filter_map(|(slot, ty)| Some(Record { slot, id: slot.record(self.schema, ty)? })).collect()
    }

    pub(super) fn intern(&mut self, text: &str) -> u32 {
        self.texts.get(text).copied().unwrap_or_else(|| {
            self.script.story.texts.push(text.to_owned());
            *self.texts.entry(text.to_owned()).or_insert(self.script.story.texts.len() as u32 - 1)
        })
    }

    pub(super) fn text(&mut self, text: &str) -> Value {
        Value::Text(self.intern(text))
    }

    pub(super) fn here(&self) -> StepId {
        self.script.story.steps.len() as StepId
    }

    pub(super) fn detail(at: LinkedSlot<'_>, words: Words) -> Detail {
        Detail { words, at: Place::of(at), gate: Place::of(at) }
    }

    pub(super) fn add(&mut self, step: Step, at: LinkedSlot<'_>) -> StepId {
        self.add_with(step, vec![Self::detail(at, Words::default())])
    }

    pub(super) fn add_with(&mut self, step: Step, details: Vec<Detail>) -> StepId {
        self.script.story.steps.push(step);
        self.script.details.push(details);
        self.here() - 1
    }

    /// Puts a step in the place that was kept for it.
    pub(super) fn fill(&mut self, position: StepId, step: Step, details: Vec<Detail>) {
        self.script.story.steps[position as usize] = step;
        if !details.is_empty() {
            self.script.details[position as usize] = details;
        }
    }

    pub(super) fn error(
        &mut self,
        code: Code,
        (origin, range): Part<'db>,
        message: impl Into<String>,
    ) -> Diagnostic {
        match origin {
            Origin::Value(value) => {
                let error = self.locator.error(code, value.written(), message);
                Diagnostic { span: error.span.part(value.str(), range), ..error }
            }
            Origin::Goal(span, text) => Diagnostic::error(code, span.part(text, range), message),
        }
    }

    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        self.script.is_broken |= diagnostic.is_error();
        self.script.diagnostics.push(diagnostic);
    }

    pub(super) fn fail(
        &mut self,
        code: Code,
        at: Part<'db>,
        message: impl Into<String>,
        help: impl Into<Option<String>>,
    ) {
        let error = self.error(code, at, message);
        self.report(error.maybe_help(help.into()));
    }
}
