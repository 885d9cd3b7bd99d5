//! The jobs of upkeep, by the same workflows as the commands.

use std::path::Path;

use color_eyre::eyre::Result;
use tacit_lab::{Lab, Question, Response, Zone};
use tacit_recording::time::{HOUR, LabTime, Length};
use tacit_recording::{Channel, NodeLog};
use tacit_study::deployment::ZoneOutcome;

use super::JobProgress;
use crate::collector::open_up_to_date;
use crate::workflow::questions::{self, Extra, Standing};
use crate::workflow::retrain::{self, Retrained};

/// The samples that are read on either side of a question's moment.
pub const QUESTION_CONTEXT: Length = Length::hours(12);

/// All that the questions' dialog shows.
pub struct PendingQuestions {
    pub open: Vec<PosedQuestion>,
    pub standings: Vec<Standing>,
    /// Shown when no question is open, or none is left.
    pub why_none: String,
}

/// A question that is ready to be shown.
pub struct PosedQuestion {
    pub question: Question,
    pub zone: Zone,
    /// Of each node that stood in the zone and has samples around that time.
    pub samples: Vec<NodeLog>,
}

/// What Live shows of upkeep.
#[derive(Default)]
pub struct Upkeep {
    /// Each zone's score by day.
    pub zones: Vec<ZoneOutcome>,
    pub has_questions: bool,
}

pub fn draw_questions(folder: &Path, now: LabTime, extra: Option<&Extra>) -> Result<Vec<Question>> {
    let lab = open_up_to_date(folder)?;
    match extra {
        Some(extra) => questions::draw_extra(&lab, now, extra),
        None => questions::draw_daily(&lab, now),
    }
}

pub fn read_questions(folder: &Path, now: LabTime) -> Result<PendingQuestions> {
    let lab = Lab::open(folder)?;
    let mut open = Vec::new();
    for (question, response) in questions::list(&lab, now)? {
        if response == Response::Open {
            open.push(PosedQuestion {
                zone: lab.config.zone(&question.zone)?.clone(),
                samples: samples_around(&lab, &question)?,
                question,
            });
        }
    }
    Ok(PendingQuestions {
        open,
        standings: questions::standings(&lab, now)?,
        why_none: questions::why_none_is_open(&lab, now)?,
    })
}

/// A channel that is read only once a heartbeat would draw nothing.
fn samples_around(lab: &Lab, question: &Question) -> Result<Vec<NodeLog>> {
    let time = question.start;
    let nodes = lab.roster.nodes.iter();
    let mut logs = Vec::new();
    for node in nodes.filter(|node| node.was_in(&question.zone, time)) {
        let mut log = lab.samples(node, time - QUESTION_CONTEXT..time + QUESTION_CONTEXT)?;
        let near = log.during(&(time - HOUR..time + HOUR));
        let mut are_read = near.channels.iter().map(Channel::is_on_most_rows);
        log.channels.retain(|_| are_read.next() == Some(true));
        logs.extend((!log.channels.is_empty()).then_some(log));
    }
    Ok(logs)
}

pub fn read(folder: &Path, now: LabTime) -> Result<Upkeep> {
    let lab = Lab::open(folder)?;
    Ok(Upkeep {
        zones: questions::outcomes(&lab, now)?,
        has_questions: questions::are_waiting(&lab, now)?,
    })
}

pub fn retrain(folder: &Path, progress: &JobProgress) -> Result<Retrained> {
    retrain::run(&open_up_to_date(folder)?, &[], &|step| {
        progress.report(step)
    })
}
