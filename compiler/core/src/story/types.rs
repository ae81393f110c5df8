//! Infers the types that a script leaves out, as Yarn does: from every use, in any order.

use datac_schema::diagnostic::{Code, list_of, quote};
use datac_schema::model::EnumId;
use datac_story::model::{Kind, Op, Value, VariableId};

use super::lowering::{Lowering, Part, Record};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ty {
    Plain(Kind),
    /// By position among the story's.
    Enum(usize),
}

pub(super) const BOOL: Ty = Ty::Plain(Kind::Bool);
pub(super) const NUMBER: Ty = Ty::Plain(Kind::Number);
pub(super) const TEXT: Ty = Ty::Plain(Kind::Text);

pub(super) struct Enum {
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) cases: Vec<(String, Value)>,
    /// It is the project's, and no script's.
    pub(super) id: Option<EnumId>,
}

/// A type, or one that is not known yet.
#[derive(Clone, Copy)]
pub(super) enum Term {
    Known(Ty),
    Open(usize),
    /// It has a mistake that has been reported, and fits anything.
    Failed,
}

/// What each open term has been found to be.
#[derive(Default)]
pub(super) struct Types(Vec<Option<Term>>);

impl Types {
    pub(super) fn open(&mut self) -> Term {
        self.0.push(None);
        Term::Open(self.0.len() - 1)
    }

    pub(super) fn resolve(&mut self, term: Term) -> Term {
        let next = |types: &Self, term| if let Term::Open(open) = term { types.0[open] } else { None };
        let last = std::iter::successors(Some(term), |&term| next(self, term)).last().unwrap_or(term);
        if let (Term::Open(open), Some(_)) = (term, next(self, term)) {
            self.0[open] = Some(last);
        }
        last
    }

    pub(super) fn known(&mut self, term: Term) -> Option<Ty> {
        if let Term::Known(ty) = self.resolve(term) { Some(ty) } else { None }
    }

    /// An `Err` has the two types, if they differ.
    pub(super) fn unify(&mut self, one: Term, other: Term) -> Result<(), [Ty; 2]> {
        match (self.resolve(one), self.resolve(other)) {
            (Term::Known(one), Term::Known(other)) if one != other => return Err([one, other]),
            (Term::Open(one), Term::Open(other)) if one == other => {}
            (Term::Open(open), term) | (term, Term::Open(open)) => self.0[open] = Some(term),
            _ => {}
        }
        Ok(())
    }
}

/// What can be checked only once every use has been seen.
pub(super) enum Deferred<'db> {
    /// `.Apple`, where several enums have such a case. The variable stands for its value.
    Case(VariableId, String),
    /// An operand of `+`.
    Sum(Term),
    /// The first use of a variable that nothing declares.
    Implicit(VariableId),
    /// `has_any_content` of this node. The variable stands for its answer.
    Content(VariableId, u32),
    /// A line that names another as its source.
    Shadow(Record<'db>),
}

impl<'db> Lowering<'db> {
    pub(super) fn describe(&self, ty: Ty) -> String {
        match ty {
            BOOL => "a bool".to_owned(),
            NUMBER => "a number".to_owned(),
            TEXT => "a string".to_owned(),
            Ty::Enum(position) => format!("a `{}`", self.enums[position].name),
        }
    }

    /// What its values are, in the runner.
    pub(super) fn kind(&self, ty: Ty) -> Kind {
        match ty {
            Ty::Plain(kind) => kind,
            Ty::Enum(position) => self.enums[position].kind,
        }
    }

    /// `needer` is what wants the type, such as "`$gold` is".
    pub(super) fn expect(&mut self, given: Term, wanted: Term, at: &Part<'db>, needer: &str) {
        if let Err([given, wanted]) = self.types.unify(given, wanted) {
            let message = format!(
                "{} is {}, but {needer} {}",
                quote(&at.0.text()[at.1.clone()]),
                self.describe(given),
                self.describe(wanted)
            );
            let help = match wanted {
                TEXT => Some("`string(...)` makes a string of it"),
                NUMBER if self.kind(given) != Kind::Bool => Some("`number(...)` makes a number of it"),
                _ => None,
            };
            self.fail(Code::WrongType, at.clone(), message, help.map(str::to_owned));
        }
    }

    pub(super) fn settle_types(&mut self) {
        let mut deferred = std::mem::take(&mut self.deferred);
        deferred.sort_by_key(|it| !matches!(it.0, Deferred::Case(..)));
        for (check, at) in deferred {
            match check {
                Deferred::Case(variable, name) => self.settle_case(variable, &name, at),
                Deferred::Content(variable, node) => {
                    _ = self.definitions.insert(variable, (self.availability[node as usize].clone(), at))
                }
                Deferred::Shadow(line) => self.check_shadow(line, at),
                Deferred::Sum(term) => {
                    if let Some(ty @ (BOOL | Ty::Enum(_))) = self.types.known(term) {
                        self.fail(
                            Code::WrongType,
                            at,
                            format!("`+` adds numbers or joins strings, and this is {}", self.describe(ty)),
                            None,
                        );
                    }
                }
                Deferred::Implicit(variable) => {
                    if let (Term::Open(_), false) =
                        (self.types.resolve(self.terms[variable as usize]), self.is_incomplete)
                    {
                        let name = self.script.labels[variable as usize].text.clone();
                        let help = self
                            .similar_variable(&name)
                            .unwrap_or_else(|| format!("declare it, as in `<<declare ${name} = 0>>`"));
                        self.fail(
                            Code::UnknownVariable,
                            at,
                            format!("nothing shows what type `${name}` has"),
                            help,
                        );
                        let _ = self.types.unify(self.terms[variable as usize], Term::Failed);
                    }
                }
            }
        }
        (0..self.terms.len() as VariableId).for_each(|variable| self.settle_variable(variable));
    }

    fn settle_case(&mut self, variable: VariableId, name: &str, at: Part<'db>) {
        let owners = self.enums_with(name);
        match self.types.resolve(self.terms[variable as usize]) {
            Term::Known(Ty::Enum(position)) if let Some(value) = self.case_value(position, name) => {
                self.definitions.insert(variable, (vec![Op::Push(value)], at));
            }
            Term::Known(ty) => self.fail(
                Code::UnknownVariant,
                at,
                format!("this has to be {}, which has no case `{name}`", self.describe(ty)),
                None,
            ),
            Term::Open(_) => {
                let help =
                    format!("write the enum's name too, as in `{}.{name}`", self.enums[owners[0]].name);
                let owners = list_of(owners.iter().map(|&position| self.enums[position].name.as_str()), "or");
                self.fail(Code::UnknownVariant, at, format!("`.{name}` could be a case of {owners}"), help);
                let _ = self.types.unify(self.terms[variable as usize], Term::Failed);
            }
            Term::Failed => {}
        }
    }

    pub(super) fn enums_with(&self, case: &str) -> Vec<usize> {
        (0..self.enums.len()).filter(|&position| self.case_value(position, case).is_some()).collect()
    }

    pub(super) fn case_value(&self, position: usize, name: &str) -> Option<Value> {
        self.enums[position].cases.iter().find(|case| case.0 == name).map(|case| case.1)
    }
}
