//! Keeping a user's names from acting as markup, formulas or control codes.

use std::borrow::Cow;

const MAX_CAPTION_CHARS: usize = 60;

pub(super) fn for_html(text: &str) -> Cow<'_, str> {
    html_escape::encode_text(text)
}

/// A spreadsheet takes text behind an apostrophe as text, and would run it otherwise.
pub(super) fn for_spreadsheet(text: &str) -> Cow<'_, str> {
    let looks_like_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if looks_like_formula && text.parse::<f64>().is_err() {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

pub(super) fn for_terminal(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// plotters escapes markup, but XML has no way to hold a control character. A long name is cut.
pub(super) fn for_figure(text: &str) -> String {
    text.chars()
        .filter(|character| !character.is_control())
        .take(MAX_CAPTION_CHARS)
        .collect()
}
