//! A first word with a board that has just been flashed.

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, eyre};
use tacit_link::serial::{self, Frames};
use tacit_link::{Events, IfDown, Link, LinkEvent};
use tacit_protocol::BoardId;
use tacit_protocol::downlink::{Describe, Query};
use tacit_protocol::packet::{self, Message, Recipient, Sender};
use tacit_protocol::uplink::Uplink;

/// A boot loader, the search for sensors and a first sample take under ten seconds.
const PATIENCE: Duration = Duration::from_secs(30);
const ASK_EVERY: Duration = Duration::from_secs(1);

/// The names of the channels of the node on `port`.
pub fn channels(port: &str) -> Result<Vec<String>> {
    let (heard, events) = mpsc::channel();
    let config = tacit_link::serial::config_for(port, tacit_protocol::frame::BAUD);
    // An ESP32's port vanishes for a moment when it restarts.
    let link = serial::start(
        &config,
        Frames::default,
        Events::new(move |event| drop(heard.send(event))),
        IfDown::KeepTrying,
    )?;
    Conversation { link, events }.channels().ok_or_else(|| {
        eyre!("the firmware is written, but the node does not answer. Check that --board names its clock: an 8 MHz board needs pro-mini-8mhz")
    })
}

struct Conversation {
    link: Box<dyn Link>,
    events: Receiver<LinkEvent>,
}

impl Conversation {
    fn channels(&mut self) -> Option<Vec<String>> {
        let status = self.ask(
            BoardId::UNNAMED,
            &Query { report: false },
            |reply| match reply {
                Uplink::Status(status) => Some(status),
                _ => None,
            },
        )?;
        let name = |position| {
            self.ask(
                status.settings.node,
                &Describe { position },
                |reply| match reply {
                    Uplink::Description(reply) if reply.position == position => {
                        Some(reply.channel.name.to_string())
                    }
                    _ => None,
                },
            )
        };
        (0..status.channels).map(name).collect()
    }

    fn ask<T>(
        &mut self,
        node: BoardId,
        command: &impl Message,
        pick: impl Fn(Uplink) -> Option<T>,
    ) -> Option<T> {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            self.link
                .send("", &packet::encode(&Recipient { node }, command));
            let again = Instant::now() + ASK_EVERY;
            while let Some(wait) = again.checked_duration_since(Instant::now()) {
                match self.events.recv_timeout(wait) {
                    Ok(LinkEvent::Packet { packet, .. }) => {
                        let reply = packet::decode::<Sender, _>(&packet)
                            .ok()
                            .and_then(|(_, reply)| pick(reply));
                        if reply.is_some() {
                            return reply;
                        }
                    }
                    Err(mpsc::RecvTimeoutError::Disconnected) => return None,
                    _ => {}
                }
            }
        }
        None
    }
}
