//! `datac eval`: an expression's value over the project, as JSON or as a sheet.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use datac_core::compute::evaluator;
use datac_core::driver::Session;
use datac_core::eval::{Evaluator, Fault, Outcome, Val, View, WORK_LIMIT, element_types};
use datac_core::link::LinkedSlot;
use datac_host::failure::Failure;
use datac_schema::diagnostic::Span;
use datac_schema::expr::{Scope, Ty, Wanted, compile};
use datac_schema::model::{Schema, StructId, Type};
use serde_json::{Map, Value as Json};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  datac eval 'size(tables.items)'\n  datac eval \"tables.items.filter(i, i.rarity == 'epic').map(i, i.id)\"\n  datac eval \"tables.items.map(i, {'id': i.id, 'price': i.price})\" --format csv"
)]
pub(crate) struct Args {
    /// An expression as in a project's rule: `tables.NAME` is a table.
    #[arg(allow_hyphen_values = true)]
    expr: String,
    /// A folder with a datac.yaml, or such a file. By default, the nearest from here upwards.
    project: Option<PathBuf>,
    /// See only what this target ships, with its overrides.
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// Turn this layer on. It may be given more than once.
    #[arg(long, value_name = "NAME")]
    layer: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Json,
    /// A list of rows or records, to open as a sheet.
    Csv,
}

pub(super) fn run(args: &Args) -> Result<(), Failure> {
    let mut session = Session::open(args.project.as_deref(), None)?;
    session.turn_on(&args.layer)?;
    let value = evaluate(&session, &args.expr, args.target.as_ref())?;
    match args.format {
        Format::Json => Ok(writeln!(io::stdout(), "{value:#}")?),
        Format::Csv => Ok(io::stdout().write_all(&super::sheet::to_csv(&value)?)?),
    }
}

pub(super) fn evaluate(session: &Session, text: &str, target: Option<&String>) -> Result<Json, Failure> {
    crate::cli::diagnostics::require_readable(session)?;
    let schema = session.schema();
    let pointing = |range: std::ops::Range<usize>| {
        let (before, width) = (text[..range.start].chars().count(), text[range].chars().count().max(1));
        format!("\n  {}\n  {}{}", text.replace('\n', " "), " ".repeat(before), "^".repeat(width))
    };
    let compiled = |has_records| {
        let scope = Scope { has_records, ..Scope::default() };
        compile(schema, &scope, (text, &Span::start_of(&"".into())), 0..text.len(), Wanted::Anything)
    };
    // `{'a': 1, 'b': 2.5}` is a record, unless it is looked up or looped over as a map.
    let expression =
        compiled(true).or_else(|errors| compiled(false).map_err(|_| errors)).map_err(|errors| {
            let describe = |error: datac_schema::expr::ExprError| {
                format!(
                    "{}{}{}",
                    error.message,
                    pointing(error.range),
                    error.help.map_or(String::new(), |help| format!("\n  help: {help}"))
                )
            };
            Failure::Data(errors.into_iter().map(describe).collect::<Vec<_>>().join("\nerror: "))
        })?;
    let targets = session.targets(target.map_or(&[], std::slice::from_ref))?;
    let mut evaluator = evaluator(session.db(), target.map_or(View::Sources, |_| View::Shipped(targets[0])));
    let value = evaluator
        .eval(&expression.root)
        .and_then(|value| to_json(schema, &mut evaluator, value, &expression.root.ty));
    value.map_err(|fault| match fault {
        Fault::At(at) => Failure::Data(format!("`{}` {}{}", &text[at.0.clone()], at.1, pointing(at.0))),
        Fault::TooMuchWork => Failure::Data(format!("the expression visits more than {WORK_LIMIT} values")),
        Fault::Reported | Fault::Pending => {
            Failure::Data("the expression reads a value that has a mistake".to_owned())
        }
    })
}

fn to_json<'a>(schema: &'a Schema, evaluator: &mut Evaluator<'a>, value: Val<'a>, ty: &Ty) -> Outcome<Json> {
    let mut fields = |place: LinkedSlot<'a>, id: StructId, mut object: Map<String, Json>| {
        for (position, field) in schema[id].fields.iter().enumerate() {
            let value = evaluator.read(place.field(position), &field.ty)?;
            object.insert(
                field.name.text.clone(),
                to_json(schema, evaluator, value, &Ty::of(schema, &field.ty))?,
            );
        }
        Ok(Json::Object(object))
    };
    match value {
        Val::Null => return Ok(Json::Null),
        Val::Map(entries) if let Ty::Record(members) = ty => {
            let member = |((_, value), (name, ty)): (&(Val<'a>, Val<'a>), &(Arc<str>, Ty))| {
                Ok((name.to_string(), to_json(schema, evaluator, value.clone(), ty)?))
            };
            return entries.iter().zip(members).map(member).collect::<Outcome<_>>().map(Json::Object);
        }
        Val::Record(place, id) => return fields(place, id, Map::new()),
        Val::Data(place, Type::Union(id)) => {
            let variant = &schema[*id].variants[place.variant()];
            return fields(
                place,
                variant.fields,
                Map::from_iter([(schema[*id].tag.clone(), variant.name.text.clone().into())]),
            );
        }
        Val::Data(place, Type::Curve(_)) => {
            return Ok(place
                .pairs()
                .map(|(x, y)| vec![f64::from_bits(x.bits()), f64::from_bits(y.bits())])
                .collect());
        }
        _ => {}
    }
    let Some(len) = evaluator.len(&value)? else {
        let text = evaluator.show(&value, ty)?;
        let is_number_key = matches!(value, Val::Data(_, Type::Link(link)) if matches!(schema[*link].key[..], [Type::Plain(_)]));
        let is_literal = ty.is_number() || matches!(ty, Ty::Bool | Ty::Json) || is_number_key;
        return Ok(serde_json::from_str(&text).ok().filter(|_| is_literal).unwrap_or(Json::String(text)));
    };
    let ((first, second), mut list, mut object) = (element_types(ty), Vec::new(), Map::new());
    for position in 0..len {
        let item = evaluator.item(&value, position)?;
        match evaluator.entry_value(&value, position)? {
            Some(entry) => {
                _ = object.insert(evaluator.show(&item, first)?, to_json(schema, evaluator, entry, second)?)
            }
            None => list.push(to_json(schema, evaluator, item, first)?),
        }
    }
    Ok(if matches!(ty, Ty::Map(..)) { object.into() } else { list.into() })
}
