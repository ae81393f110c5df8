//! The variables of a story: the project's, the scripts' own, and those that the runner keeps.

use datac_loader::format::story::ty;
use datac_schema::diagnostic::{Code, quote};
use datac_schema::layout::Declared;
use datac_schema::literal;
use datac_schema::model::{Constant, EnumId, Field, Plain, Type};
use datac_schema::suggest::did_you_mean;
use datac_story::code::Name;
use datac_story::model::{Kind, Owner, Value, Variable, VariableId};

use super::lowering::{Lowering, Origin, Part};
use super::types::{Deferred, Enum, Term, Ty};
use super::{Label, Place, Use};
use crate::link::Referent;
use crate::tables::keys;

/// A reference to a table with no more rows than this is proved for each of them, and for no other key.
const MOST_ROWS: usize = 256;

impl<'db> Lowering<'db> {
    pub(super) fn add_variable(
        &mut self,
        variable: Variable,
        name: Name,
        label: String,
        term: Term,
    ) -> VariableId {
        self.script.story.variables.push(variable);
        self.script.names.push(name);
        self.script.labels.push(Label { text: label, ..Label::default() });
        self.terms.push(term);
        self.terms.len() as VariableId - 1
    }

    /// One that stands for an expression that is known only at the end.
    pub(super) fn stand_in(&mut self, term: Term) -> VariableId {
        self.add_variable(
            Variable { owner: Owner::Nobody, ..Variable::default() },
            Name::default(),
            String::new(),
            term,
        )
    }

    /// `what` is `visits` or `once`. With no key it stands for all of them.
    pub(super) fn runners(&mut self, what: &str, key: Option<&str>, start: Value, term: Ty) -> VariableId {
        let name = format!("{}.{what}", self.schema[self.table].name.first());
        let label = key.map_or(name.clone(), |key| format!("{name}.{key}"));
        self.variables.get(&label).copied().unwrap_or_else(|| {
            let variable = Variable {
                owner: if key.is_some() { Owner::Runner } else { Owner::Nobody },
                start: Some(start),
                is_whole: true,
                ..Variable::default()
            };
            let variable = self.add_variable(
                variable,
                Name { name, key: key.map(str::to_owned), ..Name::default() },
                label.clone(),
                Term::Known(term),
            );
            *self.variables.entry(label).or_insert(variable)
        })
    }

    pub(super) fn project_enum(&mut self, id: EnumId) -> usize {
        self.enums.iter().position(|known| known.id == Some(id)).unwrap_or_else(|| {
            let (declared, withheld) = (&self.schema[id], self.withheld);
            let members = declared
                .members
                .iter()
                .enumerate()
                .filter(|it| !withheld.is_some_and(|all| all.has(Declared::Member(id, it.0))));
            let cases = members
                .map(|(_, member)| (member.name.text.clone(), self.text(member.name.first())))
                .collect();
            self.enums.push(Enum { name: declared.name.text.clone(), kind: Kind::Text, cases, id: Some(id) });
            self.enums.len() - 1
        })
    }

    /// A value of one of the project's types, as a story holds it.
    pub(super) fn constant(&mut self, ty: &Type, constant: &Constant) -> Value {
        match (ty, constant) {
            (Type::Plain(Plain::Bool), &Constant::Bits(bits)) => Value::Bool(bits != 0),
            (Type::Plain(Plain::F32 | Plain::F64), &Constant::Bits(bits)) => Value::of(f64::from_bits(bits)),
            (Type::Enum(id), &Constant::Bits(position)) => {
                self.text(self.schema[*id].members[position as usize].name.first())
            }
            (_, &Constant::Bits(bits)) => Value::of(bits as i64 as f64),
            (_, Constant::Text(key)) if self.has_number_keys(ty) => Value::of(key.parse().unwrap_or(0.0)),
            (_, Constant::Text(text)) => self.text(text),
        }
    }

    fn has_number_keys(&self, ty: &Type) -> bool {
        matches!(self.schema.key_parts(ty)[..], [Type::Plain(Plain::Int(_))])
    }

    /// What a variable of the project's, or a function's result, can be. With it comes how the game is given one.
    pub(super) fn domain(&mut self, field: &Field) -> (Variable, Term, u8) {
        let (declared, mut variable) = (field.ty.leaf(), Variable::default());
        let (ty, stored) = match declared {
            Type::Invalid => {
                self.script.is_broken = true;
                return (variable, Term::Failed, ty::ANY);
            }
            Type::Plain(Plain::Bool) => (Ty::Plain(Kind::Bool), ty::BOOL),
            Type::Plain(Plain::F32 | Plain::F64) => (Ty::Plain(Kind::Number), ty::FLOAT),
            Type::Plain(Plain::Fixed) => (Ty::Plain(Kind::Number), ty::FIXED),
            Type::Plain(_) => (Ty::Plain(Kind::Number), ty::INT),
            Type::Enum(id) => (Ty::Enum(self.project_enum(*id)), ty::STRING),
            _ if self.has_number_keys(declared) => (Ty::Plain(Kind::Number), ty::INT),
            _ => (Ty::Plain(Kind::Text), ty::STRING),
        };
        variable.is_whole = matches!(stored, ty::INT | ty::FIXED);
        if let Type::Plain(plain) = declared {
            // No story counts to the end of a wider type.
            let range = if let Plain::Int(int) = plain { Some(int.range()) } else { None };
            let ends = [range.as_ref().map(|it| *it.start()), range.as_ref().map(|it| *it.end())]
                .map(|end| end.filter(|end| end.abs() < 1 << 16));
            let limits = field.limits.as_deref().map_or([None; 2], |limits| [limits.min, limits.max]);
            let bound = |side: usize| {
                limits[side]
                    .or(ends[side].map(|end| end as u64))
                    .map(|bits| self.constant(declared, &Constant::Bits(bits)))
            };
            [variable.least, variable.most] = [0, 1].map(bound);
        }
        if let Type::Link(link) = declared
            && self.schema[*link].external.is_empty()
            && let all = Vec::from_iter(self.schema[*link].tables().iter().map(|&table| keys(self.db, table)))
            && all.iter().map(|keys| keys.len()).sum::<usize>() <= MOST_ROWS
        {
            let schema = self.schema;
            let texts =
                all.into_iter().flat_map(|keys| (0..keys.len() as u32).map(|row| keys.text(schema, row)));
            variable.members = texts.map(|key| self.constant(declared, &Constant::Text(key))).collect();
        }
        (variable, Term::Known(ty), stored)
    }

    /// One of the project's, or an entry of one. A map with no key stands for all its entries.
    pub(super) fn project_variable(&mut self, position: usize, key: Option<&str>) -> VariableId {
        let (field, ownership) = (&self.schema.variables[position], &self.schema.ownership[position]);
        let key_type = if let Type::Map(key, _) = &field.ty { Some(&**key) } else { None };
        let key = key.map(|key| match key_type {
            Some(Type::Enum(id)) => {
                self.schema[*id].find(key).map_or(key, |member| self.schema[*id].members[member].name.first())
            }
            _ => key,
        });
        let label = key.map_or(field.name.text.clone(), |key| format!("{}.{key}", field.name));
        self.variables.get(&label).copied().unwrap_or_else(|| {
            let (mut variable, term, ty) = self.domain(field);
            variable.start = ownership.start.as_ref().map(|start| self.constant(field.ty.leaf(), start));
            variable.clamps = ownership.clamps;
            variable.owner = match (key_type, key) {
                (Some(_), None) => Owner::Nobody,
                _ if ownership.is_games || variable.start.is_none() => Owner::Game,
                _ => Owner::Story,
            };
            let has_number_key = key_type.is_some_and(|key| self.has_number_keys(key));
            let name = Name {
                name: field.name.first().to_owned(),
                key: key.map(str::to_owned),
                has_number_key,
                ty,
                chance: 0,
            };
            let variable = self.add_variable(variable, name, label.clone(), term);
            *self.variables.entry(label).or_insert(variable)
        })
    }

    /// What a script or a goal means by a name. A script's first use of a new one makes it.
    pub(super) fn named_variable(&mut self, name: &str, at: &Part<'db>) -> Option<VariableId> {
        if let Some((field, key)) = self.schema.named_variable(name) {
            return self.checked_project_variable(field, key, at);
        }
        if let Some(&variable) = self.variables.get(name).filter(|_| !name.contains('.')) {
            return Some(variable);
        }
        if name.contains('.') || matches!(at.0, Origin::Goal(..)) {
            if !self.is_incomplete {
                self.fail(
                    Code::UnknownVariable,
                    at.clone(),
                    format!("no variable {}", quote(name)),
                    self.similar_variable(name),
                );
            }
            return None;
        }
        let variable = self.script_variable(name);
        self.deferred.push((Deferred::Implicit(variable), at.clone()));
        Some(variable)
    }

    pub(super) fn script_variable(&mut self, name: &str) -> VariableId {
        let term = self.types.open();
        let variable = self.add_variable(
            Variable::default(),
            Name { name: name.to_owned(), ..Name::default() },
            name.to_owned(),
            term,
        );
        *self.variables.entry(name.to_owned()).or_insert(variable)
    }

    fn checked_project_variable(
        &mut self,
        field: &'db Field,
        key: Option<&str>,
        at: &Part<'db>,
    ) -> Option<VariableId> {
        let position = self.schema.variables.element_offset(field)?;
        let fault = match (&field.ty, key) {
            (Type::Map(..), None) => {
                Some(format!("`{0}` is a map: name an entry, as in `${0}.key`", field.name))
            }
            (Type::Map(key_type, _), Some(key)) => {
                return self
                    .literal(key_type, None, key, at)
                    .then(|| self.project_variable(position, Some(key)));
            }
            (Type::Invalid, _) => None,
            (_, Some(key)) => Some(format!("`{}` has no entry {}", field.name, quote(key))),
            (Type::Plain(Plain::Fixed | Plain::Time | Plain::Duration), _) => {
                Some(format!("a script cannot use a `{}`", self.schema.type_name(&field.ty)))
            }
            _ => None,
        };
        if let Some(message) = fault {
            self.fail(Code::WrongType, at.clone(), message, None);
            return None;
        }
        if let (Origin::Value(value), false) = (at.0, field.only.is_empty()) {
            self.script.uses.push((Place::of(value), Use::Variable(position)));
        }
        Some(self.project_variable(position, None))
    }

    /// Whether a word in a script is a value of one of the project's types. If not, that is reported.
    pub(super) fn literal(&mut self, ty: &Type, field: Option<&Field>, text: &str, at: &Part<'db>) -> bool {
        let (schema, limits) = (self.schema, field.and_then(|field| field.limits.as_deref()));
        let out_of_range = |miss: String| (Code::OutOfRange, format!("{} {miss}", quote(text)), None);
        let fault = match ty.present() {
            Type::Plain(plain) => match literal::parse(*plain, text) {
                Ok(bits) => limits.and_then(|limits| limits.missed_by(*plain, bits)).map(out_of_range),
                Err(why) => {
                    let span = self.error(Code::WrongType, at.clone(), "").span;
                    let found = literal::diagnose(*plain, text, why, span);
                    Some((found.code, found.message, found.help))
                }
            },
            Type::Enum(id) if !schema[*id].names().any(|name| name == text) && !schema[*id].broken => Some((
                Code::UnknownVariant,
                format!("{} is not a member of `{}`", quote(text), schema[*id].name),
                datac_schema::suggest::hint(text, schema[*id].names()),
            )),
            Type::Link(link) => {
                // What is wrong with a key is said with the other references' faults.
                if let Origin::Value(value) = at.0 {
                    self.script.uses.push((
                        Place::of(value),
                        Use::Key { link: *link, text: text.to_owned(), part: at.1.clone() },
                    ));
                    return true;
                }
                (self.linker.find(*link, text) == Referent::Missing)
                    .then(|| (Code::UnknownReference, format!("no row {}", quote(text)), None))
            }
            _ => limits
                .and_then(|limits| limits.missed_by_text(text))
                .map(|(code, miss)| (code, format!("{} {miss}", quote(text)), None)),
        };
        let Some((code, message, help)) = fault else { return true };
        self.fail(code, at.clone(), message, help);
        false
    }

    pub(super) fn similar_variable(&self, name: &str) -> Option<String> {
        let declared = self
            .script
            .labels
            .iter()
            .filter(|label| label.declared.is_some())
            .map(|label| label.text.as_str());
        did_you_mean(name, declared.chain(self.schema.variables.iter().map(|field| field.name.text.as_str())))
    }

    /// Gives a variable what follows from its type, now that that is known.
    pub(super) fn settle_variable(&mut self, position: VariableId) {
        let (ty, position) = (self.types.known(self.terms[position as usize]), position as usize);
        let kind = ty.map_or(Kind::Number, |ty| self.kind(ty));
        let is_scripts = self.schema.named_variable(&self.script.labels[position].text).is_none();
        let cases =
            if let Some(Ty::Enum(position)) = ty { self.enums[position].cases.clone() } else { Vec::new() };
        let blank = match (cases.first(), kind) {
            (Some(first), _) => first.1,
            (None, Kind::Bool) => Value::Bool(false),
            (None, Kind::Number) => Value::of(0.0),
            (None, Kind::Text) => self.text(""),
        };
        let shown = |value: Value| {
            if let Value::Text(text) = value {
                self.script.story.texts[text as usize].clone()
            } else {
                value.number().unwrap_or(0.0).to_string()
            }
        };
        self.script.labels[position].cases =
            cases.iter().map(|case| (case.0.clone(), shown(case.1))).collect();
        let (variable, name) = (&mut self.script.story.variables[position], &mut self.script.names[position]);
        variable.kind = kind;
        variable.members.extend(cases.iter().map(|case| case.1));
        if variable.owner == Owner::Story && is_scripts {
            variable.start.get_or_insert(blank);
        }
        if name.ty != ty::UNUSED && (is_scripts || variable.owner == Owner::Call) {
            name.ty = match kind {
                _ if ty.is_none() => ty::ANY,
                Kind::Bool => ty::BOOL,
                Kind::Number => ty::FLOAT,
                Kind::Text => ty::STRING,
            };
        }
    }
}
