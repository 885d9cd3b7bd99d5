//! The alerts that were raised during a deployment.

use jiff::tz::TimeZone;
use serde::Serialize;
use tacit_recording::time::LabTime;

use super::{JSON_TIME_FORMAT, SUMMARY_TIME_FORMAT};

#[derive(Clone, Debug)]
pub struct AlertRecord {
    pub raised: LabTime,
    /// `None` while it is open.
    pub ended: Option<LabTime>,
    pub node: String,
    pub kind: String,
    pub channel: Option<String>,
    /// What was found, since when, and what to do.
    pub detail: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct AlertOutcome {
    /// When it was raised.
    pub time: String,
    pub node: String,
    pub kind: String,
    pub channel: Option<String>,
    pub detail: String,
    pub until: Option<String>,
    /// As in `2026-03-14 18:00, still open`.
    #[serde(skip)]
    when: String,
}

impl AlertOutcome {
    pub fn new(record: AlertRecord, time_zone: &TimeZone) -> Self {
        let brief = |time: LabTime| time.format(time_zone, SUMMARY_TIME_FORMAT);
        let exact = |time: LabTime| time.format(time_zone, JSON_TIME_FORMAT);
        Self {
            time: exact(record.raised),
            until: record.ended.map(exact),
            when: match record.ended {
                Some(ended) => format!("{} to {}", brief(record.raised), brief(ended)),
                None => format!("{}, still open", brief(record.raised)),
            },
            node: record.node,
            kind: record.kind,
            channel: record.channel,
            detail: record.detail,
        }
    }

    pub fn sentence(&self) -> String {
        format!("{}. {}: {}.", self.when, self.node, self.detail)
    }
}
