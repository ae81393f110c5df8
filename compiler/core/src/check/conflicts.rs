//! Finds where two layers that may be on together undo each other's work.

use datac_schema::diagnostic::{Code, Diagnostic, Severity, quote};
use datac_schema::model::{Change, LayerId, Schema, StructId, TableId, Type};
use foldhash::HashMap;

use super::Report;
use crate::db::{Db, apply, kept_query};
use crate::project::{schema, sound_tables};
use crate::rows::{KeyBytes, Segment, Slot, State, for_each_value, is_same_value, row_key_text, show};
use crate::tables::{Edit, edits, own_keys};
use crate::typing::{changes_in, parents_in};

/// How many earlier layers an edit is compared with. Fifty mods that disagree need not make 1,225 warnings.
const MOST_RIVALS: usize = 8;

type Value<'db> = Slot<'db, Segment>;

/// All that one layer does to a row.
struct Deed<'db> {
    layer: LayerId,
    /// The parts that it gives. With none, it removes the row.
    rows: Vec<Value<'db>>,
    removal: Option<Edit<'db>>,
    /// There is no row beneath the layer.
    is_new: bool,
}

impl<'db> Deed<'db> {
    fn removal(&self) -> Option<(LayerId, Edit<'db>)> {
        Some((self.layer, self.removal.filter(|_| self.rows.is_empty())?))
    }
}

/// By row, in order.
type Deeds<'db> = HashMap<(TableId, KeyBytes), Vec<Deed<'db>>>;

/// `layers` are in the order that they would apply.
#[apply(kept_query)]
pub(crate) fn check_conflicts(db: &dyn Db, layers: Vec<LayerId>) -> Vec<Diagnostic> {
    let (schema, mut by_row, mut rows) = (schema(db), Deeds::default(), Vec::new());
    let mut finder = Finder { report: Report::new(db), are_rivals: HashMap::default() };
    for table in sound_tables(schema) {
        for &layer in layers.iter().filter(|layer| schema[table].layers.contains(layer)) {
            for edit in edits(db, layer, table) {
                rows.extend(if let Edit::Row(row) = edit { Some((layer, row)) } else { None });
                let key = edit.key(schema, table).filter(|key| schema[table].single || !key.0.is_empty());
                let Some(key) = key else { continue };
                let (key, is_own) = current_key(db, table, key, edit.ignores_case());
                let deeds = by_row.entry((table, key)).or_default();
                let mut deed = deeds.pop_if(|last| last.layer == layer).unwrap_or_else(|| {
                    let beneath = deeds.iter().rfind(|deed| schema[layer].needs.contains(&deed.layer));
                    Deed {
                        layer,
                        rows: Vec::new(),
                        removal: None,
                        is_new: beneath.map_or(!is_own, |it| it.rows.is_empty()),
                    }
                });
                match edit {
                    Edit::Row(row) => deed.rows.push(row),
                    // It has only taken back a row of its own.
                    _ if deed.is_new && !deed.rows.is_empty() => continue,
                    _ => (deed.rows, deed.removal) = (Vec::new(), Some(edit)),
                }
                deeds.push(deed);
            }
        }
    }
    for (&(table, _), all) in &by_row {
        for (position, later) in all.iter().enumerate() {
            let rivals =
                all[..position].iter().rev().filter(|earlier| finder.are_rivals(earlier.layer, later.layer));
            Vec::from_iter(rivals.take(MOST_RIVALS))
                .into_iter()
                .for_each(|earlier| finder.compare(table, earlier, later));
        }
    }
    by_row.retain(|_, deeds| deeds.iter().any(|deed| deed.rows.is_empty()));
    rows.into_iter()
        .take_while(|_| !by_row.is_empty())
        .for_each(|(layer, row)| finder.references(layer, row, &by_row));
    let mut found = finder.report.diagnostics;
    found.sort_by(|a, b| (&a.span, &a.message).cmp(&(&b.span, &b.message)));
    found
}

/// A key as the table's own row spells it, and whether there is one.
fn current_key(db: &dyn Db, table: TableId, key: KeyBytes, ignores_case: bool) -> (KeyBytes, bool) {
    let (keys, aliases) = own_keys(db, table);
    let row = keys.find(&key, ignores_case).or_else(|| aliases?.find(&key, ignores_case));
    row.map_or((key, schema(db)[table].single), |row| (KeyBytes(keys.key(row).to_vec()), true))
}

struct Finder<'db> {
    report: Report<'db>,
    are_rivals: HashMap<(LayerId, LayerId), bool>,
}

/// What one layer says of a record.
#[derive(Clone)]
struct Said<'db> {
    /// From the last part that gives it to the first.
    values: Vec<Value<'db>>,
    changes: Vec<Value<'db>>,
    /// What it leaves out gets its default or a parent's value, and is not kept.
    replaces: bool,
}

impl<'db> Said<'db> {
    fn of(schema: &'db Schema, deed: &Deed<'db>) -> Self {
        let is_whole = |&row: &Value<'db>| {
            let (source, mut parents) = (&schema[row.owner.source], parents_in(schema, row).peekable());
            let is_own_key = |parent, at: usize| {
                is_same_value(schema, parent, row.field(at), &schema.row_fields(source.table)[at].ty)
            };
            match parents.peek() {
                Some(_) => parents.any(|parent| !is_own_key(parent, schema[source.table].key[0])),
                None => source.options.replace,
            }
        };
        let last_whole = deed.rows.iter().rposition(is_whole);
        let rows = deed.rows[last_whole.unwrap_or(0)..].iter().rev().copied();
        let changes = rows.clone().flat_map(|row| changes_in(schema, row)).map(|change| change.1).collect();
        Self {
            values: rows.collect(),
            changes,
            replaces: deed.is_new || deed.removal.is_some() || last_whole.is_some(),
        }
    }

    fn field(&self, position: usize) -> Self {
        let of = |records: &[Value<'db>]| {
            let fields =
                records.iter().take_while(|record| record.has_value()).map(|record| record.field(position));
            fields.filter(|field| field.state() != State::Absent).collect()
        };
        Self { values: of(&self.values), changes: of(&self.changes), ..*self }
    }

    fn value(&self) -> Option<Value<'db>> {
        self.values.first().copied()
    }

    fn place(&self) -> Option<Value<'db>> {
        self.value().or(self.changes.first().copied())
    }
}

impl<'db> Finder<'db> {
    /// They can be on together, and neither is meant to overrule the other.
    fn are_rivals(&mut self, one: LayerId, other: LayerId) -> bool {
        let schema = self.report.schema;
        *self.are_rivals.entry((one, other)).or_insert_with(|| {
            let needs = |one: LayerId, other| one == other || schema[one].needs.contains(&other);
            !needs(one, other)
                && !needs(other, one)
                && schema.exclusion(&schema.stack([one, other])).is_none()
        })
    }

    fn compare(&mut self, table: TableId, earlier: &Deed<'db>, later: &Deed<'db>) {
        let schema = self.report.schema;
        if let (Some(&under), Some(&over)) = (earlier.rows.first(), later.rows.first()) {
            let said = [earlier, later].map(|deed| Said::of(schema, deed));
            self.record(schema[table].row, &said, &[(earlier.layer, under), (later.layer, over)], "");
        }
        for (one, other) in [(earlier, later), (later, earlier)] {
            if let (Some(removal), Some(&row)) = (one.removal(), other.rows.first()) {
                self.removed(removal, (other.layer, self.report.locator.row_mark(row)), "changes");
            }
        }
    }

    /// Changes add up, so two of them are no conflict.
    fn record(
        &mut self,
        id: StructId,
        said: &[Said<'db>; 2],
        rows: &[(LayerId, Value<'db>); 2],
        prefix: &str,
    ) {
        let schema = self.report.schema;
        let key = schema[id].row_of.map_or(&[][..], |table| &schema[table].key);
        for (position, field) in schema[id].fields.iter().enumerate() {
            let [one, other] = &said.each_ref().map(|said| said.field(position));
            let is_silent = |said: &Said<'_>| said.place().is_none() && !said.replaces;
            let has_failed =
                [one, other].iter().any(|it| it.place().is_some_and(|it| it.state() == State::Failed));
            if is_silent(one)
                || is_silent(other)
                || has_failed
                || key.contains(&position)
                || field.source_names().is_empty()
            {
                continue;
            }
            let differ = match (field.ty.present(), one.value(), other.value()) {
                _ if field.is_always_computed() => false,
                (Type::Struct(inner), ..)
                    if [one, other].iter().all(|it| it.value().is_none_or(Slot::has_value)) =>
                {
                    self.record(
                        *inner,
                        &[one.clone(), other.clone()],
                        rows,
                        &format!("{prefix}{}.", field.name),
                    );
                    false
                }
                (_, Some(one), Some(other)) => !is_same_value(schema, one, other, &field.ty),
                (_, one, other) => one.or(other).is_some(),
            };
            if differ {
                let path = format!("{prefix}{}", field.name);
                self.different(path, &field.ty, [(rows[0], one), (rows[1], other)]);
            }
        }
    }

    fn different(&mut self, path: String, ty: &Type, both: [((LayerId, Value<'db>), &Said<'db>); 2]) {
        let Report { schema, locator, .. } = &mut self.report;
        let [(under, under_does), (over, over_does)] = both.map(|((layer, row), said)| {
            let is_single = |value: &Value<'_>| KeyBytes::default().push(schema, *value, ty);
            let does = match said.value() {
                Some(value) if is_single(&value) => format!("sets it to {}", quote(&show(schema, value, ty))),
                Some(_) => "sets it".to_owned(),
                None if said.changes.is_empty() => {
                    "gives the whole row, with no value of its own for it".to_owned()
                }
                None => "changes it".to_owned(),
            };
            (
                locator.span(said.place().unwrap_or(locator.row_mark(row))),
                format!("`{}` {does}", schema[layer].name),
            )
        });
        let (row, [one, other]) = (both[1].0.1, both.map(|it| &schema[it.0.0].name));
        let table = schema[row.owner.source].table;
        let key = row_key_text(schema, table, row);
        let subject = key.as_deref().map_or(format!("`{}`", schema[table].name), quote);
        let message = format!("`{one}` and `{other}` disagree about `{path}` of {subject}");
        let warning = Diagnostic::warning(Code::LayerConflict, over, message)
            .label(over_does)
            .related(under, under_does);
        let warning =
            Diagnostic { row: key, field: Some(path), ..warning.in_table(&schema[table].name.text) };
        self.report.add(warning.help(WAYS_OUT));
    }

    fn references(&mut self, layer: LayerId, row: Value<'db>, removals: &Deeds<'db>) {
        let (db, schema, mut named) = (self.report.db, self.report.schema, Vec::new());
        let table = schema[row.owner.source].table;
        let changes =
            changes_in(schema, row).filter(|change| change.0 != Change::Remove).map(|change| change.1);
        for record in changes.chain([row]) {
            for_each_value(schema, record, schema[table].row, &mut |value, ty, _| {
                if let Type::Link(link) = ty {
                    named.extend(schema[*link].tables().iter().map(|&to| (to, value, ty)));
                }
                true
            });
        }
        let key_type = || &schema.row_fields(table)[schema[table].key[0]].ty;
        named.extend(parents_in(schema, row).map(|name| (table, name, key_type())));
        for (to, value, ty) in named {
            let mut key = KeyBytes::default();
            let key = key
                .push(schema, value, ty)
                .then(|| (to, current_key(db, to, key, value.owner.ignores_case).0));
            let edits = key.and_then(|key| removals.get(&key)).map_or(&[][..], Vec::as_slice);
            // Where the layer has the row itself, that conflict has been reported.
            for removal in
                edits.iter().filter_map(Deed::removal).filter(|_| edits.iter().all(|it| it.layer != layer))
            {
                if self.are_rivals(removal.0, layer) {
                    self.removed(removal, (layer, value), "refers to");
                }
            }
        }
    }

    fn removed(
        &mut self,
        (remover, removal): (LayerId, Edit<'db>),
        (layer, value): (LayerId, Value<'db>),
        verb: &str,
    ) {
        let Report { schema, locator, .. } = &mut self.report;
        let (key, [remover, name]) =
            (quote(removal.removed().unwrap_or_default()), [remover, layer].map(|it| &schema[it].name));
        let message = format!("`{name}` {verb} {key}, which `{remover}` removes");
        let place = removal.span(locator);
        let warning =
            Diagnostic { severity: Severity::Warning, ..locator.error(Code::LayerConflict, value, message) };
        self.report.add(
            warning
                .related(place, "it is removed here")
                .help("keep the row, or list one under the other's `excludes`"),
        );
    }
}

const WAYS_OUT: &str = "the later one wins; list one under the other's `needs` if it is meant to overrule it, or under `excludes` if they are never on together";
