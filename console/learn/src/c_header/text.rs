//! Names as C text. Whatever a name holds, it cannot end a comment or a string, or form a trigraph.

/// C99 promises to tell identifiers apart by their first 63 characters, and ours add up to 21 to
/// this.
const LONGEST_PREFIX: usize = 40;

const PUNCTUATION_IN_COMMENTS: &str = " _-+.,:;%/()[]<>=#&'°";
const PUNCTUATION_IN_STRINGS: &[u8] = b" _-+.,:";

const BYTES_PER_LINE: usize = 16;

/// A prefix for identifiers, and a file's stem. Arduino's tools accept it as a sketch's name.
pub fn identifier(name: &str) -> String {
    let mut words: Vec<_> = name
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let starts_with_letter = words
        .first()
        .is_some_and(|word| word.starts_with(char::is_alphabetic));
    if !starts_with_letter {
        words.insert(0, "model");
    }

    let mut identifier = words.join("_").to_lowercase();
    identifier.truncate(LONGEST_PREFIX);
    identifier.trim_end_matches('_').into()
}

pub fn comment(name: &str) -> String {
    let is_harmless =
        |letter: char| letter.is_alphanumeric() || PUNCTUATION_IN_COMMENTS.contains(letter);
    name.replace(|letter| !is_harmless(letter), "_")
}

/// A literal, with its quotes.
pub fn string(name: &str) -> String {
    let mut literal = String::from('"');
    for byte in name.bytes() {
        if byte.is_ascii_alphanumeric() || PUNCTUATION_IN_STRINGS.contains(&byte) {
            literal.push(byte.into());
        } else {
            // An octal escape ends after three digits. A hexadecimal one would swallow a digit
            // that follows.
            literal += &format!("\\{byte:03o}");
        }
    }
    literal + "\""
}

/// The lines of an array's initialiser.
pub fn byte_lines(bytes: &[u8]) -> String {
    let mut lines = String::new();
    for line in bytes.chunks(BYTES_PER_LINE) {
        let items: Vec<_> = line.iter().map(|byte| format!("0x{byte:02x},")).collect();
        lines += &format!("    {}\n", items.join(" "));
    }
    lines
}
