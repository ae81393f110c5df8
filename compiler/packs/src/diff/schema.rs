//! Compares two schemas by id, and judges each change as the loader's `bind` does for generated code.

use datac_loader::format::BASE_CHUNK;
use datac_loader::schema::{
    ChoiceInfo, FieldInfo, Kind, MemberInfo, Schema, StructInfo, TableInfo, TypeInfo,
};
use datac_loader::{Database, Table};

use super::changes::{StructureChange, Subject};
use super::{Pair, by_id};

/// Deeper than any type is written, so only a pack whose types loop gets there.
const DEEPEST_TYPE: usize = 64;

pub(super) fn compare<'a>(old: &'a Database<'a>, new: &'a Database<'a>) -> Vec<StructureChange> {
    let mut found = StructureChanges(Vec::new());
    for pair in by_id(old.tables(), new.tables(), |table| table.info().id()) {
        if let Pair::Both(old, new) = pair {
            found.single_row(old, new);
        }
        match pair.map(Table::info) {
            Pair::Added(table) => found.0.push(Subject("table", table.name()).added()),
            Pair::Removed(table) => found.0.push(Subject("table", table.name()).removed().breaking()),
            Pair::Both(old, new) => found.table(old, new),
        }
    }
    let (old, new) = (old.schema(), new.schema());
    // A type comes and goes with the fields that hold it, and those are reported.
    for pair in by_id(nested_structs(old), nested_structs(new), StructInfo::id) {
        if let Pair::Both(old, new) = pair {
            found.0.extend(Subject("struct", new.name()).renamed(old.name(), new.name()));
            found.fields(new.name(), old, new);
        }
    }
    for pair in by_id(old.choices(), new.choices(), ChoiceInfo::id) {
        if let Pair::Both(old, new) = pair {
            found.choice(old, new);
        }
    }
    by_id(old.variables(), new.variables(), FieldInfo::id).into_iter().for_each(|pair| found.variable(pair));
    found.0
}

fn nested_structs(schema: Schema<'_>) -> impl Iterator<Item = StructInfo<'_>> {
    schema.structs().filter(move |info| !schema.tables().any(|table| table.row().id() == info.id()))
}

/// Whether the same fields, in the same order, are the key.
pub(super) fn same_key(old: TableInfo<'_>, new: TableInfo<'_>) -> bool {
    old.key_fields().map(FieldInfo::id).eq(new.key_fields().map(FieldInfo::id))
}

struct StructureChanges(Vec<StructureChange>);

impl StructureChanges {
    /// Generated code hands out a `single` table's row in `base` without asking whether it is there.
    fn single_row(&mut self, old: Table<'_>, new: Table<'_>) {
        let in_base =
            |table: Table<'_>| table.rows().take_while(|row| row.pack().chunk() == BASE_CHUNK).count();
        if old.info().is_single() && in_base(old) == 1 && in_base(new) != 1 {
            let how = format!("had one row in `base` and now has {}", in_base(new));
            self.0.push(Subject("table", new.info().name()).changed(&how).breaking());
        }
    }

    fn table<'a>(&mut self, old: TableInfo<'a>, new: TableInfo<'a>) {
        let table = Subject("table", new.name());
        self.0.extend(table.renamed(old.name(), new.name()));
        if !same_key(old, new) {
            self.0.push(table.changed(&format!("had {} and now has {}", key(old), key(new))).breaking());
        }
        if old.is_single() != new.is_single() {
            self.0.push(table.changed(if new.is_single() {
                "is now `single`"
            } else {
                "is no longer `single`"
            }));
        }
        self.fields(new.name(), old.row(), new.row());
        let indexed = |table: TableInfo<'a>| table.indexes().map(|(field, _)| field);
        for pair in by_id(indexed(old), indexed(new), FieldInfo::id) {
            let name = |field: FieldInfo<'_>| format!("{}.{}", new.name(), field.name());
            match pair {
                Pair::Added(field) => self.0.push(Subject("index", &name(field)).added()),
                Pair::Removed(field) => self.0.push(Subject("index", &name(field)).removed().breaking()),
                Pair::Both(..) => {}
            }
        }
    }

    fn fields<'a>(&mut self, owner: &str, old: StructInfo<'a>, new: StructInfo<'a>) {
        for pair in by_id(old.fields(), new.fields(), FieldInfo::id) {
            let (Pair::Added(field) | Pair::Removed(field) | Pair::Both(_, field)) = pair;
            let name = format!("{owner}.{}", field.name());
            let subject = Subject("field", &name);
            match pair {
                Pair::Added(_) => self.0.push(subject.added().noting(&quoted_type(field))),
                Pair::Removed(_) => self.0.push(match field.ty().kind() {
                    _ if field.has_default() => subject.removed().breaking(),
                    Kind::Optional => subject.removed().noting("a game built before reads it as null"),
                    Kind::List | Kind::Map | Kind::Flags => {
                        subject.removed().noting("a game built before reads it as empty")
                    }
                    _ => subject.removed().breaking(),
                }),
                Pair::Both(old, new) => self.kept_field(subject, old, new),
            }
        }
    }

    fn variable(&mut self, pair: Pair<FieldInfo<'_>>) {
        match pair {
            Pair::Added(new) => {
                let added = Subject("variable", new.name()).added();
                self.0.push(added.noting("a game built before has no value for it").breaking());
            }
            Pair::Removed(old) => self.0.push(Subject("variable", old.name()).removed()),
            Pair::Both(old, new) => self.kept_field(Subject("variable", new.name()), old, new),
        }
    }

    fn kept_field(&mut self, subject: Subject<'_>, old: FieldInfo<'_>, new: FieldInfo<'_>) {
        self.0.extend(subject.renamed(old.name(), new.name()));
        if old.type_id() != new.type_id() {
            let (before, after) = (quoted_type(old), quoted_type(new));
            let how = match before == after {
                true => format!("holds another {after} than it did: it is numbered or declared differently"),
                false => format!("changed from {before} to {after}"),
            };
            self.0.push(subject.changed(&how).breaking());
        }
    }

    fn choice<'a>(&mut self, old: ChoiceInfo<'a>, new: ChoiceInfo<'a>) {
        let (kind, member_kind) = if new.tag().is_some() { ("union", "variant") } else { ("enum", "member") };
        self.0.extend(Subject(kind, new.name()).renamed(old.name(), new.name()));
        if let (Some(before), Some(after)) = (old.tag(), new.tag())
            && before != after
        {
            self.0
                .push(Subject(kind, new.name()).changed(&format!("is tagged by `{after}`, not `{before}`")));
        }
        for pair in by_id(old.members(), new.members(), MemberInfo::id) {
            let (Pair::Added(member) | Pair::Removed(member) | Pair::Both(_, member)) = pair;
            let name = format!("{}.{}", new.name(), member.name());
            let subject = Subject(member_kind, &name);
            match pair {
                Pair::Added(_) => {
                    let seen = old.member_with_value(member.value());
                    let seen = seen.map_or("unknown".to_owned(), |old| format!("`{}`", old.name()));
                    self.0.push(subject.added().noting(&format!("a game built before reads it as {seen}")));
                }
                Pair::Removed(_) => self.0.push(subject.removed()),
                Pair::Both(before, after) => {
                    self.0.extend(subject.renamed(before.name(), after.name()));
                    let (was, is) = (before.structure(), after.structure());
                    if was.id() != is.id() {
                        let how = format!("changed from `{}` to `{}`", was.name(), is.name());
                        self.0.push(subject.changed(&how).breaking());
                    } else if old.is_numbered() && before.value() != after.value() {
                        let how = format!("renumbered from {} to {}", before.value(), after.value());
                        self.0.push(subject.changed(&how).breaking());
                    }
                }
            }
        }
    }
}

fn key(table: TableInfo<'_>) -> String {
    let names: Vec<&str> = table.key_fields().map(FieldInfo::name).collect();
    if names.is_empty() { "no key".to_owned() } else { format!("the key `{}`", names.join(", ")) }
}

fn quoted_type(field: FieldInfo<'_>) -> String {
    format!("`{}`", type_name(Some(field.ty()), 0))
}

/// As a project would write it, less the arguments that a pack does not keep.
fn type_name(ty: Option<TypeInfo<'_>>, depth: usize) -> String {
    let Some(ty) = ty.filter(|_| depth < DEEPEST_TYPE) else { return "?".to_owned() };
    let element = || type_name(ty.element(), depth + 1);
    let choice = ty.choice().map_or("?", ChoiceInfo::name);
    let word = format!("{:?}", ty.kind()).to_lowercase();
    match ty.kind() {
        Kind::Optional => format!("{}?", element()),
        Kind::Boxed => element(),
        Kind::List | Kind::Local => format!("{word}<{}>", element()),
        // A map's key holds no other type.
        Kind::Map => {
            format!("map<{}, {}>", type_name(ty.key(), (depth + 1).max(DEEPEST_TYPE - 1)), element())
        }
        Kind::Enum | Kind::Union => choice.to_owned(),
        Kind::Flags => format!("flags<{choice}>"),
        Kind::Struct => ty.structure().map_or("?", StructInfo::name).to_owned(),
        Kind::Ref | Kind::Soft => {
            format!("{word}<{}>", ty.tables().map(TableInfo::name).collect::<Vec<_>>().join("|"))
        }
        _ => word,
    }
}
