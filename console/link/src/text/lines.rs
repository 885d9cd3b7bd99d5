//! From a sketch's bytes to lines, and from lines to events.

use std::path::Path;
use std::str::Utf8Chunk;

use tacit_lab::links::{Choice, TextConfig};
use tacit_protocol::Packet;
use tacit_recording::time::LabTime;
use tacit_recording::{Device, Heard, Listener, decode};

use crate::serial::{self, Codec, Frames};
use crate::shared::Shared;
use crate::survey::{Arrival, Findings};
use crate::{LinkEvent, choice, foreign};

const MAX_LINE: usize = 4_096;

/// A line of fewer bytes does not show whether it is text.
const ENOUGH_TO_JUDGE: usize = 8;

const NOT_TEXT: &str =
    "bytes that are no line of text. Is --baud the speed in the sketch's Serial.begin?";

const MAY_BE_CUT: &str = "a first line, which may be cut";

/// Colours begin with an escape, and some sketches put a frame's ends around each line.
const CONTROLS_IN_TEXT: [char; 4] = ['\t', '\u{1b}', '\u{2}', '\u{3}'];

pub struct Lines {
    port: Device,
    choice: Choice,
    /// It outlasts the port, since a board that is plugged in again may not print its header again.
    listener: Shared<Listener>,
    /// These cover every line, whether the choice keeps it or not.
    findings: Shared<Findings>,
    /// Only to tell that the board has our firmware.
    frames: Frames,
    /// The bytes since the last line end.
    line: Vec<u8>,
    /// Whether the start of `line` is missing, as the first one's usually is.
    is_cut: bool,
}

impl Lines {
    pub fn new(
        config: &TextConfig,
        listener: Shared<Listener>,
        findings: Shared<Findings>,
    ) -> Self {
        let port = &config.serial.port;
        let name = Path::new(port).file_name().unwrap_or_default();
        Self {
            port: Device::new(port, &name.to_string_lossy()),
            choice: config.choice.clone(),
            listener,
            findings,
            frames: Frames::default(),
            line: Vec::new(),
            is_cut: true,
        }
    }

    fn end_line(&mut self, events: &mut Vec<LinkEvent>) {
        self.look_for_noise();
        let line = decode::unmarked_text(std::mem::take(&mut self.line));
        let now = LabTime::wall_clock();
        if std::mem::take(&mut self.is_cut) {
            self.listener.lock().hear_first_line(&line);
            let why = [LinkEvent::Refused(MAY_BE_CUT.to_owned())];
            self.findings
                .lock()
                .note(&Arrival::of_line(&line, now), &why);
        } else if line.contains(is_no_text) {
            events.push(LinkEvent::Refused(NOT_TEXT.to_owned()));
            self.pass_on(Heard::Chatter, &line, now, events);
        } else {
            let heard = self.listener.lock().hear_line(&self.port, &line, now);
            self.pass_on(heard, &line, now, events);
        }
    }

    /// Notes all that was heard, and gives the events that are chosen.
    fn pass_on(&self, heard: Heard, line: &str, now: LabTime, events: &mut Vec<LinkEvent>) {
        let mut new = foreign::events(heard, "", &self.port.name);
        self.findings
            .lock()
            .note(&Arrival::of_line(line, now), &new);
        let places = [self.port.address.as_str()];
        new.retain_mut(|event| choice::keeps(&self.choice, places.into_iter(), event));
        events.append(&mut new);
    }

    fn look_for_frames(&mut self, bytes: &[u8]) {
        let mut frames = Vec::new();
        self.frames.decode(bytes, &mut frames);
        self.findings.lock().has_tacit_frames |= frames.iter().any(serial::is_intact_packet);
    }

    /// A wrong speed gives bytes of which many are neither letters nor UTF-8.
    fn look_for_noise(&self) {
        if self.line.len() >= ENOUGH_TO_JUDGE {
            let odd_bytes = |chunk: Utf8Chunk| {
                chunk.invalid().len() + chunk.valid().matches(is_no_text).count()
            };
            let odd: usize = self.line.utf8_chunks().map(odd_bytes).sum();
            self.findings.lock().has_noise = odd > self.line.len() / 4;
        }
    }
}

fn is_no_text(letter: char) -> bool {
    letter.is_control() && !CONTROLS_IN_TEXT.contains(&letter)
}

impl Codec for Lines {
    fn decode(&mut self, bytes: &[u8], events: &mut Vec<LinkEvent>) {
        self.look_for_frames(bytes);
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
        // At a wrong speed, a line may never end.
        self.look_for_noise();
    }

    fn follow_up(&mut self, events: &mut Vec<LinkEvent>) -> Vec<u8> {
        let now = LabTime::wall_clock();
        let waited = self.listener.lock().pass_time(now);
        self.pass_on(Heard::Samples(waited), "", now, events);
        Vec::new()
    }

    fn encode(&mut self, _address: &str, _packet: &Packet, _output: &mut Vec<u8>) {}
}

#[cfg(test)]
mod tests {
    use tacit_recording::{Decoder, NamedValue};

    use super::*;
    use crate::text::BAUD;

    fn decoded(bytes: &[u8]) -> Vec<String> {
        let mut lines = Lines::new(
            &TextConfig::new(serial::config_for("/dev/ttyUSB0", BAUD)),
            Shared::new(Listener::new(Decoder::default())),
            Shared::default(),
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
