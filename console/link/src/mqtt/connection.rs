//! A connection to a broker that mends itself, on a thread of its own.
//!
//! rumqttc reads and writes the packets. Its event loop is not used: that ends the connection at every
//! oversized message, for ever if one is retained. All is sent at QoS 0, since a broker's acknowledgement says
//! nothing of the console's disk, and ours go from end to end.

use std::net::TcpStream;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use bytes::{Buf, BytesMut};
use color_eyre::eyre::{Result, bail, eyre};
use rumqttc::{
    Connect, LastWill, Packet, Publish, QoS, Subscribe, SubscribeFilter, SubscribeReasonCode,
};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::Notify;
use tokio::time::{interval, sleep, timeout};

use super::broker::{Broker, Wire};
use super::filter;
use crate::{IfDown, lock};

/// Sensors send a few hundred bytes.
pub const MAX_MESSAGE: usize = 64 * 1_024;

/// What may wait to be written.
const MAX_UNSENT: usize = 4 << 20;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const KEEP_ALIVE: Duration = Duration::from_secs(30);
const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(15);

#[derive(Debug)]
pub enum Heard {
    /// Connected and subscribed.
    Up,
    /// With the cause and the next step.
    Down(String),
    Message(Publish),
    /// A message of this many bytes was passed over.
    Oversized(usize),
    /// All that has arrived so far has been told. It also comes once a second.
    Lull,
}

/// It runs on the connection's thread, and holds the broker back for as long as it blocks.
pub trait Listener: Send + 'static {
    /// Called before each attempt to connect.
    fn will(&mut self) -> Option<LastWill> {
        None
    }

    fn hear(&mut self, heard: Heard, outbox: &Outbox);
}

impl Listener for mpsc::SyncSender<Heard> {
    fn hear(&mut self, heard: Heard, _outbox: &Outbox) {
        // The receiver may have finished.
        let _ = self.send(heard);
    }
}

#[derive(Default)]
pub struct Outbox {
    /// `None` while the connection is down.
    unsent: Mutex<Option<BytesMut>>,
    filled: Notify,
    ended: Notify,
}

impl Outbox {
    /// It never blocks. The message is dropped if the connection is down or far behind.
    pub fn publish(&self, topic: &str, payload: &[u8], retain: bool) {
        self.push(&Packet::Publish(Publish {
            retain,
            ..Publish::new(topic, QoS::AtMostOnce, payload)
        }));
    }

    fn push(&self, packet: &Packet) {
        if let Some(unsent) = lock(&self.unsent)
            .as_mut()
            .filter(|unsent| unsent.len() < MAX_UNSENT)
            && packet.write(unsent, MAX_UNSENT).is_ok()
        {
            self.filled.notify_one();
        }
    }

    async fn write(&self, stream: &mut (impl AsyncWrite + Unpin)) -> Result<()> {
        let mut pings = interval(KEEP_ALIVE / 3);
        loop {
            let mut is_last = false;
            tokio::select! {
                () = self.filled.notified() => {}
                _ = pings.tick() => self.push(&Packet::PingReq),
                () = self.ended.notified() => is_last = true,
            }
            let bytes = lock(&self.unsent)
                .as_mut()
                .map(BytesMut::split)
                .unwrap_or_default();
            stream.write_all(&bytes).await?;
            stream.flush().await?;
            if is_last {
                // With no DISCONNECT, so that the broker publishes the will.
                return Ok(stream.shutdown().await?);
            }
        }
    }
}

/// Dropping it ends the connection, once what was published has been written.
pub struct Connection {
    outbox: Arc<Outbox>,
    finished: mpsc::Receiver<Result<()>>,
}

impl Connection {
    /// Subscribes to `filters`, and again after every reconnection.
    pub fn open(
        broker: Broker,
        filters: &[String],
        if_down: IfDown,
        listener: impl Listener,
    ) -> Result<Self> {
        filters
            .iter()
            .try_for_each(|wanted| filter::check(wanted))?;
        let (outbox, (report, finished)) = (Arc::<Outbox>::default(), mpsc::channel());
        let mut task = Task {
            broker,
            filters: filter::widest(filters),
            client_id: format!("tacit{:016x}", super::secrets::random()?),
            listener,
            outbox: Arc::clone(&outbox),
            retry: FIRST_RETRY,
        };
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        thread::Builder::new()
            .name("mqtt".into())
            .spawn(move || runtime.block_on(task.run(if_down, report)))?;
        if if_down == IfDown::Fail {
            finished.recv()??;
        }
        Ok(Self { outbox, finished })
    }

    /// Whether the broker can be reached, and takes the login.
    pub fn try_login(broker: &Broker) -> Result<()> {
        let (unheard, _) = mpsc::sync_channel(0);
        Self::open(broker.clone(), &[], IfDown::Fail, unheard).map(Self::close)
    }

    pub fn outbox(&self) -> &Outbox {
        &self.outbox
    }

    /// Ends the connection, and waits until the broker has all that was published.
    pub fn close(self) {
        self.outbox.ended.notify_one();
        let _ = self.finished.recv_timeout(CONNECT_TIMEOUT);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.outbox.ended.notify_one();
    }
}

struct Task<L> {
    broker: Broker,
    filters: Vec<String>,
    client_id: String,
    listener: L,
    outbox: Arc<Outbox>,
    retry: Duration,
}

impl<L: Listener> Task<L> {
    async fn run(&mut self, if_down: IfDown, report: mpsc::Sender<Result<()>>) {
        let mut is_awaited = if_down == IfDown::Fail;
        loop {
            let connected = self.connect().await;
            if std::mem::take(&mut is_awaited) {
                if let Err(error) = connected {
                    return drop(report.send(Err(error)));
                }
                let _ = report.send(Ok(()));
            }
            let why = match connected {
                Ok(stream) => match self.converse(stream).await {
                    Ok(()) => return,
                    Err(error) => format!("lost {} ({error}). Trying again", self.broker.url),
                },
                Err(error) => error.to_string(),
            };
            *lock(&self.outbox.unsent) = None;
            self.tell(Heard::Down(why));
            // The jitter keeps a building's bridges from all returning at once.
            tokio::select! {
                () = sleep(self.retry.mul_f64(0.5 + fastrand::f64() / 2.0)) => {}
                () = self.outbox.ended.notified() => return,
            }
            self.retry = (self.retry * 2).min(LONGEST_RETRY);
        }
    }

    fn tell(&mut self, heard: Heard) {
        self.listener.hear(heard, &self.outbox);
    }

    async fn connect(&mut self) -> Result<Wire> {
        let (keep_alive, last_will) = (KEEP_ALIVE.as_secs() as u16, self.listener.will());
        let connect = Connect {
            keep_alive,
            last_will,
            ..Connect::new(&self.client_id)
        };
        let stream = timeout(CONNECT_TIMEOUT, self.broker.log_in(connect))
            .await
            .map_err(|_| {
                eyre!(
                    "{} does not answer. Check the address, the network and any firewall",
                    self.broker.url
                )
            })??;
        *lock(&self.outbox.unsent) = Some(BytesMut::new());
        if !self.filters.is_empty() {
            let filters = self
                .filters
                .iter()
                .map(|path| SubscribeFilter::new(path.clone(), QoS::AtMostOnce));
            self.outbox.push(&Packet::Subscribe(Subscribe {
                pkid: 1,
                filters: filters.collect(),
            }));
        }
        Ok(stream)
    }

    /// Returns without an error when the connection was dropped.
    async fn converse(&mut self, (stream, socket): Wire) -> Result<()> {
        if self.filters.is_empty() {
            self.tell(Heard::Up);
        }
        let ((mut reading, mut writing), outbox) =
            (tokio::io::split(stream), Arc::clone(&self.outbox));
        tokio::select! {
            failed = self.read(&mut reading, &socket) => return failed,
            written = outbox.write(&mut writing) => written?,
        }
        // Closing a socket with unread bytes would reset it, and lose the last that was written.
        let _ = timeout(
            CONNECT_TIMEOUT,
            tokio::io::copy(&mut reading, &mut tokio::io::sink()),
        )
        .await;
        Ok(())
    }

    async fn read(
        &mut self,
        stream: &mut (impl AsyncRead + Unpin),
        _socket: &TcpStream,
    ) -> Result<()> {
        const LULL: Duration = Duration::from_secs(1);
        let (mut bytes, mut to_skip, mut silence) = (BytesMut::new(), 0, Duration::ZERO);
        loop {
            bytes.reserve(MAX_MESSAGE);
            match timeout(LULL, stream.read_buf(&mut bytes))
                .await
                .ok()
                .transpose()?
            {
                Some(0) => bail!("it closed the connection"),
                Some(_) => silence = Duration::ZERO,
                None if silence > KEEP_ALIVE => bail!("it has stopped answering"),
                None => silence += LULL,
            }
            loop {
                let skipped = to_skip.min(bytes.len());
                bytes.advance(skipped);
                to_skip -= skipped;
                match Packet::read(&mut bytes, MAX_MESSAGE) {
                    Ok(packet) => self.take(packet)?,
                    Err(rumqttc::Error::InsufficientBytes(_)) => break,
                    Err(rumqttc::Error::PayloadSizeLimitExceeded(length)) => {
                        // A type byte, and the length at seven bits to a byte.
                        to_skip = 2 + length.ilog2() as usize / 7 + length;
                        self.tell(Heard::Oversized(length));
                    }
                    Err(error) => bail!("it sent what is no MQTT: {error}"),
                }
            }
            // By default Mosquitto holds a message until the last is acknowledged, which Linux delays by 40 ms.
            #[cfg(target_os = "linux")]
            std::os::linux::net::TcpStreamExt::set_quickack(_socket, true)?;
            self.tell(Heard::Lull);
            // A flood must not keep the writing half from its turn.
            tokio::task::yield_now().await;
        }
    }

    fn take(&mut self, packet: Packet) -> Result<()> {
        match packet {
            Packet::Publish(message) => self.tell(Heard::Message(message)),
            Packet::SubAck(answer) => {
                let mut answers = self.filters.iter().zip(answer.return_codes);
                if let Some((refused, _)) =
                    answers.find(|(_, code)| *code == SubscribeReasonCode::Failure)
                {
                    bail!("its access rules do not let this user read `{refused}`");
                }
                self.retry = FIRST_RETRY;
                self.tell(Heard::Up);
            }
            _ => {}
        }
        Ok(())
    }
}
