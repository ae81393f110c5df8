//! Checks a project with its layers, and says which of them each fault comes from.

use std::path::Path;

use datac_host::failure::Failure;
use datac_schema::diagnostic::{Code, Diagnostic, Related, Severity, Span};
use datac_schema::model::{LayerId, LayerKind, TargetId};
use datac_schema::suggest::hint;
use foldhash::HashSet;

use super::{Compiled, Session, check, outputs};
use crate::check::{THE_RULE, check_conflicts, drop_allowed};
use crate::compute::finished;
use crate::db::Db;
use crate::diagnostics::locate;
use crate::project::{layers_on, readers, schema, stack};
use crate::rows::{Edition, KeyBytes};
use crate::tables::{keys, origins};
use crate::typing::Locator;

/// What makes two diagnostics, from two checks, the same fault.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Fault(
    (Code, Severity),
    [Option<String>; 3],
    Option<Span>,
    Option<(Option<String>, String)>,
);

impl Fault {
    pub(super) fn of(found: &Diagnostic) -> Self {
        // A rule that a row fails points at, and quotes, whatever values it read.
        let is_of_row = found.rule.is_some() && found.row.is_some();
        let rule =
            found.related.iter().find(|related| related.message == THE_RULE).map(|related| &related.span);
        let place = if is_of_row { rule } else { Some(&found.span) };
        let details = (!is_of_row).then(|| (found.field.clone(), found.message.clone()));
        let names = [&found.rule, &found.table, &found.row].map(Clone::clone);
        Self((found.code, found.severity), names, place.cloned(), details)
    }
}

impl Session {
    /// Turns on the layers with these names, and those that they need.
    pub fn turn_on(&mut self, names: &[String]) -> Result<(), Failure> {
        let schema = self.schema();
        // A project that could not be read has no targets, and its own errors say more.
        if let Some(name) =
            names.iter().find(|name| !schema.targets.is_empty() && schema.layer_named(name).is_none())
        {
            let known = schema.optional_layers().map(|layer| schema[layer].name.as_str());
            let hint = hint(name, known).map_or(String::new(), |hint| format!("; {hint}"));
            return Err(Failure::Usage(format!("the project has no layer `{name}`{hint}")));
        }
        self.database.set_layers(names.to_vec());
        Ok(())
    }

    /// Every fault with the layers that are on, or for `each_layer` with each in turn.
    pub fn check_layered(&mut self, targets: &[TargetId], each_layer: bool) -> Vec<Diagnostic> {
        let diagnostics = self.check_those_on(targets);
        self.with_other_layers(diagnostics, targets, each_layer && !self.schema().is_kit())
    }

    fn check_those_on(&mut self, targets: &[TargetId]) -> Vec<Diagnostic> {
        if self.schema().is_kit() {
            return self.check_mods(targets);
        }
        let mut diagnostics = self.check_stack(targets);
        diagnostics.iter_mut().for_each(|found| _ = point_at_layer(self.db(), found));
        diagnostics
    }

    pub(super) fn compile_layered(&mut self, targets: &[TargetId], out: &Path, each_layer: bool) -> Compiled {
        let mut diagnostics = self.check_those_on(targets);
        if !each_layer {
            diagnostics = self.with_other_layers(diagnostics, targets, false);
            return self.compile_checked(diagnostics, targets, out);
        }
        // The packs are made before any layer is on, while all that they need is at hand.
        if !diagnostics.iter().any(Diagnostic::is_error) {
            outputs(&self.database, targets, &self.folder, out, &mut diagnostics);
        }
        let diagnostics = self.with_other_layers(diagnostics, targets, true);
        Compiled { diagnostics: locate(self.db(), diagnostics), outputs: Vec::new() }
    }

    /// With the layers that are on.
    pub(super) fn check_stack(&self, targets: &[TargetId]) -> Vec<Diagnostic> {
        let (db, schema, mut diagnostics) = (self.db(), self.schema(), check(&self.database, targets));
        let stack = stack(db);
        if let Some((one, other, span)) = schema.exclusion(&stack).filter(|_| !schema.is_kit()) {
            let message =
                format!("`{}` and `{}` cannot be on together", schema[one].name, schema[other].name);
            diagnostics.push(
                Diagnostic::error(Code::LayerConflict, span.clone(), message).help("leave one of them out"),
            );
        }

        diagnostics.extend(conflicts(db, stack));
        diagnostics
    }

    fn with_other_layers(
        &mut self,
        mut diagnostics: Vec<Diagnostic>,
        targets: &[TargetId],
        each_layer: bool,
    ) -> Vec<Diagnostic> {
        let layers = Vec::from_iter(self.schema().optional_layers());
        // A layer that is off may need the waiver.
        diagnostics.retain(|found| each_layer || layers.is_empty() || found.code != Code::UnusedWaiver);
        if !each_layer {
            return diagnostics;
        }
        diagnostics.extend(conflicts(self.db(), self.schema().stack(layers.iter().copied())));
        let budgeted =
            Vec::from_iter(targets.iter().copied().filter(|&it| self.schema()[it].budget.is_some()));
        let mut known: HashSet<_> = diagnostics.iter().map(|found| (None, Fault::of(found))).collect();
        for layer in self.schema().stack(layers) {
            self.database.set_layers(vec![self.schema()[layer].name.clone()]);
            let mut found = check(&self.database, targets);
            if !budgeted.is_empty() && !found.iter().any(Diagnostic::is_error) {
                outputs(&self.database, &budgeted, &self.folder, Path::new(""), &mut found);
            }
            diagnostics.retain(|waiver| waiver.code != Code::UnusedWaiver || found.contains(waiver));
            // What fails with a layer that this one needs has been reported with that.
            let beneath = Vec::from_iter(
                [None].into_iter().chain(self.schema()[layer].needs.iter().copied().map(Some)),
            );
            found.retain(|it| {
                it.code != Code::UnusedWaiver
                    && !beneath.iter().any(|&under| known.contains(&(under, Fault::of(it))))
            });
            known.extend(found.iter().map(|found| (Some(layer), Fault::of(found))));
            for mut found in found {
                point_at_layer(self.db(), &mut found);
                diagnostics.push(with_layer(self.db(), found, layer));
            }
        }
        self.database.set_layers(Vec::new());
        diagnostics
    }
}

fn conflicts(db: &dyn Db, layers: Vec<LayerId>) -> Vec<Diagnostic> {
    let mut found = if layers.len() > 1 { check_conflicts(db, layers).clone() } else { Vec::new() };
    drop_allowed(db, &mut found);
    found
}

fn with_layer(db: &dyn Db, mut diagnostic: Diagnostic, layer: LayerId) -> Diagnostic {
    let layer = &schema(db)[layer];
    let (span, message) = (layer.span.clone(), format!("with {}", layer.title()));
    diagnostic.related.push(Related { span, message, is_target: true });
    diagnostic
}

/// A rule or a formula may fail on a row as a whole, or at a value that no layer set. If a layer has changed
/// that row, its cell is the place to look.
pub(super) fn point_at_layer(db: &dyn Db, found: &mut Diagnostic) -> Option<()> {
    let schema = schema(db);
    let is_of_row = found.rule.is_some() || matches!(found.code, Code::ComputeFailed | Code::OutOfRange);
    let table = schema.table_named(found.table.as_ref().filter(|_| is_of_row)?)?;
    layers_on(db, table).first()?;
    let readers = readers(db).get(&found.span.file).map_or(&[][..], Vec::as_slice);
    let is_layers =
        readers.iter().filter_map(|&it| schema[it].layer).any(|it| schema[it].kind != LayerKind::Overrides);
    if is_layers {
        return None;
    }
    let number = match &found.row {
        Some(key) => keys(db, table).find(&KeyBytes::parse(schema, &schema[table].key_parts, key)?, false)?,
        None => (schema[table].single && finished(db, Edition::plain(table)).len > 0).then_some(0)?,
    };
    let set = origins(schema, finished(db, Edition::plain(table)).row(number).written(), None);
    let rule = schema[table].rules.iter().find(|rule| Some(&rule.name) == found.rule.as_ref());
    let field = schema.row_fields(table).iter().find(|field| Some(&field.name.text) == found.field.as_ref());
    let reads = rule.map(|rule| &rule.check).or_else(|| field?.expression()).map_or("", |it| &it.text);
    let origin =
        set.iter().find(|origin| !origin.path.is_empty() && reads.contains(&origin.path)).or(set.first())?;
    let span = std::mem::replace(&mut found.span, Locator::new(db).span(origin.value));
    let beneath = found.label.take().unwrap_or_else(|| "the row beneath the layer".to_owned());
    found.label =
        found.related.extract_if(.., |related| related.span == found.span).last().map(|it| it.message);
    found.field = Some(origin.path.clone()).filter(|path| !path.is_empty());
    found.related.insert(0, Related { span, message: beneath, is_target: false });
    Some(())
}
