//! Lines of labels for tests, written as text: a digit is a class, and anything else is none.

use tacit_protocol::Label;

pub fn truth(line: &str) -> Vec<Option<Label>> {
    let label = |letter: char| Some(Label(letter.to_digit(10)? as u8));
    line.chars().map(label).collect()
}

pub fn given(line: &str) -> Vec<Label> {
    truth(line)
        .into_iter()
        .map(|label| label.unwrap_or(Label::NONE))
        .collect()
}
