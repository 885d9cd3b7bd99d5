//! The channels of a zone's nodes on common rows, with the zone's label.

use itertools::Itertools;
use tacit_learn::features::Features;
use tacit_learn::folds::Folds;
use tacit_protocol::program;
use tacit_recording::time::Length;
use tacit_recording::{Dataset, DatasetError, NodeLog, Recording};

use crate::channels::MAX_COLUMNS;
use crate::cost::ideal_packets;
use crate::forward::ForwardTest;
use crate::quick_test::QuickTest;
use crate::replay::{Sender, Transmission};
use crate::vote::matching_rows;
use crate::{Cost, Options, text};

pub(crate) struct ZoneData {
    pub name: String,
    /// Those that stand in it, and have readings on most of its rows.
    pub nodes: Vec<String>,
    pub dataset: Dataset,
    /// `None` if there is too little truth to test forward on.
    pub forward: Option<ForwardTest>,
    pub paper_folds: Folds,
    pub notes: Vec<String>,
}

impl ZoneData {
    /// The nodes of each zone, in the order of its first.
    pub fn nodes_by_zone<'a>(recording: &'a Recording, options: &Options) -> Vec<Vec<&'a NodeLog>> {
        let is_there = |log: &&NodeLog| {
            log.zone.is_some() && !log.times.is_empty() && !options.unplugged.contains(&log.name)
        };
        let placed = recording.nodes.iter().filter(is_there);
        let mut by_zone = placed.clone().into_group_map_by(|log| &log.zone);
        placed.filter_map(|log| by_zone.remove(&log.zone)).collect()
    }

    /// `None` if too few labels are ones to test on.
    pub fn new(recording: &Recording, logs: &[&NodeLog]) -> Result<Option<Self>, DatasetError> {
        let (mut dataset, alignment) = Dataset::of_zone(recording, logs)?;
        let target = &dataset.target;
        let has_truth = !target.truth().into_iter().flatten().all_equal();
        let forward = ForwardTest::of(&dataset);
        let can_be_tested = has_truth && (forward.is_some() || !target.holds_numbers());
        let Some(paper_folds) = Folds::paper(&dataset).filter(|_| can_be_tested) else {
            return Ok(None);
        };
        let nodes = dataset
            .columns
            .iter()
            .map(|column| column.node.clone())
            .dedup()
            .collect();
        let mut notes = alignment.notes();
        notes.extend(other_periods_note(logs, dataset.period));
        notes.extend(keep_most_telling_columns(&mut dataset));
        Ok(Some(Self {
            name: logs[0].zone.clone().unwrap_or_default(),
            nodes,
            forward,
            dataset,
            paper_folds,
            notes,
        }))
    }

    /// Whether they are enough to tell one model from another by more than luck.
    pub fn has_days(&self) -> bool {
        self.forward
            .as_ref()
            .is_some_and(|test| test.folds.tests_whole_days())
    }

    /// Of a node that powers `channels`, and reports on the rows that `sends`.
    pub fn cost(
        &self,
        node: &str,
        channels: &[String],
        sends: &[bool],
        bytes: usize,
        options: &Options,
    ) -> Cost {
        let sender = Sender::quiet(&self.dataset, node, channels, options);
        let mut traffic = sender.traffic(Transmission::AnswerChanges(channels, sends));
        if !sends.contains(&true) {
            // The first report of an idle node tells nothing of the room.
            traffic.heartbeats += std::mem::take(&mut traffic.packets);
        }
        let events = if channels.is_empty() {
            0
        } else {
            ideal_packets(&self.dataset.target)
        };
        Cost::new(traffic, events, bytes, channels, &options.profile)
    }

    fn idle_cost(&self, node: &str, options: &Options) -> Cost {
        let sends = vec![false; self.dataset.times.len()];
        self.cost(node, &[], &sends, program::IDLE.len(), options)
    }

    /// Of all its nodes, given those of the ones that are not idle.
    pub fn total_cost(
        &self,
        working: impl IntoIterator<Item = (String, Cost)>,
        options: &Options,
    ) -> Cost {
        let (names, mut costs): (Vec<_>, Vec<_>) = working.into_iter().unzip();
        let idle = self.others(&names);
        if let Some(first) = idle.first() {
            costs.extend(vec![self.idle_cost(first, options); idle.len()]);
        }
        Cost {
            ideal_packets: ideal_packets(&self.dataset.target),
            ..costs
                .into_iter()
                .reduce(Cost::combine)
                .expect("a zone has nodes")
        }
    }

    /// Takes each fold's answers from the rows of one of its nodes to its own. They are `none`
    /// where that has no row.
    pub fn on_its_rows<T: Copy>(&self, node: &Dataset, by_fold: &[Vec<T>], none: T) -> Vec<Vec<T>> {
        let node_rows = matching_rows(&self.dataset, node);
        let moved = |answers: &Vec<T>| {
            let answer = |&row: &u32| answers.get(row as usize).copied().unwrap_or(none);
            node_rows.iter().map(answer).collect()
        };
        by_fold.iter().map(moved).collect()
    }

    /// Its nodes that are not among `names`.
    pub fn others(&self, names: &[String]) -> Vec<String> {
        let nodes = self.nodes.iter();
        nodes
            .filter(|node| !names.contains(node))
            .cloned()
            .collect()
    }
}

fn other_periods_note(logs: &[&NodeLog], period: Length) -> Option<String> {
    let has_other_period =
        |log: &&&NodeLog| log.period().is_some_and(|own| !period.is_period_like(own));
    let names: Vec<_> = logs
        .iter()
        .filter(has_other_period)
        .map(|log| &log.name)
        .collect();
    (!names.is_empty()).then(|| {
        format!(
            "A model over the zone takes a sample every {period}. An upload sets {} to that period too.",
            text::list(&names)
        )
    })
}

/// Gives a note if it drops any.
fn keep_most_telling_columns(dataset: &mut Dataset) -> Option<String> {
    let count = dataset.columns.len();
    if count <= MAX_COLUMNS {
        return None;
    }
    let test = QuickTest::new(dataset, dataset.times.len(), Features::READINGS, 0)?;
    let has_room = |chosen: &[usize], _| chosen.len() < MAX_COLUMNS;
    let mut kept = test
        .table
        .separating_columns(&Vec::from_iter(0..count), has_room);
    kept.sort_unstable();
    *dataset = dataset.with_columns(&kept);
    Some(format!(
        "Of the zone's {count} channels, only the {} that tell most on all rows were tried together.",
        text::count(kept.len())
    ))
}
