//! How well labels match the truth. Training, the study, the live screen and reports all score
//! here.

mod confusion;
mod deviation;
mod events;
mod forward;
mod forward_deviation;
mod number_score;
mod promise;
mod risks;

use std::ops::Range;

pub use confusion::Confusion;
pub use deviation::Deviation;
pub use events::{Events, change_packets};
pub use forward::{Expected, ForwardScore};
pub use forward_deviation::{ExpectedError, ForwardDeviation};
pub use number_score::NumberScore;
pub use promise::Promise;
pub use risks::Risks;
use tacit_protocol::Label;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Dataset, Mark, Timeline};

use crate::Belief;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Score {
    pub confusion: Confusion,
    pub events: Events,
}

impl Score {
    /// Of a label for each row, where every row that has truth weighs the same.
    pub fn by_rows(dataset: &Dataset, given: &[Label]) -> Self {
        let truth = dataset.target.truth();
        Self {
            confusion: Confusion::of(&truth, given),
            events: Events::of(&dataset.times, dataset.period, &truth, given),
        }
    }

    /// Of a belief, weighted by the milliseconds of `span` in which both it and the truth were
    /// known. `label_of` tells classes apart, and one for which it gives `None` counts as unknown.
    ///
    /// An event that passes while the belief is stale is missed, but a return with the same class
    /// is no change.
    pub fn by_time(
        span: Range<LabTime>,
        truth: &Timeline<Mark>,
        belief: &Timeline<Belief>,
        label_of: impl Fn(&str) -> Option<Label>,
    ) -> Self {
        let mut confusion = Confusion::default();
        let mut watched = Watched::default();
        let mut held = Label::NONE;
        for piece in truth.pieces(span).flat_map(|piece| belief.pieces(piece)) {
            let belief = belief.at(piece.start);
            let fresh = belief.class().and_then(&label_of);
            held = fresh.unwrap_or(held);
            let Some(truth) = truth.at(piece.start).truth().and_then(&label_of) else {
                continue;
            };
            let length = piece.end - piece.start;
            if let Some(fresh) = fresh {
                confusion.add(truth, fresh, length.0.unsigned_abs());
                watched.push(length, truth, fresh, held);
            } else if *belief == Belief::Stale && held != Label::NONE {
                watched.push(length, truth, Label::NONE, held);
            }
        }
        Self {
            confusion,
            events: watched.events(),
        }
    }

    /// For how long both truth and belief were known, in a score [`by_time`](Self::by_time).
    pub fn judged(&self) -> Length {
        Length(self.confusion.total().cast_signed())
    }
}

/// The stretches in which an answer was expected, end to end: delays run on a clock that stops
/// between them.
#[derive(Default)]
struct Watched {
    clock: LabTime,
    starts: Vec<LabTime>,
    truth: Vec<Option<Label>>,
    fresh: Vec<Label>,
    /// The last fresh label.
    held: Vec<Label>,
}

impl Watched {
    fn push(&mut self, length: Length, truth: Label, fresh: Label, held: Label) {
        self.starts.push(self.clock);
        self.truth.push(Some(truth));
        self.fresh.push(fresh);
        self.held.push(held);
        self.clock += length;
    }

    fn events(&self) -> Events {
        let events = |given| Events::of(&self.starts, Length::MAX, &self.truth, given);
        Events {
            false_changes: events(&self.held).false_changes,
            ..events(&self.fresh)
        }
    }
}
