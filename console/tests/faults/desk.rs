//! One desk of the simulated room, and models of several sizes that were trained on it.

use std::sync::Arc;

use jiff::tz::TimeZone;
use tacit::sim::{Room, SimBoard};
use tacit_lab::StoredModel;
use tacit_learn::{Kind, Recipe, Scheme};
use tacit_protocol::{MISSING, Scale};
use tacit_recording::time::{LabTime, SECOND};
use tacit_recording::{Dataset, Encoding, NodeLog};
use tacit_sink::Program;

/// The position of a channel that numbers the samples, after the room's three.
pub const COUNTER: usize = 3;

pub struct Desk {
    log: NodeLog,
    pub programs: Vec<Arc<Program>>,
}

impl Desk {
    pub fn new() -> Self {
        let room = Room::built_in().record(LabTime(0), 7, TimeZone::UTC);
        let log = room.nodes[2].clone();
        let (dataset, _) = Dataset::of_node(&room, &log).unwrap();
        let program = |kind: Kind| {
            let recipe = Recipe::new(kind, Scheme::OnChange);
            let stored = StoredModel {
                id: kind.to_string(),
                model: tacit_learn::train(&dataset, &recipe).unwrap(),
                ..StoredModel::full()
            };
            Arc::new(Program::new(stored).unwrap())
        };
        let programs = [Kind::Lda, Kind::Qda, Kind::Tree, Kind::Forest]
            .map(program)
            .to_vec();
        Self { log, programs }
    }

    pub fn board(&self) -> SimBoard {
        let whole_units = Scale {
            step: 1,
            exponent: 0,
            offset: 0,
        };
        let counter = SimBoard::describe_channel("count", "", &Encoding::new(9, whole_units));
        let measured = self.log.channels.iter().map(|channel| {
            SimBoard::describe_channel(&channel.name, "", &channel.encoding.unwrap())
        });
        SimBoard::new(measured.chain([counter]))
    }

    /// Goes round the week for ever.
    pub fn set_sensors(&self, board: &mut SimBoard, now: LabTime) {
        let row = ((now - LabTime(0)) / (30 * SECOND)) as usize % self.log.times.len();
        for (reading, channel) in board.readings.iter_mut().zip(&self.log.channels) {
            *reading = channel.encoding.unwrap().reading(channel.values[row]);
        }
        board.readings[COUNTER] = board.readings[COUNTER].wrapping_add(1).max(MISSING + 1);
    }
}
