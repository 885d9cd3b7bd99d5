//! Removing from a log's text what terminals, power cuts and joined files leave in it.

use crate::decode::{unmarked_text, with_joined_accents};

const ESCAPE: char = '\x1b';
const BYTE_ORDER_MARK: char = '\u{feff}';
/// From a full-width letter down to its ASCII form.
const FULL_WIDTH_OFFSET: u32 = 0xFEE0;

/// Whole lines as text, with `\n` for every line end.
pub fn plain_text(bytes: Vec<u8>) -> String {
    let mut text = with_joined_accents(unmarked_text(bytes));
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text = with_unix_line_ends(&text);
    }
    // The last is the first byte of both a byte-order mark and the full-width forms.
    if memchr::memchr3(0, ESCAPE as u8, 0xEF, text.as_bytes()).is_some() {
        text = without_debris(&text);
    }
    text
}

fn with_unix_line_ends(text: &str) -> String {
    let mut unix = String::with_capacity(text.len());
    let mut start = 0;
    for end in memchr::memchr_iter(b'\r', text.as_bytes()) {
        unix.push_str(&text[start..end]);
        start = end + 1;
        if !text[start..].starts_with('\n') {
            unix.push('\n');
        }
    }
    unix + &text[start..]
}

/// Drops zeros, byte-order marks and colour codes, and narrows full-width letters.
fn without_debris(text: &str) -> String {
    let is_parameter = |letter: &char| letter.is_ascii_digit() || *letter == ';';
    let mut letters = text.chars().peekable();
    let mut plain = String::with_capacity(text.len());
    while let Some(letter) = letters.next() {
        match letter {
            '\0' | BYTE_ORDER_MARK => {}
            ESCAPE if letters.next_if_eq(&'[').is_some() => {
                while letters.next_if(is_parameter).is_some() {}
                letters.next_if(char::is_ascii_alphabetic);
            }
            // Narrowed, these would split or quote a cell.
            '，' | '；' | '＂' | '｜' => plain.push(letter),
            '！'..='～' => plain.extend(char::from_u32(u32::from(letter) - FULL_WIDTH_OFFSET)),
            _ => plain.push(letter),
        }
    }
    plain
}
