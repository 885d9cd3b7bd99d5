//! Joining serial and XBee nodes to a broker.
//!
//! While the console is within reach, it acknowledges the nodes itself. While it is not, the bridge does,
//! once the packet is on its disk. So a node neither loses a change nor spends its battery on retries.

mod backlog;
mod gateway;
mod transport;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use backlog::Backlog;
use color_eyre::eyre::{Result, WrapErr, eyre};
use gateway::{Gateway, News};
use serde::{Deserialize, Serialize};
use tacit_lab::links::LinkConfig;
use tacit_lab::write_secret;
use tacit_net::envelope::MAX_ADDRESS;
use tacit_net::identity::Identity;
use tacit_protocol::downlink::{Ack, Query};
use tacit_protocol::packet::{self, Recipient, Sender};
use tacit_protocol::uplink::{Reason, Uplink};
use tacit_protocol::{BoardId, Packet};
use tacit_recording::time::LabTime;
pub use transport::MqttTransport;

use super::mqtt::Broker;
use super::{Events, IfDown, Link, LinkEvent};

/// A power cut during an outage loses the samples of this long at most, and no change.
const SYNC_EVERY: Duration = Duration::from_secs(1);

/// The file that lets one bridge speak to one lab.
#[derive(Serialize, Deserialize)]
pub struct Pass {
    pub broker: Broker,
    pub identity: Identity,
}

impl Pass {
    pub fn write(&self, path: &Path) -> Result<()> {
        write_secret(&std::path::absolute(path)?, &serde_json::to_vec(self)?)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let next = "Make one in the lab with `tacit provision --bridge FILE`, and copy it here";
        let bytes = std::fs::read(path)
            .map_err(|error| eyre!("cannot read {} ({error}). {next}", path.display()))?;
        // The parser's own error might quote a secret.
        serde_json::from_slice(&bytes)
            .map_err(|_| eyre!("{} is no bridge's file. {next}", path.display()))
    }
}

enum Input {
    Link(usize, LabTime, LinkEvent),
    Gateway(News),
}

impl From<News> for Input {
    fn from(news: News) -> Self {
        Self::Gateway(news)
    }
}

const MAX_REFUSALS: usize = 32;

struct Port {
    name: String,
    link: Box<dyn Link>,
    /// What was last said of it.
    state: String,
    /// Each is said once, since they repeat.
    refusals: Vec<String>,
}

struct Bridge<'a> {
    gateway: Gateway,
    /// A node's address is its port's position, and then its address on that port.
    ports: Vec<Port>,
    trouble: String,
    tell: &'a mut dyn FnMut(&str),
}

/// Runs until `stop` is set. `tell` gets a sentence whenever something changes.
pub fn run(
    Pass { broker, identity }: Pass,
    folder: &Path,
    links: &[LinkConfig],
    stop: &AtomicBool,
    tell: &mut dyn FnMut(&str),
) -> Result<()> {
    let (backlog, (sender, inputs)) = (Backlog::open(folder, true)?, mpsc::channel());
    let mut ports = Vec::new();
    for (position, config) in links.iter().enumerate() {
        let sender = sender.clone();
        let events = Events::new(move |event| {
            drop(sender.send(Input::Link(position, LabTime::wall_clock(), event)))
        });
        // A bridge starts with its machine, perhaps before its ports and its network.
        let link = crate::start_in(config, None, events, IfDown::KeepTrying)?;
        ports.push(Port {
            name: config.name(),
            link,
            state: String::new(),
            refusals: Vec::new(),
        });
    }
    tell(&format!(
        "Bridging to {} as {}.",
        broker.url, identity.device
    ));
    let gateway = Gateway::open(broker, identity, backlog, IfDown::KeepTrying, sender)?;
    let mut bridge = Bridge {
        gateway,
        ports,
        trouble: String::new(),
        tell,
    };
    let (mut checked, mut was_through) = (Instant::now(), None);
    while !stop.load(Ordering::Relaxed) {
        match inputs.recv_timeout(SYNC_EVERY.saturating_sub(checked.elapsed())) {
            Ok(Input::Link(port, time, event)) => bridge.take(port, time, event),
            Ok(Input::Gateway(News::Command(address, packet))) => bridge.deliver(&address, &packet),
            Ok(Input::Gateway(News::Trouble(why))) => bridge.complain(why),
            Err(_) => {}
        }
        if checked.elapsed() >= SYNC_EVERY {
            checked = Instant::now();
            let is_through = bridge.gateway.is_through();
            if was_through.replace(is_through) != Some(is_through) {
                bridge.note_reach(is_through);
            }
            if !is_through && let Err(error) = bridge.gateway.sync() {
                bridge.complain(cannot_hold(&error));
            }
        }
    }
    bridge
        .gateway
        .sync()
        .wrap_err("the last packets could not be saved")
}

fn cannot_hold(error: &std::io::Error) -> String {
    format!(
        "samples are being lost, since the backlog takes no more ({error}). Free some space, or start the console"
    )
}

impl Bridge<'_> {
    fn complain(&mut self, why: String) {
        if why != self.trouble {
            (self.tell)(&format!("Trouble: {why}."));
            self.trouble = why;
        }
    }

    fn note_reach(&mut self, is_through: bool) {
        if is_through {
            self.trouble.clear();
        }
        (self.tell)(if is_through {
            "The console is listening."
        } else {
            "The console is out of reach, so packets wait on disk."
        });
    }

    fn deliver(&mut self, address: &str, packet: &Packet) {
        let (port, behind) = address.split_once('/').unwrap_or((address, ""));
        for (position, Port { link, .. }) in self.ports.iter_mut().enumerate() {
            if address.is_empty() || port.parse() == Ok(position) {
                link.send(behind, packet);
            }
        }
    }

    fn take(&mut self, position: usize, time: LabTime, event: LinkEvent) {
        let port = &mut self.ports[position];
        let state = match event {
            LinkEvent::Packet {
                address, packet, ..
            } => {
                return self.forward(position, time, &address, &packet);
            }
            LinkEvent::Up => {
                port.link.send(
                    "",
                    &packet::encode(
                        &Recipient {
                            node: BoardId::UNNAMED,
                        },
                        &Query { report: true },
                    ),
                );
                format!("Listening on {}.", port.name)
            }
            LinkEvent::Down(why) => format!("Trouble: {why}."),
            LinkEvent::Refused(why)
                if port.refusals.len() < MAX_REFUSALS && !port.refusals.contains(&why) =>
            {
                let said = format!("Trouble on {}: {why}.", port.name);
                port.refusals.push(why);
                said
            }
            _ => return,
        };
        if state != port.state {
            (self.tell)(&state);
            port.state = state;
        }
    }

    fn forward(&mut self, port: usize, time: LabTime, behind: &str, packet: &Packet) {
        let mut address = format!("{port}/{behind}");
        address.truncate(
            address
                .trim_end_matches('/')
                .floor_char_boundary(MAX_ADDRESS),
        );
        let decoded = packet::decode(packet).ok();
        let is_cut_off = !self.gateway.is_through();
        // A new board repeats itself until it is named, and noise is worth no disk.
        if is_cut_off
            && decoded
                .as_ref()
                .is_none_or(|(Sender { node, .. }, _)| *node == BoardId::UNNAMED)
        {
            return;
        }
        let mut held = self.gateway.forward(Some(time), &address, packet);
        if let Some((
            Sender {
                node,
                boot,
                sequence,
            },
            message,
        )) = decoded.filter(|_| is_cut_off)
            && awaits_ack(&message)
        {
            held = held.and_then(|()| self.gateway.sync());
            if held.is_ok() {
                let ack = packet::encode(
                    &Recipient { node },
                    &Ack {
                        boot,
                        sequence,
                        more: false,
                    },
                );
                self.ports[port].link.send(behind, &ack);
            }
        }
        if let Err(error) = held {
            self.complain(cannot_hold(&error));
        }
    }
}

fn awaits_ack(message: &Uplink) -> bool {
    match message {
        Uplink::Sample(sample) => sample.stamp.reason != Reason::Stream,
        Uplink::Report(_) | Uplink::Centre(_) => true,
        _ => false,
    }
}
