//! Clustering a recording, and storing the result for a node to go on from.

use color_eyre::eyre::{Result, ensure};
use serde_json::json;
use tacit_lab::{Lab, Learned, names};
use tacit_learn::cluster::{
    ClusterError, ClusterOptions, Clustering, Quality, Suggestion, suggest_k,
};
use tacit_protocol::BoardSpec;
use tacit_recording::{Dataset, Placement, Recording, Span, ZoneLog};

use crate::collector::ModelChoice;

pub struct Clustered {
    pub dataset: Dataset,
    /// What it took to bring the channels onto common rows.
    pub notes: Vec<String>,
    pub suggestion: Suggestion,
    pub clustering: Clustering,
    pub quality: Quality,
    pub simulated: bool,
}

/// How many clusters to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClusterCount {
    AsConfigured,
    Suggested,
}

/// Clusters the channels that `features` name, or all but the link details.
pub fn run(
    recording: &Recording,
    features: &[String],
    mut options: ClusterOptions,
    count: ClusterCount,
) -> Result<Clustered> {
    let mut recording = recording.clone();
    let mut notes = Vec::from_iter(recording.drop_link_details(features));
    let nodes = recording.nodes.iter();
    let nodes: Vec<_> = nodes
        .filter(|node| !node.times.is_empty() && !node.channels.is_empty())
        .collect();
    ensure!(!nodes.is_empty(), ClusterError::NoSamples);
    let (mut dataset, alignment) = Dataset::unlabelled(&recording, &nodes)?;
    notes.extend(alignment.notes());
    dataset.select(features)?;

    let suggestion = suggest_k(&dataset, options.scaling)?;
    if count == ClusterCount::Suggested {
        options.k = suggestion.k;
    }
    let clustering = Clustering::of(&dataset, &options)?;
    Ok(Clustered {
        quality: clustering.quality(&dataset),
        dataset,
        notes,
        suggestion,
        clustering,
        simulated: recording.simulated,
    })
}

/// The parts of a node's proposed `spans` in which it stood in `zone`. Its clusters say nothing of
/// that zone at other times.
pub fn while_in(zone: &str, placement: &Placement, spans: Vec<Span>) -> Vec<Span> {
    let proposed = ZoneLog {
        spans,
        ..ZoneLog::default()
    };
    let stays = placement.stays().filter(|(_, own)| names::same(own, zone));
    stays.flat_map(|(stay, _)| proposed.within(stay)).collect()
}

impl Clustered {
    /// Stores it for the node whose channels these are. `rename` may give the clusters names.
    pub fn store(
        &self,
        lab: &Lab,
        board: BoardSpec,
        rename: impl FnOnce(&mut [String]),
    ) -> Result<ModelChoice> {
        let mut model = self.clustering.saved_model(board)?;
        rename(&mut model.classes);
        let about = json!({
            "k": self.clustering.options.k,
            "method": self.clustering.options.method,
            "rows": self.dataset.times.len(),
            "ratio": self.quality.ratio,
            "simulated": self.simulated,
        });
        let node = self.dataset.columns[0].node.clone();
        let id = lab.store_model(&model, about)?;
        if let Ok(entry) = lab.roster.node(&node) {
            lab.note_learned(&id, &Learned::without_labels(entry))?;
        }
        Ok(ModelChoice { node, model: id })
    }
}
