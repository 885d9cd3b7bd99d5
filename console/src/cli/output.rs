//! What commands print. Text from files and nodes cannot act on the terminal.

use std::io::{self, Write};

use color_eyre::eyre::Result;
use ratatui::text::Span;
use tacit_lab::names::printable;

use crate::collector::Done;

/// `println!` for any text, which carries on if nobody reads it any more.
macro_rules! say {
    ($($text:tt)*) => { $crate::cli::output::line(std::io::stdout(), &format!($($text)*)) };
}

/// The same on standard error, for what is not the command's result.
macro_rules! note {
    ($($text:tt)*) => { $crate::cli::output::line(std::io::stderr(), &format!($($text)*)) };
}

pub fn line(mut stream: impl Write, text: &str) {
    let _ = writeln!(stream, "{}", printable(text));
}

/// A reader that has had enough, as `head` does, is no error.
pub fn raw(bytes: &[u8]) -> Result<()> {
    match io::stdout().write_all(bytes) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

pub fn json(value: &impl serde::Serialize) -> Result<()> {
    raw((serde_json::to_string_pretty(value)? + "\n").as_bytes())
}

/// Aligned columns. A heading that starts with `>` aligns its column to the right.
pub fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
    let heading_row = headings
        .iter()
        .map(|heading| heading.trim_start_matches('>').to_owned())
        .collect();
    let rows: Vec<Vec<String>> = [heading_row].into_iter().chain(rows).collect();
    let width = |cell: &String| Span::raw(printable(cell)).width();
    let widths: Vec<_> = (0..headings.len())
        .map(|at| rows.iter().filter_map(|row| row.get(at)).map(width).max())
        .collect();
    for row in &rows {
        let cells = row
            .iter()
            .zip(headings)
            .zip(&widths)
            .map(|((cell, heading), widest)| {
                let padding = " ".repeat(widest.unwrap_or(0) - width(cell));
                if heading.starts_with('>') {
                    padding + cell
                } else {
                    cell.clone() + &padding
                }
            });
        say!(
            "{}",
            cells
                .collect::<Vec<_>>()
                .join("  ")
                .replace('\n', " ")
                .trim_end()
        );
    }
}

/// A dash stands for nothing.
pub fn cell(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

/// What the collector said that it did.
pub fn done(done: &Done, as_json: bool) -> Result<()> {
    let sentence = done.to_string();
    if as_json {
        return json(&serde_json::json!({ "done": sentence }));
    }
    say!("{sentence}");
    Ok(())
}
