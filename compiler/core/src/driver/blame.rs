//! Finds the faults that mods bring, and the mod that brings each. The game has faults of its own, which it has
//! waived or which come from rows that it does not ship.

use datac_schema::diagnostic::{Code, Diagnostic, Span, quote};
use datac_schema::model::{LayerId, TargetId};
use foldhash::HashSet;

use super::Session;
use super::layers::{Fault, point_at_layer};
use super::mods::KIT_MOUNT;
use crate::project::{project, stack};
use crate::story::is_layered;

fn is_kits(span: &Span) -> bool {
    span.file.starts_with(KIT_MOUNT)
}

impl Session {
    pub(super) fn check_mods(&mut self, targets: &[TargetId]) -> Vec<Diagnostic> {
        let mut settings = project(self.db()).diagnostics.clone();
        if settings.iter().any(Diagnostic::is_error) {
            settings.retain(|found| found.is_error() || !is_kits(&found.span));
            return settings;
        }
        self.turn_on_mods();
        let (mut diagnostics, stack) = (self.check_stack(targets), stack(self.db()));
        diagnostics.retain(|found| !is_kits(&found.span) || !settings.contains(found));
        let mut doubtful =
            Vec::from_iter(diagnostics.extract_if(.., |it| is_kits(&it.span) || it.rule.is_some()));
        let spoiling = Vec::from_iter(doubtful.extract_if(.., |found| self.spoils_a_story(found)));
        self.take_met(&[], targets, &mut doubtful);
        self.turn_on_mods();
        for mut found in doubtful.extract_if(.., |found| {
            point_at_layer(self.db(), found);
            !is_kits(&found.span) || found.related.iter().any(|related| !is_kits(&related.span))
        }) {
            if let Some(own) = found.related.iter().position(|it| is_kits(&found.span) && !is_kits(&it.span))
            {
                let own = found.related.remove(own);
                found = moved(found, own.span, own.message);
            }
            diagnostics.push(found);
        }
        doubtful.extend(spoiling);
        self.bisect(&stack, 0, targets, doubtful, &mut diagnostics);
        self.turn_on_mods();
        // A shipped value has no place of its own: its table's name stands for it.
        let tables: HashSet<&Span> = self.schema().tables.iter().map(|table| &table.name.span).collect();
        diagnostics
            .iter_mut()
            .for_each(|found| found.related.retain(|related| !tables.contains(&related.span)));
        diagnostics
    }

    /// A story that a mod changes is made again, which it cannot be if what ships of it does not hold together.
    fn spoils_a_story(&self, found: &Diagnostic) -> bool {
        let table = found.table.as_ref().and_then(|name| self.schema().table_named(name));
        let is_mistake = found.is_error() && found.rule.is_none() && !Code::WAIVABLE.contains(&found.code);
        is_mistake && table.is_some_and(|table| self.schema()[table].story.is_some()) && is_layered(self.db())
    }

    /// Takes out the faults that are there with just these mods.
    fn take_met(
        &mut self,
        mods: &[LayerId],
        targets: &[TargetId],
        faults: &mut Vec<Diagnostic>,
    ) -> Vec<Diagnostic> {
        if faults.is_empty() {
            return Vec::new();
        }
        self.database.set_layers(mods.iter().map(|&layer| self.schema()[layer].name.clone()).collect());
        let met: HashSet<Fault> = super::check(&self.database, targets).iter().map(Fault::of).collect();
        faults.extract_if(.., |found| met.contains(&Fault::of(found))).collect()
    }

    /// The faults are there with all of `mods`, and not with the first `innocent` of them.
    fn bisect(
        &mut self,
        mods: &[LayerId],
        innocent: usize,
        targets: &[TargetId],
        mut faults: Vec<Diagnostic>,
        blamed: &mut Vec<Diagnostic>,
    ) {
        let Some(&last) = mods.last().filter(|_| !faults.is_empty()) else { return };
        if mods.len() == innocent + 1 {
            let last = &self.schema()[last];
            return blamed.extend(
                faults.into_iter().map(|it| moved(it, last.span.clone(), format!("with {}", last.title()))),
            );
        }
        let half = innocent.midpoint(mods.len());
        let early = self.take_met(&mods[..half], targets, &mut faults);
        self.bisect(&mods[..half], innocent, targets, early, blamed);
        self.bisect(mods, half, targets, faults, blamed);
    }
}

/// Puts a fault in one of the game's own rows at the place in a mod that brings it about.
fn moved(mut found: Diagnostic, span: Span, label: String) -> Diagnostic {
    if let Some(row) = &found.row {
        found.message = format!("this breaks the game's {}: {}", quote(row), found.message);
    }
    Diagnostic { span, label: Some(label), ..found }
}
