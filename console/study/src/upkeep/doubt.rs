//! How unsure a zone's models are: whether other readings, or their successors, change the answer.
//!
//! Unlike a margin, that means the same for a tree, a vote, a fused model and a number. And an
//! answer on which they differ from a successor is what decides between the two.

use std::ops::Range;

use tacit_learn::Belief;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{NodeLog, Recording, Timeline};

use super::Deployed;
use super::estimate::is_right;
use super::refit::Lesson;
use crate::Options;

/// Each channel's rise above its lowest reading is tried at these sizes, as with another lamp, a
/// smaller class or a window left open.
const GAINS: [f64; 6] = [0.4, 0.6, 0.8, 1.25, 1.7, 2.5];

/// Any model is unsure of the minute of a change, and so is a person. So doubt is added up over
/// these.
const AROUND: [Length; 5] = [
    Length::minutes(-20),
    Length::minutes(-10),
    Length::ZERO,
    Length::minutes(10),
    Length::minutes(20),
];

/// A successor that differs counts as this many of the [`GAINS`].
const VOTES_OF_SUCCESSOR: usize = 3;

pub(super) struct Doubt {
    /// Against the models' own answer.
    votes: Timeline<usize>,
}

impl Doubt {
    pub fn of(
        deployed: &Deployed,
        recording: &Recording,
        span: &Range<LabTime>,
        options: &Options,
    ) -> Self {
        let inputs = deployed.inputs(recording, span);
        let with_gain = |gain| {
            let inputs = Vec::from_iter(inputs.iter().map(|log| stretched(log, gain)));
            deployed.beliefs_on(&inputs, recording, span, options)
        };
        let mut voters = Vec::from_iter([1.0].into_iter().chain(GAINS).map(with_gain));
        let lesson = Lesson {
            recording,
            until: span.end,
            with_fallbacks: false,
            options,
        };
        for successor in deployed
            .templates()
            .iter()
            .filter_map(|template| lesson.teach(template))
        {
            voters.extend(vec![
                successor.beliefs(recording, span, options);
                VOTES_OF_SUCCESSOR
            ]);
        }

        let is_number = deployed
            .labels(recording)
            .is_some_and(|zone| zone.holds_numbers);
        let against_first = |beliefs: &[&Belief]| {
            let pairs = beliefs
                .iter()
                .filter_map(|other| beliefs[0].class().zip(other.class()));
            pairs
                .filter(|(own, other)| !is_right(own, other, is_number))
                .count()
        };
        Self {
            votes: Timeline::merge(span.clone(), &Vec::from_iter(&voters), against_first),
        }
    }

    pub fn at(&self, time: LabTime) -> usize {
        AROUND
            .iter()
            .map(|&offset| self.votes.at(time + offset))
            .sum()
    }
}

fn stretched(log: &NodeLog, gain: f64) -> NodeLog {
    let mut log = log.clone();
    for channel in &mut log.channels {
        let lowest = channel.values.iter().copied().fold(f64::NAN, f64::min);
        for value in &mut channel.values {
            *value = lowest + gain * (*value - lowest);
        }
    }
    log
}
