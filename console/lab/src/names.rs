//! Names from people and from nodes, which end up in terminals, paths, topics and spreadsheets.

use color_eyre::eyre::{Result, ensure};
pub use tacit_recording::text::{counted, same_name as same};

pub const MAX_NAME: usize = 64;

/// `text` as a name: what is not a letter, a digit or mild punctuation becomes `_`, and no formula starts it.
pub fn tidy(text: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || " _-./%°()+#&".contains(letter);
    let letters = text
        .trim()
        .chars()
        .take(MAX_NAME)
        .map(|letter| if is_plain(letter) { letter } else { '_' });
    let mut name = letters.collect::<String>().trim_end().to_owned();
    if name.starts_with(['-', '+']) && name.parse::<f64>().is_err() {
        name.replace_range(..1, "_");
    }
    name
}

/// Refuses a name that a person typed and that [`tidy`] would change.
pub fn check(what: &str, name: &str) -> Result<()> {
    ensure!(!name.is_empty(), "a {what} needs a name");
    ensure!(
        tidy(name) == name,
        "`{}` cannot name a {what}: use up to {MAX_NAME} letters, digits, spaces and _-./%()+#&, as in `{}`",
        printable(name),
        tidy(name)
    );
    Ok(())
}

/// `name`, or `name-2`, `name-3`... if it is taken.
pub fn unique(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    std::iter::once(name.to_owned())
        .chain(numbered)
        .find(|name| !is_taken(name))
        .unwrap_or_default()
}

/// `name` as one part of a path or a topic, on any system.
pub fn slug(name: &str) -> String {
    name.chars()
        .map(|letter| {
            if letter.is_ascii_alphanumeric() || letter == '-' {
                letter
            } else {
                '_'
            }
        })
        .collect()
}

/// `text` with nothing that a terminal would act on. Line ends stay.
pub fn printable(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() && letter != '\n',
        "\u{fffd}",
    )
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hostile_names_become_text() {
        assert_eq!(tidy("\x1b[2Jdesk"), "__2Jdesk");
        assert_eq!(tidy("=SUM(A1)"), "_SUM(A1)");
        assert_eq!(tidy("-2+3"), "_2+3");
        assert_eq!(slug(&tidy("../../etc")), "______etc");
    }

    #[test]
    fn ordinary_names_stay() {
        for name in ["desk 1", "Küche", "-1", "living/sensor", "Temp (°C)"] {
            assert_eq!(tidy(name), name);
        }
    }
}
