//! What a connection's thread does: connect, read and write until that fails, wait, and try again.

use std::io;
use std::net::TcpStream;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use bytes::{Buf, BytesMut};
use rumqttc::{Connect, Packet, QoS, SubAck, Subscribe, SubscribeFilter, SubscribeReasonCode};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::time::{sleep, timeout};

use super::outbox::Outbox;
use super::{CLOSE_TIMEOUT, ConnectionEvent, ConnectionHandler, KEEP_ALIVE, MAX_MESSAGE};
use crate::IfDown;
use crate::mqtt::broker::{Broker, Wire};
use crate::mqtt::error::BrokerError;
use crate::mqtt::secrets::{self, SecretError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(15);
const IDLE_EVERY: Duration = Duration::from_secs(1);

/// Why a broker that had taken the login was lost.
#[derive(Debug, thiserror::Error)]
enum Loss {
    #[error("it closed the connection")]
    Closed,
    #[error("it has stopped answering")]
    Silent,
    #[error("it sent what is no MQTT: {0}")]
    Garbled(rumqttc::Error),
    #[error("its access rules do not let this user read `{0}`")]
    Forbidden(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub struct Task<H> {
    broker: Broker,
    filters: Vec<String>,
    client_id: String,
    handler: H,
    outbox: Arc<Outbox>,
    retry_after: Duration,
}

impl<H: ConnectionHandler> Task<H> {
    pub fn new(
        broker: Broker,
        filters: Vec<String>,
        handler: H,
        outbox: Arc<Outbox>,
    ) -> Result<Self, SecretError> {
        Ok(Self {
            broker,
            filters,
            client_id: format!("tacit{:016x}", secrets::random()?),
            handler,
            outbox,
            retry_after: FIRST_RETRY,
        })
    }

    pub async fn run(
        mut self,
        if_down: IfDown,
        first_attempt: mpsc::Sender<Result<(), BrokerError>>,
    ) {
        let mut connected = self.connect().await;
        if if_down == IfDown::Fail {
            if let Err(error) = connected {
                let _ = first_attempt.send(Err(error));
                return;
            }
            let _ = first_attempt.send(Ok(()));
        }

        loop {
            let reason = match connected {
                Ok(wire) => match self.serve(wire).await {
                    Ok(()) => return,
                    Err(loss) => format!("lost {} ({loss}). Trying again", self.broker.url),
                },
                Err(error) => error.to_string(),
            };
            self.outbox.note_disconnected();
            self.emit(ConnectionEvent::Down(reason));

            let delay = self.next_retry_delay();
            tokio::select! {
                () = sleep(delay) => connected = self.connect().await,
                () = self.outbox.wait_until_closed() => return,
            }
        }
    }

    fn next_retry_delay(&mut self) -> Duration {
        // The jitter keeps a building's bridges from all returning at once.
        let delay = self.retry_after.mul_f64(0.5 + fastrand::f64() / 2.0);
        self.retry_after = (self.retry_after * 2).min(LONGEST_RETRY);
        delay
    }

    fn emit(&mut self, event: ConnectionEvent) {
        self.handler.handle(event, &self.outbox);
    }

    async fn connect(&mut self) -> Result<Wire, BrokerError> {
        let connect = Connect {
            keep_alive: KEEP_ALIVE.as_secs() as u16,
            last_will: self.handler.will(),
            ..Connect::new(&self.client_id)
        };
        let wire = match timeout(CONNECT_TIMEOUT, self.broker.log_in(connect)).await {
            Ok(logged_in) => logged_in?,
            Err(_) => return Err(BrokerError::Silent(self.broker.url.clone())),
        };

        self.outbox.note_connected();
        if !self.filters.is_empty() {
            self.subscribe();
        }
        Ok(wire)
    }

    fn subscribe(&self) {
        let at_most_once = |filter: &String| SubscribeFilter::new(filter.clone(), QoS::AtMostOnce);
        self.outbox.push(&Packet::Subscribe(Subscribe {
            pkid: 1,
            filters: self.filters.iter().map(at_most_once).collect(),
        }));
    }

    /// Returns without an error when the connection was dropped.
    async fn serve(&mut self, wire: Wire) -> Result<(), Loss> {
        if self.filters.is_empty() {
            self.emit(ConnectionEvent::Up);
        }
        let (mut reading, mut writing) = tokio::io::split(wire.stream);
        let outbox = Arc::clone(&self.outbox);
        tokio::select! {
            lost = self.read_until_lost(&mut reading, &wire.socket) => return lost,
            written = outbox.write_until_closed(&mut writing) => written?,
        }

        // Closing a socket with unread bytes would reset it, and lose the last that was written.
        let mut discard = tokio::io::sink();
        let _ = timeout(CLOSE_TIMEOUT, tokio::io::copy(&mut reading, &mut discard)).await;
        Ok(())
    }

    async fn read_until_lost(
        &mut self,
        stream: &mut (impl AsyncRead + Unpin),
        socket: &TcpStream,
    ) -> Result<(), Loss> {
        let mut inbox = Inbox::default();
        let mut silence = Duration::ZERO;
        loop {
            inbox.bytes.reserve(MAX_MESSAGE);
            match timeout(IDLE_EVERY, stream.read_buf(&mut inbox.bytes)).await {
                Ok(Ok(0)) => return Err(Loss::Closed),
                Ok(Ok(_)) => silence = Duration::ZERO,
                Ok(Err(error)) => return Err(error.into()),
                Err(_) if silence > KEEP_ALIVE => return Err(Loss::Silent),
                Err(_) => silence += IDLE_EVERY,
            }
            self.handle_packets(&mut inbox)?;
            acknowledge_at_once(socket)?;
            self.emit(ConnectionEvent::Idle);
            // A flood must not keep the writing half from its turn.
            tokio::task::yield_now().await;
        }
    }

    fn handle_packets(&mut self, inbox: &mut Inbox) -> Result<(), Loss> {
        loop {
            match inbox.next_packet() {
                Ok(Packet::Publish(message)) => self.emit(ConnectionEvent::Message(message)),
                Ok(Packet::SubAck(answer)) => self.handle_subscription(&answer)?,
                Ok(_) => {}
                Err(rumqttc::Error::InsufficientBytes(_)) => return Ok(()),
                Err(rumqttc::Error::PayloadSizeLimitExceeded(length)) => {
                    inbox.skip_packet(length);
                    self.emit(ConnectionEvent::Oversized(length));
                }
                Err(error) => return Err(Loss::Garbled(error)),
            }
        }
    }

    fn handle_subscription(&mut self, answer: &SubAck) -> Result<(), Loss> {
        for (filter, code) in self.filters.iter().zip(&answer.return_codes) {
            if *code == SubscribeReasonCode::Failure {
                return Err(Loss::Forbidden(filter.clone()));
            }
        }
        self.retry_after = FIRST_RETRY;
        self.emit(ConnectionEvent::Up);
        Ok(())
    }
}

/// Bytes from the broker that are not yet whole packets.
#[derive(Default)]
struct Inbox {
    bytes: BytesMut,
    /// What is left of an oversized packet, which is never held whole.
    to_skip: usize,
}

impl Inbox {
    fn next_packet(&mut self) -> Result<Packet, rumqttc::Error> {
        let skipped = self.to_skip.min(self.bytes.len());
        self.bytes.advance(skipped);
        self.to_skip -= skipped;
        Packet::read(&mut self.bytes, MAX_MESSAGE)
    }

    fn skip_packet(&mut self, body_length: usize) {
        // The header is a type byte, and the length at seven bits to a byte.
        let length_bytes = body_length.ilog2() as usize / 7 + 1;
        self.to_skip = 1 + length_bytes + body_length;
    }
}

/// By default Mosquitto holds a message until TCP has acknowledged the one before, and Linux delays
/// that by 40 ms.
#[cfg(target_os = "linux")]
fn acknowledge_at_once(socket: &TcpStream) -> io::Result<()> {
    std::os::linux::net::TcpStreamExt::set_quickack(socket, true)
}

#[cfg(not(target_os = "linux"))]
fn acknowledge_at_once(_socket: &TcpStream) -> io::Result<()> {
    Ok(())
}
