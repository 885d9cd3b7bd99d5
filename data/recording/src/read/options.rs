//! What a user can tell the reader.

use std::path::PathBuf;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::time::FIRST_DAY;
use crate::stamp::DateOrder;
use crate::time::Length;
use crate::{DecimalMark, Decoder};

/// The defaults work everything out from the files, and stop where they are ambiguous.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The columns of ground truth, one for each zone. By default, those named like `label`.
    pub labels: Vec<String>,
    /// Takes the labels as numbers, even if they are few enough to be classes.
    pub number: bool,
    /// The channels to keep, as [`Recording::select`](crate::Recording::select) takes them.
    pub features: Vec<String>,
    /// The sheets to read of a workbook. By default, all that hold readings and are not hidden.
    pub sheets: Vec<String>,
    /// The time column, or `DATE,TIME` where they are apart.
    pub time: Option<String>,
    /// The time between rows that have no time, or between the rows made from reports of changes.
    pub period: Option<Length>,
    /// Stands in for `period` where no file has times, for a command that can do without them.
    pub assumed_period: Option<Length>,
    /// The column that says which node a row is from.
    pub node: Option<String>,
    /// Takes all channels as one node's, under names such as `S1_Temp`, in the order of `features`.
    pub one_node: bool,
    /// What to call a node that the files do not name. By default, `node`.
    pub name: Option<String>,
    pub date_order: Option<DateOrder>,
    /// The zone of times that have no offset. By default they stay as written, which is to say UTC.
    pub time_zone: Option<TimeZone>,
    /// What 1 means in a time column of plain numbers, in milliseconds. It may be a fraction.
    pub time_unit: Option<f64>,
    /// The first day of a log that has no dates. By default, 1970-01-01.
    pub date: Option<Date>,
    pub decimal: Option<DecimalMark>,
    /// A file of intervals with their labels.
    pub truth: Option<PathBuf>,
    /// With the user's own family of devices, if there is one.
    pub decoder: Decoder,
    /// Keeps error codes and impossible readings.
    pub raw: bool,
    /// Leaves a log of changes as it was reported, instead of holding each value on regular rows.
    pub as_reported: bool,
}

impl ReadOptions {
    /// Of a log that has no dates.
    pub(super) fn first_day(&self) -> Date {
        self.date.unwrap_or(FIRST_DAY)
    }

    /// Whether ground truth is to be found by its name, since the user named none.
    pub(super) fn guesses_labels(&self) -> bool {
        self.labels.is_empty() && self.truth.is_none()
    }
}
