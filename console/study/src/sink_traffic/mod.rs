//! What reaches the sink under `full` or one set of thresholds, and what a model makes of it.

mod fold;
mod heard_rows;
mod news;

use std::ops::Range;

pub(crate) use fold::SinkFold;
use heard_rows::HeardRows;
use tacit_learn::{Input, SavedModel, Scheme};
use tacit_recording::{Dataset, Recording};

use crate::node_columns::NodeColumns;
use crate::replay::{Replay, Sender, Transmission};
use crate::thresholds::ColumnThresholds;
use crate::{Cost, NodeResult, Options};

pub(crate) struct ExperimentPlan {
    pub name: String,
    /// `None` under `full`.
    pub thresholds: Option<ColumnThresholds>,
    /// The title of the result whose packets the thresholds were scaled to.
    pub equal_packets_to: Option<String>,
}

impl ExperimentPlan {
    pub fn scheme(&self) -> Scheme {
        match self.thresholds {
            Some(_) => Scheme::Shewhart,
            None => Scheme::Full,
        }
    }

    pub fn full() -> Self {
        Self {
            name: Scheme::Full.name().to_owned(),
            thresholds: None,
            equal_packets_to: None,
        }
    }

    /// One for each set, numbered from 1.
    pub fn shewhart(sets: &[ColumnThresholds]) -> impl Iterator<Item = Self> {
        (1..).zip(sets).map(|(number, thresholds)| Self {
            name: format!("shewhart {number}"),
            thresholds: Some(thresholds.clone()),
            equal_packets_to: None,
        })
    }

    fn replay_node(&self, node: &NodeColumns, dataset: &Dataset, options: &Options) -> Replay {
        let Some(thresholds) = &self.thresholds else {
            let transmission = Transmission::EverySample(node.columns);
            return Sender::of(dataset, node.name, transmission, options).stream(node.columns);
        };
        let moves = thresholds.moves(node, dataset.times.len());
        Replay::run(
            dataset,
            node.name,
            Transmission::Moves(node.columns, &moves),
            options,
        )
    }

    fn saved_model(&self, node: &NodeColumns, dataset: &Dataset) -> SavedModel {
        let mut model = SavedModel {
            scheme: self.scheme(),
            period: dataset.period,
            inputs: node.columns.iter().map(Input::from).collect(),
            ..SavedModel::full()
        };
        if let Some(thresholds) = &self.thresholds {
            model.program = thresholds.program(node);
        }
        model
    }
}

/// A plan whose traffic has been replayed. That is the same for every model.
pub(crate) struct SinkExperiment {
    pub plan: ExperimentPlan,
    pub nodes: Vec<NodeResult>,
    /// Each node's name and program.
    pub programs: Vec<(String, SavedModel)>,
    receptions: Vec<Reception>,
}

/// What the sink has of one node.
struct Reception {
    columns: Range<usize>,
    heard_rows: HeardRows,
}

impl SinkExperiment {
    pub fn replay(
        plan: ExperimentPlan,
        dataset: &Dataset,
        recording: &Recording,
        options: &Options,
    ) -> Self {
        let mut nodes = Vec::new();
        let mut programs = Vec::new();
        let mut receptions = Vec::new();
        for node in NodeColumns::split(dataset) {
            let replay = plan.replay_node(&node, dataset, options);
            let model = plan.saved_model(&node, dataset);
            let cost = Cost::new(
                replay.traffic,
                ideal_packets(&node, dataset, recording),
                model.program.len(),
                &node.channel_names(),
                &options.profile,
            );

            nodes.push(NodeResult {
                name: node.name.to_owned(),
                score: None,
                cost,
                forward_cost: None,
            });
            programs.push((node.name.to_owned(), model));
            receptions.push(Reception {
                columns: node.positions,
                heard_rows: HeardRows::new(&replay.heard_rows),
            });
        }
        Self {
            plan,
            nodes,
            programs,
            receptions,
        }
    }

    /// `dataset` as the sink knows it: each row has the last readings that had arrived by then.
    pub fn held_readings(&self, dataset: &Dataset) -> Dataset {
        let mut held = dataset.clone();
        for reception in &self.receptions {
            let heard_rows: Vec<_> = (0..dataset.times.len())
                .map(|row| reception.heard_rows.latest_at(row))
                .collect();
            for column in reception.columns.clone() {
                let sent = &dataset.columns[column].values;
                for (value, &row) in held.columns[column].values.iter_mut().zip(&heard_rows) {
                    *value = sent.get(row as usize).copied().unwrap_or(f64::NAN);
                }
            }
        }
        held
    }
}

/// One for each event in the node's own zone that the node had readings of, so that it compares
/// with the schemes that run on nodes.
fn ideal_packets(node: &NodeColumns, dataset: &Dataset, recording: &Recording) -> usize {
    let Some(zone) = recording
        .node(node.name)
        .and_then(|log| recording.labels_of(log))
    else {
        return 1;
    };

    let mut events = 0;
    let mut last_class = None;
    for (row, span) in zone.along(&dataset.times).enumerate() {
        let Some(span) = span else { continue };
        let is_new_event = span.origin.is_test() && last_class != Some(&span.class);
        if is_new_event && node.is_complete(row) {
            events += 1;
            last_class = Some(&span.class);
        }
    }
    events
}
