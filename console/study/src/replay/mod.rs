//! What crosses the air: the real node's state machine, run against a sink over a lossy link.

mod board;
mod changes;
mod excerpt;
mod history;
mod link;
mod testbed;

pub(crate) use changes::answer_changes;
pub(crate) use excerpt::takes_excerpt;
use history::ScriptedHistory;
pub(crate) use link::NO_ROW;
use tacit_protocol::Label;
use tacit_protocol::program::ProgramKind;
use tacit_recording::{Column, Dataset};
use testbed::Testbed;

use crate::{Options, Traffic};

/// What a node sends. A slice of flags has one for each row.
#[derive(Clone, Copy)]
pub(crate) enum Transmission<'a> {
    /// These columns, on every row.
    EverySample(&'a [Column]),
    /// These columns, on the rows where one has moved.
    Moves(&'a [Column], &'a [bool]),
    /// Its answer, on the rows where that has changed, and its history. Its model reads these
    /// channels.
    AnswerChanges(&'a [String], &'a [bool]),
    /// Only that it is alive, and a reading of each sensor now and then.
    Nothing,
}

impl Transmission<'_> {
    fn program_kind(self) -> ProgramKind {
        match self {
            Self::EverySample(_) => ProgramKind::Full,
            Self::Moves(..) => ProgramKind::Shewhart,
            Self::AnswerChanges(..) => ProgramKind::Classifier,
            Self::Nothing => ProgramKind::Idle,
        }
    }
}

pub(crate) struct Replay {
    pub traffic: Traffic,
    /// For each row, the row that the sink has last heard of by the time of the next, or
    /// [`NO_ROW`](super::NO_ROW).
    pub heard_rows: Vec<u32>,
}

impl Replay {
    /// Takes the node called `name` along the rows of `dataset`.
    pub fn run(
        dataset: &Dataset,
        name: &str,
        transmission: Transmission,
        options: &Options,
    ) -> Self {
        Sender::of(dataset, name, transmission, options).replay(transmission)
    }

    /// What the sink believes on each row, of a node that gave these `labels`.
    pub fn heard_labels(&self, labels: &[Label]) -> Vec<Label> {
        self.heard(labels, Label::NONE)
    }

    /// Which of `answers` the sink holds on each row, with `none` until it has heard one.
    pub fn heard<T: Copy>(&self, answers: &[T], none: T) -> Vec<T> {
        let answer_of = |&row: &u32| answers.get(row as usize).copied().unwrap_or(none);
        self.heard_rows.iter().map(answer_of).collect()
    }
}

/// A node of a dataset, with its history chosen once for any number of replays.
pub(crate) struct Sender<'a> {
    dataset: &'a Dataset,
    name: &'a str,
    history: ScriptedHistory,
    options: &'a Options,
}

impl<'a> Sender<'a> {
    /// For transmissions of this kind, and of these channels.
    pub fn of(
        dataset: &'a Dataset,
        name: &'a str,
        transmission: Transmission,
        options: &'a Options,
    ) -> Self {
        let history = match transmission {
            Transmission::EverySample(_) | Transmission::Moves(..) => ScriptedHistory::default(),
            Transmission::AnswerChanges(used, _) => {
                ScriptedHistory::new(dataset, name, used, options)
            }
            Transmission::Nothing => ScriptedHistory::new(dataset, name, &[], options),
        };
        Self {
            dataset,
            name,
            history,
            options,
        }
    }

    /// For the changes of any model that reads the channels `used`.
    pub fn quiet(
        dataset: &'a Dataset,
        name: &'a str,
        used: &[String],
        options: &'a Options,
    ) -> Self {
        Self::of(
            dataset,
            name,
            Transmission::AnswerChanges(used, &[]),
            options,
        )
    }

    pub fn replay(&self, transmission: Transmission) -> Replay {
        self.replay_on(0..self.dataset.times.len(), transmission)
    }

    /// As if each of `rows` came straight after the one before.
    fn replay_on(&self, rows: impl Iterator<Item = usize>, transmission: Transmission) -> Replay {
        let dataset = self.dataset;
        let mut testbed = Testbed::boot(self, transmission);
        let mut heard_rows = Vec::with_capacity(rows.size_hint().0);
        for row in rows {
            testbed.script(transmission, row);
            testbed.sample_and_wait((dataset.row_end(row) - dataset.times[row]).as_node_ms());
            heard_rows.push(testbed.link.heard_row);
        }
        let mut traffic = testbed.link.traffic;
        traffic.surveys_uc =
            self.history.survey_uc * traffic.seconds / f64::from(self.options.heartbeat_s);
        Replay {
            traffic,
            heard_rows,
        }
    }
}
