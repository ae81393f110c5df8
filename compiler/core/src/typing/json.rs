//! Types a `json` field: any value, kept as compact JSON text.

use datac_read::json::is_number;
use datac_read::tape::{Kind, Value};
use datac_schema::diagnostic::{Code, Diagnostic, quote};
use foldhash::HashMap;

use super::Reading;

/// A value as JSON text, or else all that is wrong with it.
pub(super) fn json_text(reading: &Reading<'_>, value: Value<'_>) -> Result<String, Vec<Diagnostic>> {
    let (mut writer, mut text) = (Writer { reading, errors: Vec::new() }, String::new());
    writer.write_json(value, &mut text);
    if writer.errors.is_empty() { Ok(text) } else { Err(writer.errors) }
}

struct Writer<'a> {
    reading: &'a Reading<'a>,
    errors: Vec<Diagnostic>,
}

impl Writer<'_> {
    fn write_json(&mut self, value: Value<'_>, out: &mut String) {
        if let Some(error) = self.reading.lost_value(value) {
            return self.errors.push(error);
        }
        // JSON has no tags, so a tagged collection goes under a member that is named for its tag.
        if let Some((tag, _)) = value.tag() {
            out.push('{');
            write_string(&format!("!{tag}"), out);
            out.push(':');
        }
        match (value.kind(), value.text()) {
            (Kind::List, _) => {
                out.push('[');
                for (position, element) in value.elements().enumerate() {
                    out.push_str(if position == 0 { "" } else { "," });
                    self.write_json(element, out);
                }
                out.push(']');
            }
            (Kind::Map, _) => self.write_object(value, out),
            (Kind::Quoted, text) => write_string(text, out),
            (_, text) if datac_schema::node::is_null(text) => out.push_str("null"),
            (_, "true" | "True" | "TRUE") => out.push_str("true"),
            (_, "false" | "False" | "FALSE") => out.push_str("false"),
            (_, text) if is_number(text.as_bytes()) => out.push_str(text),
            (_, text) => write_string(text, out),
        }
        out.push_str(if value.tag().is_some() { "}" } else { "" });
    }

    fn write_object(&mut self, value: Value<'_>, out: &mut String) {
        let mut seen = HashMap::default();
        out.push('{');
        for (key, item) in value.entries() {
            out.push_str(if seen.is_empty() { "" } else { "," });
            if matches!(key.kind(), Kind::List | Kind::Map) {
                self.errors.push(self.reading.error(
                    Code::WrongType,
                    key.at(),
                    format!("a JSON key is text, but this is {}", key.describe()),
                ));
            } else if let Some(first) = seen.insert(key.text(), key.at()) {
                let error = self.reading.error(
                    Code::DuplicateField,
                    key.at(),
                    format!("{} is given twice", quote(key.text())),
                );
                self.errors.push(error.related(self.reading.span(first), "first given here"));
            }
            write_string(key.text(), out);
            out.push(':');
            self.write_json(item, out);
        }
        out.push('}');
    }
}

fn write_string(text: &str, out: &mut String) {
    out.push_str(&serde_json::Value::from(text).to_string());
}
