//! The values of the project's own files, with their places and their text as written.

use crate::diagnostic::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub(crate) u32);

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub value: NodeValue,
    /// A YAML tag without its `!`, and its place.
    pub tag: Option<(String, Span)>,
}

#[derive(Clone, Debug)]
pub enum NodeValue {
    Scalar {
        text: String,
        quoted: bool,
    },
    List(Vec<NodeId>),
    Map(Vec<(NodeId, NodeId)>),
    /// A value that has been reported already.
    Invalid,
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            NodeValue::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(&self.value, NodeValue::Scalar { text, quoted: false } if is_null(text))
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, NodeValue::Map(_))
    }
}

/// Whether YAML reads this unquoted text as null.
#[inline]
pub fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

/// The nodes of all the project's files.
#[derive(Debug, Default)]
pub struct Nodes(Vec<Node>);

impl Nodes {
    pub fn add(&mut self, node: Node) -> NodeId {
        self.0.push(node);
        NodeId(self.0.len() as u32 - 1)
    }

    /// Two mappings as one, by member and at every depth. Of any other two values, `over` wins.
    pub(crate) fn overlay(&mut self, under: NodeId, over: NodeId) -> NodeId {
        let (NodeValue::Map(mut entries), NodeValue::Map(more)) =
            (self[under].value.clone(), self[over].value.clone())
        else {
            return over;
        };
        for (key, value) in more {
            match entries.iter().position(|entry| self[entry.0].text() == self[key].text()) {
                Some(at) => entries[at].1 = self.overlay(entries[at].1, value),
                None => entries.push((key, value)),
            }
        }
        self.add(Node { value: NodeValue::Map(entries), ..self[under].clone() })
    }

    /// A copy of the tree with some nodes replaced.
    pub(crate) fn substitute(&mut self, id: NodeId, replace: &impl Fn(&Node) -> Option<NodeId>) -> NodeId {
        if let Some(replacement) = replace(&self[id]) {
            return replacement;
        }
        let mut node = self[id].clone();
        match &mut node.value {
            NodeValue::List(items) => {
                items.iter_mut().for_each(|item| *item = self.substitute(*item, replace))
            }
            NodeValue::Map(entries) => {
                entries.iter_mut().for_each(|entry| entry.1 = self.substitute(entry.1, replace))
            }
            _ => return id,
        }
        self.add(node)
    }
}

impl std::ops::Index<NodeId> for Nodes {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.0[id.0 as usize]
    }
}
