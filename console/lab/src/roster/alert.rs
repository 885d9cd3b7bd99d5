//! What is wrong with a node. The roster keeps it, so that it outlasts the collector.

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tacit_recording::time::LabTime;

use crate::{Event, ReportRow, names};

/// The gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AlertKind {
    Stale,
    /// A sensor gives no reading.
    Fault,
    Stuck,
    /// Readings have left what the model learned.
    Drift,
    /// The answers do not follow the room's routine.
    Implausible,
    Battery,
    /// Packets go missing.
    Loss,
    Signal,
}

impl AlertKind {
    pub fn name(self) -> String {
        names::of_variant(self)
    }

    /// Whether the node's model may have become wrong, so that questions should settle it.
    pub fn puts_model_in_doubt(self) -> bool {
        matches!(self, Self::Stuck | Self::Drift | Self::Implausible)
    }

    /// Whether its channel tells nothing of the room, so that a model of it is right only by
    /// chance.
    pub fn is_outage(self) -> bool {
        matches!(self, Self::Fault | Self::Stuck)
    }

    /// As in a remark on a node.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Stale => "silence",
            Self::Fault => "dead sensor",
            Self::Stuck => "stuck sensor",
            Self::Drift => "drift",
            Self::Implausible => "implausible answers",
            Self::Battery => "low battery",
            Self::Loss => "lost packets",
            Self::Signal => "weak signal",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Alert {
    pub kind: AlertKind,
    pub channel: Option<String>,
    /// When its cause began, as far as can be told.
    pub since: LabTime,
    pub raised: LabTime,
    /// The model that it holds for, if it is about one.
    pub model: Option<String>,
    /// As in `Light has read 0 lux`, to be followed by a time.
    pub finding: String,
    pub advice: String,
}

impl Alert {
    /// The alert as a sentence, without the node's name.
    pub fn detail(&self, time_zone: &TimeZone) -> String {
        let since = self.since.format(time_zone, "%-d %b %H:%M");
        names::printable(&format!("{} since {since}. {}", self.finding, self.advice))
    }

    /// As a row of the reports has it: `KIND, CHANNEL: DETAIL`. No name holds a comma or a colon.
    pub fn logged(&self, time_zone: &TimeZone) -> String {
        let channel = self.channel.as_ref().map(|name| format!(", {name}"));
        let subject = self.kind.name() + &channel.unwrap_or_default();
        format!("{subject}: {}", self.detail(time_zone))
    }
}

/// What the row that raised or ended an alert says of it.
pub struct LoggedAlert<'a> {
    pub kind: &'a str,
    pub channel: Option<&'a str>,
    pub detail: &'a str,
}

impl ReportRow {
    pub fn ended_alert(&self) -> Option<LoggedAlert<'_>> {
        self.logged_alert(Event::Clear)
    }

    /// The row's time is when its cause began.
    pub fn raised_alert(&self) -> Option<LoggedAlert<'_>> {
        self.logged_alert(Event::Alert)
    }

    fn logged_alert(&self, event: Event) -> Option<LoggedAlert<'_>> {
        let logged = Some(&self.detail).filter(|_| self.event == event)?;
        let (subject, detail) = logged.split_once(": ")?;
        let mut parts = subject.split(", ");
        Some(LoggedAlert {
            kind: parts.next()?,
            channel: parts.next(),
            detail,
        })
    }
}
