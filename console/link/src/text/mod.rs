//! Sketches that print their readings on a serial port.

mod lines;

use lines::Lines;
use tacit_lab::Lab;
use tacit_lab::links::TextConfig;
use tacit_protocol::Packet;
use tacit_recording::time::LabTime;
use tacit_recording::{Decoder, Device, Heard, Listener};

use crate::shared::Shared;
use crate::survey::Findings;
use crate::{Events, IfDown, Link, LinkError, foreign, serial};

/// What Edge Impulse's forwarder and most sketches use.
pub const BAUD: u32 = 115_200;

const MOST_COLUMNS: usize = 64;

pub(crate) fn start(
    config: &TextConfig,
    lab: Option<&Lab>,
    events: Events,
    if_down: IfDown,
) -> Result<Box<dyn Link>, LinkError> {
    let mut listener = foreign::listener(lab, config.family.as_deref(), |source| {
        Some(source).filter(|source| config.has_source(source))
    })?;
    let mut nodes = lab.iter().flat_map(|lab| &lab.roster.nodes);
    let knows_header = nodes.any(|node| {
        let source = node.source.as_ref();
        source.is_some_and(|source| config.has_source(source)) && !node.columns.is_empty()
    });
    if !knows_header && !config.columns.is_empty() {
        listener.recall(&config.serial.port, &[], &config.columns);
    }

    let listener = Shared::new(listener);
    let findings = Shared::new(Findings::default());
    let new_codec = {
        let config = config.clone();
        let findings = findings.clone();
        move || Lines::new(&config, listener.clone(), findings.clone())
    };
    let port = serial::start(&config.serial, new_codec, events, if_down)?;
    Ok(Box::new(TextLink {
        _port: port,
        findings,
    }))
}

/// The names in `line`, if the decoder would take it for the header of a row that came next.
pub(crate) fn header_in(line: &str) -> Option<Vec<String>> {
    (1..=MOST_COLUMNS).find_map(|count| {
        let mut listener = Listener::new(Decoder::default());
        listener.hear_first_line(line);
        let row = vec!["0"; count].join(",");
        match listener.hear_line(&Device::new("", ""), &row, LabTime::wall_clock()) {
            Heard::Samples(samples) => Some(samples.first()?.columns.as_ref()?.to_vec()),
            _ => None,
        }
    })
}

struct TextLink {
    _port: Box<dyn Link>,
    findings: Shared<Findings>,
}

impl Link for TextLink {
    /// A sketch takes no commands.
    fn send(&mut self, _address: &str, _packet: &Packet) {}

    fn findings(&self) -> Option<Findings> {
        Some(self.findings.lock().clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_known_before_its_first_row() {
        assert_eq!(header_in("temp\thum\tlux").unwrap(), ["temp", "hum", "lux"]);
        assert_eq!(header_in("Starting, please wait"), None);
    }
}
