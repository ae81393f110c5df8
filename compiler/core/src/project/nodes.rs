//! Converts between the readers' tapes and the nodes that the schema keeps.

use std::sync::Arc;

use datac_read::At;
use datac_read::tape::{Kind, Tape, Value};
use datac_read::yaml::lost_value;
use datac_schema::diagnostic::Diagnostic;
use datac_schema::node::{Node, NodeId, NodeValue, Nodes};

pub(super) fn from_tape(
    value: Value<'_>,
    file: &Arc<str>,
    nodes: &mut Nodes,
    diagnostics: &mut Vec<Diagnostic>,
) -> NodeId {
    let span = |at: At| at.span(file, None);
    let mut convert = |value| from_tape(value, file, nodes, diagnostics);
    let converted = match value.kind() {
        Kind::List => NodeValue::List(value.elements().map(convert).collect()),
        Kind::Map => {
            NodeValue::Map(value.entries().map(|(key, value)| (convert(key), convert(value))).collect())
        }
        Kind::LostToComment | Kind::CutByComma => {
            diagnostics.extend(lost_value(value, span));
            NodeValue::Invalid
        }
        kind => NodeValue::Scalar { text: value.text().to_owned(), quoted: kind != Kind::Plain },
    };
    let tag = value.tag().map(|(tag, at)| (tag.to_owned(), span(at)));
    nodes.add(Node { span: span(value.at()), value: converted, tag })
}

/// A default, to be typed as a source's value is.
pub(crate) fn to_tape(nodes: &Nodes, id: NodeId) -> Tape<'static> {
    let mut tape = Tape::default();
    append(nodes, id, &mut tape);
    tape
}

fn append(nodes: &Nodes, id: NodeId, tape: &mut Tape<'_>) {
    let (node, position) = (&nodes[id], tape.nodes.len());
    let at = At::of(&node.span);
    match &node.value {
        NodeValue::Scalar { text, quoted } => {
            tape.copy(if *quoted { Kind::Quoted } else { Kind::Plain }, text, at)
        }
        NodeValue::Invalid => tape.copy(Kind::Invalid, "", at),
        NodeValue::List(items) => {
            tape.open(Kind::List, at);
            items.iter().for_each(|&item| append(nodes, item, tape));
            tape.close(position, items.len());
        }
        NodeValue::Map(entries) => {
            tape.open(Kind::Map, at);
            entries.iter().flat_map(|&(key, value)| [key, value]).for_each(|item| append(nodes, item, tape));
            tape.close(position, entries.len());
        }
    }
    if let Some((tag, span)) = &node.tag {
        tape.set_tag(position, tag.clone(), At::of(span));
    }
}
