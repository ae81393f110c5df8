//! What is valid YAML or CSV, but most likely not what its writer meant.

use datac_read::At;
use datac_read::csv::Cell;
use datac_read::tape::{Kind, Value};
use datac_read::yaml::{lost_comment, lost_value};
use datac_schema::diagnostic::{Code, Diagnostic, quote};

use super::Reading;

impl Reading<'_> {
    /// `color: #ff0000`, and other values that YAML swallows.
    pub(super) fn lost_value(&self, value: Value<'_>) -> Option<Diagnostic> {
        lost_value(value, |at| self.span(at))
    }

    /// `We are #1 in town`
    #[inline]
    pub(super) fn cut_by_comment(&self, text: Value<'_>) -> Option<Diagnostic> {
        let source = self.text().filter(|_| text.kind() == Kind::Plain)?;
        let comment = lost_comment(source, text.at().range().end)?;
        let message = format!(
            "YAML reads {} as the start of a comment, so the text ends before it",
            quote(&source[comment.clone()])
        );
        let warning = Diagnostic::warning(Code::NeedsQuotes, self.span(At::bytes(comment)), message);
        Some(warning.help("quote the text, or if it is a comment, put a space after the `#`"))
    }

    /// `{hp:5}`, which is a key with no value.
    pub(super) fn lacks_a_space(&self, key: Value<'_>, value: Value<'_>) -> Option<Diagnostic> {
        let has_no_colon = self.sheet().is_some()
            || value.at().range().start == key.at().range().end
            || value.at() == key.at();
        let is_alone =
            key.kind() == Kind::Plain && value.is_null() && value.text().is_empty() && has_no_colon;
        let (name, rest) = key.text().split_once(':').filter(|_| is_alone)?;
        let error = self.error(
            Code::Syntax,
            key.at(),
            format!("YAML reads {} as a name with no value", quote(key.text())),
        );
        Some(error.help(format!("put a space after the colon: `{name}: {rest}`")))
    }

    /// `[1,000, 2,500]`
    #[inline]
    pub(super) fn split_thousands(&self, list: Value<'_>) -> Option<Diagnostic> {
        if list.elements().len() < 2 {
            return None;
        }
        let gaps = list
            .elements()
            .zip(list.elements().skip(1))
            .map(|(left, right)| (right.at().range().start.wrapping_sub(left.at().range().end), left, right));
        let mut tight = gaps.clone().filter(|gap| gap.0 == 1);
        let (_, left, right) = tight.clone().next().filter(|_| self.text().is_some())?;
        let is_group = |value: Value<'_>| {
            value.text().len() == 3 && value.text().bytes().all(|byte| byte.is_ascii_digit())
        };
        let is_odd = || right.text().starts_with('0') || gaps.clone().any(|gap| gap.0 == 2);
        (tight.all(|gap| is_group(gap.2))
            && left.text().ends_with(|last: char| last.is_ascii_digit())
            && is_odd())
        .then(|| {
            let message = format!("`{},{}` is two elements of the list", left.text(), right.text());
            let warning = Diagnostic::warning(
                Code::AmbiguousValue,
                self.span(left.at().until(right.at().range().end)),
                message,
            );
            warning.help("write one number without its comma, or put a space between two")
        })
    }

    /// `x,Hello, friend,` under three headings: the blank that was meant for the last column is left over.
    #[cold]
    pub(super) fn pushed_along(&self, cells: &[Cell<'_>], headings: usize) -> Option<Diagnostic> {
        let (last, extra) = (cells.get(headings.checked_sub(1)?)?, &cells[headings..]);
        (!last.text.is_empty() && super::layout::is_blank(extra)).then(|| {
            let message =
                "this row has more cells than the others, so its values may be in the wrong columns";
            let warning = Diagnostic::warning(Code::AmbiguousValue, self.span(last.at), message);
            warning
                .help("put quotes around a value that has the delimiter in it, or remove the one at the end")
        })
    }
}
