//! A stored model, made ready to be sent and verified.

use color_eyre::eyre::{Result, bail, ensure, eyre};
use tacit_lab::{NodeEntry, StoredModel, names};
use tacit_node::Inference;
use tacit_protocol::downlink::Probe;
use tacit_protocol::program::{FULL_ID, Scheme};
use tacit_protocol::uplink::{SCORES_PER_PACKET, Scores};
use tacit_protocol::wire::List;
use tacit_protocol::{MISSING, NO_LABEL, Readings};

use crate::host;

/// Each costs a battery node a round trip.
const MAX_PROBES: usize = 64;

pub struct Program {
    pub stored: StoredModel,
    /// What the node calls it.
    pub id: u32,
    pub scheme: Scheme,
    /// Test samples, and what the console's own run of the same bytes gives.
    pub probes: Vec<(Probe, Scores)>,
}

impl Program {
    pub fn full() -> Self {
        Self {
            stored: StoredModel::full(),
            id: FULL_ID,
            scheme: Scheme::Full,
            probes: Vec::new(),
        }
    }

    pub fn new(stored: StoredModel) -> Result<Self> {
        let model = &stored.model;
        let scheme =
            host::scheme(model).ok_or_else(|| eyre!("model {} needs a newer Tacit", stored.id))?;
        let mut probes = Vec::new();
        if let Some(inference) = host::load(model)?.filter(|_| scheme == Scheme::Classifier) {
            let width = inference.channels().len();
            let extremes = [vec![i16::MAX; width], vec![MISSING + 1; width]];
            for readings in extremes
                .iter()
                .chain(&model.probes)
                .filter(|readings| readings.len() == width)
            {
                let readings = Readings::from_slice(readings).unwrap_or_default();
                for first in (0..=u8::MAX).step_by(SCORES_PER_PACKET) {
                    let nonce = (probes.len() as u8).wrapping_add(model.id() as u8);
                    let mut scores = Scores {
                        nonce,
                        label: NO_LABEL,
                        total: 0,
                        scores: List::new(),
                    };
                    inference.probe(&readings, first, &mut scores);
                    if first > 0 && first >= scores.total {
                        break;
                    }
                    probes.push((
                        Probe {
                            nonce,
                            first,
                            readings: readings.clone(),
                        },
                        scores,
                    ));
                }
            }
            probes.truncate(MAX_PROBES);
        }
        Ok(Self {
            id: model.id(),
            scheme,
            probes,
            stored,
        })
    }

    /// Says why `node` cannot run it, as far as the lab knows the node.
    pub fn check_fit(&self, node: &NodeEntry) -> Result<()> {
        let (name, model) = (&node.name, &self.stored.model);
        if node.board.is_none() && node.source.is_none() {
            bail!(
                "`{name}` has no board. Plug one in and give it this place with `tacit node replace`"
            );
        }
        if node.source.is_some() && self.scheme == Scheme::Shewhart {
            bail!(
                "`{name}` does not run Tacit's firmware, so it cannot hold samples back. `tacit study` shows what Shewhart would save"
            );
        }
        if let Some(limits) = node.limits() {
            let (bytes, room) = (model.program.len(), limits.program_bytes);
            ensure!(
                limits.schemes & self.scheme.bit() != 0,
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
