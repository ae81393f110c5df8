//! The placeholders that a game fills in, which a translation has to keep.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use datac_schema::diagnostic::list_of;
use regex::Regex;

/// `{name}` and `{0:N2}`, but not an escaped `{{`.
static BRACED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{|\{\s*([\w.]+)\s*[}:,|]").expect("a valid pattern"));
/// `%s`, `%1$d` and `%.2f`, but not `%%`.
static PRINTF: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"%%|%(\d+\$)?[-+0#]*\d*(?:\.\d+)?(?:ll|l|h)?([sdiufx@])").expect("a valid pattern")
});

/// What the translation does wrong, if anything.
pub(super) fn mismatch(source: &str, translation: &str) -> Option<String> {
    if !source.contains(['{', '%']) && !translation.contains('{') {
        return None;
    }
    let (mut wanted, mut found) = (braced(source), braced(translation));
    // Where the source has none, a `%` in the translation is only a percent sign.
    if let printf @ [_, ..] = printf(source).as_slice() {
        wanted.extend(printf.iter().cloned());
        found.extend(self::printf(translation));
    }
    let describe = |verb: &str, names: Vec<&String>| {
        (!names.is_empty())
            .then(|| format!("{verb} {}", list_of(names.iter().map(|name| name.as_str()), "and")))
    };
    let faults = [
        describe("lacks", wanted.difference(&found).collect()),
        describe("adds", found.difference(&wanted).collect()),
    ];
    faults.into_iter().flatten().reduce(|lacks, adds| format!("{lacks} and {adds}"))
}

fn braced(text: &str) -> BTreeSet<String> {
    BRACED.captures_iter(text).filter_map(|found| Some(format!("{{{}}}", found.get(1)?.as_str()))).collect()
}

/// Each with the number of its argument, since order matters to those that do not state one.
fn printf(text: &str) -> Vec<String> {
    let found = PRINTF.captures_iter(text).filter_map(|found| Some((found.get(1), found.get(2)?)));
    let numbered =
        |((number, conversion), position): ((Option<regex::Match<'_>>, regex::Match<'_>), usize)| {
            format!(
                "%{}{}",
                number.map_or_else(|| format!("{position}$"), |number| number.as_str().to_owned()),
                conversion.as_str()
            )
        };
    found.zip(1..).map(numbered).collect()
}

#[cfg(test)]
mod tests {
    use super::mismatch;

    #[test]
    fn compares_placeholders_and_not_their_order_or_format() {
        assert_eq!(mismatch("{who} hits {target}", "{target} est touché par {who}"), None);
        assert_eq!(mismatch("{0:N2} gold", "{0} pièces"), None);
        assert_eq!(mismatch("%s has %d", "%2$d bei %1$s"), None);
        assert_eq!(mismatch("50% off", "50%de moins"), None);
        assert_eq!(mismatch("Hi {name}", "Salut {nom}").as_deref(), Some("lacks `{name}` and adds `{nom}`"));
        assert_eq!(
            mismatch("%s has %d", "%d bei %s").as_deref(),
            Some("lacks `%1$s` and `%2$d` and adds `%1$d` and `%2$s`")
        );
    }
}
