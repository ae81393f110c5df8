//! Writes YAML with one setting on each line, and remembers which of the project's settings each line is.

use datac_schema::node::{NodeId, NodeValue, Nodes, is_null};

#[derive(Default)]
pub(super) struct Writer {
    pub(super) text: String,
    pub(super) owners: Vec<Option<NodeId>>,
    /// That of the lines from here on.
    pub(super) owner: Option<NodeId>,
    depth: usize,
}

impl Writer {
    fn line(&mut self, line: &str) {
        self.text.extend(["  ".repeat(self.depth).as_str(), line.trim_end(), "\n"]);
        self.owners.push(self.owner);
    }

    pub(super) fn comment(&mut self, text: &str) {
        self.line(&format!("# {text}"));
    }

    /// `value` is YAML.
    pub(super) fn set(&mut self, name: &str, value: impl AsRef<str>) {
        self.line(&format!("{}: {}", scalar(name), value.as_ref()));
    }

    pub(super) fn open(&mut self, name: &str) {
        self.set(name, "");
        self.depth += 1;
    }

    pub(super) fn close(&mut self) {
        self.depth -= 1;
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub(super) fn scalar(text: &str) -> String {
    let is_word =
        text.starts_with(char::is_alphabetic) && text.chars().all(|it| it.is_alphanumeric() || it == '_');
    if is_word && !is_null(text) { text.to_owned() } else { quoted(text) }
}

pub(super) fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    format!("[{}]", Vec::from_iter(items.into_iter().map(|item| scalar(item.as_ref()))).join(", "))
}

/// A value on one line. Whether a number or a null has quotes decides what it means, so that is kept.
pub(super) fn flow(nodes: &Nodes, id: NodeId) -> String {
    let is_safe =
        |text: &str| text.chars().all(|it| it.is_alphanumeric() || "_.+-~".contains(it)) && text != "-";
    let value = match &nodes[id].value {
        NodeValue::Scalar { text, quoted: false } if text.is_empty() => "null".to_owned(),
        NodeValue::Scalar { text, quoted: false } if is_safe(text) => text.clone(),
        NodeValue::Scalar { text, .. } => quoted(text),
        NodeValue::List(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(|&it| flow(nodes, it))).join(", "))
        }
        NodeValue::Map(entries) => {
            let entries =
                entries.iter().map(|&(key, value)| format!("{}: {}", flow(nodes, key), flow(nodes, value)));
            format!("{{ {} }}", Vec::from_iter(entries).join(", "))
        }
        NodeValue::Invalid => "null".to_owned(),
    };
    nodes[id].tag.as_ref().map_or(value.clone(), |(tag, _)| format!("!{tag} {value}"))
}
