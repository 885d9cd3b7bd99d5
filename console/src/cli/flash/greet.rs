//! A first word with a board that has just been flashed.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use color_eyre::eyre::Result;
use tacit_lab::links::SerialConfig;
use tacit_link::serial::{self, Frames};
use tacit_link::{Events, IfDown, Link, LinkEvent};
use tacit_protocol::BoardId;
use tacit_protocol::downlink::{Describe, Query};
use tacit_protocol::packet::{self, Message, Recipient, Sender};
use tacit_protocol::uplink::Uplink;

/// A boot loader, the search for sensors and a first sample take under ten seconds.
const PATIENCE: Duration = Duration::from_secs(30);
const ASK_EVERY: Duration = Duration::from_secs(1);

/// A serial line has one node, which needs no address.
const NO_ADDRESS: &str = "";

/// What the node on `port` measures, or `None` if it does not answer.
pub fn channel_names(port: &SerialConfig) -> Result<Option<Vec<String>>> {
    Ok(Conversation::open(port)?.channel_names())
}

struct Conversation {
    link: Box<dyn Link>,
    events: Receiver<LinkEvent>,
}

impl Conversation {
    fn open(port: &SerialConfig) -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let link = serial::start(
            port,
            Frames::default,
            Events::new(move |event| drop(sender.send(event))),
            // An ESP32's port vanishes for a moment when it restarts.
            IfDown::KeepTrying,
        )?;
        Ok(Self { link, events })
    }

    fn channel_names(&mut self) -> Option<Vec<String>> {
        let query = Query { report: false };
        let status = self.ask(BoardId::UNNAMED, &query, |reply| match reply {
            Uplink::Status(status) => Some(status),
            _ => None,
        })?;
        (0..status.channels)
            .map(|position| self.channel_name(status.settings.node, position))
            .collect()
    }

    fn channel_name(&mut self, node: BoardId, position: u8) -> Option<String> {
        self.ask(node, &Describe { position }, |reply| match reply {
            Uplink::Description(description) if description.position == position => {
                Some(description.channel.name.to_string())
            }
            _ => None,
        })
    }

    /// Repeats `command` until `read_answer` takes a reply for its answer, or patience runs out.
    fn ask<T>(
        &mut self,
        node: BoardId,
        command: &impl Message,
        read_answer: impl Fn(Uplink) -> Option<T>,
    ) -> Option<T> {
        let question = packet::encode(&Recipient { node }, command);
        let deadline = Instant::now() + PATIENCE;
        let mut next_ask = Instant::now();
        while Instant::now() < deadline {
            if Instant::now() >= next_ask {
                self.link.send(NO_ADDRESS, &question);
                next_ask = Instant::now() + ASK_EVERY;
            }
            let wait = next_ask.saturating_duration_since(Instant::now());
            match self.events.recv_timeout(wait) {
                Ok(LinkEvent::Packet { packet, .. }) => {
                    if let Ok((_, reply)) = packet::decode::<Sender, _>(&packet)
                        && let Some(answer) = read_answer(reply)
                    {
                        return Some(answer);
                    }
                }
                Ok(_) | Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return None,
            }
        }
        None
    }
}
