//! Names as C text. Whatever a name holds, it cannot end a comment or a string, or form a trigraph.

/// C99 promises to tell identifiers apart by their first 63 characters, and ours add up to 21 to this.
const LONGEST_PREFIX: usize = 40;

/// A prefix for identifiers, and a file's stem. Arduino's tools accept it as a sketch's name.
pub fn identifier(name: &str) -> String {
    let words: Vec<_> = name
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let starts_with_letter = words
        .first()
        .is_some_and(|word| word.starts_with(char::is_alphabetic));
    let mut identifier = [&["model"][..usize::from(!starts_with_letter)], &words]
        .concat()
        .join("_")
        .to_lowercase();
    identifier.truncate(LONGEST_PREFIX);
    identifier.trim_end_matches('_').into()
}

pub fn comment(name: &str) -> String {
    let is_harmless =
        |letter: char| letter.is_alphanumeric() || " _-+.,:;%/()[]<>=#&'°".contains(letter);
    name.chars()
        .map(|letter| if is_harmless(letter) { letter } else { '_' })
        .collect()
}

pub fn string(name: &str) -> String {
    let escaped = |byte: u8| match byte.is_ascii_alphanumeric() || b" _-+.,:".contains(&byte) {
        true => char::from(byte).to_string(),
        // An octal escape ends after three digits. A hexadecimal one would swallow a digit that follows.
        false => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", name.bytes().map(escaped).collect::<String>())
}

/// The lines of an array's initialiser.
pub fn bytes(bytes: &[u8]) -> String {
    let line = |bytes: &[u8]| {
        format!(
            "   {}\n",
            bytes
                .iter()
                .map(|byte| format!(" 0x{byte:02x},"))
                .collect::<String>()
        )
    };
    bytes.chunks(16).map(line).collect()
}
