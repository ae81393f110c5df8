//! Turns the project's names into identifiers that are the same, and distinct, in every language.
//!
//! No identifier ends in `_`, so a language can escape a reserved word with one and meet no other name.

use std::collections::HashSet;

use heck::ToSnakeCase;

/// Lower-case ASCII words, joined by `_`. It starts with a letter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Identifier(String);

impl Identifier {
    pub fn of(name: &str) -> Self {
        let snake = to_ascii(name).to_snake_case();
        Self(match snake.chars().next() {
            None => "unnamed".to_owned(),
            Some(first) if first.is_ascii_digit() => format!("n{snake}"),
            Some(_) => snake,
        })
    }

    /// With these words before and after it.
    pub fn between(&self, before: &str, after: &str) -> Self {
        Self([before, &self.0, after].join("_").trim_matches('_').to_owned())
    }

    pub fn snake(&self) -> String {
        self.0.clone()
    }

    pub(crate) fn pascal(&self) -> String {
        self.0.split('_').map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect()
    }

    pub(crate) fn camel(&self) -> String {
        self.0[..1].to_owned() + &self.pascal()[1..]
    }
}

/// Compilers differ on which other letters an identifier may hold, and on a source file's encoding.
fn to_ascii(name: &str) -> String {
    let mut ascii = String::new();
    for (at, character) in name.char_indices() {
        let is_at_an_end = at == 0 || at + character.len_utf8() == name.len();
        let lower = character.to_lowercase().next().unwrap_or(character);
        if character.is_ascii_alphanumeric() {
            ascii.push(character);
        } else if let Some((_, plain)) = LATIN.iter().find(|(accented, _)| accented.contains(lower)) {
            ascii += &if character.is_uppercase() { plain.to_ascii_uppercase() } else { (*plain).to_owned() };
        } else if let Some((_, word)) = SYMBOLS.iter().find(|(symbol, _)| *symbol == character) {
            ascii += &if character != '-' || is_at_an_end { format!(" {word} ") } else { " ".to_owned() };
        } else if character.is_ascii() || character.is_whitespace() {
            ascii.push(' ');
        } else {
            ascii += &format!(" u{:04x} ", u32::from(character));
        }
    }
    ascii
}

const SYMBOLS: [(char, &str); 12] = [
    ('+', "plus"),
    ('-', "minus"),
    ('*', "star"),
    ('%', "percent"),
    ('#', "hash"),
    ('&', "and"),
    ('@', "at"),
    ('$', "dollar"),
    ('<', "less"),
    ('>', "greater"),
    ('=', "equal"),
    ('!', "bang"),
];

const LATIN: [(&str, &str); 20] = [
    ("àáâãäåāăą", "a"),
    ("æ", "ae"),
    ("çćč", "c"),
    ("ďđð", "d"),
    ("èéêëēėęě", "e"),
    ("ğģ", "g"),
    ("ìíîïīįı", "i"),
    ("ķ", "k"),
    ("ĺļľł", "l"),
    ("ñńņň", "n"),
    ("òóôõöøōő", "o"),
    ("œ", "oe"),
    ("ŕř", "r"),
    ("śşšș", "s"),
    ("ß", "ss"),
    ("ţťț", "t"),
    ("þ", "th"),
    ("ùúûüūůűų", "u"),
    ("ýÿ", "y"),
    ("źżž", "z"),
];

/// Names that must differ from each other.
#[derive(Default)]
pub(super) struct Scope {
    /// In Pascal case, which tells the fewest names apart.
    taken: HashSet<String>,
}

impl Scope {
    /// The identifier if it is free, or else with the first free number after it.
    pub fn claim(&mut self, wanted: &Identifier) -> Identifier {
        let mut candidate = wanted.clone();
        for number in 2.. {
            if self.taken.insert(candidate.pascal()) {
                break;
            }
            candidate = wanted.between("", &number.to_string());
        }
        candidate
    }

    /// An identifier for each name. Those that need no respelling choose first, and numbers are given out
    /// last, so that an odd name never takes a plain one's place.
    pub(crate) fn claim_all<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) -> Vec<Identifier> {
        let wanted: Vec<_> = names.into_iter().map(|name| (name, Identifier::of(name))).collect();
        let mut granted = vec![false; wanted.len()];
        for exact_only in [true, false] {
            for ((name, identifier), granted) in wanted.iter().zip(&mut granted) {
                let is_exact = *name == identifier.0 || *name == identifier.pascal();
                *granted = *granted || ((is_exact || !exact_only) && self.taken.insert(identifier.pascal()));
            }
        }
        let settle = |((_, wanted), granted)| if granted { wanted } else { self.claim(&wanted) };
        wanted.into_iter().zip(granted).map(settle).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_becomes_ascii_words() {
        for (name, snake, pascal) in [
            ("fireRate", "fire_rate", "FireRate"),
            ("Fire Rate", "fire_rate", "FireRate"),
            ("HP", "hp", "Hp"),
            ("red-green", "red_green", "RedGreen"),
            ("2d", "n2d", "N2d"),
            ("-1", "minus_1", "Minus1"),
            ("A+", "a_plus", "APlus"),
            ("Größe", "grosse", "Grosse"),
            ("Épée", "epee", "Epee"),
            ("火", "u706b", "U706b"),
            ("__x__", "x", "X"),
            ("???", "unnamed", "Unnamed"),
        ] {
            let identifier = Identifier::of(name);
            assert_eq!((identifier.snake().as_str(), identifier.pascal().as_str()), (snake, pascal));
        }
    }

    #[test]
    fn plain_names_keep_their_spelling_when_others_collide() {
        let names = ["fireRate", "fire_rate", "fire rate 2", "a_1", "a1"];
        let settled: Vec<_> = Scope::default().claim_all(names).iter().map(Identifier::snake).collect();
        assert_eq!(settled, ["fire_rate_3", "fire_rate", "fire_rate_2", "a_1", "a1_2"]);
    }
}
