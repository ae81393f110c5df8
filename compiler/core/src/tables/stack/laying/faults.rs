//! What is wrong with a layer's rows, and shows only once they have been laid over those beneath.

use datac_schema::diagnostic::{Code, Diagnostic, list_of, quote};
use datac_schema::model::TableChunk;
use foldhash::{HashMap, HashSet};

use super::{Laying, Wanted};
use crate::rows::{Segment, Slot, State, is_same_value, row_key_text};
use crate::tables::Edit;
use crate::tables::keys::{COLLISION, hash_of};
use crate::tables::merger::{Layer, lossy_fields};
use crate::tables::stack::Stack;

impl<'db> Laying<'_, 'db> {
    /// A layer cannot repeat a key, so this is all that is left of the check of a table's keys.
    pub(super) fn refuse_collision(&mut self, wanted: &Wanted<'db>) {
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

    /// Only the row beneath can tell whether a collection that is spread over columns loses anything.
    pub(super) fn keep_real_losses(&mut self, wanted: &[Wanted<'_>], same: &[Option<Layer<'_>>]) {
        let Stack { schema, table, .. } = *self.stack;
        let has_doubts = self.diagnostics.iter().any(|found| found.code == Code::PartialOverride);
        let mut losses = HashSet::default();
        for (part, same) in wanted.iter().zip(same).filter(|_| has_doubts) {
            let (over, unders) =
                (part.row, same.map(|it| it.slot).into_iter().chain(part.earlier.map(|it| wanted[it].row)));
            let lossy = unders.flat_map(|under| lossy_fields(schema, schema[table].row, over, under));
            losses.extend(lossy.map(|path| (row_key_text(schema, table, over), Some(path))));
        }
        self.diagnostics.retain(|found| {
            found.code != Code::PartialOverride || losses.contains(&(found.row.clone(), found.field.clone()))
        });
    }

    /// A misspelt key adds a row, which then lacks fields. That is one mistake, and it is in the key.
    pub(super) fn explain_new_rows(&mut self, wanted: &[Wanted<'db>], diagnostics: &mut Vec<Diagnostic>) {
        let Stack { schema, table, .. } = *self.stack;
        let new =
            wanted.iter().filter(|it| it.number.is_none() && !it.is_continued && !diagnostics.is_empty());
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

    /// A row keeps its chunk, and the fields that mods may not change. `parts` are what the layer wrote, from the last.
    pub(super) fn refuse_fixed_fields(
        &mut self,
        parts: impl Iterator<Item = Slot<'db, Segment>> + Clone,
        row: Slot<'_, Segment>,
        same: Slot<'_, Segment>,
    ) {
        let (Stack { schema, table, .. }, allowed) = (&*self.stack, self.allowed_fields());
        let (schema, chunk, fields) = (*schema, schema[*table].chunk, schema.row_fields(*table));
        for (at, field) in fields.iter().enumerate().filter(|(_, field)| !field.is_always_computed()) {
            let allowed = allowed.filter(|allowed| !allowed.contains(&at));
            let is_fixed = allowed.is_some() || chunk == TableChunk::FromField(at);
            if !is_fixed
                || row.field(at).state() == State::Failed
                || is_same_value(schema, row.field(at), same.field(at), &field.ty)
            {
                continue;
            }
            let mut cells = parts.clone().map(|part| part.field(at));
            let Some(cell) = cells.clone().find(|cell| cell.state() != State::Absent).or(cells.next()) else {
                continue;
            };
            self.diagnostics.push(match allowed {
                Some(allowed) => {
                    let names = list_of(allowed.iter().map(|&at| fields[at].name.text.as_str()), "and");
                    let message = format!("the game does not let mods change `{}`", field.name);
                    self.locator
                        .error(Code::NotModdable, cell, message)
                        .help(format!("they may change {names}"))
                }
                None => {
                    let message =
                        format!("{} cannot move a row to another chunk", schema[self.layer].title());
                    self.locator.error(Code::InvalidSetting, cell, message)
                }
            });
        }
    }
}
