//! Types a `json` field: any value, kept as compact JSON text.

use datac_read::json::is_number;
use datac_read::tape::{Kind, Value};
use datac_schema::diagnostic::{Code, quote};
use foldhash::HashMap;

use super::{Typer, lost_value};
use crate::rows::State;

impl Typer<'_> {
    pub(super) fn json(&mut self, slot: u32, value: Value<'_>) {
        let mut text = String::new();
        if self.write_json(value, &mut text) {
            self.out.set_text(slot, &text)
        } else {
            self.out.mark(slot, State::Failed)
        }
    }

    /// False if something was reported.
    fn write_json(&mut self, value: Value<'_>, out: &mut String) -> bool {
        if let Some(error) = lost_value(value, self.input.span) {
            self.report(error);
            return false;
        }
        // JSON has no tags, so a tagged collection goes under a member that is named for its tag.
        if let Some((tag, _)) = value.tag() {
            out.push('{');
            write_string(&format!("!{tag}"), out);
            out.push(':');
        }
        let mut is_sound = true;
        match (value.kind(), value.text()) {
            (Kind::List, _) => {
                out.push('[');
                for (position, element) in value.elements().enumerate() {
                    out.push_str(if position == 0 { "" } else { "," });
                    is_sound &= self.write_json(element, out);
                }
                out.push(']');
            }
            (Kind::Map, _) => is_sound = self.write_object(value, out),
            (Kind::Quoted, text) => write_string(text, out),
            (_, text) if datac_schema::node::is_null(text) => out.push_str("null"),
            (_, "true" | "True" | "TRUE") => out.push_str("true"),
            (_, "false" | "False" | "FALSE") => out.push_str("false"),
            (_, text) if is_number(text.as_bytes()) => out.push_str(text),
            (_, text) => write_string(text, out),
        }
        out.push_str(if value.tag().is_some() { "}" } else { "" });
        is_sound
    }

    fn write_object(&mut self, value: Value<'_>, out: &mut String) -> bool {
        let (mut seen, mut is_sound) = (HashMap::default(), true);
        out.push('{');
        for (key, item) in value.entries() {
            out.push_str(if seen.is_empty() { "" } else { "," });
            if matches!(key.kind(), Kind::List | Kind::Map) {
                self.report(self.error(
                    Code::WrongType,
                    key.at(),
                    format!("a JSON key is text, but this is {}", key.describe()),
                ));
                is_sound = false;
            } else if let Some(first) = seen.insert(key.text(), key.at()) {
                let error = self.error(
                    Code::DuplicateField,
                    key.at(),
                    format!("{} is given twice", quote(key.text())),
                );
                self.report(error.related(self.span(first), "first given here"));
                is_sound = false;
            }
            write_string(key.text(), out);
            out.push(':');
            is_sound &= self.write_json(item, out);
        }
        out.push('}');
        is_sound
    }
}

fn write_string(text: &str, out: &mut String) {
    out.push_str(&serde_json::Value::from(text).to_string());
}
