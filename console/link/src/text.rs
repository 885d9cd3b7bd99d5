//! Sketches that print their readings on a serial port.

use std::path::Path;

use tacit_lab::Lab;
use tacit_lab::links::TextConfig;
use tacit_protocol::Packet;
use tacit_recording::time::LabTime;
use tacit_recording::{Device, Heard, Listener, decode};

use crate::serial::{self, Codec};
use crate::shared::Shared;
use crate::{Events, IfDown, Link, LinkError, LinkEvent, foreign};

/// What Edge Impulse's forwarder and most sketches use.
pub const BAUD: u32 = 115_200;

const MAX_LINE: usize = 4_096;

const NOT_TEXT: &str =
    "bytes that are no line of text. Is --baud the speed in the sketch's Serial.begin?";

/// Colours begin with an escape, and some sketches put a frame's ends around each line.
const CONTROLS_IN_TEXT: [char; 4] = ['\t', '\u{1b}', '\u{2}', '\u{3}'];

pub(crate) fn start(
    config: &TextConfig,
    lab: Option<&Lab>,
    events: Events,
    if_down: IfDown,
) -> Result<Box<dyn Link>, LinkError> {
    let port = config.serial.port.clone();
    let is_on_port = |source: &&str| source.split('#').next() == Some(&port);
    let listener = foreign::listener(lab, config.family.as_deref(), |source| {
        Some(source).filter(is_on_port)
    })?;
    let listener = Shared::new(listener);
    let new_codec = move || Lines::new(&port, listener.clone());
    Ok(serial::start(&config.serial, new_codec, events, if_down)?)
}

struct Lines {
    port: Device,
    /// It outlasts the port, since a board that is plugged in again may not print its header again.
    listener: Shared<Listener>,
    /// The bytes since the last line end.
    line: Vec<u8>,
    /// Whether the start of `line` is missing, as the first one's usually is.
    is_cut: bool,
}

impl Lines {
    fn new(port: &str, listener: Shared<Listener>) -> Self {
        let name = Path::new(port).file_name().unwrap_or_default();
        Self {
            port: Device::new(port, &name.to_string_lossy()),
            listener,
            line: Vec::new(),
            is_cut: true,
        }
    }

    fn end_line(&mut self, events: &mut Vec<LinkEvent>) {
        let line = decode::unmarked_text(std::mem::take(&mut self.line));
        if std::mem::take(&mut self.is_cut) {
            self.listener.lock().hear_first_line(&line);
        } else if line
            .contains(|letter: char| letter.is_control() && !CONTROLS_IN_TEXT.contains(&letter))
        {
            events.push(LinkEvent::Refused(NOT_TEXT.to_owned()));
        } else {
            let heard = self
                .listener
                .lock()
                .hear_line(&self.port, &line, LabTime::wall_clock());
            foreign::push_events(heard, "", &self.port.name, events);
        }
    }
}

impl Codec for Lines {
    fn decode(&mut self, bytes: &[u8], events: &mut Vec<LinkEvent>) {
        for &byte in bytes {
            if byte == b'\n' || byte == b'\r' {
                self.end_line(events);
            } else if self.line.len() == MAX_LINE {
                events.push(LinkEvent::Refused(NOT_TEXT.to_owned()));
                self.line.clear();
                self.is_cut = true;
            } else {
                self.line.push(byte);
            }
        }
    }

    fn follow_up(&mut self, events: &mut Vec<LinkEvent>) -> Vec<u8> {
        let waited = self.listener.lock().pass_time(LabTime::wall_clock());
        foreign::push_events(Heard::Samples(waited), "", &self.port.name, events);
        Vec::new()
    }

    /// A sketch takes no commands.
    fn encode(&mut self, _address: &str, _packet: &Packet, _output: &mut Vec<u8>) {}
}

#[cfg(test)]
mod tests {
    use tacit_recording::{Decoder, NamedValue};

    use super::*;

    fn decoded(bytes: &[u8]) -> Vec<String> {
        let mut lines = Lines::new(
            "/dev/ttyUSB0",
            Shared::new(Listener::new(Decoder::default())),
        );
        let mut events = Vec::new();
        for chunk in bytes.chunks(3) {
            lines.decode(chunk, &mut events);
        }
        let describe = |event| match event {
            LinkEvent::Values { sample, .. } => {
                let brief = |NamedValue { name, value, unit }| format!("{name}={value}{unit} ");
                sample.values.into_iter().map(brief).collect()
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
