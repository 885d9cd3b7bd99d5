//! Sketches that print their readings on a serial port.

use std::path::Path;
use std::sync::Arc;

use tacit_protocol::Packet;
use tacit_protocol::packet::{self, DecodeError, Sender};
use tacit_protocol::uplink::Uplink;
use tacit_recording::{NamedValue, json_values, sketch_values};

use super::LinkEvent;
use super::serial::{Codec, Frames};

/// What Edge Impulse's forwarder and most sketches use.
pub const BAUD: u32 = 115_200;

const MAX_LINE: usize = 4_096;

/// The readings in a line or a payload. Chatter has none.
pub fn values(text: &str) -> Vec<(String, f64)> {
    let values = json_values(text.as_bytes()).unwrap_or_else(|| sketch_values(text.trim()));
    values
        .into_iter()
        .map(|NamedValue { name, value, .. }| (name, value))
        .collect()
}

pub struct Lines {
    port: Arc<str>,
    /// `None` in a line whose start is missing, as the first one's usually is.
    line: Option<Vec<u8>>,
    /// Bytes since the last line end.
    length: usize,
}

impl Lines {
    pub fn new(port: &str) -> Self {
        Self {
            port: port.into(),
            line: None,
            length: 0,
        }
    }

    fn event(&self, line: &[u8]) -> Option<LinkEvent> {
        // Older sketches print a degree sign in Latin-1.
        let text =
            str::from_utf8(line).map_or_else(|_| encoding_rs::mem::decode_latin1(line), Into::into);
        if text.contains(|letter: char| letter.is_control() && letter != '\t') {
            return Some(no_text());
        }
        let name = Path::new(&*self.port)
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let values = Some(values(&text)).filter(|values| !values.is_empty())?;
        Some(LinkEvent::Values {
            address: Arc::clone(&self.port),
            name,
            values,
            at: None,
        })
    }
}

fn no_text() -> LinkEvent {
    LinkEvent::Refused(
        "bytes that are no line of text. Is --baud the speed in the sketch's Serial.begin?"
            .to_owned(),
    )
}

impl Codec for Lines {
    fn decode(&mut self, bytes: &[u8], emit: &mut dyn FnMut(LinkEvent)) {
        for &byte in bytes {
            self.length += 1;
            if byte == b'\n' || byte == b'\r' {
                self.length = 0;
                self.line
                    .replace(Vec::new())
                    .and_then(|line| self.event(&line))
                    .into_iter()
                    .for_each(&mut *emit);
            } else if self.length > MAX_LINE {
                (self.line, self.length) = (None, 0);
                emit(no_text());
            } else if let Some(line) = &mut self.line {
                line.push(byte);
            }
        }
    }

    fn encode(&mut self, _address: &str, _packet: &Packet, _out: &mut Vec<u8>) {}
}

/// Our own frames, and a hint if the port never carries one.
#[derive(Default)]
pub struct FramesOrHint {
    frames: Frames,
    has_packet: bool,
    stray_bytes: usize,
}

impl Codec for FramesOrHint {
    fn decode(&mut self, bytes: &[u8], emit: &mut dyn FnMut(LinkEvent)) {
        /// More than any frame.
        const ENOUGH: usize = 80;
        let is_sound =
            |bytes: &Packet| packet::decode::<Sender, Uplink>(bytes) != Err(DecodeError::Checksum);
        self.frames.decode(bytes, &mut |event| {
            self.has_packet |=
                matches!(&event, LinkEvent::Packet { packet, .. } if is_sound(packet));
            emit(event);
        });
        self.stray_bytes = self.stray_bytes.saturating_add(bytes.len());
        if !self.has_packet && self.stray_bytes > ENOUGH {
            emit(LinkEvent::Refused(
                "nothing on this port is from Tacit's firmware. For a sketch that prints numbers, use --text instead of --serial"
                    .to_owned(),
            ));
        }
    }

    fn encode(&mut self, address: &str, packet: &Packet, out: &mut Vec<u8>) {
        self.frames.encode(address, packet, out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heard(bytes: &[u8]) -> Vec<String> {
        let (mut lines, mut events) = (Lines::new("/dev/ttyUSB0"), Vec::new());
        bytes
            .chunks(3)
            .for_each(|chunk| lines.decode(chunk, &mut |event| events.push(event)));
        let describe = |event| match event {
            LinkEvent::Values { values, .. } => format!("{values:?}"),
            _ => "refused".to_owned(),
        };
        events.into_iter().map(describe).collect()
    }

    #[test]
    fn cut_lines_and_chatter_are_no_samples() {
        assert_eq!(
            heard(b"1.5,40\r\nStarting up\r\n21.5,40\r\nT:21\xb0C\n{\"lux\":3}\r22"),
            [
                r#"[("value1", 21.5), ("value2", 40.0)]"#,
                r#"[("T", 21.0)]"#,
                r#"[("lux", 3.0)]"#
            ]
        );
    }

    #[test]
    fn noise_and_endless_lines_are_refused() {
        let bytes = [b"\n\x80\x005\n", &[b'7'; MAX_LINE + 2][..], b"\n1\n"].concat();
        assert_eq!(
            heard(&bytes),
            ["refused", "refused", r#"[("value1", 1.0)]"#]
        );
    }
}
