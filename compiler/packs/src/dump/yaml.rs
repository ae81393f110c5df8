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
    Ok(yaml.replace(&mark, ""))
}

struct Marked<'a>(&'a Json, &'a str);

impl Serialize for Marked<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(value, mark) = *self;
        match value {
            Json::Number(number) => serializer.serialize_str(&format!("{mark}{number}")),
            Json::Array(items) => serializer.collect_seq(items.iter().map(|item| Self(item, mark))),
            Json::Object(members) => {
                serializer.collect_map(members.iter().map(|(name, item)| (name, Self(item, mark))))
            }
            other => other.serialize(serializer),
        }
    }
}
