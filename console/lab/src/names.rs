//! Names from people and from nodes, which end up in terminals, paths, topics and spreadsheets.

use serde::Serialize;
pub use tacit_recording::text::{counted, same_name as same};

pub const MAX_NAME: usize = 64;

const PUNCTUATION: &str = " _-./%°()+#&<>=";

/// `kind` is what was to be named, such as a zone.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    #[error("a {kind} needs a name")]
    Empty { kind: &'static str },
    #[error(
        "`{}` cannot name a {kind}: use up to {MAX_NAME} letters, digits, spaces and _-./%()+#&<>=, \
         as in `{}`",
        printable(name),
        sanitise(name)
    )]
    Unsuitable { kind: &'static str, name: String },
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not one of {}", choices.join(", "))]
pub struct UnknownChoice {
    pub text: String,
    pub choices: Vec<&'static str>,
}

/// `text` as a name: what is not a letter, a digit or mild punctuation becomes `_`, and no
/// spreadsheet takes it for a formula.
///
/// Two texts may give one name. Whoever takes in names keeps them apart with [`unique`].
pub fn sanitise(text: &str) -> String {
    let shortened: String = text.trim().chars().take(MAX_NAME).collect();
    sanitise_whole(&shortened)
}

/// [`sanitise`] for a name of any length.
pub(crate) fn sanitise_whole(text: &str) -> String {
    let is_allowed = |letter: char| letter.is_alphanumeric() || PUNCTUATION.contains(letter);
    let replaced = text.replace(|letter| !is_allowed(letter), "_");
    let mut name = replaced.trim_end().to_owned();

    let is_formula = name.starts_with(['-', '+', '=']) && name.parse::<f64>().is_err();
    if is_formula {
        name.replace_range(..1, "_");
    }
    name
}

/// What `text` is called in a lab that was begun in format 1, which had no `<`, `>` or `=`.
pub(crate) fn in_format_1(text: &str) -> String {
    sanitise(&text.replace(['<', '>', '='], "_"))
}

/// Refuses a name that a person typed and that [`sanitise`] would change.
pub fn check(kind: &'static str, name: &str) -> Result<(), NameError> {
    if name.is_empty() {
        return Err(NameError::Empty { kind });
    }
    if sanitise(name) != name {
        let name = name.to_owned();
        return Err(NameError::Unsuitable { kind, name });
    }
    Ok(())
}

/// `name`, or `name-2`, `name-3`... if it is taken. A long name gives up its end for the number.
pub fn unique(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut candidate = name.to_owned();
    let mut number = 1;
    while is_taken(&candidate) {
        number += 1;
        let suffix = format!("-{number}");
        let start: String = name.chars().take(MAX_NAME - suffix.len()).collect();
        // With a suffix, `-1` is no longer a number but a formula.
        candidate = sanitise(&(start + &suffix));
    }
    candidate
}

/// `name` as one part of a path or a topic, on any system.
pub fn slug(name: &str) -> String {
    let is_unsafe = |letter: char| !letter.is_ascii_alphanumeric() && letter != '-';
    name.replace(is_unsafe, "_")
}

/// `text` with nothing that a terminal would act on. Line ends stay.
pub fn printable(text: &str) -> String {
    let is_unsafe = |letter: char| letter.is_control() && letter != '\n';
    text.replace(is_unsafe, "\u{fffd}")
}

/// `text` without line ends, and with nothing else that a terminal would act on.
pub fn one_line(text: &str) -> String {
    printable(&Vec::from_iter(text.split_whitespace()).join(" "))
}

/// The first few of `names`, for a message that offers the choices.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 12;
    let names: Vec<_> = names.into_iter().collect();
    match names.len() {
        0 => "none".to_owned(),
        1..=SHOWN => names.join(", "),
        count => format!("{} and {} more", names[..SHOWN].join(", "), count - SHOWN),
    }
}

/// The name that serde gives a variant of an enum, as in the lab's files and in JSON.
pub fn of_variant(variant: impl Serialize) -> String {
    let json = serde_json::json!(variant);
    json.as_str().unwrap_or_default().to_owned()
}

/// The one of `choices` that `text` names.
pub fn choose<T: Copy>(
    text: &str,
    choices: &[T],
    name_of: fn(T) -> &'static str,
) -> Result<T, UnknownChoice> {
    let chosen = choices
        .iter()
        .copied()
        .find(|&choice| name_of(choice) == text);
    chosen.ok_or_else(|| UnknownChoice {
        text: text.to_owned(),
        choices: choices.iter().copied().map(name_of).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hostile_names_become_text() {
        assert_eq!(sanitise("\x1b[2Jdesk"), "__2Jdesk");
        assert_eq!(sanitise("=SUM(A1)"), "_SUM(A1)");
        assert_eq!(sanitise("-2+3"), "_2+3");
        assert_eq!(slug(&sanitise("../../etc")), "______etc");
    }

    #[test]
    fn ordinary_names_stay() {
        for name in [
            "desk 1",
            "Küche",
            "-1",
            "living/sensor",
            "Temp (°C)",
            "<5",
            ">=5",
        ] {
            assert_eq!(sanitise(name), name);
        }
    }
}
