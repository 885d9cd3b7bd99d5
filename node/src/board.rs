//! What the state machine needs from the hardware.

use tacit_protocol::history::Plan;
use tacit_protocol::uplink::BoardKind;
use tacit_protocol::{Channel, Settings, Vitals};

use crate::history::Sealed;
use crate::store::Storage;

/// A node's sensors, link and LED, besides its lasting memory.
pub trait Board: Storage {
    const KIND: BoardKind;

    /// Called at boot and whenever the settings change, before the channels are listed.
    fn configure(&mut self, settings: &Settings);

    /// The channel at `position`. They run from 0 without a hole.
    fn channel(&self, position: u8) -> Option<Channel>;

    /// Reads the channels `ids` into `readings`, and powers no other sensor. `readings` arrives
    /// filled with `MISSING`, and stays so for a channel that fails or that the board lacks.
    fn sense(&mut self, ids: &[u8], readings: &mut [i16]);

    /// The time since the last call, on a board whose sensors are slow. Such a board hands the same
    /// to [`Node::run`](crate::Node::run).
    fn lap_ms(&mut self) -> u32 {
        0
    }

    /// Measures the supply for a report, on a board that can.
    fn vitals(&mut self) -> Option<Vitals> {
        None
    }

    /// Sends one packet to the console, in whatever frame the link needs.
    fn send(&mut self, packet: &[u8]);

    /// Keeps a block of history behind those that wait already, if the board has room.
    fn shelve(&mut self, _block: &Sealed) {}

    /// Hands back the block that has waited longest.
    fn unshelve(&mut self) -> Option<Sealed> {
        None
    }

    /// Keeps the plan through a reset, if the board has room. Otherwise the console tells it again.
    fn keep_plan(&mut self, _plan: &Plan) {}

    fn kept_plan(&mut self) -> Option<Plan> {
        None
    }

    /// Flashes an LED, so that a person can find the board.
    fn blink(&mut self);

    /// Whether the board calls [`Node::sample`](crate::Node::sample) itself, as a replayed
    /// recording does.
    fn paces_samples(&self) -> bool {
        false
    }
}
