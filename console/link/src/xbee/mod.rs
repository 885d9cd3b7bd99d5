//! Nodes behind an XBee coordinator on a serial port.

mod coordinator;
mod signal;

use std::io::{ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use coordinator::Coordinator;
use tacit_lab::links::{ApiMode, SerialConfig, XbeeConfig};
use tacit_protocol::xbee::Mode;

use crate::ports::{self, PortError};
use crate::serial::{self, Codec};
use crate::{Events, IfDown, Link};

/// A radio answers within milliseconds, unless opening its port has reset it.
const ANSWER_WITHIN: Duration = Duration::from_secs(5);
const ASK_EVERY: Duration = Duration::from_millis(250);

pub fn start(
    config: &XbeeConfig,
    events: Events,
    if_down: IfDown,
) -> Result<Box<dyn Link>, PortError> {
    let mode = config.mode.map(|mode| match mode {
        ApiMode::Ap1 => Mode::Plain,
        ApiMode::Ap2 => Mode::Escaped,
    });
    if if_down == IfDown::Fail && mode.is_none() {
        check_radio_answers(&config.serial)?;
    }
    let new_codec = move || Coordinator::new(mode);
    serial::start(&config.serial, new_codec, events, if_down)
}

/// A radio as it leaves the factory is silent, which would look like a network without nodes.
fn check_radio_answers(config: &SerialConfig) -> Result<(), PortError> {
    let mut port = ports::open(&config.port, config.baud, ASK_EVERY)?;
    let mut coordinator = Coordinator::new(None);
    let question = coordinator.greeting();
    let start = Instant::now();
    port.write_all(&question)?;

    let mut answer = [0; 256];
    while !coordinator.knows_mode() {
        if start.elapsed() > ANSWER_WITHIN {
            return Err(PortError::NoXbee {
                path: config.port.clone(),
                baud: config.baud,
            });
        }
        match port.read(&mut answer) {
            Ok(count) => coordinator.decode(&answer[..count], &mut Vec::new()),
            Err(error) if error.kind() == ErrorKind::TimedOut => port.write_all(&question)?,
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}
