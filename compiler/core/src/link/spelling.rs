//! Gives each tag, asset and key its registered spelling, before anything compares or encodes it.

use datac_schema::expr::condition::{KeyLiteral, compile_condition};
use datac_schema::model::{LinkId, LinkTarget, TableId, Type};
use datac_schema::path::{self, Path};

use super::{Linker, Referent, assets, tags};
use crate::db::Db;
use crate::rows::{Segment, Slot, for_each_value};

/// A tag or an asset as its registry spells it.
pub(crate) fn registered_name<'a>(
    db: &'a dyn Db,
    registry: &LinkTarget,
    target: Referent,
    written: &'a str,
) -> Option<&'a str> {
    match (registry, target) {
        (LinkTarget::Tag { .. }, Referent::Entry(entry)) => Some(&tags(db).tags[entry as usize].name),
        (LinkTarget::Asset { .. }, Referent::Entry(entry)) => Some(assets(db).spelling(entry, written)),
        _ => None,
    }
}

impl<'db> Linker<'db> {
    /// `targets` has what each of the segment's links names.
    pub(super) fn settled(&mut self, table: TableId, segment: &Segment, targets: &[Referent]) -> Segment {
        let (schema, mut settled) = (self.schema, segment.clone());
        let keys_may_differ =
            self.has_met_renamed || segment.ignores_case || self.keys.values().any(|keys| keys.ignores_case);
        let may_differ = keys_may_differ || self.tags.is_some() || self.assets.is_some();
        for (used, &target) in segment.block.links.iter().zip(targets).take_while(|_| may_differ) {
            match (target, &schema[used.link].to) {
                (Referent::Row(table, row), _) if keys_may_differ => {
                    settled.rekey(schema, used, self.keys(table).parts(row))
                }
                (Referent::Entry(entry), LinkTarget::Tag { .. }) => {
                    settled.respell(used.key, self.tags.map(|tags| tags.tags[entry as usize].name.as_str()))
                }
                (Referent::Entry(entry), _) => {
                    let written = Slot { owner: segment, index: used.key }.str();
                    settled.respell(used.key, self.assets.map(|assets| assets.spelling(entry, written)))
                }
                _ => {}
            }
        }
        let has_keys = schema.variables.iter().any(|variable| !variable.ty.links().is_empty());
        if !(has_keys && schema.has_conditions(table) || schema.has_type(table, |ty| *ty == Type::Path)) {
            return settled;
        }
        for row in segment.rows() {
            for_each_value(schema, row, schema[table].row, &mut |value, ty, _| {
                let text = match ty {
                    Type::Condition => self.condition(value.str()),
                    Type::Variable => self.variable(value.str()),
                    Type::Path => self.path(value.str()),
                    _ => None,
                };
                settled.respell(value.index, text.as_deref());
                true
            });
        }
        settled
    }

    /// What a key that is given as text names, as that is spelled.
    fn spelling(&mut self, link: LinkId, text: &str) -> Option<String> {
        match self.find(link, text) {
            Referent::Row(table, row) if self.schema[link].key == [Type::String] || self.has_met_renamed => {
                Some(self.keys(table).text(self.schema, row))
            }
            target => {
                let path = datac_read::unreal::asset_path(text);
                registered_name(self.db, &self.schema[link].to, target, &path).map(str::to_owned)
            }
        }
    }

    fn variable(&mut self, text: &str) -> Option<String> {
        let (variable, key) = self.schema.named_variable(text)?;
        Some(format!("{}.{}", variable.name, self.spelling(variable.key_link()?, key?)?))
    }

    /// `None` unless something on the way has been renamed.
    fn path(&mut self, text: &str) -> Option<String> {
        let path = Path::parse(self.schema, text).ok()?;
        let Referent::Row(table, row) = self.row_of(&path) else { return None };
        let key = path.key.as_ref().map(|_| self.keys(table).text(self.schema, row));
        let steps = path.steps.iter().map(|step| &step.text);
        let names = [&self.schema[table].name.text].into_iter().chain(&key).chain(steps);
        let written = path::split(text).ok()?;
        names.clone().ne(written.iter().map(|step| &step.text)).then(|| path::join(names.map(String::as_str)))
    }

    fn condition(&mut self, text: &str) -> Option<String> {
        let (mut keys, mut settled) = (compile_condition(self.schema, text).ok()?.keys, text.to_owned());
        keys.sort_by_key(|key| std::cmp::Reverse(key.range.start));
        keys.dedup_by_key(|key| key.range.start);
        for KeyLiteral { link, text: key, range } in keys {
            if let Some(name) = self.spelling(link, &key).filter(|name| *name != key) {
                settled.replace_range(range.clone(), &literal_like(&text[..range.end], range.start, &name));
            }
        }
        Some(settled)
    }
}

/// `name`, in the same kind of quotes as what is written from `start`. With none, it is a number, or a name after a dot.
fn literal_like(written: &str, start: usize, name: &str) -> String {
    let is_word = !name.starts_with(char::is_numeric)
        && name.chars().all(|character| character.is_alphanumeric() || character == '_');
    match written.chars().last() {
        Some(quote @ ('"' | '\'')) => {
            format!("{quote}{}{quote}", name.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")))
        }
        Some('`') => format!("`{name}`"),
        _ if is_word || !written[..start].trim_end().ends_with('.') => name.to_owned(),
        _ => format!("`{name}`"),
    }
}
