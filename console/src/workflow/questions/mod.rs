//! A lab's questions: drawing them when somebody comes to answer, and what the answers show.
//!
//! Nothing is drawn while nobody looks, so nothing piles up.

mod drawing;
mod wording;

use color_eyre::eyre::Result;
pub use drawing::{EXTRA_COUNT, Extra, draw_daily, draw_extra};
use jiff::tz::TimeZone;
use tacit_lab::{Lab, Question, Response};
use tacit_recording::time::{LabTime, Length};
use tacit_study::deployment::ZoneOutcome;
use tacit_study::upkeep::{Deployed, LONGEST_TEST, failing_since};
pub use wording::{meaning_of_yes, sentence, why_none_is_open};

use super::experiment::lab_options;
use super::{report, running};

/// The running estimate looks back this far.
pub const ESTIMATE_SPAN: Length = Length::days(14);

/// What the answers show of a zone that runs a model.
pub struct Standing {
    pub outcome: ZoneOutcome,
    pub failing_since: Option<LabTime>,
    /// When the cause began of the oldest alert that puts its model in doubt.
    pub alerted_since: Option<LabTime>,
}

impl Standing {
    /// When its model began to fail or was put in doubt, whichever came first.
    fn trouble_since(&self) -> Option<LabTime> {
        self.failing_since
            .into_iter()
            .chain(self.alerted_since)
            .min()
    }

    /// A sentence, if its model is failing.
    pub fn warning(&self, now: LabTime, time_zone: &TimeZone) -> Option<String> {
        let when = wording::moment(self.failing_since?, now, time_zone);
        let zone = &self.outcome.name;
        Some(format!(
            "The model of {zone} is failing: its errors began {when}."
        ))
    }
}

/// All questions about the lab's present zones, each with what has become of it.
pub fn list(lab: &Lab, now: LabTime) -> Result<Vec<(Question, Response)>> {
    let labels = lab.labels()?;
    let mut questions = lab.questions()?;
    questions.retain(|question| lab.config.zone(&question.zone).is_ok());
    let with_response = |question: Question| {
        let response = question.response(&labels, now);
        (question, response)
    };
    Ok(questions.into_iter().map(with_response).collect())
}

/// Whether some questions are open, or today's would be drawn now.
pub fn are_waiting(lab: &Lab, now: LabTime) -> Result<bool> {
    let is_any_open = list(lab, now)?
        .iter()
        .any(|(_, response)| *response == Response::Open);
    Ok(is_any_open || drawing::can_draw_daily(lab, now)?)
}

/// Each zone's days and estimate, over the [`ESTIMATE_SPAN`].
pub fn outcomes(lab: &Lab, now: LabTime) -> Result<Vec<ZoneOutcome>> {
    report::of_zones(lab, now - ESTIMATE_SPAN, now)
}

pub fn standings(lab: &Lab, now: LabTime) -> Result<Vec<Standing>> {
    let models = running::models(lab, &[])?;
    if models.is_empty() {
        return Ok(Vec::new());
    }
    let recording = running::recording(lab, &models, now - LONGEST_TEST)?;
    let options = lab_options(lab);
    let standing = |outcome: ZoneOutcome| {
        let own: &Deployed = models.iter().find(|own| own.zone == outcome.name)?;
        Some(Standing {
            failing_since: failing_since(own, &recording, &options),
            alerted_since: alerted_since(lab, &own.zone),
            outcome,
        })
    };
    Ok(outcomes(lab, now)?
        .into_iter()
        .filter_map(standing)
        .collect())
}

fn alerted_since(lab: &Lab, zone: &str) -> Option<LabTime> {
    let nodes = lab.roster.nodes.iter().filter(|node| node.is_in(zone));
    let alerts = nodes.flat_map(|node| &node.alerts);
    let of_model = alerts.filter(|alert| alert.kind.puts_model_in_doubt());
    of_model.map(|alert| alert.since).min()
}
