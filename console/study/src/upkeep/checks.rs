//! Labels that a model has not seen, as checks that are about equally independent.

use std::ops::Range;
use std::sync::Arc;

use tacit_learn::Belief;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{ANSWER_WEIGHT, LabelNumber, Origin, Recording, Timeline};

use super::Deployed;
use super::estimate::is_right;

/// The errors within one stay go together, so a stretch of one label is cut into checks only this
/// often.
const LONGEST_CHECK: Length = Length::hours(2);

/// One answer, or a stretch of one label.
pub(super) struct Check {
    /// Of its samples. There is at least one.
    pub times: Vec<LabTime>,
    pub truth: Arc<str>,
    /// The labelled time that each sample counts as.
    pub sample_weight: Length,
    pub is_answer: bool,
    pub is_number: bool,
}

impl Check {
    /// Those of the zone of `deployed` during `span`, in order.
    pub fn all(deployed: &Deployed, recording: &Recording, span: Range<LabTime>) -> Vec<Self> {
        let Some(zone) = deployed.labels(recording) else {
            return Vec::new();
        };
        let mut checks = Vec::new();
        for label in zone
            .spans
            .iter()
            .filter(|label| label.end > span.start && label.start < span.end)
        {
            let is_answer = label.origin == Origin::Answer;
            let check = |times: &[LabTime], sample_weight| Self {
                times: times.to_vec(),
                truth: Arc::clone(&label.class),
                sample_weight,
                is_answer,
                is_number: zone.holds_numbers,
            };
            if is_answer && span.contains(&label.start) {
                checks.push(check(&[label.start], ANSWER_WEIGHT));
            } else if label.origin.is_test() {
                let within = label.start.max(span.start)..label.end.min(span.end);
                let times = deployed.sample_times(recording, &within);
                let part = |time: &LabTime| (*time - label.start) / LONGEST_CHECK;
                let parts = times.chunk_by(|one, other| part(one) == part(other));
                checks.extend(parts.map(|times| check(times, deployed.period())));
            }
        }
        checks
    }

    pub fn start(&self) -> LabTime {
        self.times[0]
    }

    /// In answers.
    pub fn weight(&self) -> f64 {
        self.times.len() as f64 * self.sample_weight.share_of(ANSWER_WEIGHT)
    }

    /// What each of its samples that `beliefs` have an answer for was taken for.
    pub fn given<'a>(
        &'a self,
        beliefs: &'a Timeline<Belief>,
    ) -> impl Iterator<Item = &'a str> + Clone {
        self.times
            .iter()
            .filter_map(|&time| beliefs.at(time).class())
    }

    /// `None` if `beliefs` have no answer in it.
    pub fn share_wrong(&self, beliefs: &Timeline<Belief>) -> Option<f64> {
        let is_wrong = |given| !is_right(&self.truth, given, self.is_number);
        mean(self.given(beliefs).map(is_wrong).map(f64::from))
    }

    /// The [share that is wrong](Self::share_wrong), or the mean error of a number.
    pub fn error(&self, beliefs: &Timeline<Belief>) -> Option<f64> {
        if !self.is_number {
            return self.share_wrong(beliefs);
        }
        let truth = LabelNumber::value_of(&self.truth)?;
        let numbers = self.given(beliefs).filter_map(LabelNumber::value_of);
        mean(numbers.map(|given| (given - truth).abs()))
    }
}

fn mean(values: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    let count = values.clone().count();
    (count > 0).then(|| values.sum::<f64>() / count as f64)
}
