//! What one node learns its zone's label from.

use tacit_protocol::program;
use tacit_recording::time::LabTime;
use tacit_recording::{
    Dataset, DatasetError, EarlierZone, NodeLog, Placement, Recording, class_count,
};

use crate::cost::ideal_packets;
use crate::folds::TestFolds;
use crate::forward::ForwardTest;
use crate::replay::{Sender, Transmission, takes_excerpt};
use crate::{Cost, Options, Traffic, text};

#[derive(Debug)]
pub(crate) struct NodeData {
    pub name: String,
    pub placement: Placement,
    pub dataset: Dataset,
    /// The paper's, and days left out.
    pub folds: TestFolds,
    /// `None` if there is too little truth to test forward on.
    pub forward: Option<ForwardTest>,
    /// If not, the labels came from clusters. They then stand in for truth, and no score may be
    /// shown.
    pub has_truth: bool,
    ideal_packets: usize,
    notes: Vec<String>,
}

impl NodeData {
    pub fn new(recording: &Recording, node: &NodeLog) -> Result<Self, DatasetError> {
        let (mut dataset, alignment) = Dataset::of_node(recording, node)?;

        let mut folds = TestFolds::of(&dataset);
        let has_truth = folds.is_some();
        if !has_truth {
            dataset.target.proposed.fill(false);
            folds = TestFolds::of(&dataset);
        }
        let Some(folds) = folds else {
            let zone = node.zone.clone().unwrap_or_default();
            return Err(DatasetError::NothingLabelled(zone));
        };

        let mut notes = alignment.notes();
        notes.extend(moves_note(recording, node));
        Ok(Self {
            name: node.name.clone(),
            placement: node.placement(),
            forward: ForwardTest::of(&dataset).filter(|_| has_truth),
            ideal_packets: ideal_packets(&dataset.target),
            dataset,
            folds,
            has_truth,
            notes,
        })
    }

    /// What there is to say of its rows, if its models learn from at most `max_rows`.
    pub fn notes(&self, max_rows: usize, options: &Options) -> Vec<String> {
        let mut notes = self.notes.clone();
        if self.dataset.target.labels.iter().flatten().count() > max_rows {
            notes.push(format!(
                "A node's models learn from a subsample of {} rows.",
                text::count(max_rows)
            ));
        }
        if takes_excerpt(&self.dataset, options) {
            notes.push(
                "A node's scores and changes are counted on every row. Its heartbeats, history, \
                 bytes and streaming are scaled up from a replay of stretches."
                    .to_owned(),
            );
        }
        notes
    }

    /// Of this `traffic`, if it powers only `columns`.
    pub fn cost(
        &self,
        traffic: Traffic,
        model_bytes: usize,
        columns: &[usize],
        options: &Options,
    ) -> Cost {
        let channels = self.channel_names(columns);
        Cost::new(
            traffic,
            self.ideal_packets,
            model_bytes,
            &channels,
            &options.profile,
        )
    }

    /// The cost of sending every sample of every channel.
    pub fn streaming_cost(&self, options: &Options) -> Cost {
        let transmission = Transmission::EverySample(&self.dataset.columns);
        let sender = Sender::of(&self.dataset, &self.name, transmission, options);
        let traffic = sender.traffic(transmission);
        self.cost(traffic, program::FULL.len(), &self.all_columns(), options)
    }

    pub fn forward_fold_count(&self) -> usize {
        self.forward.as_ref().map_or(0, |test| test.folds.count())
    }

    pub fn may_drop_channels(&self, options: &Options) -> bool {
        self.has_truth && !options.keep_channels && self.dataset.columns.len() > 1
    }

    pub fn why_no_model_fits(&self) -> String {
        format!(
            "No model fits {}. Choose fewer channels with --features.",
            self.name
        )
    }

    /// Rows times columns.
    pub fn value_count(&self) -> usize {
        self.dataset.times.len() * self.dataset.columns.len()
    }

    pub fn all_columns(&self) -> Vec<usize> {
        (0..self.dataset.columns.len()).collect()
    }

    pub fn channel_names(&self, columns: &[usize]) -> Vec<String> {
        columns
            .iter()
            .map(|&column| self.dataset.columns[column].name.clone())
            .collect()
    }
}

fn moves_note(recording: &Recording, node: &NodeLog) -> Option<String> {
    let first_sample = *node.times.first()?;
    let earlier = node.earlier_zones.iter();
    let stays: Vec<_> = earlier
        .filter(|earlier| earlier.until > first_sample.timestamp())
        .map(|EarlierZone { zone, until }| {
            let zone = zone.as_deref().unwrap_or("no zone that it learns from");
            let until = LabTime::from(*until).readable(&recording.time_zone);
            format!("in {zone} until {until}")
        })
        .collect();
    (!stays.is_empty()).then(|| {
        format!(
            "{} stood {}. Each row has the label of its zone at the time.",
            node.name,
            stays.join(", ")
        )
    })
}

/// Why [`NodeData::new`] failed, as a sentence.
pub(crate) fn why_node_cannot_learn(node: &NodeLog, error: &DatasetError) -> String {
    match error {
        DatasetError::OneClass { zone, class } if class_count(class) == Some(0) => format!(
            "{zone} was never occupied while it was labelled, so {} has nothing to learn. Label \
             some time with someone there.",
            node.name
        ),
        error => format!("{} cannot learn: {error}.", node.name),
    }
}
