//! Reports the references, tags and assets that name nothing, or the wrong thing.

use std::sync::Arc;

use datac_schema::diagnostic::{Code, Diagnostic, Severity, list_of, quote};
use datac_schema::model::{LinkId, LinkTarget, TableId, Type};
use datac_schema::suggest::{Suggester, suggestion};
use foldhash::HashMap;

use super::Report;
use crate::db::Db;
use crate::link::{Linked, LinkedSlot, Referent, assets, is_under, member, tags};
use crate::project::{layers_on, schema};
use crate::rows::{Edition, KeyBytes, Removed, show};
use crate::tables::{find_renamed, keys, renamed_row, rows};

pub(super) fn check<'db>(report: &mut Report<'db>, table: &'db Linked) {
    let (mut explainer, mut elements) = (Explainer::new(report.db), None);
    let may_be_wrong = |&(value, _, target): &(LinkedSlot<'_>, LinkId, Referent)| match target {
        // Only a block that was respelled can hold an earlier key.
        Referent::Row(..) => !Arc::ptr_eq(&value.owner.as_typed, &value.owner.segment.block),
        _ => matches!(target, Referent::Missing | Referent::Entry(_)),
    };
    for (value, link, target) in table.links().filter(may_be_wrong) {
        let Some(problem) =
            explainer.problem(link, target, || show(report.schema, value.as_typed(), &Type::Link(link)))
        else {
            continue;
        };
        let help = problem.help.or_else(|| nearest_element(report, link, value, &mut elements));
        let error =
            Diagnostic { severity: problem.severity, ..report.error(problem.code, value, problem.message) }
                .maybe_help(help);
        let error = match removal(report, link, value).filter(|_| target == Referent::Missing) {
            Some(removed) => Diagnostic { help: None, ..error }.related(
                removed.span.clone(),
                format!("{} removes the row", report.schema[removed.layer].title()),
            ),
            None => error,
        };
        let default = report.locator.default_span(value.written());
        report.add(match default {
            Some(span) => Diagnostic { span, row: None, ..error },
            None => error,
        });
    }
}

fn removal<'db>(report: &Report<'db>, link: LinkId, value: LinkedSlot<'db>) -> Option<&'db Removed> {
    let mut tables = report.schema[link].tables().iter().filter(|&&it| !layers_on(report.db, it).is_empty());
    let key = || show(report.schema, value, &Type::Link(link));
    tables.find_map(|&table| rows(report.db, Edition::plain(table)).removed.get(&key()))
}

/// `last` keeps the keys of the list that was last asked about, as mistakes come in runs from one row.
fn nearest_element<'db>(
    report: &Report<'db>,
    link: LinkId,
    value: LinkedSlot<'db>,
    last: &mut Option<(LinkedSlot<'db>, Suggester<'db>)>,
) -> Option<String> {
    let (schema, block) = (report.schema, &value.owner.segment.block);
    let LinkTarget::Local { list, element, key_member } = &schema[link].to else { return None };
    let list = value
        .at(block.rows[block.row_of(value.index)])
        .field(schema[schema[value.owner.table].row].field_named(list)?);
    last.take_if(|(known, _)| !std::ptr::eq(known.owner, list.owner) || known.index != list.index);
    let name = |(key, ty): (LinkedSlot<'db>, &'db Type)| match ty.present() {
        _ if !key.has_value() => None,
        Type::String => Some(key.str()),
        Type::Link(link) if schema[*link].key == [Type::String] => Some(key.key_part(0).str()),
        _ => None,
    };
    let keys = list.elements().filter_map(|item| name(member(schema, item, element, key_member)?));
    let (_, suggester) = last.get_or_insert_with(|| (list, Suggester::new(keys)));
    suggester.nearest(&show(schema, value, &Type::Link(link))).map(suggestion)
}

pub(super) struct Problem {
    pub(super) code: Code,
    pub(super) severity: Severity,
    pub(super) message: String,
    pub(super) help: Option<String>,
}

/// Says what is wrong with a link, and what may have been meant.
pub(super) struct Explainer<'db> {
    db: &'db dyn Db,
    suggesters: HashMap<Names, Suggester<'db>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Names {
    Rows(Vec<TableId>),
    Tags,
    Assets,
}

impl<'db> Explainer<'db> {
    pub(super) fn new(db: &'db dyn Db) -> Self {
        Self { db, suggesters: HashMap::default() }
    }

    pub(super) fn problem(
        &mut self,
        link: LinkId,
        target: Referent,
        text: impl FnOnce() -> String,
    ) -> Option<Problem> {
        let (db, schema) = (self.db, schema(self.db));
        if matches!(target, Referent::Row(table, _) if !schema.has_aliases(table)) {
            return None;
        }
        let text = text();
        let (quoted, error) = (quote(&text), |code, message, help| {
            Some(Problem { code, severity: Severity::Error, message, help })
        });
        match (&schema[link].to, target) {
            (LinkTarget::Rows { tables, .. }, _) => self.row_problem(tables, target, &text),
            (LinkTarget::Local { list, .. }, Referent::Missing) => {
                error(Code::UnknownReference, format!("no {quoted} among this row's `{list}`"), None)
            }
            (LinkTarget::Tag { .. }, Referent::Missing) => {
                let help = self.suggest(Names::Tags, &text, || {
                    tags(db).tags.iter().map(|tag| tag.name.as_str()).collect()
                });
                error(Code::UnknownTag, format!("the tag {quoted} is not registered"), help)
            }
            (LinkTarget::Tag { under }, Referent::Entry(entry)) => {
                match (&tags(db).tags[entry as usize].name, under) {
                    (name, Some(parent)) if !is_under(name, parent) => error(
                        Code::UnknownTag,
                        format!("the tag `{name}` does not lie under `{parent}`"),
                        None,
                    ),
                    (name, _) if *name == text || name.to_lowercase() == text.to_lowercase() => None,
                    (name, _) => {
                        let (message, help) = (
                            format!("the tag {quoted} has been renamed"),
                            Some(format!("it is read as `{name}`: write that instead")),
                        );
                        Some(Problem { code: Code::RenamedTag, severity: Severity::Warning, message, help })
                    }
                }
            }
            (LinkTarget::Asset { .. }, Referent::Missing) => {
                let help = self.suggest(Names::Assets, &text, || {
                    assets(db).assets.iter().map(|asset| asset.path.as_str()).collect()
                });
                error(Code::UnknownAsset, format!("there is no asset {quoted}"), help)
            }
            (LinkTarget::Asset { kind: Some(kind) }, Referent::Entry(entry)) => {
                let asset = Some(&assets(db).assets[entry as usize]).filter(|asset| !asset.may_be(kind))?;
                error(
                    Code::UnknownAsset,
                    format!(
                        "{} is a `{}`, not a `{kind}`",
                        quote(assets(db).spelling(entry, &text)),
                        asset.kinds.last()?
                    ),
                    None,
                )
            }
            _ => None,
        }
    }

    /// `target` is what the key `text` finds among these tables.
    pub(super) fn row_problem(
        &mut self,
        tables: &[TableId],
        target: Referent,
        text: &str,
    ) -> Option<Problem> {
        let (db, schema, quoted) = (self.db, schema(self.db), quote(text));
        if let Referent::Row(table, row) = target {
            let (keys, key) = (keys(db, table), KeyBytes::parse(schema, &schema[table].key_parts, text)?);
            let is_earlier =
                keys.find(&key, true).is_none() && find_renamed(db, &[table], &key, true).is_some();
            let (message, help) = is_earlier.then(|| renamed_row(text, &keys.text(schema, row)))?;
            return Some(Problem {
                code: Code::RenamedRow,
                severity: Severity::Warning,
                message,
                help: Some(help),
            });
        }
        (target == Referent::Missing).then_some(())?;
        let is_abstract = tables.iter().any(|&table| {
            schema[table].inherit.is_some() && rows(db, Edition::plain(table)).abstract_keys.contains(text)
        });
        let help = match is_abstract {
            true => Some(format!("{quoted} is abstract: rows can inherit from it, but it does not ship")),
            false => self.suggest(Names::Rows(tables.to_vec()), text, || {
                tables.iter().flat_map(|&table| keys(db, table).names()).collect()
            }),
        };
        let tables = list_of(tables.iter().map(|&table| schema[table].name.text.as_str()), "or");
        let message = format!("no row {quoted} in {tables}");
        Some(Problem { code: Code::UnknownReference, severity: Severity::Error, message, help })
    }

    fn suggest(&mut self, of: Names, text: &str, names: impl FnOnce() -> Vec<&'db str>) -> Option<String> {
        self.suggesters.entry(of).or_insert_with(|| Suggester::new(names())).nearest(text).map(suggestion)
    }
}
