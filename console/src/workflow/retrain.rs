//! Setting new models against the running ones, and storing only those that are better.

use color_eyre::eyre::{Result, bail, ensure};
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use tacit_lab::Lab;
use tacit_recording::time::LabTime;
use tacit_study::upkeep::{self, Challenge, Change, Comparison, Deployed, Models, Verdict};
use tacit_study::{Error, OnProgress, Progress, text};

use super::{Experiment, Home, running};
use crate::collector::{ModelChoice, Request};

pub struct Retrained {
    pub contests: Vec<Contest>,
    /// The better models, which the lab has by now.
    pub stored: Vec<ModelChoice>,
}

/// One zone's running models against new ones.
#[derive(Clone, Debug)]
pub struct Contest {
    pub zone: String,
    /// The titles of the two sides.
    pub running: String,
    pub new: String,
    /// `None` if no label has come since the running ones were trained.
    pub comparison: Option<Comparison>,
    /// What the new side takes to have happened to the room.
    pub change: Option<Change>,
}

/// For the `zones` of these names. No names mean all that run models.
pub fn run(lab: &Lab, zones: &[String], watch: OnProgress) -> Result<Retrained> {
    let all = running::models(lab, zones)?;
    ensure!(
        !all.is_empty(),
        "no node runs a trained model, so there is none to improve on. \
         Run `tacit train` and `tacit upload` first"
    );
    if let Some(node) = all.iter().find_map(|models| misreading_node(lab, models)) {
        bail!(
            "the model on `{node}` was made for another calibration, so any new one is better. \
             Run `tacit train` and `tacit upload`"
        );
    }
    let mut experiment = Experiment::for_retraining(lab.clone())?;
    running::fill_silences(lab, &all, &mut experiment.recording)?;
    let home = experiment.home()?;

    let mut contests = Vec::new();
    let mut stored = Vec::new();
    for (done, running) in all.iter().enumerate() {
        let total = all.len();
        ensure!(watch(Progress { done, total }), Error::Cancelled);
        let Some(challenge) = upkeep::retrain(running, &experiment.recording, &experiment.options)
        else {
            contests.push(Contest::new(running, running, None));
            continue;
        };
        if challenge.comparison.verdict == Verdict::Better {
            stored.extend(store(&challenge, &experiment, &home)?);
        }
        let Challenge { models, comparison } = challenge;
        contests.push(Contest::new(running, &models, Some(comparison)));
    }
    Ok(Retrained { contests, stored })
}

/// A node whose board lacks the calibrated values on which its model would do well in a test.
fn misreading_node<'a>(lab: &Lab, models: &'a Deployed) -> Option<&'a str> {
    models.programs().into_iter().find_map(|(name, program)| {
        let node = lab.roster.node(name).ok()?;
        node.input_misread_by_board(program).map(|_| name)
    })
}

/// Stores the new models. Their `about` tells the next retraining what they were shown, and when
/// the room changed.
fn store(challenge: &Challenge, experiment: &Experiment, home: &Home) -> Result<Vec<ModelChoice>> {
    let Challenge { models, comparison } = challenge;
    let provenance = experiment.provenance();
    let about = |features| {
        provenance.added_to(
            &json!({ "inputs": features, "change": models.change, "retrained": comparison }),
        )
    };
    let stored = match &models.models {
        Models::Spanning(model, features) => home.store_zone(model, about(features))?,
        Models::Own(nodes, _) => {
            let stored = nodes
                .iter()
                .map(|own| home.store(&own.node, &own.model, about(&own.features)));
            stored.collect::<Result<_>>()?
        }
    };
    for (node, baseline) in models.baselines_after_gain(&experiment.recording) {
        for choice in stored.iter().filter(|choice| choice.node == node) {
            let entry = home.lab.roster.node(node)?;
            home.lab.keep_baseline(&choice.model, entry, &baseline)?;
        }
    }
    Ok(stored)
}

/// A contest for each of the `new` that would replace running models, if there are labels to
/// compare them on.
pub(super) fn against_running(
    new: &[Deployed],
    experiment: &Experiment,
    lab: &Lab,
) -> Result<Vec<Contest>> {
    // A model's file that is damaged must not keep its node from being trained anew.
    let mut all = running::models(lab, &[]).unwrap_or_default();
    all.retain(|models| misreading_node(lab, models).is_none());
    let Some(covered) = experiment.recording.covered().filter(|_| !all.is_empty()) else {
        return Ok(Vec::new());
    };
    // The experiment may lack channels or days that the running models need.
    let whole = running::recording(lab, &all, covered.end - upkeep::LONGEST_TEST)?;
    let mut own = experiment.recording.clone();
    running::fill_silences(lab, &all, &mut own)?;
    let contest = |new: &Deployed| {
        let running = all.iter().find(|running| running.zone == new.zone)?;
        let comparison = upkeep::compare(running, &whole, new, &own, &experiment.options)?;
        Some(Contest::new(running, new, Some(comparison)))
    };
    Ok(new.iter().filter_map(contest).collect())
}

impl Retrained {
    /// Tells the collector what a plain upload should send, if anything was stored.
    pub fn note_request(&self) -> Option<Request> {
        (!self.stored.is_empty()).then(|| Request::SetTrained(self.stored.clone()))
    }
}

impl Contest {
    fn new(running: &Deployed, new: &Deployed, comparison: Option<Comparison>) -> Self {
        Self {
            zone: running.zone.clone(),
            running: running.title(),
            new: new.title(),
            comparison,
            change: new.change,
        }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        Some(self.comparison.as_ref()?.verdict)
    }

    /// What the two were tested on, and what came of it.
    pub fn sentence(&self, time_zone: &TimeZone) -> String {
        let Some(comparison) = &self.comparison else {
            return "No answer or label has come since its model was trained, so there is nothing \
                    to learn from."
                .to_owned();
        };
        let readable = |time: LabTime| time.format(time_zone, "%a %-d %b %H:%M");
        let verdict = match comparison.verdict {
            Verdict::Better => "better than",
            Verdict::Unclear => "not clearly better than",
            Verdict::Worse => "worse than",
        };
        let change = self.change.map(|change| match change {
            Change::Gain(since) => format!(
                " It allows for a sensor that has read more or less since {}.",
                readable(since.into())
            ),
            Change::Other(since) => format!(
                " It goes mostly by the labels since {}.",
                readable(since.into())
            ),
        });
        format!(
            "On {} since {}, the new model is {verdict} the running one.{}",
            comparison.evidence(),
            readable(comparison.since),
            change.unwrap_or_default()
        )
    }

    /// For the running side and then the new: its name, its title and its scores in words.
    pub fn sides(&self) -> Vec<(&'static str, &str, String)> {
        let Some(Comparison { running, new, .. }) = &self.comparison else {
            return Vec::new();
        };
        let sides = [("running", &self.running, running), ("new", &self.new, new)];
        let sides = sides.map(|(name, title, showing)| {
            let share = text::share(showing.accuracy);
            let scores = match showing.mae {
                Some(mae) => format!("{share} within 1, mean error {}", text::error(mae)),
                None => format!("{share} right, F1 {}", text::score(showing.macro_f1)),
            };
            (name, title.as_str(), scores)
        });
        sides.into()
    }

    pub fn to_json(&self, time_zone: &TimeZone) -> Value {
        json!({
            "zone": self.zone,
            "running_model": self.running,
            "new_model": self.comparison.as_ref().map(|_| &self.new),
            "change": self.change,
            "since": self.comparison.as_ref().map(|own| own.since.rfc3339(time_zone).to_string()),
            "comparison": self.comparison,
            "sentence": self.sentence(time_zone),
        })
    }
}
