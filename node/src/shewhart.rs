//! The Shewhart scheme: send all channels when one has moved past its threshold since the last packet.

use tacit_protocol::program::HEADER_BYTES;
use tacit_protocol::uplink::Outcome;
use tacit_protocol::{MAX_CHANNELS, MISSING};

use crate::store::{Memory, Record};

const ENTRY_BYTES: usize = 3;

/// A reading's coming or going is a move, whatever the threshold.
pub fn has_moved(sent: i16, reading: i16, threshold: u16) -> bool {
    (sent == MISSING) != (reading == MISSING) || sent.abs_diff(reading) > threshold
}

/// One watched channel, as the program's body holds it.
pub fn entry(id: u8, threshold: u16) -> [u8; ENTRY_BYTES] {
    let [low, high] = threshold.to_le_bytes();
    [id, low, high]
}

/// Checks the length of a program's body.
pub(crate) fn check(length: usize) -> Result<(), Outcome> {
    let is_whole = (1..=ENTRY_BYTES * MAX_CHANNELS).contains(&length)
        && (length as u8).is_multiple_of(ENTRY_BYTES as u8);
    if is_whole {
        Ok(())
    } else {
        Err(Outcome::Invalid)
    }
}

/// Reads the thresholds where `program` is stored, since the ATmega has no RAM for them beside a model's.
pub(crate) fn any_moved(
    memory: &mut impl Memory,
    program: &Record,
    ids: &[u8],
    sent: &[i16],
    readings: &[i16],
) -> bool {
    (HEADER_BYTES as u16..program.length)
        .step_by(ENTRY_BYTES)
        .any(|offset| {
            let mut entry = [0; ENTRY_BYTES];
            program.read(memory, offset, &mut entry);
            let [watched, low, high] = entry;
            ids.iter()
                .zip(sent.iter().zip(readings))
                .any(|(&id, (&sent, &reading))| {
                    watched == id && has_moved(sent, reading, u16::from_le_bytes([low, high]))
                })
        })
}
