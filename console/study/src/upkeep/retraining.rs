//! Setting new models against the running ones, forward in time.
//!
//! The test is on the labels that came after the running models were trained. Those are cut into
//! folds, and in each the new side answers with models that learned only from what came before it.

use std::ops::Range;

use itertools::Itertools;
use jiff::Timestamp;
use rayon::prelude::*;
use tacit_learn::Belief;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Recording, Timeline};

use super::beliefs::paint_over;
use super::checks::Check;
use super::failure::{self, EVIDENT, SUSPECTED};
use super::refit::Lesson;
use super::{Change, Comparison, Deployed, Verdict};
use crate::Options;

/// Labels that are this much older than the newest say little of the models' future.
pub const LONGEST_TEST: Length = Length::days(14);

const FOLDS: usize = 4;

/// The labels since a change are few, and each teaches much, so they are cut finer.
const FOLDS_SINCE_CHANGE: usize = 8;

/// A side must lead by this many standard errors. In the answers that only one side gets right,
/// that is 1 to 0, 3 to 1 or 6 to 3. It can be so little since a model with more labels is the
/// likelier to be better.
const CLEAR_LEAD: f64 = 1.0;

/// Checks that were picked for the running models' errors favour any rival. On those it takes a
/// lead that luck gives one time in twenty: 3 to 0, or 6 to 1.
const CLEAR_LEAD_ON_ERRORS: f64 = 1.645;

/// New models, and how their like did against the running ones.
pub struct Challenge {
    /// Trained on all labels.
    pub models: Deployed,
    pub comparison: Comparison,
}

/// The running models, on the labels that they have not seen.
struct Test<'a> {
    options: &'a Options,
    /// Of the last label.
    end: LabTime,
    checks: Vec<Check>,
    running: Timeline<Belief>,
}

/// The best of the running models' successors. If the running ones err in one class again and
/// again, those include models for a room that has changed. `None` without new labels to test on.
pub fn retrain(running: &Deployed, recording: &Recording, options: &Options) -> Option<Challenge> {
    let test = Test::of(running, recording, options)?;
    let after_change = |alarm, change: fn(Timestamp) -> Change| {
        let since = failure::start(&test.checks, &test.running, alarm)?;
        let template = Deployed {
            change: Some(change(since.timestamp())),
            ..running.clone()
        };
        let comparison = test.compare(&template, recording, Some(since))?;
        if comparison.verdict != Verdict::Better {
            return None;
        }
        test.challenge(&template, comparison, recording)
    };
    let usual = || {
        let templates = running.templates();
        let tried = templates
            .iter()
            .filter_map(|template| Some((test.compare(template, recording, None)?, template)));
        let mut best_first = tried.sorted_by(|(one, _), (other, _)| {
            one.verdict
                .cmp(&other.verdict)
                .then(other.lead.total_cmp(&one.lead))
        });
        best_first
            .find_map(|(comparison, template)| test.challenge(template, comparison, recording))
    };
    // A gain keeps all that the old labels teach. To outweigh them is the riskier, and takes more
    // cause.
    after_change(SUSPECTED, Change::Gain)
        .or_else(|| after_change(EVIDENT, Change::Other))
        .or_else(usual)
}

/// Sets models like `new`, which may be of any kind and learn from `new_recording`, against the
/// running ones. Where those follow a change, the labels since then count too: the new ones must
/// cope with it.
pub fn compare(
    running: &Deployed,
    recording: &Recording,
    new: &Deployed,
    new_recording: &Recording,
    options: &Options,
) -> Option<Comparison> {
    let running = &Deployed {
        learned_until: running.change.map_or(running.learned_until, Change::since),
        ..running.clone()
    };
    Test::of(running, recording, options)?.compare(new, new_recording, None)
}

/// When the running models began to err too often, if they still do.
pub fn failing_since(
    running: &Deployed,
    recording: &Recording,
    options: &Options,
) -> Option<LabTime> {
    let test = Test::of(running, recording, options)?;
    failure::start(&test.checks, &test.running, EVIDENT)
}

impl<'a> Test<'a> {
    fn of(running: &Deployed, recording: &Recording, options: &'a Options) -> Option<Self> {
        let newest = running.labels(recording)?.spans.last()?.end;
        let end = newest.min(recording.covered()?.end);
        let span = running.learned_until.max(end - LONGEST_TEST)..end;
        let checks = Check::all(running, recording, span.clone());
        (!checks.is_empty()).then(|| Self {
            running: running.beliefs(recording, &span, options),
            options,
            end,
            checks,
        })
    }

    fn challenge(
        &self,
        template: &Deployed,
        comparison: Comparison,
        recording: &Recording,
    ) -> Option<Challenge> {
        let lesson = Lesson {
            recording,
            until: self.end,
            with_fallbacks: comparison.verdict == Verdict::Better,
            options: self.options,
        };
        let models = lesson.teach(template)?;
        Some(Challenge { models, comparison })
    }

    /// On all checks, or on those since the `errors` began. A fold with too little behind it to
    /// learn from is left out.
    fn compare(
        &self,
        template: &Deployed,
        recording: &Recording,
        errors: Option<LabTime>,
    ) -> Option<Comparison> {
        let (start, folds, clear_lead) = match errors {
            Some(start) => (start, FOLDS_SINCE_CHANGE, CLEAR_LEAD_ON_ERRORS),
            None => (LabTime::MIN, FOLDS, CLEAR_LEAD),
        };
        let checks = &self.checks[self.checks.partition_point(|check| check.start() < start)..];
        let answer_fold = |fold: &[Check]| {
            let span = span_of(fold);
            let lesson = Lesson {
                recording,
                until: span.start,
                with_fallbacks: false,
                options: self.options,
            };
            Some(
                lesson
                    .teach(template)?
                    .beliefs(recording, &span, self.options),
            )
        };
        let folds = checks.par_chunks(checks.len().div_ceil(folds));
        let mut new = Timeline::default();
        for beliefs in folds.filter_map(answer_fold).collect::<Vec<_>>() {
            paint_over(&mut new, &beliefs);
        }
        Comparison::of(checks, &self.running, &new, clear_lead)
    }
}

/// There must be some.
fn span_of(checks: &[Check]) -> Range<LabTime> {
    let last = &checks[checks.len() - 1].times;
    checks[0].start()..last[last.len() - 1].just_after()
}
