//! A device that speaks for many nodes, and gets each of their packets to the console once and in
//! order.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use rumqttc::{LastWill, QoS};
use tacit_lab::machine_clock;
use tacit_net::envelope::{BacklogPosition, Body, Contents};
use tacit_net::identity::{Identity, Topic};
use tacit_net::session::DeviceSession;
use tacit_protocol::Packet;

use super::backlog::{Age, Backlog, BootTime, Heard, WaitingPacket};
use super::error::BacklogError;
use crate::mqtt::{
    Broker, BrokerError, Connection, ConnectionEvent, ConnectionHandler, Outbox, secrets,
};
use crate::shared::Shared;
use crate::{IfDown, Waited};

/// Mosquitto drops what passes 1,000 in a client's queue.
const MAX_UNDER_WAY: usize = 900;

/// A receipt takes half a second at most, and a node sends again after one.
const RECEIPT_OVERDUE: Duration = Duration::from_millis(900);

/// How often a gateway that hears nothing says hello.
const HELLO_EVERY: Duration = Duration::from_secs(2);

pub enum GatewayEvent {
    /// For the node at `address`, or for all if that is empty.
    Command { address: String, packet: Packet },
    /// With the cause and the next step.
    Trouble(String),
}

pub struct Gateway {
    state: Shared<State>,
    connection: Connection,
}

impl Gateway {
    pub fn open(
        broker: Broker,
        identity: Identity,
        backlog: Backlog,
        if_down: IfDown,
        emit: impl Fn(GatewayEvent) + Send + 'static,
    ) -> Result<Self, BrokerError> {
        let filters = [
            identity.down_topic().to_string(),
            identity.lab.call_topic().to_string(),
        ];
        let state = Shared::new(State {
            up_topic: identity.up_topic(),
            session: DeviceSession::new(&identity.key, secrets::random()?),
            identity,
            backlog,
            next_to_send: 0,
            first_unsaved: 0,
            under_way: VecDeque::new(),
            last_hello: Instant::now(),
            awaits_clock: false,
            emit: Box::new(emit),
        });
        let connection = Connection::open(broker, &filters, if_down, state.clone())?;
        Ok(Self { state, connection })
    }

    /// Whether the console is taking packets as they come.
    pub fn reaches_console(&self) -> bool {
        self.state.lock().reaches_console()
    }

    /// How many packets the console has yet to save.
    pub fn unsaved(&self) -> u64 {
        let state = self.state.lock();
        state.backlog.count_from(state.first_unsaved)
    }

    pub fn forward(&self, heard: Heard, address: &str, packet: &[u8]) -> Result<(), BacklogError> {
        let mut state = self.state.lock();
        state.backlog.push(heard, address, packet)?;
        state.send_backlog(self.connection.outbox())
    }

    pub fn awaits_clock(&self) -> bool {
        self.state.lock().awaits_clock
    }

    /// Looks whether the machine's clock has been set, and sends what waited for that.
    pub fn check_clock(&self) -> Result<(), BacklogError> {
        let mut state = self.state.lock();
        let noted = state.backlog.note_clock(BootTime::read());
        state.send_backlog(self.connection.outbox()).and(noted)
    }

    /// Returns once all that was forwarded would outlast a power cut.
    pub fn sync(&self) -> Result<(), BacklogError> {
        self.state.lock().backlog.sync()
    }
}

struct State {
    identity: Identity,
    up_topic: Topic,
    session: DeviceSession,
    backlog: Backlog,
    next_to_send: u64,
    first_unsaved: u64,
    /// Sent in this session, and not yet in a receipt.
    under_way: VecDeque<SentPacket>,
    last_hello: Instant,
    /// Whether the next packet is held back until its age is known.
    awaits_clock: bool,
    emit: Box<dyn Fn(GatewayEvent) + Send>,
}

struct SentPacket {
    index: u64,
    sent_at: Instant,
}

impl State {
    fn reaches_console(&self) -> bool {
        self.is_answered() && !self.awaits_clock
    }

    fn is_answered(&self) -> bool {
        let oldest = self.under_way.front();
        let is_overdue = oldest.is_some_and(|packet| packet.sent_at.elapsed() > RECEIPT_OVERDUE);
        self.session.is_established() && !is_overdue
    }

    fn send(&mut self, body: Body, outbox: &Outbox) {
        outbox.publish(&self.up_topic, &self.session.seal(body));
    }

    fn say_hello(&mut self, outbox: &Outbox) {
        self.last_hello = Instant::now();
        self.send(Body::Hello, outbox);
    }

    fn send_backlog(&mut self, outbox: &Outbox) -> Result<(), BacklogError> {
        // What waits in the backlog ages by the gateway's clock, and what waits in the broker does
        // not.
        while self.is_answered()
            && self.under_way.len() < MAX_UNDER_WAY
            && let Some(waiting) = self
                .backlog
                .read(self.next_to_send, machine_clock::uptime())?
        {
            let Age::Final(waited) = waiting.age else {
                self.awaits_clock = true;
                return Ok(());
            };
            self.send_uplink(&waiting, waited, outbox);
        }
        self.awaits_clock = false;
        Ok(())
    }

    fn send_uplink(&mut self, waiting: &WaitingPacket, waited: Waited, outbox: &Outbox) {
        let index = waiting.index;
        let backlog = self.backlog.id;
        let uplink = Body::Uplink {
            address: &waiting.address,
            packet: &waiting.packet,
            age_ms: match waited {
                Waited::For(length) => u64::try_from(length.0).ok(),
                Waited::Unknown => None,
            },
            position: Some(BacklogPosition { backlog, index }),
        };
        self.send(uplink, outbox);

        let sent_at = Instant::now();
        self.under_way.push_back(SentPacket { index, sent_at });
        self.next_to_send = index + 1;
    }

    fn receive(&mut self, envelope: &[u8], outbox: &Outbox) -> Result<(), BacklogError> {
        let mut contents = Contents::EMPTY;
        match self.session.receive(envelope, &mut contents) {
            Ok(Some(Body::Welcome)) => {
                self.next_to_send = self.first_unsaved;
                self.under_way.clear();
                self.say_hello(outbox);
            }
            Ok(Some(Body::Receipt { received, saved })) if received.backlog == self.backlog.id => {
                self.under_way.retain(|sent| sent.index >= received.index);
                self.next_to_send = self.next_to_send.max(received.index);
                self.first_unsaved = self.first_unsaved.max(saved);
                self.backlog.discard_before(saved)?;
            }
            Ok(Some(Body::Downlink { address, packet })) => {
                if let Ok(packet) = Packet::from_slice(packet) {
                    let address = address.to_owned();
                    (self.emit)(GatewayEvent::Command { address, packet });
                }
            }
            _ => {}
        }
        self.send_backlog(outbox)
    }
}

impl ConnectionHandler for Shared<State> {
    fn will(&mut self) -> Option<LastWill> {
        let state = self.lock();
        let envelope = state.session.will();
        let retain = false;
        Some(LastWill::new(
            state.up_topic.as_str(),
            envelope.as_slice(),
            QoS::AtMostOnce,
            retain,
        ))
    }

    fn handle(&mut self, event: ConnectionEvent, outbox: &Outbox) {
        let mut state = self.lock();
        match event {
            ConnectionEvent::Up => state.say_hello(outbox),
            ConnectionEvent::Down(reason) => {
                state.session = DeviceSession::new(&state.identity.key, state.session.nonce());
                (state.emit)(GatewayEvent::Trouble(reason));
            }
            // A console that has connected asks devices to speak.
            ConnectionEvent::Message(message) if message.payload.is_empty() => {
                state.say_hello(outbox);
            }
            ConnectionEvent::Message(message) => {
                if let Err(error) = state.receive(&message.payload, outbox) {
                    let reason = format!("cannot read the backlog ({error})");
                    (state.emit)(GatewayEvent::Trouble(reason));
                }
            }
            ConnectionEvent::Idle | ConnectionEvent::Oversized(_) => {
                if !state.is_answered() && state.last_hello.elapsed() > HELLO_EVERY {
                    state.say_hello(outbox);
                }
            }
        }
    }
}
