//! What separates the cells of a table.

use super::top_row;
use crate::DecimalMark;
use crate::names::{has_digit, is_one_of};
use crate::read::Problem;
use crate::read::sheet::Kind;
use crate::stamp::is_stamp;
use crate::unit::is_unit;

/// Of two that fit equally well, the earlier wins.
const SEPARATORS: [u8; 4] = *b"\t;|,";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Separator(u8),
    /// The same, with a space before quoted cells.
    SeparatorAndSpace(u8),
    /// Runs of spaces, in which an empty cell leaves no trace.
    Spaces,
}

impl Dialect {
    /// The dialect in which most cells with digits are whole numbers or times.
    pub fn detect(sample: &str, decimal: Option<DecimalMark>) -> Result<Self, Problem> {
        let mut best = None;
        let mut best_fit = 0.0;
        for separator in SEPARATORS {
            if !sample.contains(char::from(separator)) {
                continue;
            }
            let dialect = Self::with_separator(separator, sample);
            let fit = dialect.fit(sample)?;
            if fit > best_fit {
                best = Some(dialect);
                best_fit = fit;
            }
        }
        if is_one_column(sample, decimal) {
            return Ok(Self::with_separator(b';', sample));
        }

        if best_fit < 1.0 {
            let fit = Self::Spaces.fit(sample)?;
            if fit == 1.0 || (fit > 0.0 && best.is_none()) {
                return Ok(Self::Spaces);
            }
        }
        Ok(best.unwrap_or_else(|| Self::with_separator(b'\t', sample)))
    }

    fn with_separator(separator: u8, sample: &str) -> Self {
        if sample.contains(&format!("{} \"", char::from(separator))) {
            Self::SeparatorAndSpace(separator)
        } else {
            Self::Separator(separator)
        }
    }

    /// What stands between the cells once they are standardised.
    pub fn separator(self) -> u8 {
        match self {
            Self::Separator(separator) | Self::SeparatorAndSpace(separator) => separator,
            Self::Spaces => b'\t',
        }
    }

    /// Whole lines as the CSV parser needs them.
    pub fn standardise(self, lines: String) -> String {
        let separator = char::from(self.separator());
        match self {
            Self::Separator(_) => lines,
            // The parser takes a quotation mark as one only at the very start of a cell.
            Self::SeparatorAndSpace(_) => {
                lines.replace(&format!("{separator} \""), &format!("{separator}\""))
            }
            Self::Spaces => lines
                .lines()
                .map(|line| cells_between_spaces(line).join("\t") + "\n")
                .collect(),
        }
    }

    /// Of the cells with digits in the lower rows, the share that are numbers or times. It is 0 if
    /// those rows mostly stay in one piece.
    fn fit(self, sample: &str) -> Result<f64, Problem> {
        let mut rows = top_row::parse(&self.standardise(sample.to_owned()), self.separator())?;
        rows.retain(|row| row.cells.iter().any(|cell| has_digit(cell)) && !row.is_comment());
        let lower = &rows[rows.len() / 2..];
        let split: Vec<_> = lower
            .iter()
            .filter(|row| row.cells.len() > 1 && row.has_data())
            .collect();
        if split.is_empty() || split.len() * 3 < lower.len() {
            return Ok(0.0);
        }

        let kinds: Vec<Kind> = split
            .iter()
            .flat_map(|row| row.cells.iter().zip(&row.kinds))
            .filter(|(cell, _)| has_digit(cell))
            .map(|(_, &kind)| kind)
            .collect();
        let data = kinds.iter().filter(|kind| kind.is_data()).count();
        Ok(data as f64 / kinds.len().max(1) as f64)
    }
}

/// `21,5` alone on its line is one number, if the heading above it is one name.
fn is_one_column(sample: &str, decimal: Option<DecimalMark>) -> bool {
    let mut lines = sample
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    let has_one_heading = lines
        .next()
        .is_some_and(|line| !line.contains(',') && line.contains(char::is_alphabetic));
    (has_one_heading || decimal == Some(DecimalMark::Comma))
        && lines.all(|line| Kind::of(line) == Kind::Number && !line.contains(' '))
}

/// A line's words, but with these kept whole: quoted text, a date with its time, and anything with
/// its unit.
pub fn cells_between_spaces(line: &str) -> Vec<&str> {
    let mut cells: Vec<&str> = Vec::new();
    let start_of = |part: &str| part.as_ptr().addr() - line.as_ptr().addr();
    let mut cell_start = 0;
    let mut is_quoted = false;
    for word in line.split_whitespace() {
        let word_start = start_of(word);
        let joined = &line[cell_start..word_start + word.len()];
        let is_its_unit =
            word.starts_with(['(', '[']) || (word.starts_with(['°', '%']) && is_unit(word));
        let may_be_time = word.contains(':') || is_one_of(word, "AM PM am pm UTC GMT");

        // A date may be in three words, as `14 Mar 2026` is.
        if may_be_time
            && let [.., first, _, _] = cells[..]
            && let stamp = &line[start_of(first)..word_start + word.len()]
            && stamp.contains(char::is_alphabetic)
            && is_stamp(stamp)
        {
            cells.truncate(cells.len() - 3);
            cells.push(stamp);
            cell_start = start_of(stamp);
        } else if let Some(last) = cells.last_mut()
            && (is_quoted || is_its_unit || (may_be_time && is_stamp(joined)))
        {
            *last = joined;
        } else {
            cell_start = word_start;
            cells.push(word);
        }
        if word.matches('"').count() % 2 == 1 {
            is_quoted = !is_quoted;
        }
    }
    cells
}
