//! `questions.csv`: every question that was asked. Answers and skips are edits of the labels, so
//! one undo serves them all.

use std::sync::Arc;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tacit_recording::time::{DAY, LabTime, Length, SECOND};
use tacit_recording::{Mark, Origin};

use crate::error::{Result, RowError};
use crate::log::{self, Durability, Row};
use crate::{Lab, Labels, labels, names};

pub const STEM: &str = "questions";

/// `drawn` comes last, so that a row cut short never reads as a whole one.
pub const HEADER: &[u8] = b"number,asked,zone,start,end,believed,stands_for_s,drawn_until,drawn\n";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// Counts up from 1.
    pub number: u32,
    /// Those that were drawn together share it.
    pub asked: LabTime,
    pub zone: String,
    /// The moment that it is about, which lasts for one sample.
    pub start: LabTime,
    pub end: LabTime,
    /// What the sink believed then. Showing it before the answer would sway the person.
    pub believed: String,
    /// How much time a random one was drawn from.
    pub stands_for: Option<Length>,
    /// The end of the samples that it was drawn from.
    pub drawn_until: LabTime,
    pub drawn: Drawn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Drawn {
    Random,
    /// Where the model was unsure.
    Unsure,
    /// Beyond the day's. People ask for those when they suspect a failure, so they are no fair
    /// sample.
    Extra,
}

/// What has become of a question.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Response {
    Open,
    Answered(Arc<str>),
    Skipped,
    /// It was left open for [`Question::LIFETIME`].
    Lapsed,
}

impl Question {
    pub const LIFETIME: Length = DAY;

    /// Any label that a person gave for its moment answers it.
    pub fn response(&self, labels: &Labels, now: LabTime) -> Response {
        match labels.timeline(&self.zone).at(self.start) {
            Mark::Class(class, Origin::Person | Origin::Answer) => {
                Response::Answered(Arc::clone(class))
            }
            Mark::Excluded => Response::Skipped,
            _ if labels.was_skipped(&self.zone, self.start) => Response::Skipped,
            _ if now - self.asked < Self::LIFETIME => Response::Open,
            _ => Response::Lapsed,
        }
    }

    fn parse(row: &Row) -> Result<Self, RowError> {
        let no_number = || RowError::BadField {
            column: "number",
            text: String::new(),
        };
        Ok(Self {
            number: row.integer("number")?.ok_or_else(no_number)?,
            asked: row.time("asked")?,
            zone: names::sanitise(row.text("zone")?),
            start: row.time("start")?,
            end: row.time("end")?,
            believed: labels::class_in(row.text("believed")?),
            stands_for: row
                .integer::<u32>("stands_for_s")?
                .map(|seconds| Length::seconds(seconds.into())),
            drawn_until: row.time("drawn_until")?,
            drawn: row.variant("drawn")?,
        })
    }

    pub(crate) fn line(&self, time_zone: &TimeZone) -> Vec<u8> {
        let format_time = |time: LabTime| time.rfc3339(time_zone).to_string();
        let seconds = self
            .stands_for
            .map(|length| (length / SECOND).max(1).to_string());
        log::line([
            self.number.to_string(),
            format_time(self.asked),
            self.zone.clone(),
            format_time(self.start),
            format_time(self.end),
            self.believed.clone(),
            seconds.unwrap_or_default(),
            format_time(self.drawn_until),
            names::of_variant(self.drawn),
        ])
    }
}

impl Lab {
    /// All questions, in the order of their numbers.
    pub fn questions(&self) -> Result<Vec<Question>> {
        let paths = log::paths_of(&self.folder, STEM)?;
        let mut questions = log::parse_files(&paths, Question::parse)?;
        questions.sort_by_key(|question| question.number);
        Ok(questions)
    }

    /// They are on the disk when it returns.
    pub fn add_questions(&self, questions: &[Question]) -> Result<()> {
        let lines = questions
            .iter()
            .map(|question| question.line(&self.config.time_zone));
        let rows = Vec::from_iter(lines.flatten());
        log::append(&self.folder, STEM, HEADER, &rows, Durability::Synced)
    }
}
