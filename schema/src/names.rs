//! How names are compared.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// A name without its case, spaces, `_` and `-`, so that `Fire Rate` equals `fire_rate`.
pub fn loose(name: &str) -> String {
    let kept = |character: &char| !character.is_whitespace() && !matches!(character, '_' | '-');
    if name.is_ascii() {
        let mut loose = name.to_ascii_lowercase();
        loose.retain(|character| kept(&character));
        return loose;
    }
    normal_form(name).chars().filter(kept).flat_map(char::to_lowercase).collect()
}

/// Whether two names are the same once [`loose`].
#[inline]
pub fn are_alike(a: &str, b: &str) -> bool {
    let initial = |name: &str| name.bytes().next().filter(u8::is_ascii_alphanumeric).map(|byte| byte | 0x20);
    initial(a).zip(initial(b)).is_none_or(|(a, b)| a == b) && (a == b || are_alike_throughout(a, b))
}

fn are_alike_throughout(a: &str, b: &str) -> bool {
    fn kept(name: &str) -> impl Iterator<Item = u8> {
        let is_kept = |byte: &u8| !char::from(*byte).is_whitespace() && !matches!(byte, b'_' | b'-');
        name.bytes().filter(is_kept).map(|byte| byte.to_ascii_lowercase())
    }
    if a.is_ascii() && b.is_ascii() { kept(a).eq(kept(b)) } else { loose(a) == loose(b) }
}

/// Whether a member or a heading of this name holds notes, which no field reads.
#[inline]
pub fn is_note(name: &str) -> bool {
    name.starts_with('#') || name.starts_with("//")
}

/// A Blueprint struct's member without the suffix that the editor adds: `Damage_2_5C32…A950`.
pub fn authored_name(name: &str) -> Option<&str> {
    let (rest, id) = name.rsplit_once('_')?;
    let (authored, number) = rest.rsplit_once('_')?;
    let is_id = id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_id && number.parse::<u32>().is_ok()).then_some(authored)
}

/// Unicode normal form C, in which an accent typed either way is the same bytes.
#[inline]
pub fn normal_form(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { Cow::Borrowed(text) } else { Cow::Owned(text.nfc().collect()) }
}

/// Whether the name is safe as a file's name on every platform, and has no dot to confuse with a locale.
pub(crate) fn is_file_name(name: &str) -> bool {
    !name.is_empty()
        && name.chars().all(|character| character.is_alphanumeric() || matches!(character, '_' | '-'))
}

/// Why Windows cannot have a file or a folder of this name, if it cannot.
pub fn fault_on_windows(name: &str) -> Option<String> {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let number =
        stem.strip_prefix("COM").or(stem.strip_prefix("LPT")).filter(|number| number.chars().count() == 1);
    if ["CON", "PRN", "AUX", "NUL"].contains(&&*stem)
        || number.is_some_and(|number| "123456789¹²³".contains(number))
    {
        return Some(format!("Windows keeps the name `{stem}` for a device"));
    }
    if name.ends_with(['.', ' ']) && name != ".." && name != "." {
        return Some("Windows drops a dot or a space from the end of a name".to_owned());
    }
    let mark = name.chars().find(|&character| character < ' ' || r#"<>:"|?*\"#.contains(character))?;
    Some(format!("Windows allows no `{}` in a name", mark.escape_debug()))
}

/// `path`, written in the file `from`, as a path from the project's folder.
pub fn relative_to(from: &str, path: &str) -> String {
    let path = path.replace('\\', "/");
    let folder = match from.rsplit_once('/') {
        Some((folder, _)) if !is_absolute(&path) => format!("{folder}/"),
        _ => String::new(),
    };
    let joined = folder + &path;
    let mut parts: Vec<&str> = Vec::new();
    for part in joined.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| !matches!(*last, ".." | "**")) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    // Two slashes start the name of a share on Windows.
    let root = joined.len() - joined.trim_start_matches('/').len();
    "/".repeat(if cfg!(windows) { root.min(2) } else { root.min(1) }) + &parts.join("/")
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.get(1..3) == Some(":/")
}
