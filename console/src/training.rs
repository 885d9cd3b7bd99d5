//! Training and studying in a lab: what the screens and the commands share.

use std::ops::Range;

use color_eyre::eyre::Result;
use tacit_lab::Lab;
use tacit_recording::Recording;
use tacit_recording::time::{LabTime, SECOND};
use tacit_study::{Candidate, Options, Provenance, Study};

/// The samples and labels in `span` of the nodes that are not retired, without sensors' error codes.
pub fn recording(lab: &Lab, span: Range<LabTime>) -> Result<Recording> {
    let nodes: Vec<_> = lab
        .roster
        .nodes
        .iter()
        .filter(|node| !node.retired)
        .collect();
    let mut recording = lab.recording_of(&nodes, span)?;
    recording.clean();
    Ok(recording)
}

/// The defaults, with the lab's heartbeat, its zones' rules and what its nodes can hold.
pub fn options(lab: &Lab) -> Options {
    let nodes = lab.roster.nodes.iter();
    let limits =
        nodes.filter_map(|node| Some((node.name.clone(), node.limits()?.program_bytes.into())));
    Options {
        max_bytes: limits.collect(),
        rules: lab
            .config
            .zones
            .iter()
            .map(|zone| (zone.name.clone(), zone.rule))
            .collect(),
        heartbeat_s: (lab.config.heartbeat / SECOND).clamp(1, u16::MAX.into()) as u16,
        ..Options::default()
    }
}

/// What to store with a model, so that the recording need not be kept until one is chosen.
pub fn provenance(lab: &Lab, recording: &Recording, options: &Options) -> Provenance {
    Provenance::of_run(vec![lab.config.name.clone()], recording, options)
}

/// Stores a model with its scores and what it was made from, and gives its id.
pub fn store_candidate(
    lab: &Lab,
    candidate: &Candidate,
    provenance: &Provenance,
) -> Result<String> {
    lab.store_model(&candidate.saved_model, provenance.beside(candidate))
}

/// Trains and stores the models of the result at `index`, and gives each node's name and model id.
pub fn store_result(
    lab: &Lab,
    study: &Study,
    index: usize,
    provenance: &Provenance,
) -> Result<Vec<(String, String)>> {
    let about = provenance.beside(&study.results[index]);
    let models = study.saved_models(index)?.into_iter();
    models
        .map(|(node, model)| Ok((node, lab.store_model(&model, about.clone())?)))
        .collect()
}
