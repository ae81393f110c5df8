//! An expression after type checking: names are resolved, and both sides of an operator have one type.

use std::ops::Range;
use std::sync::Arc;

use regex::Regex;

use super::{EnumId, LinkId, LinkTarget, Plain, Schema, StructId, TableId, Type, UnionId};
use crate::diagnostic::{Code, Diagnostic, Span, quote};

#[derive(Clone, Debug)]
pub struct Expression {
    pub root: Expr,
    /// The whole string that it is written in.
    pub text: String,
    pub span: Span,
    pub needs: Needs,
}

impl Expression {
    pub fn text_of(&self, expr: &Expr) -> &str {
        self.text.get(expr.range.clone()).unwrap_or_default()
    }

    pub fn span_of(&self, expr: &Expr) -> Span {
        self.span.part(&self.text, expr.range.clone())
    }

    /// A warning for each quotient of integers that is then used as a fraction.
    pub fn integer_ratios(&self) -> Vec<Diagnostic> {
        let (mut warnings, mut pending) = (Vec::new(), vec![(&self.root, false)]);
        while let Some((expr, is_fraction)) = pending.pop() {
            if is_fraction && expr.ty == Ty::Int && matches!(expr.kind, ExprKind::Binary(Operator::Divide)) {
                let text = self.text_of(expr);
                let message = format!("{} divides integers, so it drops the fraction", quote(text));
                let help =
                    "make one side a float with `double(...)`, or say `int(...)` around it if that is meant";
                warnings
                    .push(Diagnostic::warning(Code::IntegerRatio, self.span_of(expr), message).help(help));
                continue;
            }
            let is_fraction = match expr.kind {
                ExprKind::Call(Function::ToFloat | Function::ToFixed | Function::Round | Function::Ceil) => {
                    true
                }
                ExprKind::Binary(operator) => is_fraction && operator.is_arithmetic(),
                ExprKind::Negate | ExprKind::Cached(_) | ExprKind::Call(Function::Abs) => is_fraction,
                _ => false,
            };
            pending.extend(expr.operands.iter().map(|operand| (operand, is_fraction)));
        }
        warnings
    }
}

#[derive(Clone, Debug, Default)]
pub struct Needs {
    pub uses_self: bool,
    /// The tables that it names or follows references into.
    pub tables: Vec<TableId>,
    /// How many results and lookup tables it keeps from one row to the next.
    pub caches: usize,
}

impl Needs {
    pub fn add(&mut self, other: &Self) {
        self.uses_self |= other.uses_self;
        self.caches = self.caches.max(other.caches);
        self.tables.extend(&other.tables);
        self.tables.sort();
        self.tables.dedup();
    }
}

/// `self` is local 0; loops and comprehensions bind the next ones.
pub const MAX_LOCALS: usize = 32;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub operands: Vec<Expr>,
    pub ty: Ty,
    pub range: Range<usize>,
    /// A bit for each local that it reads and does not bind.
    pub locals: u32,
    pub local_field: Option<LocalField>,
}

/// Says that an expression is a field of a local record, as most operands are, and spares the search for it.
#[derive(Clone, Copy, Debug)]
pub struct LocalField {
    pub local: u8,
    pub of: StructId,
    pub position: u32,
    pub held: Held,
}

/// How a slot's bits hold a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Held {
    Bool,
    /// Also a `fixed`, a time, a duration, an instant or an enum's member.
    Signed,
    Unsigned,
    Float,
    Text,
    /// A list or a map.
    Collection,
}

impl Held {
    pub fn of(ty: &Type) -> Option<Self> {
        Some(match ty.present() {
            Type::Plain(Plain::Bool) => Self::Bool,
            Type::Plain(Plain::Int(super::Int::U64)) => Self::Unsigned,
            Type::Plain(Plain::F32 | Plain::F64) => Self::Float,
            Type::Plain(Plain::Date) => return None,
            Type::Plain(_) | Type::Enum(_) => Self::Signed,
            Type::String => Self::Text,
            Type::List(_) | Type::Map(..) => Self::Collection,
            _ => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Null,
    Bool(bool),
    /// An integer, the bits of a `fixed`, the position of an enum's member, or a time, duration, date or
    /// instant in microseconds. The expression's type says which.
    Int(i128),
    /// With its text, from which it can be read at another width.
    Float(f64, Arc<str>),
    String(Arc<str>),
    Local(usize),
    /// One of the project's variables. The operand, if any, is the key of its entry.
    Variable(usize),
    Table(TableId),
    List,
    /// Keys and values in turn.
    Map,
    /// The position of the field in each struct that the operand can be.
    Field(Vec<(StructId, usize)>),
    Index,
    Not,
    Negate,
    Binary(Operator),
    Select,
    Call(Function),
    /// Operands: the collection, then the body; for `map`, perhaps a filter between them.
    Loop(Loop),
    /// The operand is the same for every row, so it is worked out once.
    Cached(usize),
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub kind: LoopKind,
    /// The local for the element. With two, it is the position or key, and the next is the value.
    pub local: usize,
    pub has_two_locals: bool,
    pub probe: Option<Box<Probe>>,
}

/// Only the elements whose `key` equals `wanted` can matter, so a lookup table replaces the scan.
#[derive(Clone, Debug)]
pub struct Probe {
    pub cache: usize,
    pub key: Expr,
    pub wanted: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    All,
    Exists,
    ExistsOne,
    Filter,
    Map,
    /// The first element that passes, or null.
    Find,
    /// The elements in order of the body's value. Equal ones keep their order.
    SortBy,
}

#[derive(Clone, Debug)]
pub enum Function {
    Has,
    Size,
    StartsWith,
    EndsWith,
    Contains,
    Matches(Regex),
    IsUnder,
    Lower,
    Upper,
    Split,
    Join,
    Sum,
    Min,
    Max,
    Abs,
    Pow,
    Sqrt,
    Exp,
    /// Natural, or with a second operand to that base.
    Log,
    /// To an integer, or with a second operand to that many decimals.
    Round,
    Floor,
    Ceil,
    Clamp,
    Lerp,
    Range,
    Average,
    Median,
    Sort,
    /// What a `path` names, as a value of the expression's type.
    Value,
    Distinct,
    Flatten,
    Keys,
    Values,
    /// A time, duration, date or instant, in units of this many microseconds.
    InUnits(i64),
    Points,
    At,
    Satisfiable,
    IsNumberVariable,
    Accepts,
    Tag,
    AsVariant(usize),
    AsTable(TableId),
    KeyOf,
    ToInt,
    ToFloat,
    ToF32,
    ToFixed,
    ToString,
    ToEnum(EnumId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    pub const ALL: [Self; 14] = [
        Self::Or,
        Self::And,
        Self::Equal,
        Self::NotEqual,
        Self::Less,
        Self::LessOrEqual,
        Self::Greater,
        Self::GreaterOrEqual,
        Self::In,
        Self::Add,
        Self::Subtract,
        Self::Multiply,
        Self::Divide,
        Self::Remainder,
    ];

    pub fn symbol(self) -> &'static str {
        ["||", "&&", "==", "!=", "<", "<=", ">", ">=", "in", "+", "-", "*", "/", "%"][self as usize]
    }

    pub(crate) fn precedence(self) -> u8 {
        match self {
            Self::Or => 0,
            Self::And => 1,
            Self::Add | Self::Subtract => 3,
            Self::Multiply | Self::Divide | Self::Remainder => 4,
            _ => 2,
        }
    }

    #[inline]
    pub fn is_arithmetic(self) -> bool {
        matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Remainder)
    }

    /// Whether a comparison holds, given how its sides are ordered.
    #[inline]
    pub fn accepts(self, ordering: std::cmp::Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::NotEqual => ordering.is_ne(),
            Self::Less => ordering.is_lt(),
            Self::LessOrEqual => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            _ => ordering.is_ge(),
        }
    }
}

/// The type of an expression. Any value may also be null.
#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    /// `null`, or the elements of `[]`: it fits every type.
    Any,
    Bool,
    Int,
    Float,
    F32,
    Fixed,
    String,
    /// A string that is one of these literals, so that it can be checked against an enum.
    Literal(Vec<Arc<str>>),
    /// The name of one of a union's variants.
    Tag(UnionId),
    Time,
    Duration,
    Date,
    DateTime,
    Enum(EnumId),
    List(Box<Ty>),
    Map(Box<Ty>, Box<Ty>),
    /// A map with fixed names and values of several types, which `datac eval` prints.
    Record(Vec<(Arc<str>, Ty)>),
    Struct(StructId),
    Union(UnionId),
    /// A reference or a `local`.
    Link(LinkId),
    Point,
    Curve,
    Condition,
    Variable,
    Path,
    Json,
    /// A field's type has a mistake that has been reported.
    Invalid,
}

impl Ty {
    pub fn of(schema: &Schema, ty: &Type) -> Self {
        let boxed = |ty| Box::new(Self::of(schema, ty));
        match ty {
            Type::Plain(Plain::Bool) => Self::Bool,
            Type::Plain(Plain::Int(_)) => Self::Int,
            Type::Plain(Plain::F32) => Self::F32,
            Type::Plain(Plain::F64) => Self::Float,
            Type::Plain(Plain::Fixed) => Self::Fixed,
            Type::Plain(Plain::Time) => Self::Time,
            Type::Plain(Plain::Duration) => Self::Duration,
            Type::Plain(Plain::Date) => Self::Date,
            Type::Plain(Plain::DateTime) => Self::DateTime,
            Type::String | Type::Text => Self::String,
            Type::Json => Self::Json,
            Type::Enum(id) | Type::Flags(id) if schema[*id].broken => Self::Invalid,
            Type::Enum(id) => Self::Enum(*id),
            Type::Flags(id) => Self::List(Box::new(Self::Enum(*id))),
            Type::Optional(inner) => Self::of(schema, inner),
            Type::List(inner) => Self::List(boxed(inner)),
            Type::Map(key, value) => Self::Map(boxed(key), boxed(value)),
            Type::Struct(id) => Self::Struct(*id),
            Type::Union(id) => Self::Union(*id),
            Type::Link(id) => match schema[*id].to {
                LinkTarget::Tag { .. } | LinkTarget::Asset { .. } => Self::String,
                _ if schema[*id].key.is_empty() => Self::Invalid,
                _ => Self::Link(*id),
            },
            Type::Curve(_) => Self::Curve,
            Type::Condition => Self::Condition,
            Type::Variable => Self::Variable,
            Type::Path => Self::Path,
            Type::Invalid => Self::Invalid,
        }
    }

    pub fn list(self) -> Self {
        Self::List(Box::new(self))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int | Self::Float | Self::F32 | Self::Fixed)
    }

    #[inline]
    pub fn is_float(&self) -> bool {
        matches!(self, Self::Float | Self::F32)
    }

    /// Whether its values are held as integers.
    #[inline]
    pub fn is_integral(&self) -> bool {
        use Ty::{Date, DateTime, Duration, Enum, Fixed, Int, Time};
        matches!(self, Int | Fixed | Time | Duration | Date | DateTime | Enum(_))
    }

    pub fn is_string(&self) -> bool {
        matches!(self, Self::String | Self::Literal(_) | Self::Tag(_) | Self::Variable | Self::Path)
    }

    /// The field type that a string literal is read as, to become a value of this type.
    pub fn temporal(&self) -> Option<Plain> {
        match self {
            Self::Time => Some(Plain::Time),
            Self::Duration => Some(Plain::Duration),
            Self::Date => Some(Plain::Date),
            Self::DateTime => Some(Plain::DateTime),
            _ => None,
        }
    }

    /// In words, for a message.
    pub fn describe(&self, schema: &Schema) -> String {
        let word = match self {
            Self::Any | Self::Invalid => "null",
            Self::Bool => "a bool",
            Self::Int => "an integer",
            Self::Float | Self::F32 => "a float",
            Self::Fixed => "a `fixed`",
            Self::String | Self::Literal(_) | Self::Tag(_) => "a string",
            Self::Time => "a time",
            Self::Duration => "a duration",
            Self::Date => "a date",
            Self::DateTime => "a datetime",
            Self::List(_) => "a list",
            Self::Map(..) => "a map",
            Self::Point => "a curve's point",
            Self::Curve => "a curve",
            Self::Condition => "a condition",
            Self::Variable => "a variable",
            Self::Path => "a path",
            Self::Record(_) => "a record",
            Self::Json => "JSON",
            Self::Enum(id) => return format!("a `{}`", schema[*id].name),
            Self::Union(id) => return format!("a `{}`", schema[*id].name),
            Self::Link(id) => return format!("a `{}`", schema.type_name(&Type::Link(*id))),
            Self::Struct(id) if schema[*id].row_of.is_some() => {
                return format!("a row of `{}`", schema[*id].name);
            }
            Self::Struct(id) => return format!("a `{}`", schema[*id].name),
        };
        word.to_owned()
    }
}

impl Expr {
    pub(crate) fn new(kind: ExprKind, operands: Vec<Self>, ty: Ty, range: Range<usize>) -> Self {
        let read = operands.iter().fold(0, |locals, operand| locals | operand.locals);
        let locals = match &kind {
            ExprKind::Local(local) => 1 << local,
            ExprKind::Loop(bound) => read & ((1 << bound.local) - 1),
            _ => read,
        };
        Self { kind, operands, ty, range, locals, local_field: None }
    }

    /// Each field that it may read, with the part of it that does.
    pub fn fields_read(&self) -> impl Iterator<Item = (&Self, super::FieldId)> {
        self.descendants().flat_map(|expr| {
            let positions = if let ExprKind::Field(positions) = &expr.kind { &positions[..] } else { &[] };
            positions.iter().map(move |&field| (expr, field))
        })
    }

    /// Itself and every expression inside it.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|expr| pending.extend(expr.operands.iter().rev())))
    }

    pub(crate) fn is_empty_list(&self) -> bool {
        match self.kind {
            ExprKind::Cached(_) => self.operands[0].is_empty_list(),
            ExprKind::List | ExprKind::Map => self.operands.is_empty(),
            _ => false,
        }
    }

    pub(crate) fn apply(self, function: Function, ty: Ty) -> Self {
        let range = self.range.clone();
        Self::new(ExprKind::Call(function), vec![self], ty, range)
    }
}
