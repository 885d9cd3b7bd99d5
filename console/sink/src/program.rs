//! A stored model, made ready to be sent and verified.

use std::collections::HashMap;
use std::sync::Arc;

use tacit_lab::{NodeEntry, StoredModel, names};
use tacit_learn::run::{LoadError, ModelRunner};
use tacit_learn::{Input, SavedModel, Scheme};
use tacit_node::Inference;
use tacit_protocol::downlink::Probe;
use tacit_protocol::program::{FORMAT_2, ProgramKind};
use tacit_protocol::uplink::{SCORES_PER_PACKET, Scores};
use tacit_protocol::wire::List;
use tacit_protocol::{Label, MISSING, ProgramId, Readings};

use crate::view::Role;

/// Each costs a battery node a round trip.
const MAX_PROBES: usize = 64;

/// By the id of the stored model.
pub type Programs = HashMap<String, Arc<Program>>;

pub struct Program {
    pub stored: StoredModel,
    /// What the node calls it.
    pub id: ProgramId,
    pub kind: ProgramKind,
    pub reads_clock: bool,
    pub probes: Vec<ProbeCase>,
}

/// A test sample, and what the console's own run of the same bytes gives.
pub struct ProbeCase {
    pub probe: Probe,
    pub expected: Scores,
}

/// Why a node cannot have a model, or did not take it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UploadError {
    #[error(
        "`{node}` has no board or device yet. Connect one, and if it gets another name, give it this \
         place with `tacit node replace {node} NAME`"
    )]
    NoBoard { node: String },
    #[error(
        "`{node}` does not run Tacit's firmware, so it cannot hold samples back. \
         `tacit study` shows what Shewhart would save"
    )]
    ShewhartOnForeignDevice { node: String },
    #[error(
        "the firmware on `{node}` cannot run `{scheme}`. Write the other image with `tacit flash`"
    )]
    WrongImage { node: String, scheme: Scheme },
    #[error(
        "the firmware on `{node}` is too old for `{scheme}`. \
         Run `tacit flash`, which keeps its id, settings and model, and upload again"
    )]
    PredatesScheme { node: String, scheme: Scheme },
    #[error(
        "the model takes {bytes} bytes and `{node}` holds {capacity}. \
         Train with fewer channels, or choose lda, svm or tree"
    )]
    TooLarge {
        node: String,
        bytes: usize,
        capacity: usize,
    },
    #[error(
        "the model reads `{channel}`, which `{node}` lacks (it has {available}). \
         Check the sensor, or train without it"
    )]
    MissingChannel {
        node: String,
        channel: String,
        available: String,
    },
    #[error(
        "the model was made for another sensor's `{channel}` than the one on `{node}`. \
         Train it on this node's samples"
    )]
    OtherSensor { node: String, channel: String },
    #[error("the model is too large for the node. Train with fewer channels")]
    RefusedAsTooLarge,
    #[error(
        "the node read back other bytes than it was sent. \
         Upload again; if that fails too, its memory is worn"
    )]
    Corrupt,
    #[error("the node's firmware cannot run this kind of model. Update it with `tacit flash`")]
    Unsupported,
    #[error(
        "the node's firmware is too old for this model, so it goes on with the one that it had. \
         Run `tacit flash`, which keeps its id, settings and model, and upload again"
    )]
    OldFirmware,
    #[error("the node found the model invalid. Update it with `tacit flash`, and train again")]
    Invalid,
    #[error(
        "the node scored a test sample {:?}, and the console {:?}. \
         Update its firmware with `tacit flash`",
        .node.scores,
        .console.scores
    )]
    ScoresDiffer {
        node: Box<Scores>,
        console: Box<Scores>,
    },
}

impl Program {
    pub fn full() -> Self {
        Self {
            stored: StoredModel::full(),
            id: ProgramId::FULL,
            kind: ProgramKind::Full,
            reads_clock: false,
            probes: Vec::new(),
        }
    }

    pub fn new(stored: StoredModel) -> Result<Self, LoadError> {
        let model = &stored.model;
        let kind = model.scheme.program_kind();
        let load = || ModelRunner::load(&model.program, model.period);
        let probes = match kind {
            ProgramKind::Classifier | ProgramKind::Part => probe_cases(model, &load()?),
            // A clusterer learns as it goes, so it has no fixed answers to test.
            ProgramKind::Clusters => load().map(|_| Vec::new())?,
            ProgramKind::Full if stored.zone.is_some() => vec![empty_probe()],
            ProgramKind::Full | ProgramKind::Shewhart | ProgramKind::Idle => Vec::new(),
        };
        Ok(Self {
            id: model.id(),
            kind,
            reads_clock: model.reads_clock(),
            probes,
            stored,
        })
    }

    pub fn model(&self) -> &SavedModel {
        &self.stored.model
    }

    pub fn role(&self) -> Option<Role> {
        match self.kind {
            ProgramKind::Idle => Some(Role::Idle),
            ProgramKind::Part if self.model().number.is_none() => Some(Role::Part),
            _ => self.stored.zone.as_ref().map(|_| Role::Readings),
        }
    }

    /// Whether the first firmware refuses it.
    pub fn needs_format_2(&self) -> bool {
        self.model().program.starts_with(&[FORMAT_2])
    }

    /// Says why `node` cannot run it, as far as the lab knows the node.
    pub fn check_fit(&self, node: &NodeEntry) -> Result<(), UploadError> {
        self.check_board(node)?;
        let is_fed = node.settings().is_some_and(|settings| settings.fed);
        if is_fed {
            return Ok(());
        }
        let inputs = &self.model().inputs;
        inputs
            .iter()
            .try_for_each(|input| check_sensor(input, node))
    }

    fn check_board(&self, entry: &NodeEntry) -> Result<(), UploadError> {
        let node = entry.name.clone();
        if !entry.is_connected() {
            return Err(UploadError::NoBoard { node });
        }
        // A zone's model is as well off with every sample.
        if entry.source.is_some() && self.kind == ProgramKind::Shewhart && self.role().is_none() {
            return Err(UploadError::ShewhartOnForeignDevice { node });
        }
        let Some(limits) = entry.limits() else {
            return Ok(());
        };
        if limits.schemes & self.kind.bit() == 0 {
            let scheme = self.model().scheme;
            // Today, every image idles, and the one with classifiers runs parts too.
            let has_classifiers = limits.schemes & ProgramKind::Classifier.bit() != 0;
            return Err(match self.kind {
                ProgramKind::Idle => UploadError::PredatesScheme { node, scheme },
                ProgramKind::Part if has_classifiers => {
                    UploadError::PredatesScheme { node, scheme }
                }
                _ => UploadError::WrongImage { node, scheme },
            });
        }
        let bytes = self.model().program.len();
        let capacity = limits.program_bytes.into();
        if bytes > capacity {
            return Err(UploadError::TooLarge {
                node,
                bytes,
                capacity,
            });
        }
        Ok(())
    }
}

fn check_sensor(input: &Input, node: &NodeEntry) -> Result<(), UploadError> {
    let found = node
        .channels
        .iter()
        .find(|channel| names::same(&channel.name, &input.name));
    let Some(channel) = found else {
        return Err(UploadError::MissingChannel {
            node: node.name.clone(),
            channel: input.name.clone(),
            available: names::listed(node.channels.iter().map(|channel| channel.name.as_str())),
        });
    };
    if node.board.is_some() && channel.encoding != Some(input.encoding.raw()) {
        return Err(UploadError::OtherSensor {
            node: node.name.clone(),
            channel: input.name.clone(),
        });
    }
    Ok(())
}

/// For a node that may be streaming already. Its reply shows that it has taken the model's period,
/// since settings go first.
fn empty_probe() -> ProbeCase {
    ProbeCase {
        probe: Probe {
            nonce: 0,
            first: 0,
            readings: Readings::new(),
        },
        expected: Scores {
            nonce: 0,
            label: Label::NONE,
            total: 0,
            scores: List::new(),
        },
    }
}

/// The extremes of a reading, and then the model's own examples.
fn probe_cases(model: &SavedModel, runner: &ModelRunner) -> Vec<ProbeCase> {
    let width = runner.inference().channels().len();
    let extremes = [vec![i16::MAX; width], vec![MISSING + 1; width]];
    let samples = extremes
        .iter()
        .chain(&model.probes)
        .filter(|readings| readings.len() == width);

    // Starting from the id keeps a late reply about another model from matching.
    let mut nonce = model.id().0 as u8;
    let mut cases = Vec::new();
    for readings in samples {
        for (page, scores) in runner.probe(readings).into_iter().enumerate() {
            cases.push(ProbeCase {
                probe: Probe {
                    nonce,
                    first: (page * SCORES_PER_PACKET) as u8,
                    readings: Readings::from_slice(readings).unwrap_or_default(),
                },
                expected: Scores { nonce, ..scores },
            });
            nonce = nonce.wrapping_add(1);
        }
    }
    cases.truncate(MAX_PROBES);
    cases
}
