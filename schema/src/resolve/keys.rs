//! Works out what each key is made of, and so what each reference and `local` holds.

use datac_loader::format::MAX_KEY_PARTS;

use super::Resolver;
use super::reading::owned;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::model::{Field, Int, LinkId, LinkTarget, Plain, StructId, TableId, Type};

impl Resolver<'_> {
    pub(super) fn resolve_keys(&mut self) {
        for table in TableId::all(&self.schema) {
            self.table_key(table, &mut Vec::new());
        }
        for link in LinkId::all(&self.schema) {
            self.row_link_key(link, &mut Vec::new());
        }
        for id in StructId::all(&self.schema) {
            (0..self.schema[id].fields.len()).for_each(|position| self.check_list_members(id, position));
        }
        for table in TableId::all(&self.schema) {
            self.check_aliases(table);
            for link in self.schema.links_of(table) {
                self.local(link, table);
            }
        }
    }

    fn refuse_at(&mut self, span: &Span, message: String) {
        self.report(Diagnostic::error(Code::InvalidSetting, span.clone(), message));
    }

    /// Leaves the table broken if its key cannot be worked out. `open` holds the tables whose keys wait
    /// on this one.
    fn table_key(&mut self, table: TableId, open: &mut Vec<TableId>) {
        if self.schema[table].broken || !self.schema[table].key_parts.is_empty() {
            return;
        }
        let name = self.schema[table].name.clone();
        if open.contains(&table) {
            self.schema[table].broken = true;
            return self.refuse_at(
                &name.span,
                format!("the key of `{name}` is a reference that leads back to `{name}`"),
            );
        }
        open.push(table);
        let fields: Vec<Field> = self.schema[table]
            .key
            .iter()
            .map(|&position| self.schema.row_fields(table)[position].clone())
            .collect();
        let parts: Vec<_> = fields.iter().map(|field| self.key_parts(field, open)).collect();
        open.pop();
        match parts.into_iter().collect::<Option<Vec<_>>>().map(|parts| parts.concat()) {
            Some(parts) if parts.len() <= MAX_KEY_PARTS => self.schema[table].key_parts = parts,
            parts => {
                if parts.is_some() {
                    self.refuse_at(
                        &name.span,
                        format!("the key of `{name}` has more than {MAX_KEY_PARTS} parts"),
                    );
                }
                self.schema[table].broken = true;
            }
        }
    }

    fn check_aliases(&mut self, id: TableId) {
        let table = &self.schema[id];
        let Some(field) =
            table.aliases.filter(|_| !table.broken).map(|position| &self.schema.row_fields(id)[position])
        else {
            return;
        };
        match field.ty.present() {
            Type::List(key) if **key == Type::String || table.key_parts == [(**key).clone()] => return,
            Type::Invalid => {}
            _ => {
                let key = if let [part] = &table.key_parts[..] { part } else { &Type::String };
                let message = format!(
                    "`{}` holds a row's earlier keys, so it must be a `list<{}>`",
                    field.name,
                    self.schema.type_name(key)
                );
                self.refuse_at(&field.name.span.clone(), message);
            }
        }
        self.schema[id].aliases = None;
    }

    fn key_parts(&mut self, field: &Field, open: &mut Vec<TableId>) -> Option<Vec<Type>> {
        let problem = match &field.ty {
            Type::Invalid => return None,
            Type::Enum(id) if self.schema[*id].broken => return None,
            _ if !field.only.is_empty() => "have `only`".to_owned(),
            Type::String | Type::Plain(Plain::Int(_) | Plain::Bool) | Type::Enum(_) => {
                return Some(vec![field.ty.clone()]);
            }
            Type::Link(link) if matches!(self.schema[*link].to, LinkTarget::Rows { .. }) => {
                self.row_link_key(*link, open);
                return Some(self.schema[*link].key.clone()).filter(|key| !key.is_empty());
            }
            Type::Optional(_) => "be optional".to_owned(),
            other => format!("be a `{}`", self.schema.type_name(other)),
        };
        let error = Diagnostic::error(
            Code::InvalidSetting,
            field.name.span.clone(),
            format!("`{}` is a key, so it cannot {problem}", field.name),
        );
        self.report(error.help("a key is a string, integer, bool, enum or reference"));
        None
    }

    /// A link whose key stays empty has a mistake, and its values are passed over.
    fn row_link_key(&mut self, link: LinkId, open: &mut Vec<TableId>) {
        let (tables, span) = (self.schema[link].tables().to_vec(), self.schema[link].span.clone());
        tables.iter().for_each(|&table| self.table_key(table, open));
        if tables.is_empty() || tables.iter().any(|&table| self.schema[table].broken) {
            return;
        }
        if let Some(&keyless) = tables.iter().find(|&&table| self.schema[table].key.is_empty()) {
            return self.refuse_at(
                &span,
                format!("`{}` has no key, so nothing can refer to its rows", self.schema[keyless].name),
            );
        }
        if tables.len() > usize::from(u8::MAX) {
            return self.refuse_at(&span, "a reference lists at most 255 tables".to_owned());
        }
        let keys = tables.iter().map(|&table| Some(self.schema[table].key_parts.clone()));
        match keys.reduce(|first, other| common_key(&first?, &other?)).flatten() {
            Some(key) => self.schema[link].key = key,
            None => self.refuse_at(&span, "these tables have keys of different types".to_owned()),
        }
    }

    /// The members that a list's `key` and `unique_by` name are in every kind of element.
    fn check_list_members(&mut self, owner: StructId, position: usize) {
        let (field, syntax) = (
            self.schema[owner].fields[position].clone(),
            self.structs[owner.index()].fields[position].syntax,
        );
        let tag =
            if let Type::Union(id) = field.ty.leaf() { Some(self.schema[*id].tag.clone()) } else { None };
        let ((), is_clean) = self.cleanly(|resolver| {
            for element in resolver.schema.structs_of(field.ty.leaf()) {
                let mut names = owned(resolver.schema[element].field_names());
                names.extend(tag.clone());
                for node in resolver.items(syntax.key).into_iter().chain(resolver.items(syntax.unique_by)) {
                    let member = resolver
                        .lookup(node, "member", &names)
                        .and_then(|position| resolver.schema[element].fields.get(position));
                    if let Some(
                        ty @ (Type::Struct(_)
                        | Type::Union(_)
                        | Type::List(_)
                        | Type::Map(..)
                        | Type::Curve(_)),
                    ) = member.map(|member| member.ty.present())
                    {
                        let message = format!(
                            "elements cannot be told apart by a `{}`; name members that hold one value each",
                            resolver.schema.type_name(ty)
                        );
                        resolver.refuse(node, message);
                    }
                }
            }
        });
        if !is_clean {
            self.schema[owner].fields[position].ty = Type::Invalid;
        }
    }

    fn local(&mut self, link: LinkId, table: TableId) {
        let LinkTarget::Local { list, element: earlier, .. } = self.schema[link].to.clone() else { return };
        let span = self.schema[link].span.clone();
        let names = owned(self.schema[self.schema[table].row].field_names());
        let kind = format!("list in `{}` named", self.schema[table].name);
        let found = self
            .lookup_at(&list, span.clone(), &kind, &names)
            .and_then(|position| self.keyed_list(table, position, &span));
        match found {
            Some((element, _, _)) if earlier != Type::Invalid && earlier != element => {
                self.refuse_at(&span, format!("`{list}` holds different types in the tables that use this struct; give each its own struct"));
                self.schema[table].broken = true;
            }
            Some((element, key_member, key)) => {
                self.schema[link].to = LinkTarget::Local { list, element, key_member };
                self.schema[link].key = key;
            }
            None => self.schema[table].broken = true,
        }
    }

    /// The list's element type, the member that names an element, and that member's parts.
    fn keyed_list(
        &mut self,
        table: TableId,
        position: usize,
        named_at: &Span,
    ) -> Option<(Type, String, Vec<Type>)> {
        let list = self.schema.row_fields(table)[position].clone();
        let Some(member) = list.key.clone().filter(|_| list.ty != Type::Invalid) else {
            if list.ty != Type::Invalid {
                let error = Diagnostic::error(
                    Code::InvalidSetting,
                    named_at.clone(),
                    format!("`{}` is not a keyed list", list.name),
                );
                self.report(
                    error
                        .help("give it a `key`: the member that names each element")
                        .related(list.name.span, "declared here"),
                );
            }
            return None;
        };
        let mut keys = Vec::new();
        for element in self.schema.structs_of(list.ty.leaf()) {
            let Some(field) = self.schema[element].field_named(&member) else {
                self.refuse_at(
                    named_at,
                    "a `local` needs elements that are named by a field, not by their tag".to_owned(),
                );
                return None;
            };
            keys.push(self.key_parts(&self.schema[element].fields[field].clone(), &mut Vec::new())?);
        }
        if keys.iter().any(|key| *key != keys[0]) {
            self.refuse_at(
                named_at,
                format!("`{member}` has different types in the variants of `{}`", list.name),
            );
            return None;
        }
        Some((list.ty.leaf().clone(), member, keys.pop()?))
    }
}

/// A key that can name a row of either table.
fn common_key(first: &[Type], other: &[Type]) -> Option<Vec<Type>> {
    let common = |pair: (&Type, &Type)| match pair {
        (first, other) if first == other => Some(first.clone()),
        (Type::Plain(Plain::Int(a)), Type::Plain(Plain::Int(b))) if *a != Int::U64 && *b != Int::U64 => {
            Some(Type::Plain(Plain::Int(Int::I64)))
        }
        _ => None,
    };
    first.iter().zip(other).map(common).collect::<Option<Vec<_>>>().filter(|_| first.len() == other.len())
}
