//! A model's answers along a log that may still be growing.

use std::ops::Range;

use jiff::tz::TimeZone;
use tacit_node::Step;
use tacit_protocol::Label;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{LabelNumber, Mark, NodeLog, Timeline};

use super::{LoadError, LogSamples, ModelRunner, Pacing};
use crate::SavedModel;

pub struct Replay {
    runner: ModelRunner,
    samples: LogSamples,
    answers: Answers,
    /// The times at which a number moved past its dead band, or started afresh.
    moves: Vec<LabTime>,
    last_sent: Option<LabelNumber>,
}

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Class(Label),
    Number(LabelNumber),
}

struct Answers {
    model: SavedModel,
    painted: Timeline<Mark>,
    /// The stretch of the latest answer. It is painted when it ends, since painting every row is
    /// slow.
    latest: Option<(Range<LabTime>, Answer)>,
}

impl Replay {
    pub fn new(model: SavedModel, pacing: Pacing, zone: &TimeZone) -> Result<Self, LoadError> {
        Ok(Self {
            runner: model.runner(zone)?,
            samples: LogSamples::new(&model.inputs, model.period, pacing),
            answers: Answers {
                model,
                painted: Timeline::default(),
                latest: None,
            },
            moves: Vec::new(),
            last_sent: None,
        })
    }

    /// An answer holds until the next sample, or for one period before a gap.
    pub fn answers(&self) -> &Timeline<Mark> {
        &self.answers.painted
    }

    /// When a model of a number sent it. Once rounded, that may be the same as before.
    pub fn moves(&self) -> &[LabTime] {
        &self.moves
    }

    /// Takes the rows that it has not seen. A log without one of the model's channels gets no
    /// answers.
    pub fn extend(&mut self, log: &NodeLog) {
        let period = self.samples.period(log);
        let Some(samples) = self.samples.of_new_rows(log) else {
            return;
        };
        self.runner.period = period;
        for sample in samples {
            let Step {
                answer, part_moved, ..
            } = self.runner.step_sample(&sample);
            if part_moved {
                self.moves.push(sample.time);
                self.last_sent = self.answers.model.number_in(&self.runner.part());
            }
            let number = self.last_sent.filter(|_| answer.failed_channel == 0);
            let answer = number.map_or(Answer::Class(answer.label), Answer::Number);
            self.answers.note(sample.time, period, answer);
        }
        self.answers.paint_latest();
    }
}

impl Answers {
    fn note(&mut self, time: LabTime, period: Length, answer: Answer) {
        if let Some((span, held)) = &mut self.latest {
            let last_sample = span.end - period;
            if time - last_sample <= period.longest_step() {
                if *held == answer {
                    span.end = time + period;
                    return;
                }
                span.end = time;
            }
        }
        self.paint_latest();
        self.latest = Some((time..time + period, answer));
    }

    fn paint_latest(&mut self) {
        if let Some((span, answer)) = self.latest.clone() {
            let mark = match answer {
                Answer::Class(label) => Mark::answer(self.model.class(label).unwrap_or_default()),
                Answer::Number(number) => Mark::answer(&number.to_string()),
            };
            self.painted.paint(span, mark);
        }
    }
}
