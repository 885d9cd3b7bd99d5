//! The Shewhart scheme: send all channels when one has moved past its threshold since the last
//! packet.

use tacit_protocol::program::HEADER_BYTES;
use tacit_protocol::{MAX_CHANNELS, MISSING};

use crate::store::{Record, Storage};

const ENTRY_BYTES: usize = 3;

/// A reading's coming or going is a move, whatever the threshold.
pub fn has_moved(sent: i16, reading: i16, threshold: u16) -> bool {
    let came_or_went = (sent == MISSING) != (reading == MISSING);
    came_or_went || sent.abs_diff(reading) > threshold
}

/// One watched channel, as the program's body holds it.
pub fn entry(id: u8, threshold: u16) -> [u8; ENTRY_BYTES] {
    let [low, high] = threshold.to_le_bytes();
    [id, low, high]
}

/// The id and the threshold of each channel that a program's `body` watches.
pub fn entries(body: &[u8]) -> impl Iterator<Item = (u8, u16)> {
    body.as_chunks().0.iter().copied().map(read_entry)
}

fn read_entry([id, threshold @ ..]: [u8; ENTRY_BYTES]) -> (u8, u16) {
    (id, u16::from_le_bytes(threshold))
}

/// Whether a program's body of this length holds whole entries, and a possible number of them.
pub(crate) fn is_valid_length(length: usize) -> bool {
    // The ATmega divides a byte by a constant without a division routine.
    (1..=ENTRY_BYTES * MAX_CHANNELS).contains(&length)
        && (length as u8).is_multiple_of(ENTRY_BYTES as u8)
}

/// Reads the thresholds where `program` is stored, since the ATmega has no RAM for them beside a
/// model's.
pub(crate) fn any_moved(
    storage: &mut impl Storage,
    program: &Record,
    ids: &[u8],
    sent: &[i16],
    readings: &[i16],
) -> bool {
    let mut offset = HEADER_BYTES as u16;
    while offset < program.length {
        let mut entry = [0; ENTRY_BYTES];
        program.read(storage, offset, &mut entry);
        offset += ENTRY_BYTES as u16;

        let (watched_id, threshold) = read_entry(entry);
        for (&id, (&sent, &reading)) in ids.iter().zip(sent.iter().zip(readings)) {
            if id == watched_id && has_moved(sent, reading, threshold) {
                return true;
            }
        }
    }
    false
}
