//! Sketches that print their readings on a serial port.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use tacit_lab::links::SerialConfig;
use tacit_protocol::Packet;
use tacit_recording::{NamedValue, json_values, sketch_values};

use crate::ports::PortError;
use crate::serial::{self, Codec};
use crate::{Events, IfDown, Link, LinkEvent};

/// What Edge Impulse's forwarder and most sketches use.
pub const BAUD: u32 = 115_200;

const MAX_LINE: usize = 4_096;

const NOT_TEXT: &str =
    "bytes that are no line of text. Is --baud the speed in the sketch's Serial.begin?";

pub(crate) fn start(
    config: &SerialConfig,
    events: Events,
    if_down: IfDown,
) -> Result<Box<dyn Link>, PortError> {
    let port = config.port.clone();
    serial::start(config, move || Lines::new(&port), events, if_down)
}

/// The readings in a line or a payload. Chatter has none.
pub(crate) fn values(text: &str) -> Vec<NamedValue> {
    json_values(text.as_bytes()).unwrap_or_else(|| sketch_values(text.trim()))
}

struct Lines {
    port: Arc<str>,
    /// The bytes since the last line end.
    line: Vec<u8>,
    /// Whether the start of `line` is missing, as the first one's usually is.
    is_cut: bool,
}

impl Lines {
    fn new(port: &str) -> Self {
        Self {
            port: port.into(),
            line: Vec::new(),
            is_cut: true,
        }
    }

    fn parse_line(&self) -> Option<LinkEvent> {
        let text = match str::from_utf8(&self.line) {
            Ok(text) => Cow::Borrowed(text),
            // Older sketches print a degree sign in Latin-1.
            Err(_) => encoding_rs::mem::decode_latin1(&self.line),
        };
        if text.contains(|letter: char| letter.is_control() && letter != '\t') {
            return Some(LinkEvent::Refused(NOT_TEXT.to_owned()));
        }
        let values = values(&text);
        if values.is_empty() {
            return None;
        }

        let name = Path::new(&*self.port).file_name().unwrap_or_default();
        Some(LinkEvent::Values {
            address: Arc::clone(&self.port),
            name: name.to_string_lossy().into_owned(),
            values,
        })
    }
}

impl Codec for Lines {
    fn decode(&mut self, bytes: &[u8], events: &mut Vec<LinkEvent>) {
        for &byte in bytes {
            if byte == b'\n' || byte == b'\r' {
                if !self.is_cut {
                    events.extend(self.parse_line());
                }
                self.line.clear();
                self.is_cut = false;
            } else if self.line.len() == MAX_LINE {
                events.push(LinkEvent::Refused(NOT_TEXT.to_owned()));
                self.line.clear();
                self.is_cut = true;
            } else {
                self.line.push(byte);
            }
        }
    }

    /// A sketch takes no commands.
    fn encode(&mut self, _address: &str, _packet: &Packet, _output: &mut Vec<u8>) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: &[u8]) -> Vec<String> {
        let mut lines = Lines::new("/dev/ttyUSB0");
        let mut events = Vec::new();
        for chunk in bytes.chunks(3) {
            lines.decode(chunk, &mut events);
        }
        let describe = |event| match event {
            LinkEvent::Values { values, .. } => {
                let brief = |NamedValue { name, value, unit }| format!("{name}={value}{unit} ");
                values.into_iter().map(brief).collect()
            }
            _ => "refused".to_owned(),
        };
        events.into_iter().map(describe).collect()
    }

    #[test]
    fn cut_lines_and_chatter_are_no_samples() {
        assert_eq!(
            decoded(b"1.5,40\r\nStarting up\r\n21.5,40\r\nT:21\xb0C\n{\"lux\":3}\r22"),
            ["value1=21.5 value2=40 ", "T=21°C ", "lux=3 "]
        );
    }

    #[test]
    fn noise_and_endless_lines_are_refused() {
        let bytes = [b"\n\x80\x005\n", &[b'7'; MAX_LINE + 2][..], b"\n1\n"].concat();
        assert_eq!(decoded(&bytes), ["refused", "refused", "value1=1 "]);
    }
}
