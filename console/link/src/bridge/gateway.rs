//! A device that speaks for many nodes, and gets each of their packets to the console once and in order.

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use color_eyre::eyre::Result;
use rumqttc::{LastWill, QoS};
use tacit_net::envelope::{Body, Place};
use tacit_net::identity::{Identity, Topic};
use tacit_net::session::DeviceSession;
use tacit_protocol::Packet;
use tacit_recording::time::LabTime;

use super::backlog::Backlog;
use crate::mqtt::{Broker, Connection, Heard, Listener, Outbox, secrets};
use crate::{IfDown, lock};

/// Packets under way at once. Mosquitto drops what passes 1,000 in a client's queue.
const WINDOW: usize = 900;

/// A receipt takes half a second at most, and a node sends again after one.
const OVERDUE: Duration = Duration::from_millis(900);

/// How often a gateway that hears nothing says hello.
const HELLO_EVERY: Duration = Duration::from_secs(2);

pub enum News {
    /// For the node at this address, or for all if it is empty.
    Command(String, Packet),
    /// With the cause and the next step.
    Trouble(String),
}

pub struct Gateway {
    state: Arc<Mutex<State>>,
    connection: Connection,
}

struct State {
    identity: Identity,
    up_topic: Topic,
    session: DeviceSession,
    backlog: Backlog,
    /// The next index to send, and the first that the console has not saved.
    next: u64,
    saved: u64,
    /// Sent in this session, and not yet in a receipt.
    under_way: VecDeque<(u64, Instant)>,
    greeted: Instant,
    tell: Box<dyn Fn(News) + Send>,
}

impl Gateway {
    pub fn open<T: From<News> + Send + 'static>(
        broker: Broker,
        identity: Identity,
        backlog: Backlog,
        if_down: IfDown,
        news: Sender<T>,
    ) -> Result<Self> {
        let filters = [
            identity.down_topic().to_string(),
            identity.lab.call_topic().to_string(),
        ];
        let state = Arc::new(Mutex::new(State {
            up_topic: identity.up_topic(),
            session: DeviceSession::new(&identity.key, secrets::random()?),
            identity,
            backlog,
            next: 0,
            saved: 0,
            under_way: VecDeque::new(),
            greeted: Instant::now(),
            tell: Box::new(move |item| drop(news.send(item.into()))),
        }));
        Ok(Self {
            connection: Connection::open(broker, &filters, if_down, Arc::clone(&state))?,
            state,
        })
    }

    /// Whether the console is taking packets as they come.
    pub fn is_through(&self) -> bool {
        let state = lock(&self.state);
        state.session.is_welcome() && !state.is_overdue()
    }

    /// How many packets the console has yet to save.
    pub fn unsaved(&self) -> u64 {
        let state = lock(&self.state);
        state.backlog.count_from(state.saved)
    }

    pub fn forward(&self, time: Option<LabTime>, address: &str, packet: &[u8]) -> io::Result<()> {
        let mut state = lock(&self.state);
        state.backlog.push(time, address, packet)?;
        state.send_more(self.connection.outbox())
    }

    /// Returns once all that was forwarded would outlast a power cut.
    pub fn sync(&self) -> io::Result<()> {
        lock(&self.state).backlog.sync()
    }
}

impl State {
    fn is_overdue(&self) -> bool {
        self.under_way
            .front()
            .is_some_and(|(_, sent)| sent.elapsed() > OVERDUE)
    }

    fn say(&mut self, body: Body, outbox: &Outbox) {
        outbox.publish(&self.up_topic, &self.session.close(body), false);
    }

    fn greet(&mut self, outbox: &Outbox) {
        self.greeted = Instant::now();
        self.say(Body::Hello, outbox);
    }

    fn send_more(&mut self, outbox: &Outbox) -> io::Result<()> {
        // What waits in the backlog ages by the gateway's clock, and what waits in the broker does not.
        while self.session.is_welcome()
            && self.under_way.len() < WINDOW
            && !self.is_overdue()
            && let Some(record) = self.backlog.read(self.next, LabTime::wall_clock())?
        {
            let (address, packet, age_ms) = (&*record.address, &*record.packet, record.age_ms);
            let place = Some(Place {
                backlog: self.backlog.id,
                index: record.index,
            });
            self.say(
                Body::Uplink {
                    address,
                    packet,
                    age_ms,
                    place,
                },
                outbox,
            );
            self.under_way.push_back((record.index, Instant::now()));
            self.next = record.index + 1;
        }
        Ok(())
    }

    fn take(&mut self, envelope: &[u8], outbox: &Outbox) -> io::Result<()> {
        match self.session.open(envelope) {
            Ok(Some(Body::Welcome)) => {
                self.next = self.saved;
                self.under_way.clear();
                self.greet(outbox);
            }
            Ok(Some(Body::Receipt { received, saved })) if received.backlog == self.backlog.id => {
                self.under_way.retain(|&(index, _)| index >= received.index);
                (self.next, self.saved) = (self.next.max(received.index), self.saved.max(saved));
                self.backlog.discard_before(saved)?;
            }
            Ok(Some(Body::Downlink { address, packet })) => {
                if let Ok(packet) = Packet::from_slice(packet) {
                    (self.tell)(News::Command(address.to_owned(), packet));
                }
            }
            _ => {}
        }
        self.send_more(outbox)
    }
}

impl Listener for Arc<Mutex<State>> {
    fn will(&mut self) -> Option<LastWill> {
        let state = lock(self);
        Some(LastWill::new(
            &*state.up_topic,
            &*state.session.will(),
            QoS::AtMostOnce,
            false,
        ))
    }

    fn hear(&mut self, heard: Heard, outbox: &Outbox) {
        let state = &mut *lock(self);
        match heard {
            Heard::Up => state.greet(outbox),
            Heard::Down(why) => {
                state.session = DeviceSession::new(&state.identity.key, state.session.nonce());
                (state.tell)(News::Trouble(why));
            }
            Heard::Message(message) if message.payload.is_empty() => state.greet(outbox),
            Heard::Message(message) => {
                if let Err(error) = state.take(&message.payload, outbox) {
                    (state.tell)(News::Trouble(format!("cannot read the backlog ({error})")));
                }
            }
            Heard::Lull | Heard::Oversized(_) => {
                if (!state.session.is_welcome() || state.is_overdue())
                    && state.greeted.elapsed() > HELLO_EVERY
                {
                    state.greet(outbox);
                }
            }
        }
    }
}
