//! What separates the cells of a table.

use std::borrow::Cow;

use csv::StringRecord;

use super::sample;
use crate::quantity::{among, is_unit};
use crate::read::sheet::Kind;
use crate::read::time::is_stamp;
use crate::{DecimalMark, Problem, limits};

/// A table's text, ready for the CSV parser.
pub(super) struct Dialect<'a> {
    pub text: Cow<'a, str>,
    pub separator: u8,
    /// The cells were between runs of spaces, where an empty one leaves no trace.
    pub spaced: bool,
}

/// A row from the top of the file.
pub(super) struct Row {
    pub cells: Vec<String>,
    pub kinds: Vec<Kind>,
}

impl Row {
    pub fn has_data(&self) -> bool {
        !is_comment(&self.cells[0]) && self.kinds.iter().any(|kind| kind.is_data())
    }

    /// The number of cells, without the empty ones at the end.
    pub fn width(&self) -> usize {
        self.cells
            .iter()
            .rposition(|cell| !cell.is_empty())
            .map_or(0, |last| last + 1)
    }
}

pub(super) fn is_comment(first_cell: &str) -> bool {
    let marked = first_cell.starts_with(['#', '%', '`']) || first_cell.starts_with("//");
    marked && Kind::of(first_cell) != Kind::Missing
}

impl<'a> Dialect<'a> {
    /// The separator under which most cells with digits are whole numbers or times.
    pub fn detect(text: &'a str, decimal: Option<DecimalMark>) -> Result<Self, Problem> {
        let top = sample(text);
        let mut best = (0.0, None);
        for separator in *b"\t;|," {
            let fit = if top.contains(char::from(separator)) {
                Dialect::new(top, Some(separator)).fit()?
            } else {
                0.0
            };
            if fit > best.0 {
                best = (fit, Some(separator));
            }
        }
        // `21,5` alone on its line is one number if the heading above it is one name.
        let mut lines = top.lines().filter(|line| !line.trim().is_empty());
        let heading = lines
            .next()
            .filter(|line| !line.contains(',') && line.contains(char::is_alphabetic));
        let one_column = (heading.is_some() || decimal == Some(DecimalMark::Comma))
            && lines
                .all(|line| Kind::of(line.trim()) == Kind::Number && !line.trim().contains(' '));
        if one_column {
            return Ok(Self::new(text, Some(b';')));
        }
        let spaces = if best.0 < 1.0 {
            Dialect::new(top, None).fit()?
        } else {
            0.0
        };
        Ok(Self::new(
            text,
            if spaces == 1.0 || (spaces > 0.0 && best.1.is_none()) {
                None
            } else {
                best.1.or(Some(b'\t'))
            },
        ))
    }

    /// With no separator, the cells are between spaces.
    fn new(text: &'a str, separator: Option<u8>) -> Self {
        let Some(separator) = separator else {
            let tabbed = text.lines().fold(String::new(), |text, line| {
                text + &between_spaces(line).join("\t") + "\n"
            });
            return Self {
                text: tabbed.into(),
                separator: b'\t',
                spaced: true,
            };
        };
        // The parser takes a quotation mark as one only at the very start of a cell.
        let [loose, tight] = [" \"", "\""].map(|quote| format!("{}{quote}", char::from(separator)));
        let text = if sample(text).contains(&loose) {
            text.replace(&loose, &tight).into()
        } else {
            text.into()
        };
        Self {
            text,
            separator,
            spaced: false,
        }
    }

    pub fn parser<'t>(&self, text: &'t str) -> csv::Reader<&'t [u8]> {
        csv::ReaderBuilder::new()
            .delimiter(self.separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes())
    }

    pub fn top_rows(&self) -> Result<Vec<Row>, Problem> {
        let row = |record: StringRecord| {
            // A table of the widest kind may still end each row with a separator.
            if record.len() > limits::COLUMNS + 1 {
                return Err(Problem::TooManyColumns);
            }
            let cells: Vec<_> = record.iter().map(|cell| cell.trim().to_owned()).collect();
            Ok(Row {
                kinds: cells.iter().map(|cell| Kind::of(cell)).collect(),
                cells,
            })
        };
        self.parser(sample(&self.text))
            .into_records()
            .map_while(Result::ok)
            .map(row)
            .collect()
    }

    /// Of the cells with digits in the lower rows, the share that are numbers or times. It is 0 if those
    /// rows mostly stay in one piece.
    fn fit(&self) -> Result<f64, Problem> {
        let has_digit = |cell: &String| cell.contains(|it: char| it.is_ascii_digit());
        let mut rows = self.top_rows()?;
        rows.retain(|row| row.cells.iter().any(has_digit) && !is_comment(&row.cells[0]));
        let lower = &rows[rows.len() / 2..];
        let split: Vec<_> = lower
            .iter()
            .filter(|row| row.cells.len() > 1 && row.has_data())
            .collect();
        if split.is_empty() || split.len() * 3 < lower.len() {
            return Ok(0.0);
        }
        let kinds = || {
            split
                .iter()
                .flat_map(|row| row.cells.iter().zip(&row.kinds))
                .filter(|(cell, _)| has_digit(cell))
        };
        Ok(kinds().filter(|(_, kind)| kind.is_data()).count() as f64
            / kinds().count().max(1) as f64)
    }
}

/// A line's words, but with these kept whole: quoted text, a date with its time, and anything with its unit.
fn between_spaces(line: &str) -> Vec<&str> {
    let mut cells: Vec<&str> = Vec::new();
    let (mut start, mut quoted) = (0, false);
    for word in line.split_whitespace() {
        let at = word.as_ptr().addr() - line.as_ptr().addr();
        let joined = &line[start..at + word.len()];
        let is_unit =
            word.starts_with(['(', '[']) || (word.starts_with(['°', '%']) && is_unit(word));
        let of_time =
            (word.contains(':') || among("AM PM am pm UTC GMT", word)) && is_stamp(joined);
        match cells.last_mut().filter(|_| quoted || is_unit || of_time) {
            Some(last) => *last = joined,
            None => {
                start = at;
                cells.push(word);
            }
        }
        quoted ^= word.matches('"').count() % 2 == 1;
    }
    cells
}
