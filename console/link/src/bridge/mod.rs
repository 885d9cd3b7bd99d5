//! Joining serial and XBee nodes to a broker.
//!
//! While the console is within reach, it acknowledges the nodes itself. While it is not, the bridge
//! does, once the packet is on its disk. So a node neither loses a change nor spends its battery on
//! retries.

mod backlog;
mod error;
mod gateway;
mod pass;
mod port;
mod transport;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use backlog::{Backlog, Heard, Lifetime};
pub use error::{BacklogError, BridgeError};
use gateway::{Gateway, GatewayEvent};
pub use pass::Pass;

use port::{Port, ack_for, node_address};
use tacit_lab::links::LinkConfig;
use tacit_protocol::packet::{self, Sender};
use tacit_protocol::uplink::Uplink;
use tacit_protocol::{BoardId, Packet};
pub use transport::MqttTransport;

use crate::pauses::PauseWatch;
use crate::{Events, IfDown, LinkEvent, split_address};

/// A power cut during an outage loses the samples of this long at most, and no change.
const SYNC_EVERY: Duration = Duration::from_secs(1);

/// A bridge starts with its machine, perhaps before its ports and its network.
const IF_DOWN: IfDown = IfDown::KeepTrying;

enum Input {
    Port {
        position: usize,
        heard: Heard,
        event: LinkEvent,
    },
    Gateway(GatewayEvent),
}

/// Runs until `stop` is set. `show` gets a sentence whenever something changes.
pub fn run(
    pass: Pass,
    backlog_folder: &Path,
    links: &[LinkConfig],
    stop: &AtomicBool,
    show: &mut dyn FnMut(&str),
) -> Result<(), BridgeError> {
    let backlog = Backlog::open(backlog_folder, Lifetime::Durable)?;
    let (sender, inputs) = mpsc::channel();
    let ports = start_ports(links, &sender)?;

    let Pass { broker, identity } = pass;
    show(&format!(
        "Bridging to {} as {}.",
        broker.url, identity.device
    ));
    let gateway = Gateway::open(broker, identity, backlog, IF_DOWN, move |event| {
        // The bridge may have stopped.
        let _ = sender.send(Input::Gateway(event));
    })?;

    let mut bridge = Bridge {
        gateway,
        ports,
        last_news: "",
        last_trouble: String::new(),
        show,
    };
    bridge.check_clock();
    let mut last_check = Instant::now();
    while !stop.load(Ordering::Relaxed) {
        if let Ok(input) = inputs.recv_timeout(SYNC_EVERY.saturating_sub(last_check.elapsed())) {
            bridge.handle(input);
        }
        if last_check.elapsed() >= SYNC_EVERY {
            last_check = Instant::now();
            bridge.check_clock();
            bridge.check_console();
        }
    }
    bridge.gateway.sync().map_err(BridgeError::LastSync)
}

fn start_ports(
    links: &[LinkConfig],
    inputs: &mpsc::Sender<Input>,
) -> Result<Vec<Port>, BridgeError> {
    let pauses = PauseWatch::start()?;
    let mut ports = Vec::new();
    for (position, config) in links.iter().enumerate() {
        let inputs = inputs.clone();
        let pauses = pauses.clone();
        let events = Events::new(move |event| {
            let receipt = pauses.receipt();
            let heard = match receipt.paused_at {
                Some(_) => Heard::Unknown,
                None => Heard::AtUptime(receipt.read_at),
            };
            // The bridge may have stopped.
            let _ = inputs.send(Input::Port {
                position,
                heard,
                event,
            });
        });
        let link = crate::start_once(config, None, events, IF_DOWN)?;
        ports.push(Port::new(config.name(), link));
    }
    Ok(ports)
}

struct Bridge<'a> {
    gateway: Gateway,
    /// A node's address is its port's position, and then its address on that port.
    ports: Vec<Port>,
    /// What the user was last told of the console.
    last_news: &'static str,
    last_trouble: String,
    show: &'a mut dyn FnMut(&str),
}

impl Bridge<'_> {
    fn handle(&mut self, input: Input) {
        match input {
            Input::Port {
                position,
                heard,
                event,
            } => self.handle_port_event(position, heard, event),
            Input::Gateway(GatewayEvent::Command { address, packet }) => {
                self.deliver(&address, &packet);
            }
            Input::Gateway(GatewayEvent::Trouble(reason)) => self.show_trouble(reason),
        }
    }

    fn handle_port_event(&mut self, position: usize, heard: Heard, event: LinkEvent) {
        if let LinkEvent::Packet {
            address, packet, ..
        } = event
        {
            if let Err(error) = self.forward(position, heard, &address, &packet) {
                self.show_loss(&error);
            }
        } else if let Some(message) = self.ports[position].handle(event) {
            (self.show)(message);
        }
    }

    /// Hands the console's packet to the port of its node, or to all ports.
    fn deliver(&mut self, address: &str, packet: &Packet) {
        let (wanted_port, on_port) = split_address(address);
        for (position, port) in self.ports.iter_mut().enumerate() {
            if address.is_empty() || wanted_port.parse() == Ok(position) {
                port.link.send(on_port, packet);
            }
        }
    }

    fn forward(
        &mut self,
        position: usize,
        heard: Heard,
        on_port: &str,
        packet: &Packet,
    ) -> Result<(), BacklogError> {
        let address = node_address(position, on_port);
        if self.gateway.reaches_console() {
            return self.gateway.forward(heard, &address, packet);
        }

        // Noise is worth no disk, and a new board repeats itself until it is named.
        let Ok((sender, message)) = packet::decode::<Sender, Uplink>(packet) else {
            return Ok(());
        };
        if sender.node == BoardId::UNNAMED {
            return Ok(());
        }

        self.gateway.forward(heard, &address, packet)?;
        if message.wants_ack() {
            self.gateway.sync()?;
            self.ports[position].link.send(on_port, &ack_for(&sender));
        }
        Ok(())
    }

    fn check_clock(&mut self) {
        if let Err(error) = self.gateway.check_clock() {
            self.show_trouble(format!("the backlog cannot keep time ({error})"));
        }
    }

    fn check_console(&mut self) {
        let reaches_console = self.gateway.reaches_console();
        let news = if reaches_console {
            "The console is listening."
        } else if self.gateway.awaits_clock() {
            "Packets wait on disk until this machine's clock is set, for three minutes at most."
        } else {
            "The console is out of reach, so packets wait on disk."
        };
        if news != self.last_news {
            self.last_news = news;
            (self.show)(news);
            if reaches_console {
                self.last_trouble.clear();
            }
        }
        if !reaches_console && let Err(error) = self.gateway.sync() {
            self.show_loss(&error);
        }
    }

    fn show_loss(&mut self, error: &BacklogError) {
        self.show_trouble(format!(
            "samples are being lost, since the backlog takes no more ({error}). Free some space, \
             or start the console"
        ));
    }

    fn show_trouble(&mut self, reason: String) {
        if reason != self.last_trouble {
            (self.show)(&format!("Trouble: {reason}."));
            self.last_trouble = reason;
        }
    }
}
