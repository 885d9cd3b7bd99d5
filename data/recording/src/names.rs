//! Comparing and showing the names that people give to columns, channels and nodes.

/// A name without its case, spaces and punctuation: `S1_Temp`, `s1.temp` and `S1 Temp` have one key.
pub(crate) fn key(name: &str) -> String {
    name.chars()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// A name's words in lower case, split at punctuation and at the capitals of `camelCase`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for letter in name.chars() {
        if after_lower && letter.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = letter.is_lowercase();
        spaced.push(if letter.is_alphanumeric() {
            letter
        } else {
            ' '
        });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// A user's text made short and harmless, for a message.
pub(crate) fn shown(text: &str) -> String {
    const LONGEST: usize = 60;
    let letters = text
        .chars()
        .take(LONGEST)
        .map(|letter| if letter.is_control() { ' ' } else { letter });
    letters
        .chain(text.chars().nth(LONGEST).map(|_| '…'))
        .collect()
}

/// The first few names, for a message.
pub(crate) fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 24;
    let mut names = names.into_iter();
    let first = names
        .by_ref()
        .take(MOST)
        .map(|name| shown(name.as_ref()))
        .collect::<Vec<_>>()
        .join(", ");
    match names.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
