//! Writes a draft as a project file.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use datac_schema::model::PARENT;
use datac_schema::names::{authored_name, loose};
use heck::ToUpperCamelCase;

use super::draft::{Field, Form, Shape, Table};
use super::words::{claim, scalar, words};

const OPENING: &str = "\
# Written by `datac infer` from the data as it stood. Comments mark the doubtful guesses.
# Worth adding: `text` for strings that players read, `min` and `max`, and rules.
";
const SECTIONS: [&str; 3] = ["enums", "structs", "unions"];

pub(super) struct Rendered {
    pub(super) text: String,
    /// For each line, the position of the table that it was written for.
    pub(super) owners: Vec<Option<usize>>,
    pub(super) references: usize,
}

struct Renderer<'t, 'a> {
    tables: &'t [Table<'a>],
    /// The position of the table that is being written.
    table: usize,
    /// Each section's declarations, with the table that first needed each.
    sections: BTreeMap<&'static str, Vec<(usize, String)>>,
    /// The names of the types, by what they say, so that equal types are declared once.
    declared: BTreeMap<String, String>,
    taken: BTreeSet<String>,
    references: usize,
    /// Whether the table has a field that is left out.
    has_gaps: bool,
}

pub(super) fn render(name: &str, tables: &[Table<'_>]) -> Rendered {
    let taken = tables.iter().map(|table| loose(&table.group.name)).collect();
    let (sections, declared) = Default::default();
    let mut renderer =
        Renderer { tables, table: 0, sections, declared, taken, references: 0, has_gaps: false };
    for (position, table) in tables.iter().enumerate() {
        renderer.table = position;
        let text = renderer.table(table);
        renderer.sections.entry("tables").or_default().push((position, text));
    }
    let mut rendered = Rendered { text: String::new(), owners: Vec::new(), references: renderer.references };
    let mut push = |owner, text: &str| {
        rendered.owners.extend(text.lines().map(|_| owner));
        rendered.text.push_str(text);
    };
    push(None, &format!("{OPENING}datac: 1\nname: {}\n", scalar(name)));
    for section in SECTIONS.into_iter().chain(["tables"]) {
        let Some(entries) = renderer.sections.get(section) else { continue };
        push(None, &format!("\n{section}:\n"));
        for (position, (owner, text)) in entries.iter().enumerate() {
            push(None, if section == "tables" && position > 0 { "\n" } else { "" });
            push(Some(*owner), text);
        }
    }
    rendered
}

fn comment(notes: &[String]) -> String {
    notes.join("; ").replace(char::is_control, " ")
}

impl Renderer<'_, '_> {
    fn table(&mut self, table: &Table<'_>) -> String {
        let (group, name) = (table.group, scalar(&table.group.name));
        if let Some(reason) = &table.left_out {
            return format!("  # {name} is left out: {}\n", comment(std::slice::from_ref(reason)));
        }
        let mut text = format!("  {name}:\n");
        for note in group.part.notes.iter().chain(&table.notes) {
            let _ = writeln!(text, "    # {}", comment(std::slice::from_ref(note)));
        }
        let options: String =
            group.part.options.iter().map(|(name, value)| format!(", {name}: {value}")).collect();
        let source = |path: &str| match options.is_empty() {
            true => scalar(path),
            false => format!("{{ path: {}{options} }}", scalar(path)),
        };
        let _ = match (group.glob.as_deref().filter(|_| table.files == group.files), table.files.as_slice()) {
            (Some(glob), _) => writeln!(text, "    source: {}", source(glob)),
            (None, [file]) => writeln!(text, "    source: {}", source(file)),
            (None, files) => writeln!(
                text,
                "    source:{}",
                String::from_iter(files.iter().map(|file| format!("\n      - {}", source(file))))
            ),
        };
        let _ = match Vec::from_iter(table.key.iter().map(|name| scalar(name))).as_slice() {
            [] => Ok(()),
            [key] => writeln!(text, "    key: {key}"),
            key => writeln!(text, "    key: [{}]", key.join(", ")),
        };
        self.has_gaps = false;
        let fields = self.fields(&table.fields, &group.name);
        let settings = [
            (table.is_single, "    single: true\n"),
            (group.part.rows.is_empty(), "    min_rows: 0\n"),
            (self.has_gaps, "    unknown: ignore\n"),
        ];
        text.extend(settings.into_iter().filter(|setting| setting.0).map(|setting| setting.1));
        text + &fields
    }

    fn fields(&mut self, fields: &[Field<'_>], owner: &str) -> String {
        let (mut lines, mut has_field) = (String::new(), false);
        for field in fields {
            let (name, notes) = (scalar(&field.name), comment(&field.notes));
            let Some(ty) = self.type_name(&field.shape, &field.name, owner) else {
                self.has_gaps = true;
                let _ = writeln!(lines, "      # {name} is left out: {notes}");
                continue;
            };
            has_field = true;
            let is_own_name = loose(authored_name(&field.from).unwrap_or(&field.from)) == loose(&field.name);
            let setting = match is_own_name && !field.from.starts_with(PARENT) {
                true if ty.contains(',') => scalar(&ty),
                true => ty,
                false => format!("{{ type: {}, from: {} }}", scalar(&ty), scalar(&field.from)),
            };
            let _ = writeln!(
                lines,
                "      {name}: {setting}{}{notes}",
                if notes.is_empty() { "" } else { "  # " }
            );
        }
        format!("    fields:{}\n{lines}", if has_field { "" } else { " {}" })
    }

    /// None if no type can read the field.
    fn type_name(&mut self, shape: &Shape<'_>, field: &str, owner: &str) -> Option<String> {
        let noun = words(field).join("_");
        let name = match &shape.form {
            Form::LeftOut => return None,
            Form::Json => "json".to_owned(),
            // An absent list or map is empty, so neither needs `?`.
            Form::List(inner) => return Some(format!("list<{}>", self.type_name(inner, field, owner)?)),
            Form::Map(inner) => {
                return Some(format!("map<string, {}>", self.type_name(inner, field, owner)?));
            }
            Form::Scalar(value) => {
                match Vec::from_iter(value.refers_to.iter().map(|&table| &self.tables[table])) {
                    targets
                        if !targets.is_empty()
                            && targets.iter().all(|target| target.sole_key().is_some()) =>
                    {
                        self.references += 1;
                        format!(
                            "ref<{}>",
                            Vec::from_iter(targets.iter().map(|target| target.group.name.as_str())).join("|")
                        )
                    }
                    _ if value.members.is_empty() => value.ty.to_owned(),
                    _ => {
                        let mut members: Vec<String> =
                            value.members.iter().map(|member| scalar(member)).collect();
                        let body = format!(" [{}]\n", members.join(", "));
                        members.sort_unstable();
                        self.declare("enums", members.join(","), &body, [&noun, owner])
                    }
                }
            }
            Form::Struct { fields, is_tuple, short } => {
                let mut settings = if *is_tuple { "    positional: true\n" } else { "" }.to_owned();
                settings
                    .extend(short.map(|position| format!("    short: {}\n", scalar(&fields[position].name))));
                self.structure(&settings, fields, &noun, owner)
            }
            Form::Union { tag, variants } => {
                let mut body = format!("\n    tag: {}\n    variants:\n", scalar(tag));
                for (name, fields) in variants {
                    let ty = if fields.is_empty() {
                        "{}".to_owned()
                    } else {
                        self.structure("", fields, name, &noun)
                    };
                    let _ = writeln!(body, "      {}: {ty}", scalar(name));
                }
                self.declare("unions", body.clone(), &body, [&noun, owner])
            }
        };
        Some(if shape.is_optional { name + "?" } else { name })
    }

    fn structure(&mut self, settings: &str, fields: &[Field<'_>], noun: &str, owner: &str) -> String {
        let body = format!("\n{settings}{}", self.fields(fields, noun));
        self.declare("structs", body.clone(), &body, [noun, owner])
    }

    fn declare(
        &mut self,
        section: &'static str,
        identity: String,
        body: &str,
        [noun, owner]: [&str; 2],
    ) -> String {
        if let Some(name) = self.declared.get(&identity) {
            return name.clone();
        }
        let names = [noun.to_owned(), format!("{}_{noun}", words(owner).join("_"))];
        let name = claim(
            &mut self.taken,
            &names.map(|name| super::words::identifier(&name, "kind").to_upper_camel_case()),
        );
        self.sections.entry(section).or_default().push((self.table, format!("  {}:{body}", scalar(&name))));
        self.declared.insert(identity, name.clone());
        name
    }
}
