//! From bytes to text, in whatever encoding an editor or a spreadsheet saved them.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use unicode_normalization::UnicodeNormalization;

/// A whole file as text, without its byte-order mark.
pub fn file_text(bytes: Vec<u8>) -> String {
    match shown_encoding(&bytes) {
        Some(encoding) => encoding.decode(&bytes).0.into_owned(),
        None => unmarked_text(bytes),
    }
}

/// The encoding that a byte-order mark shows, or the zeros of UTF-16 without one.
pub(crate) fn shown_encoding(start: &[u8]) -> Option<&'static Encoding> {
    if let Some((encoding, _)) = Encoding::for_bom(start) {
        return Some(encoding);
    }
    match start {
        [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// UTF-8, with any stray byte as Windows-1252.
pub fn unmarked_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| mended(error.as_bytes()))
}

/// Only stray bytes are Windows-1252, so that noise on a serial line spoils no UTF-8 around it.
fn mended(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        let (stray, _) = WINDOWS_1252.decode_without_bom_handling(chunk.invalid());
        text.push_str(chunk.valid());
        text.push_str(&stray);
    }
    text
}

/// macOS stores an accent apart from its letter.
pub fn with_joined_accents(text: String) -> String {
    // Those accents start with these bytes.
    match memchr::memchr2(0xCC, 0xCD, text.as_bytes()) {
        Some(_) => text.nfc().collect(),
        None => text,
    }
}
