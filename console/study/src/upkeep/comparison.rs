//! Whether new models are better than the running ones. This is the one rule of acceptance.

use itertools::Itertools;
use serde::Serialize;
use tacit_learn::Belief;
use tacit_learn::fusion::class_label;
use tacit_learn::score::{Confusion, Deviation};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{LabelNumber, Timeline};

use super::checks::Check;
use crate::text;

/// That of one wrong answer, so that a few minutes of labels decide nothing.
const LEAST_SPREAD: f64 = 1.0;

/// Both sides on the same labels, which neither had seen when it answered.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// The time of the first of those labels.
    #[serde(skip)]
    pub since: LabTime,
    pub answers: usize,
    /// Beside the answers.
    #[serde(rename = "labelled_ms")]
    pub labelled: Length,
    pub running: Showing,
    pub new: Showing,
    /// By how many standard errors the new side errs less.
    pub lead: f64,
    pub verdict: Verdict,
}

/// How one side did. An answer counts as it does in training.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Showing {
    /// For a number, the share that it gets to within one.
    pub accuracy: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub macro_f1: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mae: Option<f64>,
}

/// Of the new side. The best comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Better,
    Unclear,
    Worse,
}

impl Comparison {
    /// On those of `checks` that both have an answer for. `None` if there is none. One side wins if
    /// it leads by `clear` standard errors.
    pub(super) fn of(
        checks: &[Check],
        running: &Timeline<Belief>,
        new: &Timeline<Belief>,
        clear: f64,
    ) -> Option<Self> {
        let gain =
            |check: &Check| Some(check.weight() * (check.error(running)? - check.error(new)?));
        let (checks, gains): (Vec<_>, Vec<_>) = checks
            .iter()
            .filter_map(|check| Some((check, gain(check)?)))
            .unzip();
        let since = checks.first()?.start();
        let spread = gains.iter().map(|gain| gain * gain).sum::<f64>().sqrt();
        let lead = gains.iter().sum::<f64>() / spread.max(LEAST_SPREAD);

        let running = Showing::of(&checks, running);
        let new = Showing::of(&checks, new);
        // Fewer errors may have cost a rare class, which F1 shows.
        let verdict = if lead >= clear && new.macro_f1 >= running.macro_f1 {
            Verdict::Better
        } else if lead <= -clear && new.macro_f1 <= running.macro_f1 {
            Verdict::Worse
        } else {
            Verdict::Unclear
        };
        let (answers, stretches): (Vec<&Check>, Vec<&Check>) =
            checks.iter().partition(|check| check.is_answer);
        let length = |check: &&Check| check.times.len() as i64 * check.sample_weight;
        Some(Self {
            since,
            answers: answers.len(),
            labelled: stretches.iter().map(length).sum(),
            running,
            new,
            lead,
            verdict,
        })
    }

    /// As in `8 answers and 3h of labels`.
    pub fn evidence(&self) -> String {
        let answers = (self.answers > 0).then(|| text::counted(self.answers, "answer"));
        let labels = (self.labelled > Length::ZERO)
            .then(|| format!("{} of labels", self.labelled.roughly()));
        answers.into_iter().chain(labels).join(" and ")
    }
}

impl Showing {
    fn of(checks: &[&Check], beliefs: &Timeline<Belief>) -> Self {
        let samples = checks.iter().flat_map(|check| {
            let weight = check.sample_weight.0 as u64;
            check
                .given(beliefs)
                .map(move |given| (&*check.truth, given, weight))
        });
        if checks[0].is_number {
            let mut deviation = Deviation::default();
            for (truth, given, weight) in samples {
                if let Some((truth, given)) =
                    LabelNumber::value_of(truth).zip(LabelNumber::value_of(given))
                {
                    deviation.add(truth, given, weight);
                }
            }
            return Self {
                accuracy: deviation.within_one(),
                macro_f1: None,
                mae: Some(deviation.mean_absolute_error()),
            };
        }

        let classes = samples.clone().flat_map(|(truth, given, _)| [truth, given]);
        let classes = Vec::from_iter(classes.unique().map(str::to_owned));
        let mut confusion = Confusion::default();
        for (truth, given, weight) in samples {
            if let Some((truth, given)) =
                class_label(&classes, truth).zip(class_label(&classes, given))
            {
                confusion.add(truth, given, weight);
            }
        }
        Self {
            accuracy: confusion.accuracy(),
            macro_f1: confusion.reported_f1(),
            mae: None,
        }
    }
}
