//! For `scripts/bench ingest`: publishes a thousand nodes' samples as fast as the broker takes them, once to
//! a lab's console and once to `mosquitto_sub`, and prints the seconds until each has written them all.
//!
//! Usage: `flood LAB PORT MESSAGES FILE`, where FILE takes what `mosquitto_sub` prints.

use std::fs::File;
use std::io::Write;
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use bytes::BytesMut;
use color_eyre::eyre::{Result, bail, ensure};
use rumqttc::{Connect, Publish, QoS};
use tacit::sim::{Room, Sampling, Testbed};
use tacit_lab::Lab;
use tacit_link::IfDown;
use tacit_link::mqtt::{Broker, Connection, Heard, secrets};
use tacit_net::envelope::{Body, Envelope, Place};
use tacit_net::session::DeviceSession;
use tacit_protocol::BoardId;
use tacit_recording::time::{LabTime, Length};

const NODES: usize = 1_000;
const PERIOD_MS: i64 = 100;

/// A gateway with no window and no disk, so that nothing but the broker and the listener sets the pace.
struct Flood {
    testbed: Testbed,
    session: DeviceSession,
    heard: Receiver<Heard>,
    index: u64,
}

impl Flood {
    fn sealed(&mut self) -> Vec<Envelope> {
        let seal = |(_, packet): &(BoardId, tacit_protocol::Packet)| {
            self.index += 1;
            let place = Some(Place {
                backlog: 1,
                index: self.index - 1,
            });
            self.session.close(Body::Uplink {
                address: "",
                packet,
                age_ms: 0,
                place,
            })
        };
        self.testbed.take_sent().iter().map(seal).collect()
    }

    /// Takes one message, and gives how much the console has saved if it is a receipt.
    fn listen(&mut self) -> Result<Option<u64>> {
        let Heard::Message(message) = self.heard.recv()? else {
            return Ok(None);
        };
        match self.session.open(&message.payload) {
            Ok(Some(Body::Downlink { packet, .. })) => self.testbed.receive(packet),
            Ok(Some(Body::Receipt { saved, .. })) => return Ok(Some(saved)),
            Ok(Some(Body::Welcome)) if self.index > 0 => bail!("the broker dropped a message"),
            _ => {}
        }
        Ok(None)
    }
}

fn encode(topic: &str, envelopes: &[Envelope]) -> Result<BytesMut> {
    let mut bytes = BytesMut::new();
    for envelope in envelopes {
        Publish::new(topic, QoS::AtMostOnce, &envelope[..]).write(&mut bytes)?;
    }
    Ok(bytes)
}

fn main() -> Result<()> {
    let [_, lab, port, count, file] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: flood LAB PORT MESSAGES FILE");
    };
    let (identity, count) = (
        secrets::new_device(&Lab::open(Path::new(lab))?)?,
        count.parse::<usize>()?,
    );
    let (address, (sender, heard)) = (format!("127.0.0.1:{port}"), mpsc::sync_channel(100_000));
    let (broker, topic) = (Broker::anonymous(address.parse()?), identity.up_topic());
    let _listening = Connection::open(
        broker,
        &[identity.down_topic().to_string()],
        IfDown::Fail,
        sender,
    )?;
    while !matches!(heard.recv()?, Heard::Up) {}
    let (mut socket, mut connect) = (TcpStream::connect(&address)?, BytesMut::new());
    Connect {
        keep_alive: 600,
        ..Connect::new("flood")
    }
    .write(&mut connect)?;
    socket.write_all(&connect)?;

    let recording = Room::built_in().record(LabTime(0), 1, jiff::tz::TimeZone::UTC);
    let sampling = Sampling::Periodic {
        now: LabTime(0),
        scene: LabTime(0),
        period: Some(Length(PERIOD_MS)),
        nodes: Some(NODES),
    };
    let session = DeviceSession::new(&identity.key, secrets::random()?);
    let mut flood = Flood {
        testbed: Testbed::new(recording, sampling)?,
        session,
        heard,
        index: 0,
    };
    socket.write_all(&encode(&topic, &[flood.session.close(Body::Hello)])?)?;
    while !flood.session.is_welcome() {
        flood.listen()?;
    }
    // The nodes join first, untimed: until the console has saved all and asks no more.
    flood.testbed.advance_to(LabTime(PERIOD_MS));
    loop {
        socket.write_all(&encode(&topic, &flood.sealed())?)?;
        if flood.listen()? == Some(flood.index) {
            break;
        }
    }
    let mut envelopes = Vec::new();
    while envelopes.len() < count {
        flood
            .testbed
            .advance_to(flood.testbed.now() + Length(PERIOD_MS));
        envelopes.extend(flood.sealed());
    }

    let (bytes, start) = (encode(&topic, &envelopes)?, Instant::now());
    socket.write_all(&bytes)?;
    while flood.listen()? != Some(flood.index) {}
    let ours = start.elapsed();

    let topic = topic.replace("/up/", "/to/");
    let mut peer = Command::new("mosquitto_sub");
    peer.args([
        "-h",
        "127.0.0.1",
        "-p",
        port,
        "-t",
        &topic,
        "-W",
        "100",
        "-C",
        &envelopes.len().to_string(),
    ]);
    let (mut peer, bytes) = (
        peer.stdout(File::create(file)?).spawn()?,
        encode(&topic, &envelopes)?,
    );
    // It does not say when it has subscribed. If this is too short, it misses messages and fails.
    std::thread::sleep(Duration::from_secs(1));
    let start = Instant::now();
    socket.write_all(&bytes)?;
    ensure!(peer.wait()?.success(), "mosquitto_sub missed messages");
    println!(
        "{} {:.3} {:.3}",
        envelopes.len(),
        ours.as_secs_f64(),
        start.elapsed().as_secs_f64()
    );
    Ok(())
}
