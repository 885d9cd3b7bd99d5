//! Carrying packets to and from the console, for as long as one connection to the broker lasts.

use embassy_futures::select::{Either3, select3};
use embassy_time::{Duration, Instant, Timer};
use embedded_io_async::{Read, Write};
use minimq::{Connection, Publication, TopicFilter};
use tacit_protocol::{Packet, Vitals};

use super::SignalMeter;
use super::shared::Shared;
use crate::cipher::Envelope;
use crate::envelope::{Body, Contents};
use crate::identity::Identity;
use crate::provision::Stage;
use crate::session::DeviceSession;

/// The console calls when it connects, so this is only in case that or a welcome was lost.
const HELLO_INTERVAL: Duration = Duration::from_secs(5);

/// Whatever the cause, the cure is to connect again.
pub struct ConnectionLost;

/// Returns when the connection has ended.
pub async fn run(
    connection: &mut Connection<'_, '_, impl Read + Write>,
    session: DeviceSession,
    identity: &Identity,
    meter: &dyn SignalMeter,
    shared: &Shared<'_>,
) -> Result<(), ConnectionLost> {
    subscribe(connection, identity).await?;
    let up_topic = identity.up_topic();
    let mut conversation = Conversation {
        session,
        meter,
        shared,
        owes_hello: true,
        last_hello: Instant::now(),
    };

    loop {
        while let Some(envelope) = conversation.next_to_send() {
            let publication = Publication::bytes(&up_topic, &envelope);
            let published = connection.publish(publication).await;
            published.map_err(|_| ConnectionLost)?;
        }
        if shared.is_leaving.get() {
            return connection.disconnect().await.map_err(|_| ConnectionLost);
        }

        let event = select3(
            connection.recv(),
            shared.wake_radio.wait(),
            Timer::after(HELLO_INTERVAL),
        );
        match event.await {
            Either3::First(Ok(message)) => conversation.receive(message.payload()),
            Either3::First(Err(_)) => return Err(ConnectionLost),
            Either3::Second(()) | Either3::Third(()) => {}
        }
    }
}

async fn subscribe(
    connection: &mut Connection<'_, '_, impl Read + Write>,
    identity: &Identity,
) -> Result<(), ConnectionLost> {
    let down_topic = identity.down_topic();
    let call_topic = identity.lab.call_topic();
    let filters = [TopicFilter::new(&down_topic), TopicFilter::new(&call_topic)];
    match connection.subscribe(&filters, &[]).await {
        Ok(_) => Ok(()),
        Err(_) => Err(ConnectionLost),
    }
}

/// What to say and what to make of an answer, apart from any I/O.
struct Conversation<'a, 'kept> {
    session: DeviceSession,
    meter: &'a dyn SignalMeter,
    shared: &'a Shared<'kept>,
    owes_hello: bool,
    last_hello: Instant,
}

impl Conversation<'_, '_> {
    fn next_to_send(&mut self) -> Option<Envelope> {
        if self.is_hello_due() {
            self.owes_hello = false;
            self.last_hello = Instant::now();
            return Some(self.session.seal(Body::Hello));
        }
        if !self.session.is_established() {
            return None;
        }

        let waiting = self.shared.next_for_broker()?;
        let with_signal =
            (self.meter)().and_then(|dbm| Vitals::fill_in_signal(&waiting.packet, dbm));
        self.shared.awaits_reply_since.set(Some(Instant::now()));
        Some(self.session.seal(Body::Uplink {
            address: "",
            packet: with_signal.as_ref().unwrap_or(&waiting.packet),
            age_ms: Some(self.shared.ms_since(waiting.sent_ms).into()),
            position: None,
        }))
    }

    fn is_hello_due(&self) -> bool {
        let is_unanswered =
            !self.session.is_established() && self.last_hello.elapsed() >= HELLO_INTERVAL;
        self.owes_hello || is_unanswered
    }

    fn receive(&mut self, payload: &[u8]) {
        // The console's call to every device is an empty message.
        if payload.is_empty() {
            self.owes_hello = true;
            return;
        }

        let mut contents = Contents::EMPTY;
        match self.session.receive(payload, &mut contents) {
            Ok(Some(Body::Welcome)) => {
                self.shared.last_nonce.set(self.session.nonce());
                self.shared.awaits_reply_since.set(Some(Instant::now()));
                self.shared.announce_stage(Stage::Online);
                self.owes_hello = true;
            }
            Ok(Some(Body::Downlink { packet, .. })) => {
                self.shared.awaits_reply_since.set(None);
                if let Ok(packet) = Packet::from_slice(packet) {
                    // The console repeats a command that is not answered.
                    let _ = self.shared.from_broker.try_send(packet);
                }
            }
            _ => {}
        }
    }
}
