//! One row of a log, whose fields are found by the names of their columns.

use std::str::FromStr;

use csv::StringRecord;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use tacit_recording::time::LabTime;

use crate::error::RowError;
use crate::names;

/// What a spreadsheet takes for the start of a formula, and the apostrophe that keeps it from that.
const GUARDED: [char; 5] = ['=', '+', '-', '@', '\''];

/// The column for who gave a row. Where it is the last, a row that is typed by hand may lack it.
const GIVER: &str = "by";

pub struct Row<'a> {
    header: &'a StringRecord,
    pub fields: &'a StringRecord,
}

impl<'a> Row<'a> {
    pub fn new(header: &'a StringRecord, fields: &'a StringRecord) -> Result<Self, RowError> {
        let lacks_only_giver =
            || fields.len() + 1 == header.len() && header.get(fields.len()) == Some(GIVER);
        if fields.len() != header.len() && !lacks_only_giver() {
            return Err(RowError::FieldCount {
                found: fields.len(),
                expected: header.len(),
            });
        }
        Ok(Self { header, fields })
    }

    pub fn position(&self, column: &'static str) -> Result<usize, RowError> {
        self.header
            .iter()
            .position(|name| name.eq_ignore_ascii_case(column))
            .ok_or(RowError::MissingColumn(column))
    }

    pub fn text(&self, column: &'static str) -> Result<&str, RowError> {
        let field = self.fields.get(self.position(column)?);
        Ok(field.unwrap_or_default().trim())
    }

    /// What [`free_text`] wrote, or a person typed in its place. Empty if the file lacks the
    /// column.
    pub fn free_text(&self, column: &'static str) -> String {
        let field = self.text(column).unwrap_or_default();
        let guarded = field
            .strip_prefix('\'')
            .filter(|rest| rest.starts_with(GUARDED));
        names::one_line(guarded.unwrap_or(field))
    }

    /// `None` for an empty field.
    pub fn integer<T: FromStr>(&self, column: &'static str) -> Result<Option<T>, RowError> {
        // pandas saves a column of whole numbers with gaps as 1.0.
        let text = self.text(column)?.trim_end_matches(".0");
        if text.is_empty() {
            return Ok(None);
        }
        let integer = text.parse().map_err(|_| RowError::BadField {
            column,
            text: text.to_owned(),
        })?;
        Ok(Some(integer))
    }

    /// [`Self::integer`] for a column that older files lack.
    pub fn integer_if_column<T: FromStr>(
        &self,
        column: &'static str,
    ) -> Result<Option<T>, RowError> {
        self.position(column)
            .map_or(Ok(None), |_| self.integer(column))
    }

    pub fn time(&self, column: &'static str) -> Result<LabTime, RowError> {
        parse_time(self.text(column)?)
    }

    pub fn optional_time(&self, column: &'static str) -> Result<Option<LabTime>, RowError> {
        match self.text(column)? {
            "" => Ok(None),
            text => parse_time(text).map(Some),
        }
    }

    /// A variant of an enum, by the name that serde gives it.
    pub fn variant<T: DeserializeOwned>(&self, column: &'static str) -> Result<T, RowError> {
        let name = self.text(column)?.to_lowercase();
        serde_json::from_value(name.into()).map_err(RowError::UnknownVariant)
    }
}

/// A person's own words as a field, which a spreadsheet takes for text.
pub fn free_text(text: &str) -> String {
    let guard = if text.starts_with(GUARDED) { "'" } else { "" };
    format!("{guard}{}", names::one_line(text))
}

pub fn parse_time(text: &str) -> Result<LabTime, RowError> {
    match text.parse::<Timestamp>() {
        Ok(time) => Ok(time.into()),
        Err(_) => Err(RowError::BadTime(text.to_owned())),
    }
}
