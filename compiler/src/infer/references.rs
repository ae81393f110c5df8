//! Finds the fields that refer to tables. Small numbers are keys of almost any table, so they need a name
//! that points to one; strings can speak for themselves.

use datac_schema::diagnostic::{Code, Diagnostic, count_of, list_of, quote};
use datac_schema::suggest::{Suggester, suggestion};
use foldhash::{HashMap, HashSet};

use super::draft::{Distinct, Form, Scalar, Table};
use super::scalars::{PROSE_WORDS, Remarks, find_enum};
use super::words::{KEY_WORDS, ends_with_any, is_same_noun, words};

/// What tables hold in place of a blank.
const NOTHING: [&str; 6] = ["", "0", "-1", "-", "none", "None"];

const MOST_TARGETS: usize = 4;

/// A table with a key of one field.
struct KeyedTable<'a> {
    position: usize,
    name: &'a str,
    words: Vec<String>,
    key_name: String,
    keys: HashSet<&'a str>,
    is_integer: bool,
    /// Its keys are large numbers, which no count or measure hits by chance.
    is_sparse: bool,
}

/// A field that may be a reference.
struct Site<'s> {
    table: usize,
    name: &'s str,
    /// Its name without `id`, or the name of the field around it if that leaves nothing.
    stem: Vec<String>,
    is_named_as_key: bool,
    /// The words of its table and of the fields around it.
    context: Vec<String>,
    is_in_key: bool,
}

struct Match<'t, 'a> {
    target: &'t KeyedTable<'a>,
    /// How well the names agree. 0 if they say nothing.
    name_score: i32,
    /// How many of the field's distinct values are keys.
    hits: usize,
}

/// Makes each scalar field a reference or an enum where it looks like one.
pub(super) fn find<'a>(tables: &mut [Table<'a>], findings: &mut Vec<Diagnostic>) {
    let targets: Vec<KeyedTable<'a>> = tables.iter().enumerate().filter_map(target).collect();
    let mut holders: HashMap<&str, Vec<usize>> = HashMap::default();
    for (position, target) in targets.iter().enumerate() {
        target.keys.iter().for_each(|key| holders.entry(key).or_default().push(position));
    }
    for (position, table) in tables.iter_mut().enumerate() {
        for field in &mut table.fields {
            field.walk(&mut Vec::new(), &mut |field, around| {
                let Form::Scalar(scalar) = &mut field.shape.innermost().form else { return };
                let is_in_key = around.is_empty() && table.key.contains(&field.name);
                let site = Site::new(position, &table.group.name, &field.name, around, is_in_key);
                let mut hits = vec![0; targets.len()];
                scalar
                    .values
                    .iter()
                    .filter_map(|value| holders.get(value.text))
                    .flatten()
                    .for_each(|&target| hits[target] += 1);
                let matches =
                    targets.iter().zip(hits).filter_map(|(target, hits)| site.weigh(scalar, target, hits));
                let matches: Vec<Match<'_, 'a>> = matches.collect();
                if !settle(&site, scalar, (matches, &targets), Remarks { notes: &mut field.notes, findings })
                    && !is_in_key
                {
                    find_enum(&field.name, scalar, Remarks { notes: &mut field.notes, findings });
                }
            });
        }
    }
}

fn target<'a>((position, table): (usize, &Table<'a>)) -> Option<KeyedTable<'a>> {
    let field = table.sole_key()?;
    let scalar = field.scalar()?;
    Some(KeyedTable {
        position,
        name: &table.group.name,
        words: words(&table.group.name),
        key_name: field.name.clone(),
        keys: scalar.values.iter().map(|value| value.text).collect(),
        is_integer: scalar.is_integer(),
        is_sparse: scalar.values.iter().all(|value| value.text.len() > 3),
    })
}

impl<'s> Site<'s> {
    fn new(table: usize, table_name: &str, name: &'s str, around: &[String], is_in_key: bool) -> Self {
        let (mut stem, is_named_as_key) = (words(name), ends_with_any(name, &KEY_WORDS));
        stem.pop_if(|last| last.bytes().all(|byte| byte.is_ascii_digit()));
        stem.pop_if(|last| KEY_WORDS.contains(&last.as_str()));
        if let Some(outer) = around.last().filter(|_| stem.is_empty()) {
            stem = words(outer);
        }
        let context = around.iter().map(String::as_str).chain([table_name]).flat_map(words).collect();
        // An index is as often a position as a key.
        Self {
            table,
            name,
            stem,
            is_named_as_key: is_named_as_key && !name.ends_with("_index"),
            context,
            is_in_key,
        }
    }

    /// The words that end both names count most. The rest of the table's name counts for it where the
    /// field's surroundings have it, as `item` has for `category_id` in `items`, and otherwise against.
    fn name_score(&self, target: &KeyedTable<'_>) -> i32 {
        let pairs = self.stem.iter().rev().zip(target.words.iter().rev());
        let shared = pairs.take_while(|(own, theirs)| is_same_noun(own, theirs)).count();
        let rest = &target.words[..target.words.len() - shared];
        let weigh = |word: &String| {
            if self.context.iter().chain(&self.stem).any(|known| is_same_noun(known, word)) { 2 } else { -3 }
        };
        match shared {
            0 if target.position == self.table => 10 * i32::from(self.stem == ["parent"]),
            0 => i32::from(
                self.name == target.key_name
                    && !self.stem.is_empty()
                    && self.is_named_as_key
                    && !self.is_in_key,
            ),
            _ => (10 * shared as i32 + rest.iter().map(weigh).sum::<i32>()).max(2),
        }
    }

    fn weigh<'t, 'a>(
        &self,
        scalar: &Scalar<'_>,
        target: &'t KeyedTable<'a>,
        hits: usize,
    ) -> Option<Match<'t, 'a>> {
        let (name_score, distinct) = (self.name_score(target), scalar.values.len());
        let is_own = target.position == self.table;
        if !scalar.can_be_key() || is_own && self.is_in_key {
            return None;
        }
        let is_likely = if distinct == 0 {
            self.is_named_as_key && name_score >= 10
        } else if scalar.is_integer() || target.is_integer {
            let is_named =
                name_score > 0 && (self.is_named_as_key || target.is_sparse || self.stem == ["parent"]);
            let is_namesake =
                self.stem.len() == target.words.len() && name_score == 10 * self.stem.len() as i32 && !is_own;
            let is_telling =
                target.is_sparse && hits > 2 && !is_own && !self.is_in_key && !self.stem.is_empty();
            hits * 2 >= distinct && (is_named || is_namesake || is_telling && hits == distinct)
        } else if name_score > 0 {
            hits * 2 >= distinct
        } else {
            let is_copy_of_key = is_own && hits == target.keys.len() && scalar.count() == hits;
            let is_label = ends_with_any(self.name, &PROSE_WORDS) || self.stem.is_empty();
            !is_copy_of_key
                && !is_label
                && (hits == distinct && hits > 1 || hits > 2 && hits * 4 >= distinct * 3)
        };
        // Only a name can show which way a reference between two keys points.
        let is_backwards = self.is_in_key && name_score == 0 && self.name == target.key_name;
        (is_likely && !is_backwards).then_some(Match { target, name_score, hits })
    }
}

/// True if the field is a reference, or would be one but for some of its values.
fn settle(
    site: &Site<'_>,
    scalar: &mut Scalar<'_>,
    (mut matches, targets): (Vec<Match<'_, '_>>, &[KeyedTable<'_>]),
    remarks: Remarks<'_>,
) -> bool {
    let distinct = scalar.values.len();
    // A table that the name spells out is the one meant, even if a value is wrong.
    let rank = |found: &Match<'_, '_>| {
        (
            found.name_score >= 10 && found.hits * 10 >= distinct * 9,
            found.hits == distinct,
            found.name_score,
            found.hits,
        )
    };
    matches.sort_by_key(|found| (std::cmp::Reverse(rank(found)), found.target.keys.len()));
    let Some(best) = matches.first() else {
        if site.is_named_as_key && words(site.name).len() > 1 && !site.is_in_key && distinct > 0 {
            remarks.notes.push("named like a reference, but no table fits".to_owned());
        }
        return false;
    };
    let rivals: Vec<&str> =
        matches.iter().filter(|other| rank(other) == rank(best)).map(|other| other.target.name).collect();
    if rivals.len() > 1 {
        remarks.notes.push(format!("it may refer to {}", list_of(rivals, "or")));
    } else if best.hits == distinct {
        scalar.refers_to = vec![best.target.position];
        remarks.notes.clear();
        if best.name_score == 0 && distinct < 4 {
            remarks.notes.push(format!("a guess from {}", count_of(distinct, "value")));
        }
    } else if let Some(tables) = cover(scalar, best.target, targets).filter(|_| !site.is_in_key) {
        scalar.refers_to = tables;
        remarks.notes.push("no one table has all of its values".to_owned());
    } else {
        report_misses(scalar, best.target, remarks);
    }
    true
}

/// A few tables that have all of the strings between them.
fn cover(scalar: &Scalar<'_>, first: &KeyedTable<'_>, targets: &[KeyedTable<'_>]) -> Option<Vec<usize>> {
    let mut left: Vec<&str> = scalar.values.iter().map(|value| value.text).collect();
    let (mut tables, mut next) = (Vec::new(), first);
    while tables.len() < MOST_TARGETS && !first.is_integer {
        left.retain(|text| !next.keys.contains(text));
        tables.push(next.position);
        if left.is_empty() {
            return Some(tables);
        }
        let hits = |target: &&KeyedTable<'_>| left.iter().filter(|text| target.keys.contains(**text)).count();
        next = targets.iter().filter(|target| !target.is_integer).max_by_key(hits)?;
    }
    None
}

fn report_misses(scalar: &Scalar<'_>, target: &KeyedTable<'_>, remarks: Remarks<'_>) {
    let misses: Vec<&Distinct<'_>> =
        scalar.values.iter().filter(|value| !target.keys.contains(value.text)).collect();
    let shown = list_of(misses.iter().take(3).map(|value| value.text), "and");
    let more = if misses.len() > 3 { format!(", among {}", misses.len()) } else { String::new() };
    remarks.notes.push(format!("ref<{}>, but for {shown}{more}", target.name));
    // So many are more likely to be the keys of something that is not here than slips.
    if misses.len() > 3 && misses.len() * 5 > scalar.values.len() {
        return;
    }
    let mut keys: Vec<&str> = target.keys.iter().copied().filter(|_| !target.is_integer).collect();
    keys.sort_unstable();
    let suggester = Suggester::new(keys);
    remarks.findings.extend(misses.iter().filter(|value| !NOTHING.contains(&value.text)).map(|value| {
        let message =
            format!("no row {} in `{}`, which has this field's other values", quote(value.text), target.name);
        Diagnostic::warning(Code::UnknownReference, value.first.span(), message)
            .maybe_help(suggester.nearest(value.text).map(suggestion))
    }));
}
