//! Applies one layer: its removals, then its rows over those beneath them.

use std::sync::Arc;

use datac_schema::diagnostic::{Code, Diagnostic, Severity, list_of, quote};
use datac_schema::model::{LayerId, LayerKind, Moddable, TableChunk};
use datac_schema::suggest::{Suggester, suggestion};
use foldhash::{HashMap, HashSet};

use super::Stack;
use crate::project::MOD_LIMITS;
use crate::rows::{KeyBytes, Removed, Rows, Segment, Slot, State, is_same_value, row_key_text, show};
use crate::tables::chunks::chunk_of;
use crate::tables::keys::{COLLISION, hash_of};
use crate::tables::merge::{MOST_INHERITED, merged};
use crate::tables::merger::{Layer, lossy_fields};
use crate::tables::parents::{Family, Found, is_abstract};
use crate::tables::{Edit, duplicate_key, edits, layer_rows, renamed_row};
use crate::typing::Locator;

/// One of the layer's rows that is to be made.
struct Wanted<'db> {
    row: Slot<'db, Segment>,
    key: KeyBytes,
    /// That of the row that it changes.
    number: Option<usize>,
}

struct Laying<'s, 'db> {
    stack: &'s mut Stack<'db>,
    layer: LayerId,
    locator: Locator<'db>,
    suggester: Option<Suggester<'db>>,
    /// `None` for one that a later entry has removed.
    wanted: Vec<Option<Wanted<'db>>>,
    /// Positions among those, by key.
    positions: HashMap<KeyBytes, usize>,
    diagnostics: Vec<Diagnostic>,
}

impl<'db> Stack<'db> {
    pub(super) fn lay(&mut self, layer: LayerId) {
        let (db, table, written) = (self.db, self.table, layer_rows(self.db, layer, self.table));
        self.rows.incomplete |= written.incomplete;
        let (locator, diagnostics, (wanted, positions)) =
            (Locator::new(db), written.diagnostics.clone(), Default::default());
        let mut laying =
            Laying { stack: self, layer, locator, suggester: None, wanted, positions, diagnostics };
        for edit in edits(db, layer, table) {
            match edit {
                Edit::Row(row) => laying.want(row),
                _ => laying.remove(edit),
            }
        }
        laying.make(written);
        let mut diagnostics = laying.diagnostics;
        self.rows.diagnostics.append(&mut diagnostics);
    }
}

impl<'db> Laying<'_, 'db> {
    /// The number of the row that an edit names, with its key as it is now. An earlier key gets a warning.
    fn find(&mut self, edit: Edit<'db>, key: KeyBytes) -> (Option<usize>, KeyBytes) {
        let Stack { schema, table, keys, .. } = *self.stack;
        let Some((row, is_earlier)) = self.stack.number_of(&key, edit.ignores_case()) else {
            return (None, self.stack.as_compared(&key));
        };
        if is_earlier && self.stack.place_of(row).is_some() {
            let earlier = KeyBytes::text(schema, &key.0, &schema[table].key_parts);
            let (message, help) = renamed_row(&earlier, &keys.text(schema, row as u32));
            let warning = self.error(Code::RenamedRow, edit, message).help(help);
            self.diagnostics.push(Diagnostic { severity: Severity::Warning, ..warning });
        }
        let is_own = row < keys.len() && self.stack.place_of(row).is_some();
        (
            Some(row),
            self.stack.as_compared(&if is_own { KeyBytes(keys.key(row as u32).to_vec()) } else { key }),
        )
    }

    fn error(&mut self, code: Code, edit: Edit<'db>, message: String) -> Diagnostic {
        match edit {
            Edit::Row(row) => self.locator.error(code, self.locator.row_mark(row), message),
            _ => Diagnostic {
                row: edit.removed().map(str::to_owned),
                ..Diagnostic::error(code, edit.span(&mut self.locator), message).in_table(self.table_name())
            },
        }
    }

    fn table_name(&self) -> &'db str {
        &self.stack.schema[self.stack.table].name.text
    }

    fn nearest(&mut self, key: &str) -> Option<String> {
        let keys = self.stack.keys;
        self.suggester
            .get_or_insert_with(|| keys.suggester())
            .nearest(key)
            .filter(|near| *near != key)
            .map(suggestion)
    }

    fn no_row(&mut self, edit: Edit<'db>, key: &str, verb: &str) {
        if !self.stack.rows.incomplete {
            let message = format!("no row {} in `{}` to {verb}", quote(key), self.table_name());
            let error = self.error(Code::UnknownReference, edit, message).maybe_help(self.nearest(key));
            // A mod has to go on linking when a hotfix has removed the row first.
            let is_mod = self.stack.schema[self.layer].is_mod();
            self.diagnostics.push(Diagnostic {
                severity: if is_mod { Severity::Warning } else { error.severity },
                ..error
            });
        }
    }

    /// The fields that the layer may change, if it may do nothing else.
    fn allowed_fields(&self) -> Option<&'db [usize]> {
        let Stack { schema, table, .. } = *self.stack;
        let Moddable::Fields(fields) = &schema[table].moddable else { return None };
        schema[self.layer].is_mod().then_some(fields)
    }

    /// Reports an edit that adds or removes a row, if the game does not let it.
    fn may(&mut self, verb: &str, edit: Edit<'db>) -> bool {
        if self.allowed_fields().is_some() {
            let message = format!("the game does not let mods {verb} rows of `{}`", self.table_name());
            let error = self.error(Code::NotModdable, edit, message);
            self.diagnostics.push(error);
        }
        self.allowed_fields().is_none()
    }

    fn remove(&mut self, edit: Edit<'db>) {
        let (Stack { schema, table, .. }, text) = (&*self.stack, edit.removed().unwrap_or_default());
        let (schema, table) = (*schema, *table);
        let Some(key) = edit.key(schema, table) else { return self.no_row(edit, text, "remove") };
        let (number, key) = self.find(edit, key);
        let own = self.positions.remove(&key).and_then(|position| self.wanted[position].take());
        match number.map(|row| (row, self.stack.place_of(row))) {
            None if own.is_none() => self.no_row(edit, text, "remove"),
            Some((row, Some(place))) if self.may("remove", edit) => {
                let span = edit.span(&mut self.locator);
                let (stack, layer) = (&mut *self.stack, self.layer);
                let gone = Layer::at(&stack.segments, place).slot;
                let chunk = stack.segments[stack.run_of(row).1]
                    .chunk(schema)
                    .or_else(|| chunk_of(schema, table, gone));
                let key = row_key_text(schema, table, gone).unwrap_or_default();
                stack.rows.removed.insert(key, Removed { layer, span, chunk });
                stack.changed.insert(row, None);
            }
            _ => {}
        }
    }

    fn want(&mut self, row: Slot<'db, Segment>) {
        let (Stack { schema, table, .. }, edit) = (&*self.stack, Edit::Row(row));
        let (schema, table) = (*schema, *table);
        let Some(key) = edit.key(schema, table) else { return };
        let (number, key) = self.find(edit, key);
        let number = number.filter(|&row| self.stack.place_of(row).is_some());
        let text = || row_key_text(schema, table, row).unwrap_or_default();
        let first = self.positions.get(&key).and_then(|&position| self.wanted[position].as_ref());
        if let Some(first) = first.filter(|_| schema[table].single || !schema[table].key.is_empty()) {
            return self.diagnostics.push(duplicate_key(&mut self.locator, schema, table, row, first.row));
        }
        let is_template = is_abstract(schema, row);
        if if is_template {
            number.is_some()
        } else {
            number.is_none() && self.stack.templates.contains_key(&key)
        } {
            let (is, was) = if is_template { ("abstract", "not") } else { ("not abstract", "") };
            let message = format!("{} is {is} here, and beneath the layer it is {was}", quote(&text()));
            let error = self.error(Code::DuplicateKey, edit, message.trim_end().to_owned());
            return self
                .diagnostics
                .push(error.help("rows that have inherited keep their values: name each one to change"));
        }
        if schema[self.layer].kind == LayerKind::Overrides {
            if number.is_none() {
                return self.no_row(edit, &text(), "override");
            }
            if let TableChunk::FromField(position) = schema[table].chunk
                && !schema[table].key.contains(&position)
                && row.field(position).state() != State::Absent
            {
                let message = "an override cannot move a row to another chunk";
                self.diagnostics.push(self.locator.error(Code::InvalidSetting, row.field(position), message));
            }
        } else if number.is_none() && !is_template && !self.may("add", edit) {
            return;
        }
        self.positions.insert(key.clone(), self.wanted.len());
        self.wanted.push(Some(Wanted { row, key, number }));
    }

    fn make(&mut self, written: &'db Rows) {
        let Stack { db, schema, table, .. } = *self.stack;
        let wanted = Vec::from_iter(self.wanted.drain(..).flatten());
        let first = self.stack.segments.len();
        self.stack.segments.extend(written.segments.iter().cloned());
        let all = Arc::new(self.stack.segments.clone());
        let beneath = |row: &Wanted<'_>| match row.number {
            Some(number) => self.stack.place_of(number),
            None => self.stack.templates.get(&row.key).copied(),
        };
        let same = Vec::from_iter(wanted.iter().map(|row| Some(Layer::at(&all, beneath(row)?))));
        let mut all_own = Layer::rows(&written.segments, first);
        let is_it = |own: &Layer<'_>, row: &Wanted<'_>| {
            std::ptr::eq(own.slot.owner, row.row.owner) && own.slot.index == row.row.index
        };
        let own = Vec::from_iter(wanted.iter().filter_map(|row| all_own.find(|own| is_it(own, row))));
        let positions: HashMap<&KeyBytes, usize> = wanted.iter().map(|row| &row.key).zip(0..).collect();
        let family = Family::new(db, table, (own, same.clone()), |asker, key, name| {
            match positions.get(&self.stack.as_compared(key)) {
                // A row that names itself as its parent means the row beneath it.
                Some(&own) if own != asker || same[own].is_none() => Found::Own(own),
                _ => self.parent_beneath(&all, key, name),
            }
        });
        let room = if schema[self.layer].is_mod() { MOD_LIMITS.values } else { MOST_INHERITED };
        let mut made = merged(db, &all, family, room);
        self.stack.rows.incomplete |= made.incomplete;
        self.keep_real_losses(&wanted, &same);
        let mut diagnostics = std::mem::take(&mut made.diagnostics);
        self.explain_new_rows(&wanted, &mut diagnostics);
        self.diagnostics.append(&mut diagnostics);
        let concrete = wanted.iter().zip(&same).filter(|(wanted, _)| !is_abstract(schema, wanted.row));
        for ((wanted, same), row) in concrete.zip(Layer::rows(&made.segments, all.len())) {
            self.refuse_fixed_fields(wanted, row.slot, *same);
            self.refuse_collision(wanted);
            self.put(wanted, row);
        }
        self.stack.segments.extend(made.segments);
        self.stack.add_templates(made.templates);
        self.stack.rows.abstract_keys.extend(made.abstract_keys);
    }

    fn parent_beneath<'a>(
        &mut self,
        all: &'a [Segment],
        key: &KeyBytes,
        name: Slot<'_, Segment>,
    ) -> Found<'a> {
        let (stack, Stack { schema, table, keys, .. }) = (&*self.stack, &*self.stack);
        let row = stack.number_of(key, name.owner.ignores_case).and_then(|(row, is_earlier)| {
            let found = Found::Beneath(Layer::at(all, stack.place_of(row)?));
            Some(if is_earlier {
                Found::Renamed(Box::new(found), keys.text(schema, row as u32))
            } else {
                found
            })
        });
        let template =
            || Some(Found::Beneath(Layer::at(all, *stack.templates.get(&stack.as_compared(key))?)));
        if let Some(found) = row.or_else(template).or(stack.rows.incomplete.then_some(Found::Unknown)) {
            return found;
        }
        let text = show(schema, name, &schema.row_fields(*table)[schema[*table].key[0]].ty);
        let removed =
            stack.rows.removed.get(&text).map(|it| format!("{} removes it", schema[it.layer].title()));
        let unshared = schema.is_kit().then(|| {
            "a kit has the game's abstract rows only if the game sets `mods: { templates: true }`".to_owned()
        });
        Found::Missing { help: removed.or_else(|| self.nearest(&text)).or(unshared) }
    }

    /// A layer cannot repeat a key, so this is all that is left of the check of a table's keys.
    fn refuse_collision(&mut self, wanted: &Wanted<'db>) {
        let Stack { schema, table, keys, .. } = *self.stack;
        let key = Edit::Row(wanted.row)
            .key(schema, table)
            .filter(|key| wanted.number.is_none() && !key.0.is_empty());
        let Some((hash, key)) = key.map(|key| (hash_of(&key.0, &schema[table].key_parts), key)) else {
            return;
        };
        let is_owns = keys.with_hash(hash).is_some_and(|row| keys.key(row) != key.0);
        if is_owns || self.stack.added_hashes.insert(hash, key.clone()).is_some_and(|other| other != key) {
            let error = self.error(Code::DuplicateKey, Edit::Row(wanted.row), COLLISION.to_owned());
            self.diagnostics.push(error.help("rename one of them"));
        }
    }

    fn put(&mut self, wanted: &Wanted<'_>, row: Layer<'_>) {
        let stack = &mut *self.stack;
        let number = wanted.number.unwrap_or_else(|| {
            if stack.runs.last().is_none_or(|run| run.1 != row.number as usize) {
                stack.runs.push((stack.len, row.number as usize));
            }
            stack.added.insert(wanted.key.clone(), stack.len);
            if let Some(key) = row_key_text(stack.schema, stack.table, row.slot) {
                stack.rows.removed.remove(&key);
            }
            stack.len += 1;
            stack.len - 1
        });
        stack.changed.insert(number, Some(row.origin()));
    }

    /// Only the row beneath can tell whether a collection that is spread over columns loses anything.
    fn keep_real_losses(&mut self, wanted: &[Wanted<'_>], same: &[Option<Layer<'_>>]) {
        let Stack { schema, table, .. } = *self.stack;
        let has_doubts = self.diagnostics.iter().any(|found| found.code == Code::PartialOverride);
        let mut losses = HashSet::default();
        for (over, under) in
            wanted.iter().zip(same).filter_map(|(it, same)| Some((it.row, same.filter(|_| has_doubts)?)))
        {
            let lossy = lossy_fields(schema, schema[table].row, over, under.slot);
            losses.extend(lossy.into_iter().map(|path| (row_key_text(schema, table, over), Some(path))));
        }
        self.diagnostics.retain(|found| {
            found.code != Code::PartialOverride || losses.contains(&(found.row.clone(), found.field.clone()))
        });
    }

    /// A misspelt key adds a row, which then lacks fields. That is one mistake, and it is in the key.
    fn explain_new_rows(&mut self, wanted: &[Wanted<'db>], diagnostics: &mut Vec<Diagnostic>) {
        let Stack { schema, table, .. } = *self.stack;
        let new = wanted.iter().filter(|it| it.number.is_none() && !diagnostics.is_empty());
        let keys = Vec::from_iter(new.filter_map(|it| Some((row_key_text(schema, table, it.row)?, it.row))));
        let mut lacking: HashMap<&String, Vec<Diagnostic>> =
            keys.iter().map(|it| (&it.0, Vec::new())).collect();
        diagnostics.retain(|found| {
            let is_own =
                found.code == Code::MissingField && found.field.as_ref().is_some_and(|it| !it.contains('.'));
            found
                .row
                .as_ref()
                .filter(|_| is_own)
                .and_then(|row| lacking.get_mut(row))
                .map(|it| it.push(found.clone()))
                .is_none()
        });
        for (key, row) in &keys {
            let lacking = &lacking[key];
            let Some(first) = lacking.first() else { continue };
            let fields = list_of(lacking.iter().filter_map(|found| found.field.as_deref()), "and");
            let message = format!(
                "`{}` has no row {}, so this adds one, which needs {fields}",
                self.table_name(),
                quote(key)
            );
            let mut error = Diagnostic {
                field: first.field.clone(),
                ..self.error(Code::MissingField, Edit::Row(*row), message)
            };
            if let Some(removed) = self.stack.rows.removed.get(key) {
                error = error.related(
                    removed.span.clone(),
                    format!("{} removes the row", schema[removed.layer].title()),
                );
            }
            diagnostics.push(error.maybe_help(self.nearest(key)));
        }
    }

    fn refuse_fixed_fields(&mut self, wanted: &Wanted<'db>, row: Slot<'_, Segment>, same: Option<Layer<'_>>) {
        let (Some(allowed), Some(same), Stack { schema, table, .. }) =
            (self.allowed_fields(), same, &*self.stack)
        else {
            return;
        };
        let fields = schema.row_fields(*table);
        for (at, field) in
            fields.iter().enumerate().filter(|(at, it)| !allowed.contains(at) && !it.is_always_computed())
        {
            if row.field(at).state() != State::Failed
                && !is_same_value(schema, row.field(at), same.slot.field(at), &field.ty)
            {
                let message = format!("the game does not let mods change `{}`", field.name);
                let help = format!(
                    "they may change {}",
                    list_of(allowed.iter().map(|&at| fields[at].name.text.as_str()), "and")
                );
                self.diagnostics
                    .push(self.locator.error(Code::NotModdable, wanted.row.field(at), message).help(help));
            }
        }
    }
}
