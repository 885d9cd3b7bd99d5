//! A fused model along the rows of a dataset, in the node's and the sink's own code.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use tacit_node::Next;
use tacit_node::settle::{DeadBand, Rule};
use tacit_protocol::Label;
use tacit_protocol::uplink::Part;
use tacit_recording::{Dataset, LabelNumber};

use crate::fusion::{Member, News, ZoneAnswer, ZoneModel, ZoneRunner};
use crate::quantise::parse;
use crate::samples::Samples;

/// A packet that is no heartbeat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub row: usize,
    /// `None` tells of a fault.
    pub part: Option<Part>,
}

/// What the members of a model send.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FusedRun {
    /// For each member, in order.
    pub moves: Vec<Vec<Move>>,
}

impl FusedRun {
    /// `dataset` has the columns that `model` was trained on.
    pub fn of(model: &ZoneModel, dataset: &Dataset) -> Self {
        let moves = |member| {
            let parts = EveryPart::of(member, dataset, 0..dataset.times.len());
            parts.moves(&parts.rule)
        };
        Self {
            moves: model.members.iter().map(moves).collect(),
        }
    }

    pub fn packets(&self) -> usize {
        self.moves.iter().map(Vec::len).sum()
    }

    /// The zone's label on each of the rising `rows`.
    pub fn labels(
        &self,
        model: &Arc<ZoneModel>,
        dataset: &Dataset,
        rows: impl IntoIterator<Item = usize>,
    ) -> Vec<Label> {
        self.answers(model, dataset, rows, |answer| answer.label)
    }

    /// The same for a number, with NaN for none.
    pub fn numbers(
        &self,
        model: &Arc<ZoneModel>,
        dataset: &Dataset,
        rows: impl IntoIterator<Item = usize>,
    ) -> Vec<f64> {
        self.answers(model, dataset, rows, |answer| {
            answer.number.map_or(f64::NAN, LabelNumber::value)
        })
    }

    fn answers<T>(
        &self,
        model: &Arc<ZoneModel>,
        dataset: &Dataset,
        rows: impl IntoIterator<Item = usize>,
        read: impl Fn(ZoneAnswer) -> T,
    ) -> Vec<T> {
        let members = self.moves.iter().enumerate();
        let mut moves = members
            .map(|(member, moves)| moves.iter().map(move |sent| (member, sent)))
            .kmerge_by(|(_, one), (_, other)| one.row < other.row)
            .peekable();

        let mut runner = ZoneRunner::new(Arc::clone(model), &dataset.time_zone);
        let answer = |row: usize| {
            while let Some((member, sent)) = moves.next_if(|(_, sent)| sent.row <= row) {
                let news = sent.part.as_deref().map_or(News::Lost, News::Part);
                runner.hear(dataset.times[sent.row], member, news);
            }
            runner.pass_time(dataset.times[row]);
            read(runner.answer())
        };
        rows.into_iter().map(answer).collect()
    }

    pub fn sends(&self, member: usize, row: usize) -> bool {
        let moves = &self.moves[member];
        moves.binary_search_by_key(&row, |sent| sent.row).is_ok()
    }

    /// The part of `member` that the sink holds on `row`.
    pub fn held(&self, member: usize, row: usize) -> Option<&Part> {
        let moves = &self.moves[member];
        let sent = moves.partition_point(|sent| sent.row <= row);
        moves[..sent].last()?.part.as_ref()
    }
}

/// One member's part on each of some rows, before any dead band.
pub(super) struct EveryPart {
    pub rows: Range<usize>,
    actions: Vec<Next>,
    /// Empty where its model does not run.
    pub parts: Vec<Part>,
    /// The dead band of the member's program.
    rule: Rule,
}

impl EveryPart {
    pub fn of(member: &Member, dataset: &Dataset, rows: Range<usize>) -> Self {
        let model = parse(&member.program.program).expect("a member's program was checked");
        let samples = Samples::new(
            dataset,
            &member.columns(dataset),
            member.program.reads_clock(),
        );
        let complete: Vec<_> = rows
            .clone()
            .filter(|&row| samples.is_complete(row))
            .collect();
        let mut parts = vec![Part::new(); rows.len()];
        samples.visit_features(model.traces(), &complete, |row, features| {
            parts[row - rows.start] = model.judge(features).part();
        });
        Self {
            actions: rows.clone().map(|row| samples.action(row)).collect(),
            rows,
            parts,
            rule: model.rule(),
        }
    }

    pub fn moves(&self, rule: &Rule) -> Vec<Move> {
        let mut moves = Vec::<Move>::new();
        let mut dead_band = DeadBand::EMPTY;
        for ((row, &action), part) in self.rows.clone().zip(&self.actions).zip(&self.parts) {
            if action.follows_break() {
                dead_band.restart();
            }
            if action.runs_model() && dead_band.step(rule, part) {
                let part = Some(part.clone());
                moves.push(Move { row, part });
            } else if action == Next::Fault && moves.last().is_none_or(|last| last.part.is_some()) {
                moves.push(Move { row, part: None });
            }
        }
        moves
    }

    /// Whether any of `moves` was for the size of a move, and not for a start or a fault.
    pub fn has_cause_to_speak(&self, moves: &[Move]) -> bool {
        let mut later = moves.iter().skip(1);
        later.any(|sent| self.actions[sent.row - self.rows.start] == Next::Step)
    }
}
