//! The options that fit a field to the way its sources write it: units, separators and `$parent`.

use super::Resolver;
use crate::literal::{self, has_unit, parse_exact, quantity};
use crate::model::{PARENT, ParentMember, Plain, Type, Unit};
use crate::node::NodeId;
use crate::syntax;

impl Resolver<'_> {
    pub(super) fn units(&mut self, ty: &Type, syntax: &syntax::Field) -> Vec<Unit> {
        let is_number = matches!(ty.leaf(), Type::Plain(plain) if plain.is_number());
        let node = self.require(syntax.units.map(|setting| setting.0), ty, is_number, "units", "numbers");
        let mut units = Vec::new();
        for entry in node.map(|node| self.entries_of(node)).unwrap_or_default() {
            let worth = self.string(entry.value).map(|text| parse_exact(&text));
            match worth {
                _ if entry.name.starts_with(literal::is_in_number) || entry.name.is_empty() => {
                    self.refuse(entry.key, "a unit starts with a letter, or with a sign such as `%`")
                }
                Some(Ok(worth)) if worth.mantissa > 0 => units.push((entry.name, worth)),
                Some(_) => self.refuse(entry.value, "a unit is worth a number above zero"),
                None => {}
            }
        }
        units
    }

    /// A limit, which may be written in the field's units.
    pub(super) fn measured(&mut self, node: NodeId, plain: Plain, units: &[Unit]) -> Option<u64> {
        let Some(text) = self.node(node).text().filter(|text| has_unit(units, text)) else {
            return self.plain(node, plain);
        };
        let bits = quantity(units, text, || self.span(node), |_| Ok(None)).and_then(|total| {
            literal::parse(plain, &total.to_string())
                .map_err(|error| Box::new(literal::diagnose(plain, text, error, self.span(node))))
        });
        bits.map_err(|error| self.report(*error)).ok()
    }

    pub(super) fn separator(&mut self, ty: &Type, syntax: &syntax::Field) -> Option<char> {
        let has_parts =
            matches!(ty.present(), Type::List(_) | Type::Flags(_) | Type::Map(..) | Type::Struct(_));
        let setting = syntax.separator.map(|setting| setting.0);
        let node = self.require(setting, ty, has_parts, "separator", "lists, flags, maps and structs")?;
        self.mark(node)
    }

    pub(super) fn parent_member(&mut self, syntax: &syntax::Field, is_row: bool) -> Option<ParentMember> {
        let mut found = None;
        for node in self.items(syntax.from) {
            let Some(text) = self.node(node).text().filter(|text| text.starts_with(PARENT)) else { continue };
            let path = text.trim_start_matches(PARENT);
            let levels = (text.len() - path.len()) / PARENT.len();
            let member = ParentMember { levels, path: path.split('.').map(str::to_owned).collect() };
            if !is_row {
                self.refuse(node, "only a table's own fields can be read from `$parent`");
            } else if found.replace(member).is_some() {
                self.refuse(node, "a field reads one member of `$parent` at most");
            }
        }
        found
    }
}
