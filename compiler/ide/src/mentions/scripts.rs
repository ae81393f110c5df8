//! Finds the keys that stories name in their commands, calls and expressions.

use datac_core::story::{Use, script};
use datac_core::typing::Locator;

use super::{Finder, Form, Mention, Role, Symbol};

impl<'db> Finder<'db> {
    pub(super) fn in_scripts(
        &self,
        locator: &mut Locator<'db>,
        is_wanted: &dyn Fn(Symbol<'db>) -> bool,
    ) -> Vec<Mention<'db>> {
        let mut found = Vec::new();
        for (place, used) in &script(self.db, None, None).uses {
            let (tables, text, part) = match used {
                Use::Key { link, text, part } => (self.schema[*link].tables(), text, part),
                Use::Node { title, part } => (std::slice::from_ref(&place.table), title, part),
                Use::Variable(_) => continue,
            };
            let named = self.by_text(tables, text).map(|(table, row)| Symbol::Row(table, row));
            if let Some(symbol) = named.filter(|&symbol| is_wanted(symbol)) {
                let value = place.value(self.db, None).written();
                let span = locator.span(value).part(value.str(), part.clone());
                found.push(Mention { symbol, span, role: Role::Use, form: Form::Part });
            }
        }
        found
    }
}
