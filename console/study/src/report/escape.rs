//! Keeping a user's names from acting as markup, formulas or control codes.

use std::borrow::Cow;

use crate::text::DASH;

const MAX_CAPTION_CHARS: usize = 60;

const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub(super) fn for_html(text: &str) -> Cow<'_, str> {
    html_escape::encode_text(text)
}

/// A spreadsheet takes text behind an apostrophe as text, and would run it otherwise. One that is
/// set to semicolons or tabs starts a new cell at each of those.
pub(super) fn for_spreadsheet(text: &str) -> Cow<'_, str> {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if is_number || !text.contains(FORMULA_STARTS) {
        return text.into();
    }
    let mut safe = String::new();
    for piece in text.split_inclusive([';', '\t', '\r', '\n']) {
        if piece.trim_start().starts_with(FORMULA_STARTS) {
            safe.push('\'');
        }
        safe += piece;
    }
    safe.into()
}

/// It prints as it was written, with or without `fontenc` and `babel`.
pub(super) fn for_latex(text: &str) -> String {
    if text == DASH {
        return "--".to_owned();
    }
    let mut latex = String::new();
    for letter in text.chars() {
        match letter {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => latex.extend(['\\', letter]),
            '\\' => latex += "\\textbackslash{}",
            '^' => latex += "\\textasciicircum{}",
            '~' => latex += "\\textasciitilde{}",
            '<' => latex += "\\textless{}",
            '>' => latex += "\\textgreater{}",
            '|' => latex += "\\textbar{}",
            '`' => latex += "\\textasciigrave{}",
            '"' => latex += "\\texttt{\\symbol{34}}",
            '–' => latex += "--",
            // At the start of a row, these would be arguments to the end of the last.
            '[' | '*' => latex.extend(['{', letter, '}']),
            // Two would join into another sign.
            '-' | '\'' | ',' if latex.ends_with(letter) => latex.extend(['{', '}', letter]),
            // pdfLaTeX lacks these, and stops at them.
            '₀'..='₉' => latex += &format!("\\textsubscript{{{}}}", letter as u32 - '₀' as u32),
            'μ' => latex += "\\textmu{}",
            _ if letter.is_control() || letter == char::REPLACEMENT_CHARACTER => latex.push('?'),
            _ => latex.push(letter),
        }
    }
    latex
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spreadsheet_gets_numbers_as_numbers_and_nothing_to_run() {
        for kept in ["-1.5", "-2e-3", "on-change", "a; b", ""] {
            assert_eq!(for_spreadsheet(kept), kept);
        }
        for formula in ["=1+1", " @a", "-1+1", "-inf", "＝1"] {
            assert_eq!(for_spreadsheet(formula), format!("'{formula}"));
        }
        assert_eq!(for_spreadsheet("a;=1+1"), "a;'=1+1");
    }

    #[test]
    fn latex_gets_no_command_comment_or_ligature() {
        assert_eq!(
            for_latex("[a_1] & 5% \\input{x}--\n"),
            r"{[}a\_1] \& 5\% \textbackslash{}input\{x\}-{}-?"
        );
    }
}
