//! Comparing and showing the names that people give to columns, channels and nodes.

/// A name without its case, spaces and punctuation: `S1_Temp` and `s1.temp` have one key.
/// `pm<5` and `pm>5` have two.
pub(crate) fn key(name: &str) -> String {
    name.chars()
        .filter(|&letter| letter.is_alphanumeric() || "<>≤≥".contains(letter))
        .flat_map(char::to_lowercase)
        .collect()
}

/// A name's words in lower case, split at punctuation and at the capitals of `camelCase`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut is_after_lower_case = false;
    for letter in name.chars() {
        if is_after_lower_case && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(letter);
        is_after_lower_case = letter.is_lowercase();
    }
    spaced
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// Whether `word` is in a list of words that are separated by spaces.
pub(crate) fn is_one_of(word: &str, list: &str) -> bool {
    list.as_bytes()
        .split(|&byte| byte == b' ')
        .any(|known| known == word.as_bytes())
}

/// Whether any of the [`words`] of `name` is in such a list.
pub(crate) fn mentions(name: &str, list: &str) -> bool {
    words(name).iter().any(|word| is_one_of(word, list))
}

/// Whether a name is a sensor's part number, such as `BME280` or `dht22`.
pub(crate) fn is_sensor_chip(name: &str) -> bool {
    const FAMILIES: &str = "am bh bme bmp ccs dht ds ens hdc htu ina lis lsm mcp mhz mpu mq scd sgp \
        sht si tsl veml aht";
    let split = name.split_once(|letter: char| !letter.is_alphabetic());
    split.is_some_and(|(family, _)| is_one_of(&family.to_lowercase(), FAMILIES))
}

pub(crate) fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

#[inline]
pub(crate) fn starts_with_digit(text: &str) -> bool {
    text.as_bytes().first().is_some_and(u8::is_ascii_digit)
}

pub(crate) fn starts_with_letter(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
}

/// A user's text made short and harmless, for a message.
pub(crate) fn shown(text: &str) -> String {
    const MOST_LETTERS: usize = 60;
    let mut letters = text.chars();
    let mut start: String = letters.by_ref().take(MOST_LETTERS).collect();
    if letters.next().is_some() {
        start.push('…');
    }
    start.replace(char::is_control, " ")
}

/// The first few names, for a message.
pub(crate) fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    const MOST_NAMES: usize = 24;
    let mut names = names.into_iter();
    let first = names.by_ref().take(MOST_NAMES);
    let first: Vec<_> = first.map(|name| shown(name.as_ref())).collect();
    match names.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}
