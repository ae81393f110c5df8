//! What formulas read, and so which tables have to be worked out together.

use std::collections::BTreeSet;

use super::expressions::Expression;
use super::{Field, Schema, StructId, TableId, Target, ships_to};

/// A field, as its struct and its position there.
pub type FieldId = (StructId, usize);

/// Tables whose formulas read one another, directly or not.
#[derive(Debug)]
pub struct FormulaGroup {
    pub tables: Vec<TableId>,
    /// Each comes after those that it reads, unless they read it too.
    pub fields: Vec<FieldId>,
    /// Every table that its values depend on, its own included.
    pub reach: BTreeSet<TableId>,
}

/// An expression whose values ship, with the field that they go in.
pub struct Guarded<'a> {
    pub name: &'a str,
    pub expression: &'a Expression,
    pub field: Option<FieldId>,
}

impl Schema {
    /// `None` for a table with no formula.
    pub fn formula_group(&self, table: TableId) -> Option<&FormulaGroup> {
        Some(&self.formula_groups[self[table].formula_group?])
    }

    /// The computed fields in a table's rows, nested ones included.
    pub fn computed_fields(&self, table: TableId) -> Vec<FieldId> {
        let of_struct = |id: StructId| {
            let fields = self[id].fields.iter().enumerate();
            fields.filter(|(_, field)| field.formula.is_some()).map(move |(position, _)| (id, position))
        };
        self.nested_structs(self[table].row, |_| true).into_iter().flat_map(of_struct).collect()
    }

    /// A table's formulas and `generate` lists, but for those that may read what does not ship with them.
    pub fn guarded(&self, table: TableId) -> Vec<Guarded<'_>> {
        let formulas = self.computed_fields(table).into_iter().filter_map(|(id, position)| {
            let field = &self[id].fields[position];
            let expression = field.formula.as_ref().filter(|it| !it.reveals)?.expression.as_ref()?;
            Some(Guarded { name: &field.name.text, expression, field: Some((id, position)) })
        });
        let sources =
            self[table].sources.iter().map(|&source| &self[source]).filter(|source| !source.reveals);
        let lists = sources.flat_map(|source| &source.generate).map(|(name, expression)| Guarded {
            name,
            expression,
            field: self[self[table].row].field_named(name).map(|at| (self[table].row, at)),
        });
        formulas.chain(lists).collect()
    }

    /// Whether a target gets this field in those of the table's rows that it has.
    pub fn gets_field(&self, target: &Target, table: TableId, field: Option<FieldId>) -> bool {
        let ships = |field: &Field| ships_to(&field.only, &target.groups);
        ships_to(&self[table].only, &target.groups)
            && !self.never_ships(table)
            && field.is_none_or(|(id, position)| {
                ships(&self[id].fields[position]) && self.nested_structs(self[table].row, ships).contains(&id)
            })
    }

    /// `None` for a field that has no formula, or one with a mistake.
    pub fn formula(&self, (id, position): FieldId) -> Option<&Expression> {
        self[id].fields[position].expression()
    }
}
