//! The options with which the training source was read, so that a like one needs none.

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tacit_recording::time::Length;
use tacit_recording::{DateOrder, DecimalMark, ReadOptions};

/// The fields are those of [`ReadOptions`]. What belongs to one file alone, as its first day does,
/// is not among them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    /// Head counts were read as empty or occupied.
    pub presence: bool,
    /// The class that was said to mean nobody.
    pub empty: Option<String>,
    pub number: bool,
    pub one_node: bool,
    pub raw: bool,
    pub labels: Vec<String>,
    pub features: Vec<String>,
    pub node: Option<String>,
    pub node_name: Option<String>,
    pub time: Option<String>,
    #[serde(with = "jiff::fmt::serde::tz::optional")]
    pub time_zone: Option<TimeZone>,
    pub time_unit_ms: Option<f64>,
    pub period_ms: Option<Length>,
    pub date_order: Option<DateOrder>,
    pub decimal: Option<DecimalMark>,
}

impl Reading {
    pub fn of(options: ReadOptions) -> Self {
        // A machine's own zone may have no name to write.
        let can_be_written =
            |zone: &TimeZone| zone.iana_name().is_some() || zone.to_fixed_offset().is_ok();
        Self {
            presence: false,
            empty: None,
            number: options.number,
            one_node: options.one_node,
            raw: options.raw,
            labels: options.labels,
            features: options.features,
            node: options.node,
            node_name: options.name,
            time: options.time,
            time_zone: options.time_zone.filter(can_be_written),
            time_unit_ms: options.time_unit,
            period_ms: options.period,
            date_order: options.date_order,
            decimal: options.decimal,
        }
    }

    /// `given`, with what it leaves open as it was in training. Features are left open, since the
    /// models say what they read.
    pub fn fill(&self, mut given: ReadOptions) -> ReadOptions {
        let own = self.clone();
        if given.labels.is_empty() && given.truth.is_none() {
            given.labels = own.labels;
        }
        ReadOptions {
            number: given.number || own.number,
            one_node: given.one_node || own.one_node,
            raw: given.raw || own.raw,
            node: given.node.or(own.node),
            name: given.name.or(own.node_name),
            time: given.time.or(own.time),
            time_zone: given.time_zone.or(own.time_zone),
            time_unit: given.time_unit.or(own.time_unit_ms),
            period: given.period.or(own.period_ms),
            date_order: given.date_order.or(own.date_order),
            decimal: given.decimal.or(own.decimal),
            ..given
        }
    }

    /// Forgets the column that `option` named, which a source lacks. `false` if there is none.
    pub fn forget_column(&mut self, option: &str, name: &str) -> bool {
        match option {
            "--node" => self.node.take().is_some(),
            "--time" => self.time.take().is_some(),
            "--label" => self.labels.extract_if(.., |label| label == name).count() > 0,
            _ => false,
        }
    }
}
