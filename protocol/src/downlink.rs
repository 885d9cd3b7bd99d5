//! What the console says, behind a [`Recipient`](crate::packet::Recipient) header.
//!
//! A command does no harm when repeated, so the console sends one again until its reply arrives.

use crate::history::Plan;
use crate::wire::List;
use crate::{ProgramId, Readings, Settings, TimeOfWeek};

pub const CHUNK_BYTES: usize = 40;

crate::messages! {
    Downlink;

    /// Ends the retries of one packet. Without `more`, a sleeping node turns its radio off at once.
    0x81 => Ack { boot: u16, sequence: u16, more: bool }

    /// Asks for a `Status`. With `report`, the node then repeats its answer as a heartbeat.
    0x82 => Query { report: bool }

    /// Asks for one channel's `Description`.
    0x83 => Describe { position: u8 }

    0x84 => Configure { settings: Settings }

    /// Part of the program with this id. The node switches once it has all `total` bytes and they
    /// are valid.
    0x85 => Chunk {
        program: ProgramId,
        total: u16,
        offset: u16,
        bytes: List<u8, CHUNK_BYTES>,
    }

    /// Asks for the model's `Scores` on test readings, starting at score `first`. It changes no
    /// state.
    0x86 => Probe { nonce: u8, first: u8, readings: Readings }

    /// Flashes the board's LED, so that a person can tell which one it is.
    0x87 => Blink {}

    /// One sample for a fed node, in the order of its program's channels, without the clock. A
    /// repeated `number` is not taken twice.
    0x88 => Feed { number: u16, readings: Readings }

    /// In place of the `Ack` of a report or a block, if the program reads the clock. It tells when
    /// the sample that the packet was about was taken, which stays true however late it arrives.
    0x89 => AckWithTime { ack: Ack, sampled_at: TimeOfWeek }

    /// Says how to keep history. A node with a block on its way must be told again.
    0x8A => Record { plan: Plan }
}
