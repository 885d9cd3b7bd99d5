//! What surrounds a frame's data: the start, the length, the checksum and the escapes.

use crate::Radio;
use crate::packet::MAX_PACKET;

const START: u8 = 0x7E;
const ESCAPE: u8 = 0x7D;
const XON: u8 = 0x11;
const XOFF: u8 = 0x13;
const ESCAPE_MASK: u8 = 0x20;

/// The start, the length and the checksum.
const OVERHEAD: usize = 4;

/// The data of a `Transmit` before its payload.
pub(super) const TRANSMIT_HEAD_BYTES: usize = 14;

/// The longest frame that Tacit reads: a `Transmit` of a whole packet.
const MAX_FRAME: usize = OVERHEAD + TRANSMIT_HEAD_BYTES + MAX_PACKET;

/// What a frame's data and its checksum add up to.
const SOUND_SUM: u8 = 0xFF;

/// A radio's `AP` setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Plain = 1,
    /// After the start, `7E 7D 11 13` are sent as `7D, byte ^ 20`.
    Escaped = 2,
}

impl Mode {
    pub const fn of(radio: Radio) -> Option<Self> {
        match radio {
            Radio::None => None,
            Radio::Xbee => Some(Self::Plain),
            Radio::XbeeEscaped => Some(Self::Escaped),
        }
    }
}

/// Hands `write` the frame whose data is all of `parts`.
pub(super) fn write_frame(parts: &[&[u8]], mode: Mode, mut write: impl FnMut(u8)) {
    write(START);

    let length: usize = parts.iter().map(|part| part.len()).sum();
    let [length_high, length_low] = (length as u16).to_be_bytes();
    write_escaped(length_high, mode, &mut write);
    write_escaped(length_low, mode, &mut write);

    let mut checksum = SOUND_SUM;
    for part in parts {
        for &byte in *part {
            write_escaped(byte, mode, &mut write);
            checksum = checksum.wrapping_sub(byte);
        }
    }
    write_escaped(checksum, mode, &mut write);
}

#[cfg_attr(target_arch = "avr", inline(never))]
fn write_escaped(byte: u8, mode: Mode, write: &mut impl FnMut(u8)) {
    if mode == Mode::Escaped && matches!(byte, START | ESCAPE | XON | XOFF) {
        write(ESCAPE);
        write(byte ^ ESCAPE_MASK);
    } else {
        write(byte);
    }
}

/// Finds frames in a stream of bytes.
///
/// In plain mode a `7E` may start a frame or lie inside one, and a cut frame would swallow the
/// next. So each `7E` stays a candidate until the length behind it has run out, and no whole frame
/// is ever missed.
pub struct Deframer {
    /// Unescaped, from the oldest candidate on.
    window: [u8; MAX_FRAME],
    length: u8,
    after_escape: bool,
}

impl Deframer {
    pub const fn new() -> Self {
        Self {
            window: [0; MAX_FRAME],
            length: 0,
            after_escape: false,
        }
    }

    /// Gives the data of the frame that `byte` completes, if its checksum holds.
    pub fn push(&mut self, mode: Mode, byte: u8) -> Option<&[u8]> {
        let byte = match mode {
            Mode::Plain => byte,
            Mode::Escaped => self.unescape(byte)?,
        };

        self.drop_finished();
        *self.window.get_mut(usize::from(self.length))? = byte;
        self.length += 1;

        let mut candidate = self.window.get(..usize::from(self.length))?;
        loop {
            if let Some(data) = data_of(candidate) {
                return Some(data);
            }
            candidate.split_off_first()?;
        }
    }

    /// `None` for the escape itself.
    fn unescape(&mut self, byte: u8) -> Option<u8> {
        let is_escaped = self.after_escape;
        self.after_escape = byte == ESCAPE;
        match byte {
            ESCAPE => None,
            // In this mode, a start is never inside a frame.
            START => {
                self.length = 0;
                Some(START)
            }
            _ if is_escaped => Some(byte ^ ESCAPE_MASK),
            _ => Some(byte),
        }
    }

    /// Drops all that lies before the oldest frame that more bytes may complete.
    fn drop_finished(&mut self) {
        let Some(window) = self.window.get_mut(..usize::from(self.length)) else {
            return;
        };
        let oldest = (0..window.len())
            .find(|&start| is_unfinished_frame(&window[start..]))
            .unwrap_or(window.len());
        window.copy_within(oldest.., 0);
        self.length -= oldest as u8;
    }
}

impl Default for Deframer {
    fn default() -> Self {
        Self::new()
    }
}

/// The data of `bytes`, if they are exactly one sound frame.
fn data_of(bytes: &[u8]) -> Option<&[u8]> {
    let [START, 0, length, ref data @ .., checksum] = *bytes else {
        return None;
    };
    if data.len() != usize::from(length) {
        return None;
    }
    let sum = data.iter().copied().fold(checksum, u8::wrapping_add);
    (sum == SOUND_SUM).then_some(data)
}

fn is_unfinished_frame(bytes: &[u8]) -> bool {
    match *bytes {
        [START] | [START, 0] => true,
        [START, 0, length, ..] => {
            let frame_bytes = usize::from(length) + OVERHEAD;
            bytes.len() < frame_bytes && frame_bytes <= MAX_FRAME
        }
        _ => false,
    }
}
