//! JSON from what Python, JavaScript and Arduino sketches print in its place.

use std::str::Chars;

/// With double quotes and square brackets, `true` for `True`, `null` for `NaN`, and no final comma.
pub(super) fn mended(text: &str) -> String {
    let mut json = String::with_capacity(text.len() + 16);
    let mut letters = text.chars();
    while let Some(letter) = letters.clone().next() {
        let rest = letters.as_str();
        let word_length =
            rest.find(|letter: char| !letter.is_alphanumeric() && !"_.+-".contains(letter));
        let (word, after) = rest.split_at(word_length.unwrap_or(rest.len()));
        if !word.is_empty() {
            push_word(word, after.trim_start().starts_with(':'), &mut json);
            letters = after.chars();
            continue;
        }

        letters.next();
        match letter {
            '"' | '\'' => push_string(letter, &mut letters, &mut json),
            ',' if letters.as_str().trim_start().starts_with(['}', ']', ')']) => {}
            '(' => json.push('['),
            ')' => json.push(']'),
            _ => json.push(letter),
        }
    }
    json
}

fn push_word(word: &str, is_key: bool, json: &mut String) {
    match word {
        _ if is_key => json.extend(["\"", word, "\""]),
        "True" => json.push_str("true"),
        "False" => json.push_str("false"),
        "None" | "NaN" | "nan" | "-nan" | "inf" | "-inf" | "Infinity" | "-Infinity" | "ovf"
        | "undefined" => json.push_str("null"),
        _ => json.push_str(word),
    }
}

/// `letters` begin after the opening `quote`.
fn push_string(quote: char, letters: &mut Chars, json: &mut String) {
    json.push('"');
    while let Some(letter) = letters.next() {
        match letter {
            _ if letter == quote => return json.push('"'),
            '"' => json.push_str("\\\""),
            '\\' => match letters.next() {
                Some('\'') => json.push('\''),
                escaped => json.extend([Some('\\'), escaped].into_iter().flatten()),
            },
            _ => json.push(letter),
        }
    }
}
