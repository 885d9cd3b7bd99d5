//! Aligned, labelled rows: what models learn from.

use std::ops::Range;

use jiff::tz::TimeZone;
use tacit_protocol::GAP_PERIODS;

use crate::{Encoding, Millis};

/// Rows in time order, with no missing value. Unlabelled rows stay, since a node lives through them too.
#[derive(Clone, Debug)]
pub struct Table {
    pub times: Vec<Millis>,
    pub columns: Vec<Column>,
    /// Each row's index into `classes`.
    pub labels: Vec<Option<u8>>,
    /// Rows whose label came from a cluster: to be trained on, and never tested on.
    pub proposed: Vec<bool>,
    /// The classes that occur, in the order of `compare_classes`.
    pub classes: Vec<String>,
    pub period: Millis,
    pub time_zone: TimeZone,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub node: String,
    pub name: String,
    pub unit: String,
    pub encoding: Encoding,
    pub values: Vec<f64>,
}

impl Table {
    /// The stretches of rows between gaps.
    pub fn runs(&self) -> Vec<Range<usize>> {
        let longest = self.period * Millis::from(GAP_PERIODS);
        let lengths = self
            .times
            .chunk_by(|earlier, later| later - earlier <= longest)
            .map(<[_]>::len);
        lengths
            .scan(0, |end, length| {
                Some(std::mem::replace(end, *end + length)..*end)
            })
            .collect()
    }
}
