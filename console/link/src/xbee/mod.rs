//! Nodes behind an XBee coordinator on a serial port.

mod coordinator;

use std::io::{ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, bail};
use coordinator::Coordinator;
use tacit_lab::links::{ApiMode, SerialConfig, XbeeConfig};
use tacit_protocol::xbee::Mode;

use super::serial::{self, Codec};
use super::{Events, IfDown, Link, ports};

/// A radio answers within milliseconds, unless opening its port has reset it.
const ANSWER_WITHIN: Duration = Duration::from_secs(5);
const ASK_EVERY: Duration = Duration::from_millis(250);

pub fn start(config: &XbeeConfig, events: Events, if_down: IfDown) -> Result<Box<dyn Link>> {
    let mode = config.mode.map(|mode| {
        if mode == ApiMode::Ap1 {
            Mode::Plain
        } else {
            Mode::Escaped
        }
    });
    if if_down == IfDown::Fail && mode.is_none() {
        check_radio(&config.serial)?;
    }
    serial::start(
        &config.serial,
        move || Coordinator::new(mode),
        events,
        if_down,
    )
}

/// A radio as it leaves the factory is silent, which would look like a network without nodes.
fn check_radio(
    SerialConfig {
        port: path, baud, ..
    }: &SerialConfig,
) -> Result<()> {
    let (mut port, mut coordinator) =
        (ports::open(path, *baud, ASK_EVERY)?, Coordinator::new(None));
    let (start, mut question, mut answer) = (Instant::now(), Vec::new(), [0; 256]);
    coordinator.greet(&mut question);
    port.write_all(&question)?;
    while !coordinator.knows_mode() {
        if start.elapsed() > ANSWER_WITHIN {
            bail!(
                "no XBee in API mode answers on {path} at {baud} baud. Set its AP to 1 or 2 and its BD to 5 (38400) \
                 as in docs/hardware.md, or give its speed with --baud"
            );
        }
        match port.read(&mut answer) {
            Err(error) if error.kind() == ErrorKind::TimedOut => port.write_all(&question)?,
            count => coordinator.decode(&answer[..count?], &mut drop),
        }
    }
    Ok(())
}
