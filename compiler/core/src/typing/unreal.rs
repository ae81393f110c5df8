//! What Unreal's exports mean by row names, `None`, tags, row handles and text.

use datac_read::tape::{Kind, Value};
use datac_read::unreal::engine_text;
use datac_schema::diagnostic::{Code, Diagnostic};
use datac_schema::model::{Field, LinkTarget, Type, Unknown};
use datac_schema::names::are_alike;

use super::{Spec, Typer};
use crate::rows::State;

/// The heading of the column of row names.
pub(super) const ROW_NAMES: &str = "---";

/// Whether a field reads the column of a string table's text, where Unreal escapes line breaks.
pub(super) fn is_string_table_text(field: &Field) -> bool {
    field.source_names().iter().any(|name| are_alike(name, "SourceString"))
}

/// `{AssetPath: {PackageName, AssetName}, SubPathString}`, unless it names something else in its package.
fn soft_path(map: Value<'_>) -> Option<Value<'_>> {
    let text =
        |map: Value<'_>, name| map.member(name).map(|value| value.text().to_owned()).unwrap_or_default();
    let path = map.member("AssetPath").filter(|_| text(map, "SubPathString").is_empty())?;
    let (package, asset) = (path.member("PackageName")?, text(path, "AssetName"));
    let name = package.text().rsplit('/').next()?;
    (asset == name || asset.strip_suffix("_C") == Some(name)).then_some(package)
}

impl<'a> Typer<'a> {
    /// The row's name, if the key is to be read from it.
    pub(super) fn row_name<'t>(&mut self, row: Value<'t>) -> Option<Value<'t>> {
        let table = &self.schema[self.reading.table];
        let &[key] = table.key.as_slice() else { return None };
        let entry = |wanted: &str| row.entries().find(|(name, _)| name.text() == wanted);
        let reads = |name: Value<'_>| self.schema[table.row].fields_reading(name.text());
        // `Name` is no field's where another member has a better claim to it.
        let namesakes = row.entries().filter(|(other, _)| are_alike(other.text(), "name")).count();
        let named = entry("Name");
        self.members.passed_over =
            named.filter(|_| namesakes > 1 && self.findings.header.is_none()).map(|(name, _)| name.at());
        let is_own =
            |name: Value<'_>| Some(name.at()) != self.members.passed_over && reads(name).contains(&key);
        let Some((own_name, own)) = row.entries().find(|(name, _)| is_own(*name)) else {
            let is_from_file = self.schema[table.row].fields[key].source_names().is_empty();
            let (name, value) = named.filter(|_| !is_from_file)?;
            self.members.passed_over = self.members.passed_over.or(reads(name).is_empty().then(|| name.at()));
            return Some(value);
        };
        let (heading, name) = entry(ROW_NAMES).filter(|(heading, _)| reads(*heading).is_empty())?;
        self.members.passed_over = Some(heading.at());
        if name.text() != own.text()
            && table.unknown != Unknown::Ignore
            && self.findings.is_news(heading.at(), ROW_NAMES)
        {
            let message =
                format!("the row names differ from the key, which is read from `{}`", own_name.text());
            let warning = Diagnostic::warning(Code::UnknownField, self.span(heading.at()), message);
            self.report(warning.help("to use the row names, give the key or another field `from: \"---\"`"));
        }
        None
    }

    /// Unreal has no null. It writes `None` for a name or an object that is not set, or else nothing.
    pub(super) fn is_unset(ty: &Type, value: Value<'_>) -> bool {
        let (text, is_scalar) = (value.text(), !matches!(value.kind(), Kind::List | Kind::Map));
        is_scalar
            && ty.is_optional()
            && (text == "None" || text.is_empty() && !matches!(ty.present(), Type::String | Type::Text))
    }

    /// Types a tag, a tag container, a row handle or a soft path by the member that matters. False if the
    /// mapping is none of them.
    #[cold]
    pub(super) fn wrapped_link(&mut self, slot: u32, ty: &'a Type, map: Value<'_>, spec: Spec<'a>) -> bool {
        let Type::Link(link) = ty.leaf() else { return false };
        let inner = match (ty.present(), &self.schema[*link].to) {
            (Type::List(_), LinkTarget::Tag { .. }) => self.only_member(map, "GameplayTags"),
            (Type::Link(_), LinkTarget::Tag { .. }) => self.only_member(map, "TagName"),
            (Type::Link(_), LinkTarget::Rows { .. }) => self.only_member(map, "RowName"),
            (Type::Link(_), LinkTarget::Asset { .. }) => {
                self.only_member(map, "AssetPathName").or_else(|| soft_path(map))
            }
            _ => None,
        };
        match inner {
            None => return false,
            Some(inner) if matches!(inner.kind(), Kind::List | Kind::Map) => {
                self.value(slot, ty, inner, spec)
            }
            Some(inner) if matches!(inner.text(), "" | "None") => {
                self.null(slot, if let Type::List(_) = ty.present() { ty.present() } else { ty }, inner)
            }
            Some(inner) => self.value(slot, ty, inner, spec),
        }
        true
    }

    /// False if the text is not one of Unreal's macros.
    #[inline]
    pub(super) fn engine_text(&mut self, slot: u32, value: Value<'_>) -> bool {
        match engine_text(value.text()) {
            None => return false,
            Some(Err(error)) => self.fail(slot, error.diagnose(self.span(value.at()))),
            Some(Ok(text)) => {
                let first = self.out.reserve(3, value.at());
                self.out.set_text(first, &text.source);
                self.out.set_text(first + 1, &text.key);
                self.out.set(first + 2, text.is_translated.into());
                self.out.set(slot, first.into());
                self.out.mark(slot, State::EngineText);
            }
        }
        true
    }
}
