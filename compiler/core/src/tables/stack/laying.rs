//! Applies one layer: its removals, then its rows over those beneath them.

mod faults;

use std::sync::Arc;

use datac_schema::diagnostic::{Code, Diagnostic, Severity, quote};
use datac_schema::model::{LayerId, LayerKind, Moddable};
use datac_schema::suggest::{Suggester, suggestion};
use foldhash::HashMap;

use super::Stack;
use crate::project::MOD_LIMITS;
use crate::rows::{KeyBytes, Removed, Rows, Segment, Slot, row_key_text, show};
use crate::tables::chunks::chunk_of;
use crate::tables::merge::{MOST_INHERITED, merged};
use crate::tables::merger::Layer;
use crate::tables::parents::{Family, Found, Standing, is_abstract};
use crate::tables::{Edit, duplicate_key, edits, layer_rows, renamed_row};
use crate::typing::Locator;

/// One of the layer's rows that is to be made.
struct Wanted<'db> {
    row: Slot<'db, Segment>,
    key: KeyBytes,
    /// That of the row that it changes.
    number: Option<usize>,
    /// The position of the one before it with this key.
    earlier: Option<usize>,
    /// That of the first, which gives a new row its place and its chunk.
    first: usize,
    is_continued: bool,
}

struct Laying<'s, 'db> {
    stack: &'s mut Stack<'db>,
    layer: LayerId,
    locator: Locator<'db>,
    suggester: Option<Suggester<'db>>,
    wanted: Vec<Wanted<'db>>,
    /// For each key that has not been removed since, the position of the last of those.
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
        let own = self.positions.remove(&key).inspect(|&position| self.wanted[position].is_continued = true);
        match number.map(|row| (row, self.stack.place_of(row))) {
            None if self.stack.templates.remove(&key).is_none() && own.is_none() => {
                self.no_row(edit, text, "remove")
            }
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
        let has_name = schema[table].single || !schema[table].key.is_empty();
        let earlier = self.positions.get(&key).copied().filter(|_| has_name);
        if earlier.is_some_and(|earlier| !self.may_continue(self.wanted[earlier].row, row)) {
            return;
        }
        let is_template = is_abstract(schema, row);
        let was_template = number.map(|_| false).or(self.stack.templates.contains_key(&key).then_some(true));
        if was_template == Some(!is_template) {
            let (is, was) = if is_template { ("abstract", "is not") } else { ("not abstract", "is") };
            let message = format!("{} is {is} here, and beneath the layer it {was}", quote(&text()));
            let error = self.error(Code::DuplicateKey, edit, message);
            return self
                .diagnostics
                .push(error.help("rows that have inherited keep their values: name each one to change"));
        }
        if number.is_none() && schema[self.layer].kind == LayerKind::Overrides {
            return self.no_row(edit, &text(), "override");
        }
        if number.is_some() || is_template || self.may("add", edit) {
            earlier.inspect(|&earlier| self.wanted[earlier].is_continued = true);
            self.positions.insert(key.clone(), self.wanted.len());
            let first = earlier.map_or(self.wanted.len(), |earlier| self.wanted[earlier].first);
            self.wanted.push(Wanted { row, key, number, earlier, first, is_continued: false });
        }
    }

    /// A layer's files may each give a part of a row. Twice in one file is more likely a slip, but a player
    /// cannot mend a mod's.
    fn may_continue(&mut self, first: Slot<'db, Segment>, row: Slot<'db, Segment>) -> bool {
        let Stack { schema, table, .. } = *self.stack;
        let is_same_file = (first.owner.source, &first.owner.file) == (row.owner.source, &row.owner.file);
        let is_unfit = schema[self.layer].kind == LayerKind::Overrides
            || is_abstract(schema, first) != is_abstract(schema, row);
        let may = !is_unfit && (!is_same_file || schema[self.layer].is_mod());
        if is_same_file || is_unfit {
            let found = duplicate_key(&mut self.locator, schema, table, row, first);
            let warning =
                || Diagnostic { severity: Severity::Warning, ..found.clone() }.help("this one's values win");
            self.diagnostics.push(if may { warning() } else { found });
        }
        may
    }

    fn make(&mut self, written: &'db Rows) {
        let Stack { db, schema, table, .. } = *self.stack;
        let wanted = std::mem::take(&mut self.wanted);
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
        let standing = |(it, &same): (&Wanted<'_>, _)| Standing {
            same,
            earlier: it.earlier,
            is_continued: it.is_continued,
        };
        let standings = Vec::from_iter(wanted.iter().zip(&same).map(standing));
        let family = Family::new(db, table, (own.clone(), standings.clone()), |asker, key, name| {
            let compared = self.stack.as_compared(key);
            // A row that names itself as its parent means the row beneath it.
            let under = standings[asker].under().filter(|_| compared == wanted[asker].key);
            under
                .or(self.positions.get(&compared).map(|&own| Found::Own(own)))
                .unwrap_or_else(|| self.parent_beneath(&all, key, name))
        });
        let room = if schema[self.layer].is_mod() { MOD_LIMITS.values } else { MOST_INHERITED };
        let mut made = merged(db, &all, family, room);
        self.stack.rows.incomplete |= made.incomplete;
        self.keep_real_losses(&wanted, &same);
        let mut diagnostics = std::mem::take(&mut made.diagnostics);
        self.explain_new_rows(&wanted, &mut diagnostics);
        self.diagnostics.append(&mut diagnostics);
        let concrete =
            wanted.iter().zip(&same).filter(|(it, _)| !it.is_continued && !is_abstract(schema, it.row));
        let mut whole = Vec::from_iter(concrete.zip(Layer::rows(&made.segments, all.len())));
        whole.sort_by_key(|((last, _), _)| last.first);
        for ((last, same), row) in whole {
            let parts =
                std::iter::successors(Some(last), |part| Some(&wanted[part.earlier?])).map(|part| part.row);
            same.inspect(|same| self.refuse_fixed_fields(parts, row.slot, same.slot));
            self.refuse_collision(last);
            self.put(last, row, own[last.first].number as usize);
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

    /// `home` is the segment that a new row belongs to.
    fn put(&mut self, wanted: &Wanted<'_>, row: Layer<'_>, home: usize) {
        let stack = &mut *self.stack;
        let number = wanted.number.unwrap_or_else(|| {
            if stack.runs.last().is_none_or(|run| run.1 != home) {
                stack.runs.push((stack.len, home));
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
}
