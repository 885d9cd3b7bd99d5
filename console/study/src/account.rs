//! All that `tacit report` tells of a lab.

use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::{Value, json};
use tacit_recording::time::LabTime;

use crate::deployment::{Deployment, JSON_TIME_FORMAT, SUMMARY_TIME_FORMAT};
use crate::room_use::RoomUse;

#[derive(Default)]
pub struct Account {
    /// `None` if no packet was heard, as in a lab of imported logs.
    pub deployment: Option<Deployment>,
    pub room_use: Option<RoomUse>,
    pub notes: Vec<NoteOutcome>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct NoteOutcome {
    pub number: u32,
    pub time: String,
    /// With neither, it is about the whole lab.
    pub zone: Option<String>,
    pub node: Option<String>,
    pub by: String,
    pub text: String,
    /// The time for people.
    #[serde(skip)]
    pub when: String,
}

impl NoteOutcome {
    pub fn at(time: LabTime, time_zone: &TimeZone) -> Self {
        Self {
            time: time.format(time_zone, JSON_TIME_FORMAT),
            when: time.unambiguous(time_zone, SUMMARY_TIME_FORMAT),
            ..Self::default()
        }
    }
}

impl Account {
    pub fn to_json(&self) -> Value {
        let mut fields = match &self.deployment {
            Some(deployment) => json!(deployment),
            None => json!({ "nodes": [], "zones": [], "health": [] }),
        };
        fields["use"] = json!(self.room_use.as_ref().map(RoomUse::to_json));
        fields["notes"] = json!(self.notes);
        fields
    }
}
