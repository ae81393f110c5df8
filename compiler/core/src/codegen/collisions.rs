//! Warns of names that generated code can tell apart only by a number, which a later name may take over.

use datac_schema::diagnostic::{Code, Diagnostic};
use datac_schema::layout::Layout;
use datac_schema::model::{Name, Schema};
use foldhash::HashMap;

use super::names::{Identifier, Scope};

pub(crate) fn name_collisions(schema: &Schema, layout: &Layout) -> Vec<Diagnostic> {
    let own_structs = layout.structs.iter().filter(|&&id| schema[id].row_of.is_none());
    let types = (layout.enums.iter().map(|&id| &schema[id].name))
        .chain(layout.unions.iter().map(|&id| &schema[id].name))
        .chain(own_structs.map(|&id| &schema[id].name));
    let mut scopes: Vec<Vec<&Name>> = vec![
        types.collect(),
        layout.tables.iter().map(|&id| &schema[id].name).collect(),
        layout.variables.iter().map(|&position| &schema.variables[position].name).collect(),
    ];
    let fields =
        |&id| layout.of(id).fields.iter().map(|field| &schema[id].fields[field.position].name).collect();
    scopes.extend(layout.structs.iter().map(fields));
    scopes.extend(
        layout
            .enums
            .iter()
            .map(|&id| layout.members(schema, id).into_iter().map(|member| &member.name).collect()),
    );
    scopes.extend(
        layout
            .unions
            .iter()
            .map(|&id| layout.variants(schema, id).into_iter().map(|variant| &variant.name).collect()),
    );
    scopes.iter().flat_map(|names| within(names)).collect()
}

fn within(names: &[&Name]) -> Vec<Diagnostic> {
    let identifiers = Scope::default().claim_all(names.iter().map(|name| name.text.as_str()));
    let owners: HashMap<String, &Name> =
        identifiers.iter().map(Identifier::pascal).zip(names.iter().copied()).collect();
    let collision = |(name, given): (&&Name, &Identifier)| {
        let wanted = Some(Identifier::of(&name.text)).filter(|wanted| wanted != given)?;
        let other = owners.get(&wanted.pascal())?;
        let message = format!(
            "`{name}` and `{other}` are one name in generated code, so `{name}` becomes `{}`",
            given.snake()
        );
        let warning = Diagnostic::warning(Code::NameCollision, name.span.clone(), message);
        Some(
            warning
                .related(other.span.clone(), "declared here")
                .help("rename one, and list its old name in `was`"),
        )
    };
    names.iter().zip(&identifiers).filter_map(collision).collect()
}
