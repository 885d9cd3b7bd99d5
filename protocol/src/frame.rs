//! Packets on a serial line: `00 | COBS(packet) | 00`.
//!
//! Zero never occurs inside a frame, and the leading one ends whatever noise came before, so a boot
//! loader's chatter or a cut frame costs nothing but itself.

use crate::packet::MAX_PACKET;

/// An ATmega makes this within 0.2% at 16 and at 8 MHz. 115,200 is 3.5% off at 8 MHz.
pub const BAUD: u32 = 38_400;

const MAX_ENCODED: usize = cobs::max_encoding_length(MAX_PACKET);

/// Hands `write` the frame around `packet`, piece by piece, which spares the ATmega a buffer. A
/// packet over [`MAX_PACKET`] bytes is not sent.
pub fn write(packet: &[u8], mut write: impl FnMut(&[u8])) {
    if packet.len() > MAX_PACKET {
        return;
    }
    write(&[0]);
    // No packet is long enough for a block to need splitting at 254 bytes.
    for block in packet.split(|&byte| byte == 0) {
        write(&[block.len() as u8 + 1]);
        write(block);
    }
    write(&[0]);
}

/// Finds frames in a stream of bytes.
pub struct Deframer {
    encoded: [u8; MAX_ENCODED],
    /// Past the buffer's size when the frame is too long.
    length: u8,
}

/// Bytes between two zeros that are no frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Noise;

impl Deframer {
    pub const fn new() -> Self {
        Self {
            encoded: [0; MAX_ENCODED],
            length: 0,
        }
    }

    /// Gives what `byte` completes. The packet's checksum is still to be checked.
    pub fn push(&mut self, byte: u8) -> Option<Result<&[u8], Noise>> {
        if byte != 0 {
            if let Some(place) = self.encoded.get_mut(usize::from(self.length)) {
                *place = byte;
            }
            self.length = self.length.saturating_add(1);
            return None;
        }

        match core::mem::take(&mut self.length) {
            0 => None,
            length => Some(self.decode(length.into()).ok_or(Noise)),
        }
    }

    fn decode(&mut self, length: usize) -> Option<&[u8]> {
        let frame = self.encoded.get_mut(..length)?;
        let decoded_length = cobs::decode_in_place(frame).ok()?;
        frame.get(..decoded_length)
    }
}

impl Default for Deframer {
    fn default() -> Self {
        Self::new()
    }
}
