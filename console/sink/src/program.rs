//! A stored model, made ready to be sent and verified.

use std::collections::HashMap;
use std::sync::Arc;

use tacit_lab::{NodeEntry, StoredModel, names};
use tacit_learn::run::{LoadError, ModelRunner};
use tacit_learn::{Input, SavedModel};
use tacit_protocol::ProgramId;
use tacit_protocol::program::{FORMAT_2, ProgramKind};

use crate::probe::{ProbeCase, empty_probe, probe_cases};
use crate::upload_error::UploadError;
use crate::view::Role;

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

    /// Whether a firmware that knows only format 1 refuses it.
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
    let position = node.channel_position(&input.name);
    let Some(channel) = position.map(|position| &node.channels[position]) else {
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
