//! The bytes that a node gets. `tacit_node::cluster::Plan` describes them.

use serde::Serialize;
use tacit_node::cluster::{MAX_PROGRAM_BYTES, Plan};
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::BoardKind;
use tacit_protocol::wire::Wire;
use tacit_protocol::{BoardSpec, Packet};
use tacit_recording::time::Length;

use super::error::ClusterError;
use super::magnitude::to_magnitude;
use super::options::{ClusterOptions, Method};
use super::plan::make_plan;
use super::space::Space;
use crate::{SavedModel, Scheme};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Centre {
    pub cluster: u8,
    /// One for each channel, in its own unit.
    pub values: Vec<f64>,
    /// How many samples it stands for in the node's memory: those not forgotten, or those in the
    /// window.
    pub weight: f64,
}

/// What one run has learned, for another to go on from.
#[derive(Clone, Debug)]
pub struct WarmStart {
    pub centres: Vec<Centre>,
    /// The squared distance from their centres that most samples are within, in the space's unit.
    pub spread: f64,
    pub samples_seen: u16,
}

/// Checked options, fitted to their channels and to the board that will run them.
#[derive(Clone, Debug)]
pub struct ClusterProgram {
    pub plan: Plan,
    pub space: Space,
    pub period: Length,
    board: BoardSpec,
}

impl ClusterProgram {
    pub fn new(
        options: &ClusterOptions,
        space: Space,
        period: Length,
        board: BoardSpec,
    ) -> Result<Self, ClusterError> {
        let period = period.max(Length::MILLISECOND);
        Ok(Self {
            plan: make_plan(options, &space, period, board)?,
            space,
            period,
            board,
        })
    }

    pub fn saved_model(&self, start: &WarmStart) -> SavedModel {
        let method = if self.plan.is_window() {
            Method::Window
        } else {
            Method::Summary
        };
        let classes = (0..self.plan.clusters).map(|cluster| format!("cluster {cluster}"));
        let dimensions = self.space.dimensions.iter();
        let inputs = dimensions.map(|dimension| dimension.input.clone());
        let probes = start
            .centres
            .iter()
            .map(|centre| self.space.readings(centre.values.clone()).to_vec());
        SavedModel {
            scheme: Scheme::Clusters,
            model: method.name().into(),
            classes: classes.collect(),
            number: None,
            period: self.period,
            program: self.to_bytes(Some(start)),
            inputs: inputs.collect(),
            probes: probes.collect(),
        }
    }

    /// The whole program, header included. An ATmega's leaves out centres for which it has no room.
    pub fn to_bytes(&self, start: Option<&WarmStart>) -> Vec<u8> {
        let mut plan = Packet::new();
        self.plan.put(&mut plan);

        let mut bytes = ProgramKind::Clusters.header().to_vec();
        bytes.extend(plan.as_slice());
        for dimension in &self.space.dimensions {
            bytes.push(dimension.input.encoding.id);
        }
        for dimension in &self.space.dimensions {
            bytes.extend(dimension.axis.origin.to_le_bytes());
            bytes.extend(dimension.axis.gain.to_le_bytes());
        }

        let has_room = self.board.kind != BoardKind::Atmega328p
            || bytes.len() + self.plan.notes_bytes() <= MAX_PROGRAM_BYTES;
        if has_room && let Some(start) = start {
            self.append_notes(start, &mut bytes);
        }
        bytes
    }

    fn append_notes(&self, start: &WarmStart, bytes: &mut Vec<u8>) {
        let zoom = self.zoom_to_reach(&start.centres);
        let divisor = zoom.exp2();
        let spread = start.spread * (self.space.places_per_unit / divisor).powi(2);
        bytes.extend((zoom as u16).to_le_bytes());
        bytes.extend(to_magnitude(spread).0.to_le_bytes());
        bytes.extend(start.samples_seen.to_le_bytes());

        for cluster in 0..self.plan.clusters {
            let mut centres = start.centres.iter();
            let (weight, places) = match centres.find(|centre| centre.cluster == cluster) {
                Some(centre) => (centre.weight, self.space.places(&centre.values)),
                None => (0.0, vec![0.0; self.space.width()]),
            };
            bytes.extend(to_magnitude(weight).0.to_le_bytes());
            bytes.push(cluster);
            for place in places {
                bytes.extend(((place / divisor).round() as i16).to_le_bytes());
            }
        }
    }

    /// How often places must be halved for all of `centres` to be within the node's reach.
    fn zoom_to_reach(&self, centres: &[Centre]) -> f64 {
        let farthest = centres
            .iter()
            .flat_map(|centre| self.space.places(&centre.values))
            .map(f64::abs)
            .fold(1.0, f64::max);
        let excess = farthest / f64::from(self.plan.reach());
        excess.log2().ceil().max(0.0)
    }
}
