//! Checks a command against those that the table declares.

use std::ops::Range;

use datac_read::yarn::markup::placeholders;
use datac_schema::diagnostic::{Code, quote};
use datac_schema::suggest::did_you_mean;
use datac_story::model::{Expr, Op};

use super::lowering::{Lowering, Origin, whole};
use super::types::Term;
use crate::link::LinkedSlot;

/// A command's name and its arguments, each without the quotes that let it have spaces.
pub fn arguments_of(command: &str) -> Vec<Range<usize>> {
    let (values, bytes, mut at, mut found) =
        (placeholders(command, false), command.as_bytes(), 0, Vec::new());
    while at < bytes.len() {
        let is_quoted = bytes[at] == b'"';
        let start = at + usize::from(is_quoted);
        at = start;
        while at < bytes.len() && if is_quoted { bytes[at] != b'"' } else { !bytes[at].is_ascii_whitespace() }
        {
            let value = values.binary_search_by_key(&at, |value| value.start).ok();
            at = value
                .map_or(at + 1 + usize::from(is_quoted && bytes[at..].starts_with(b"\\\"")), |position| {
                    values[position].end
                });
        }
        found.extend((is_quoted || at > start).then_some(start..at));
        at += 1;
    }
    found
}

impl<'db> Lowering<'db> {
    /// `values` are those of its placeholders.
    pub(super) fn check_command(
        &mut self,
        command: LinkedSlot<'db>,
        values: &[(Range<usize>, Expr, Term)],
    ) -> Option<()> {
        let (text, declared) = (command.str(), self.schema[self.table].story.as_ref()?.commands.as_ref()?);
        let (words, part) =
            (arguments_of(text), |range: &Range<usize>| (Origin::Value(command), range.clone()));
        let (first, arguments) = words.split_first().filter(|words| !text[words.0.clone()].contains('{'))?;
        let name = &text[first.clone()];
        let Some(signature) = declared.iter().find(|command| command.name.text == name) else {
            // Every Yarn game has `wait`.
            if name != "wait" {
                let names = declared
                    .iter()
                    .map(|command| command.name.text.as_str())
                    .chain(["wait", "set", "jump", "detour", "stop", "declare", "endif"]);
                let help = did_you_mean(name, names)
                    .unwrap_or_else(|| "declare it under the table's `commands`".to_owned());
                self.fail(Code::UnknownName, part(first), format!("no command {}", quote(name)), help);
            }
            return None;
        };
        self.has_arguments(name, arguments.len(), signature.counts(), &whole(command))?;
        for (argument, parameter) in arguments.iter().zip(&signature.parameters) {
            match values.iter().find(|value| argument.contains(&value.0.start)) {
                None => {
                    _ = self.literal(&parameter.ty, Some(parameter), &text[argument.clone()], &part(argument))
                }
                Some((range, value, term)) if range == argument => {
                    let constant = if let [Op::Push(constant)] = value[..] { Some(constant) } else { None };
                    self.pass_to(parameter, *term, constant, &part(&(range.start + 1..range.end - 1)), name);
                }
                Some(_) => {}
            }
        }
        Some(())
    }
}
