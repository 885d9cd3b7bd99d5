//! Running models under all their rules in the node's own code, and what their labels are worth.

use std::ops::Range;

use tacit_node::model::Model;
use tacit_node::settle::{Evidence, Rule};
use tacit_protocol::Label;
use tacit_recording::Dataset;

use super::merit::{cost_of_packets, quality_of_stretches};
use crate::PerClass;
use crate::samples::Samples;
use crate::score::change_packets;

/// The label that a node holds from this row on.
#[derive(Clone, Copy)]
pub struct Change {
    row: u32,
    label: Label,
}

/// Gives the label on each of some rising rows.
pub struct Follower<'a> {
    label: Label,
    later: &'a [Change],
}

impl<'a> Follower<'a> {
    pub fn new(changes: &'a [Change]) -> Self {
        Self {
            label: Label::NONE,
            later: changes,
        }
    }

    pub fn label_on(&mut self, row: usize) -> Label {
        while self.next_change() <= row {
            self.label = self.later[0].label;
            self.later = &self.later[1..];
        }
        self.label
    }

    fn next_change(&self) -> usize {
        self.later
            .first()
            .map_or(usize::MAX, |next| next.row as usize)
    }
}

/// Several models, on their way through the same rows. So the features are worked out only once.
pub struct Trials<'a> {
    samples: &'a Samples<'a>,
    last_row: Option<usize>,
    models: Vec<ModelTrial<'a>>,
}

/// One model, which judges each row once for all its rules.
struct ModelTrial<'a> {
    model: Model<'a>,
    rules: Vec<RuleTrial>,
    /// Whether any rule has weights. If not, the rules only wait.
    counts_votes: bool,
    /// The last winner, if every rule then held it.
    agreed: Option<u8>,
}

struct RuleTrial {
    rule: Rule,
    evidence: Evidence,
    label: Label,
    changes: Vec<Change>,
}

impl<'a> Trials<'a> {
    pub fn new(
        samples: &'a Samples,
        models: impl Iterator<Item = (Model<'a>, &'a [Rule])>,
    ) -> Self {
        let of_rule = |&rule: &Rule| RuleTrial {
            rule,
            evidence: Evidence::EMPTY,
            label: Label::NONE,
            changes: Vec::new(),
        };
        let of_model = |(model, rules): (Model<'a>, &'a [Rule])| ModelTrial {
            model,
            rules: rules.iter().map(of_rule).collect(),
            counts_votes: rules
                .iter()
                .flat_map(|rule| rule.weights)
                .any(|weight| weight > 0),
            agreed: None,
        };
        Self {
            samples,
            last_row: None,
            models: models.map(of_model).collect(),
        }
    }

    /// Takes the next of some rising, complete rows. Each model reads the start of its `features`.
    pub fn step(&mut self, row: usize, features: &[i16]) {
        let last_row = self.last_row.replace(row);
        let restarts = last_row.is_none_or(|last| self.samples.restarts_between(last, row));
        for model in &mut self.models {
            model.step(row as u32, features, restarts);
        }
    }

    /// For each model, the changes under each rule.
    pub fn changes(self) -> impl Iterator<Item = Vec<Vec<Change>>> {
        let of_model =
            |model: ModelTrial<'a>| model.rules.into_iter().map(|rule| rule.changes).collect();
        self.models.into_iter().map(of_model)
    }
}

impl ModelTrial<'_> {
    fn step(&mut self, row: u32, features: &[i16], restarts: bool) {
        let verdict = self.model.judge(features);
        let classes = verdict.classes();
        let winner = verdict.winner();
        let has_nothing_to_wait_for = self.agreed == Some(winner) && !restarts;
        if has_nothing_to_wait_for && !self.counts_votes {
            return;
        }

        // On most rows every rule holds the winner, and asks for the same margins.
        let mut margins_over_winner = PerClass::<i16>::default();
        for rival in (0..classes).filter(|&rival| rival != winner) {
            margins_over_winner[usize::from(rival)] = verdict.margin(rival, winner);
        }
        let margin = |rival, held| {
            if held == winner {
                margins_over_winner[usize::from(rival)]
            } else {
                verdict.margin(rival, held)
            }
        };

        self.agreed = Some(winner);
        for trial in &mut self.rules {
            if restarts {
                trial.evidence.restart();
            }
            let label = Label(trial.evidence.step(&trial.rule, classes, winner, margin));
            if label != trial.label {
                trial.label = label;
                trial.changes.push(Change { row, label });
            }
            if label.0 != winner {
                self.agreed = None;
            }
        }
    }
}

/// The labelled rows that labels are judged on, in stretches of one class.
pub struct Truth<'a> {
    dataset: &'a Dataset,
    stretches: Vec<Range<usize>>,
}

impl<'a> Truth<'a> {
    pub fn on(dataset: &'a Dataset, rows: impl IntoIterator<Item = usize>) -> Self {
        let labels = &dataset.target.labels;
        let mut stretches = Vec::<Range<usize>>::new();
        for row in rows {
            match stretches.last_mut() {
                Some(last) if last.end == row && labels[last.start] == labels[row] => last.end += 1,
                _ => stretches.push(row..row + 1),
            }
        }
        Self { dataset, stretches }
    }

    pub fn row_count(&self) -> usize {
        self.stretches.iter().map(Range::len).sum()
    }

    /// What labels with these `changes` are worth: their F1, less their packets and the events that
    /// they miss.
    pub fn merit(&self, changes: &[Change]) -> f64 {
        let mut follower = Follower::new(changes);
        let mut pieces = Vec::new();
        let mut labels = Vec::new();
        for stretch in &self.stretches {
            let mut start = stretch.start;
            while start < stretch.end {
                labels.push(follower.label_on(start));
                let end = follower.next_change().min(stretch.end);
                pieces.push(start..end);
                start = end;
            }
        }
        quality_of_stretches(self.dataset, &pieces, &labels)
            - cost_of_packets(change_packets(&labels))
    }
}
