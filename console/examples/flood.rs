//! For `scripts/bench ingest`: publishes a thousand nodes' samples as fast as the broker takes them, once to
//! a lab's console and once to `mosquitto_sub`, and prints the seconds until each has written them all.

use std::fs::File;
use std::io::Write;
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use bytes::BytesMut;
use clap::Parser;
use color_eyre::eyre::{Result, bail, ensure};
use rumqttc::{Connect, Publish, QoS};
use tacit::sim::{Room, Sampling, Testbed};
use tacit_lab::Lab;
use tacit_link::IfDown;
use tacit_link::mqtt::{Broker, Connection, ConnectionEvent, secrets};
use tacit_net::cipher::Envelope;
use tacit_net::envelope::{BacklogPosition, Body, Contents};
use tacit_net::session::DeviceSession;
use tacit_recording::time::{LabTime, Length};

const NODES: usize = 1_000;
const PERIOD: Length = Length(100);

#[derive(Parser)]
struct Args {
    lab: PathBuf,
    /// Of a broker on loopback.
    port: u16,
    messages: usize,
    /// Takes what `mosquitto_sub` prints.
    peer_output: PathBuf,
}

/// A gateway with no window and no disk, so that nothing but the broker and the listener sets the pace.
struct Flood {
    testbed: Testbed,
    session: DeviceSession,
    topic: String,
    /// A bare connection, which takes all messages in one write.
    publisher: TcpStream,
    _listener: Connection,
    heard: Receiver<ConnectionEvent>,
    sealed_count: u64,
}

fn testbed() -> Result<Testbed> {
    let recording = Room::built_in().record(LabTime(0), 1, jiff::tz::TimeZone::UTC);
    let sampling = Sampling::Periodic {
        now: LabTime(0),
        scene: LabTime(0),
        period: Some(PERIOD),
        nodes: Some(NODES),
    };
    Ok(Testbed::new(recording, sampling)?)
}

fn connect_publisher(address: &str) -> Result<TcpStream> {
    let connect = Connect {
        keep_alive: 600,
        ..Connect::new("flood")
    };
    let mut bytes = BytesMut::new();
    connect.write(&mut bytes)?;
    let mut socket = TcpStream::connect(address)?;
    socket.write_all(&bytes)?;
    Ok(socket)
}

fn encode(topic: &str, envelopes: &[Envelope]) -> Result<BytesMut> {
    let mut bytes = BytesMut::new();
    for envelope in envelopes {
        Publish::new(topic, QoS::AtMostOnce, &envelope[..]).write(&mut bytes)?;
    }
    Ok(bytes)
}

impl Flood {
    fn connect(lab: &Lab, port: u16) -> Result<Self> {
        let identity = secrets::new_stand_ins(lab)?;
        let address = format!("127.0.0.1:{port}");
        let broker = Broker::anonymous(address.parse()?);
        let (sender, heard) = mpsc::sync_channel(100_000);
        let topics = [identity.down_topic().to_string()];
        let listener = Connection::open(broker, &topics, IfDown::Fail, sender)?;
        while !matches!(heard.recv()?, ConnectionEvent::Up) {}
        Ok(Self {
            testbed: testbed()?,
            session: DeviceSession::new(&identity.key, secrets::random()?),
            topic: identity.up_topic().to_string(),
            publisher: connect_publisher(&address)?,
            _listener: listener,
            heard,
            sealed_count: 0,
        })
    }

    /// Returns when the console has met every node, has saved all that they said, and asks no more.
    fn join(&mut self) -> Result<()> {
        let hello = self.session.seal(Body::Hello);
        self.publisher.write_all(&encode(&self.topic, &[hello])?)?;
        while !self.session.is_established() {
            self.listen()?;
        }
        self.testbed.advance_to(LabTime(0) + PERIOD);
        loop {
            let envelopes = self.seal_sent();
            self.publisher
                .write_all(&encode(&self.topic, &envelopes)?)?;
            if self.listen()? == Some(self.sealed_count) {
                return Ok(());
            }
        }
    }

    fn seal_sent(&mut self) -> Vec<Envelope> {
        let mut envelopes = Vec::new();
        for (_, packet) in self.testbed.take_sent() {
            let position = BacklogPosition {
                backlog: 1,
                index: self.sealed_count,
            };
            self.sealed_count += 1;
            envelopes.push(self.session.seal(Body::Uplink {
                address: "",
                packet: &packet,
                age_ms: Some(0),
                position: Some(position),
            }));
        }
        envelopes
    }

    fn seal_samples(&mut self, at_least: usize) -> Vec<Envelope> {
        let mut envelopes = Vec::new();
        while envelopes.len() < at_least {
            self.testbed.advance_to(self.testbed.now() + PERIOD);
            envelopes.extend(self.seal_sent());
        }
        envelopes
    }

    /// Takes one message, and gives how much the console has saved if it is a receipt.
    fn listen(&mut self) -> Result<Option<u64>> {
        let ConnectionEvent::Message(message) = self.heard.recv()? else {
            return Ok(None);
        };
        let mut contents = Contents::EMPTY;
        match self.session.receive(&message.payload, &mut contents) {
            Ok(Some(Body::Downlink { packet, .. })) => self.testbed.receive(packet),
            Ok(Some(Body::Receipt { saved, .. })) => return Ok(Some(saved)),
            Ok(Some(Body::Welcome)) if self.sealed_count > 0 => {
                bail!("the broker dropped a message")
            }
            _ => {}
        }
        Ok(None)
    }

    fn time_console(&mut self, envelopes: &[Envelope]) -> Result<Duration> {
        let bytes = encode(&self.topic, envelopes)?;
        let start = Instant::now();
        self.publisher.write_all(&bytes)?;
        while self.listen()? != Some(self.sealed_count) {}
        Ok(start.elapsed())
    }

    fn time_peer(&mut self, envelopes: &[Envelope], port: u16, output: &Path) -> Result<Duration> {
        let topic = self.topic.replace("/up/", "/to/");
        let bytes = encode(&topic, envelopes)?;
        let mut peer = Command::new("mosquitto_sub")
            .args(["-h", "127.0.0.1", "-p", &port.to_string(), "-t", &topic])
            .args(["-W", "100", "-C", &envelopes.len().to_string()])
            .stdout(File::create(output)?)
            .spawn()?;
        // It does not say when it has subscribed. If this is too short, it misses messages and fails.
        std::thread::sleep(Duration::from_secs(1));
        let start = Instant::now();
        self.publisher.write_all(&bytes)?;
        ensure!(peer.wait()?.success(), "mosquitto_sub missed messages");
        Ok(start.elapsed())
    }
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut flood = Flood::connect(&Lab::open(&args.lab)?, args.port)?;
    flood.join()?;
    let envelopes = flood.seal_samples(args.messages);
    let ours = flood.time_console(&envelopes)?.as_secs_f64();
    let peer = flood
        .time_peer(&envelopes, args.port, &args.peer_output)?
        .as_secs_f64();
    println!("{} {ours:.3} {peer:.3}", envelopes.len());
    Ok(())
}
