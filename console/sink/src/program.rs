//! A stored model, made ready to be sent and verified.

use color_eyre::eyre::{Result, bail, ensure};
use tacit_lab::{NodeEntry, StoredModel, names};
use tacit_learn::SavedModel;
use tacit_learn::run::ModelRunner;
use tacit_node::Inference;
use tacit_protocol::downlink::Probe;
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::{SCORES_PER_PACKET, Scores};
use tacit_protocol::{MISSING, ProgramId, Readings};

/// Each costs a battery node a round trip.
const MAX_PROBES: usize = 64;

pub struct Program {
    pub stored: StoredModel,
    /// What the node calls it.
    pub id: ProgramId,
    pub kind: ProgramKind,
    /// Test samples, and what the console's own run of the same bytes gives.
    pub probes: Vec<(Probe, Scores)>,
}

impl Program {
    pub fn full() -> Self {
        Self {
            stored: StoredModel::full(),
            id: ProgramId::FULL,
            kind: ProgramKind::Full,
            probes: Vec::new(),
        }
    }

    pub fn new(stored: StoredModel) -> Result<Self> {
        let model = &stored.model;
        let kind = model.scheme.program_kind();
        let probes = match kind {
            ProgramKind::Classifier => probes(model, &model.runner()?),
            ProgramKind::Clusters => model.runner().map(|_| Vec::new())?,
            ProgramKind::Full | ProgramKind::Shewhart => Vec::new(),
        };
        Ok(Self {
            id: model.id(),
            kind,
            probes,
            stored,
        })
    }

    /// Says why `node` cannot run it, as far as the lab knows the node.
    pub fn check_fit(&self, node: &NodeEntry) -> Result<()> {
        let (name, model) = (&node.name, &self.stored.model);
        if !node.is_connected() {
            bail!(
                "`{name}` has no board. Plug one in and give it this place with `tacit node replace`"
            );
        }
        if node.source.is_some() && self.kind == ProgramKind::Shewhart {
            bail!(
                "`{name}` does not run Tacit's firmware, so it cannot hold samples back. `tacit study` shows what Shewhart would save"
            );
        }
        if let Some(limits) = node.limits() {
            let (bytes, room) = (model.program.len(), limits.program_bytes);
            ensure!(
                limits.schemes & self.kind.bit() != 0,
                "the firmware on `{name}` cannot run `{}`. Write the other image with `tacit flash`",
                model.scheme
            );
            ensure!(
                bytes <= room.into(),
                "the model takes {bytes} bytes and `{name}` holds {room}. Train with fewer channels, or choose lda, svm or tree"
            );
        }
        if node.settings().is_some_and(|settings| settings.fed) {
            return Ok(());
        }
        for input in &model.inputs {
            let Some(channel) = node
                .channels
                .iter()
                .find(|channel| names::same(&channel.name, &input.name))
            else {
                let channels =
                    names::listed(node.channels.iter().map(|channel| channel.name.as_str()));
                bail!(
                    "the model reads `{}`, which `{name}` lacks (it has {channels}). Check the sensor, or train without it",
                    input.name
                );
            };
            ensure!(
                node.board.is_none() || channel.encoding == Some(input.encoding),
                "the model was made for another sensor's `{}` than the one on `{name}`. Train it on this node's samples",
                input.name
            );
        }
        Ok(())
    }
}

/// The extremes of a reading, and then the model's own examples.
fn probes(model: &SavedModel, runner: &ModelRunner) -> Vec<(Probe, Scores)> {
    let width = runner.inference().channels().len();
    let extremes = [vec![i16::MAX; width], vec![MISSING + 1; width]];
    let samples = extremes
        .iter()
        .chain(&model.probes)
        .filter(|readings| readings.len() == width);
    let mut probes = Vec::new();
    for readings in samples {
        for (page, scores) in runner.probe(readings).into_iter().enumerate() {
            let nonce = (probes.len() as u8).wrapping_add(model.id().0 as u8);
            let probe = Probe {
                nonce,
                first: (page * SCORES_PER_PACKET) as u8,
                readings: Readings::from_slice(readings).unwrap_or_default(),
            };
            probes.push((probe, Scores { nonce, ..scores }));
        }
    }
    probes.truncate(MAX_PROBES);
    probes
}
