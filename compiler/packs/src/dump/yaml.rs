//! Writes JSON values as YAML.

use datac_host::failure::Failure;
use serde::ser::{Serialize, Serializer};
use serde_json::Value as Json;

/// serde_yaml writes a number through an `f64`, which would lose digits of a `fixed`. Such a number is
/// written as a plain string behind this mark, which is then taken out.
const EXACT: &str = "datac_exact_number_";

pub fn to_yaml(value: &Json) -> Result<String, Failure> {
    let text = value.to_string();
    let mark =
        (0..).map(|number| format!("{EXACT}{number}_")).find(|mark| !text.contains(mark)).unwrap_or_default();
    let yaml =
        serde_yaml::to_string(&Marked(value, &mark)).map_err(|error| Failure::Data(error.to_string()))?;
    Ok(yaml.replace(&format!("{mark}: "), "").replace(&mark, ""))
}

/// serde_yaml quotes what YAML 1.2 would misread, and most readers follow 1.1. A colon after the mark makes it
/// quote the rest.
fn guarded(text: &str, mark: &str) -> String {
    let is_word =
        ["y", "n", "yes", "no", "on", "off", "<<", "="].iter().any(|word| text.eq_ignore_ascii_case(word));
    let unsigned = text.trim_start_matches(['+', '-', '.']);
    let is_number_or_time = unsigned.starts_with(|first: char| first.is_ascii_digit())
        && (unsigned.chars().all(|next| "0123456789_:.+-eEtTZ ".contains(next))
            || matches!(unsigned.get(..2), Some("0x" | "0b")));
    if is_word || is_number_or_time { format!("{mark}: {text}") } else { text.to_owned() }
}

struct Marked<'a>(&'a Json, &'a str);

impl Serialize for Marked<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(value, mark) = *self;
        match value {
            Json::Number(number) => serializer.serialize_str(&format!("{mark}{number}")),
            Json::String(text) => serializer.serialize_str(&guarded(text, mark)),
            Json::Array(items) => serializer.collect_seq(items.iter().map(|item| Self(item, mark))),
            Json::Object(members) => serializer
                .collect_map(members.iter().map(|(name, item)| (guarded(name, mark), Self(item, mark)))),
            other => other.serialize(serializer),
        }
    }
}
