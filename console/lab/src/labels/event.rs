//! One row of `labels.csv`.

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tacit_recording::time::LabTime;
use tacit_recording::{LabelNumber, Mark, Origin};

use crate::error::RowError;
use crate::log::{self, Row};
use crate::{Config, names};

/// Only `by` follows `action`, so that a row cut short never reads as another label.
pub const HEADER: &[u8] = b"edit,recorded,zone,start,end,class,origin,undoes,action,by\n";
pub(super) const FORMAT_1_HEADER: &str =
    "edit,recorded,zone,start,end,class,origin,undoes,action\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Label,
    /// A label until someone returns, which is never queried for its length.
    Away,
    /// Not watching.
    Unwatch,
    Exclude,
    /// The person could not answer a question about this moment. No label changes.
    Skip,
    Undo,
    /// The collector stopped, and all open labels end.
    Stop,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabelEvent {
    /// Events of one edit share this number and `recorded`, and are undone together.
    pub edit: u64,
    pub recorded: LabTime,
    pub zone: String,
    pub start: LabTime,
    /// Without one, the event holds until a later one covers it.
    pub end: Option<LabTime>,
    pub class: String,
    pub origin: Origin,
    /// Who gave it: a person, or what took their place, such as `import`. Format 1 did not say.
    pub by: String,
    pub undoes: Option<u64>,
    pub action: Action,
}

impl LabelEvent {
    /// An open event. Recording it gives it its number and its time of recording.
    pub fn new(action: Action, zone: &str, start: LabTime) -> Self {
        Self {
            edit: 0,
            recorded: LabTime(0),
            zone: zone.to_owned(),
            start,
            end: None,
            class: String::new(),
            origin: Origin::Person,
            by: String::new(),
            undoes: None,
            action,
        }
    }

    pub fn mark(&self) -> Mark {
        match self.action {
            Action::Label | Action::Away => Mark::Class(self.class.as_str().into(), self.origin),
            Action::Exclude => Mark::Excluded,
            Action::Unwatch | Action::Skip | Action::Undo | Action::Stop => Mark::Unknown,
        }
    }

    pub(crate) fn parse(row: &Row) -> Result<Self, RowError> {
        let event = Self {
            edit: row.integer("edit")?.ok_or(RowError::NoEditNumber)?,
            recorded: row.time("recorded")?,
            zone: names::sanitise(row.text("zone")?),
            start: row.time("start")?,
            end: row.optional_time("end")?,
            class: class_in(row.text("class")?),
            origin: row.variant("origin")?,
            by: row.free_text("by"),
            undoes: row.integer("undoes")?,
            action: row.variant("action")?,
        };
        if event.mark().class().is_some_and(|class| class.is_empty()) {
            return Err(RowError::NoClass);
        }
        Ok(event)
    }

    /// Gives its class the zone's spelling, so that `Empty` typed by hand is no class of its own.
    pub(super) fn respell(&mut self, config: &Config) {
        if let Ok(zone) = config.zone(&self.zone)
            && let Ok(label) = zone.label(&self.class)
        {
            self.class = label;
        }
    }

    pub(crate) fn line(&self, time_zone: &TimeZone) -> Vec<u8> {
        let format_time = |time: LabTime| time.rfc3339(time_zone).to_string();
        log::line([
            self.edit.to_string(),
            format_time(self.recorded),
            self.zone.clone(),
            format_time(self.start),
            self.end.map(format_time).unwrap_or_default(),
            self.class.clone(),
            names::of_variant(self.origin),
            self.undoes.map(|edit| edit.to_string()).unwrap_or_default(),
            names::of_variant(self.action),
            log::free_text(&self.by),
        ])
    }
}

/// A spreadsheet may have saved a number with a decimal comma, which no name has.
pub(crate) fn class_in(field: &str) -> String {
    match field.parse::<LabelNumber>() {
        Ok(number) if field.contains(',') => number.to_string(),
        _ => names::sanitise(field),
    }
}
