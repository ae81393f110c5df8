//! Prints diagnostics for programs: as JSON lines, as SARIF, and as GitHub's annotations.

use std::io::{self, Write};
use std::path::Path;

use datac_core::diagnostics::{Located, Location, shown_path};
use datac_schema::diagnostic::{Code, Diagnostic, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Serialize)]
struct JsonPlace<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    sheet: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<String>,
}

#[derive(Serialize)]
struct JsonRelated<'a> {
    #[serde(flatten)]
    place: JsonPlace<'a>,
    message: &'a str,
}

#[derive(Serialize)]
struct JsonDiagnostic<'a> {
    code: Code,
    severity: Severity,
    message: &'a str,
    #[serde(flatten)]
    place: JsonPlace<'a>,
    table: Option<&'a str>,
    row: Option<&'a str>,
    field: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<&'a str>,
    help: Option<&'a str>,
    related: Vec<JsonRelated<'a>>,
}

fn json_place(place: &Location) -> JsonPlace<'_> {
    JsonPlace {
        file: &place.file,
        line: place.start.0,
        column: place.start.1,
        sheet: place.sheet.as_deref(),
        cell: place.cell(),
    }
}

pub(super) fn json(diagnostics: &[Located], out: &mut impl Write) -> io::Result<()> {
    for Located { diagnostic, place, related } in diagnostics {
        let related = related
            .iter()
            .zip(&diagnostic.related)
            .map(|(place, related)| JsonRelated { place: json_place(place), message: &related.message });
        let line = JsonDiagnostic {
            code: diagnostic.code,
            severity: diagnostic.severity,
            message: &diagnostic.message,
            place: json_place(place),
            table: diagnostic.table.as_deref(),
            row: diagnostic.row.as_deref(),
            field: diagnostic.field.as_deref(),
            rule: diagnostic.rule.as_deref(),
            help: diagnostic.help.as_deref(),
            related: related.collect(),
        };
        serde_json::to_writer(&mut *out, &line)?;
        writeln!(out)?;
    }
    Ok(())
}

/// The message with what a code host has no other place for.
fn full_message(diagnostic: &Diagnostic, place: &Location) -> String {
    let cell = place
        .sheet
        .as_ref()
        .zip(place.cell())
        .map(|(sheet, cell)| format!(" (sheet `{sheet}`, cell {cell})"));
    let help = diagnostic.help.as_ref().map(|help| format!("\nhelp: {help}"));
    format!("{}{}{}", diagnostic.message, cell.unwrap_or_default(), help.unwrap_or_default())
}

pub(super) fn sarif(diagnostics: &[Located], folder: &Path, out: &mut impl Write) -> io::Result<()> {
    let location = |place: &Location| {
        // GitHub requires a region, and a workbook has no lines.
        let (start, end) = if place.sheet.is_some() { ((1, 1), (1, 1)) } else { (place.start, place.end) };
        json!({
            "artifactLocation": { "uri": uri(&shown_path(folder, &place.file)) },
            "region": { "startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1 },
        })
    };
    let mut codes: Vec<Code> = diagnostics.iter().map(|located| located.diagnostic.code).collect();
    codes.sort_unstable();
    codes.dedup();
    let result = |Located { diagnostic, place, related }: &Located| {
        let related = related.iter().zip(&diagnostic.related).enumerate();
        json!({
            "ruleId": diagnostic.code,
            "level": diagnostic.severity,
            "message": { "text": full_message(diagnostic, place) },
            "locations": [{ "physicalLocation": location(place) }],
            "relatedLocations": related
                .map(|(id, (place, related))| json!({ "id": id, "physicalLocation": location(place), "message": { "text": related.message } }))
                .collect::<Value>(),
        })
    };
    let rule = |code: Code| {
        let description = crate::cli::explain::description(code);
        json!({
            "id": code,
            "shortDescription": { "text": description.split_inclusive(". ").next().map(str::trim_end) },
            "fullDescription": { "text": description },
            "help": { "text": format!("Run `datac explain {}`.", code.name()) },
        })
    };
    let driver = json!({ "name": "datac", "version": env!("CARGO_PKG_VERSION"), "rules": codes.into_iter().map(rule).collect::<Value>() });
    let run = json!({ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": diagnostics.iter().map(result).collect::<Value>() });
    writeln!(
        out,
        "{:#}",
        json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run] })
    )
}

/// A relative path stays relative, as a code host needs it to, and a `Url` cannot be.
fn uri(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    match Path::new(path).is_absolute() {
        true => crate::lsp::uri_of(Path::new(path)).0,
        false => utf8_percent_encode(path, ESCAPED).to_string(),
    }
}

pub(super) fn github(diagnostics: &[Located], folder: &Path, out: &mut impl Write) -> io::Result<()> {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    for Located { diagnostic, place, .. } in diagnostics {
        let (level, file) = (
            if diagnostic.is_error() { "error" } else { "warning" },
            property(&shown_path(folder, &place.file)),
        );
        write!(out, "::{level} file={file},line={},col={}", place.start.0, place.start.1)?;
        if place.end.0 == place.start.0 {
            write!(out, ",endColumn={}", place.end.1)?;
        }
        writeln!(out, ",title={}::{}", diagnostic.code.name(), data(&full_message(diagnostic, place)))?;
    }
    Ok(())
}
