//! A serial port that reopens itself. A [`Codec`] says what its bytes mean.

use std::io::{self, Read, Write};
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use color_eyre::eyre::Result;
use serialport::{ClearBuffer, SerialPort};
use tacit_lab::links::SerialConfig;
use tacit_protocol::Packet;
use tacit_protocol::frame::{self, Deframer};

use super::ports::{self, Port};
use super::{Events, IfDown, Link, LinkEvent, lock};

/// How long a read waits before the thread looks whether it should end.
const READ_TIMEOUT: Duration = Duration::from_millis(200);
/// How long the port may stay open after its link was dropped.
pub const CLOSES_WITHIN: Duration = READ_TIMEOUT.saturating_mul(2);
const REOPEN_AFTER: Duration = Duration::from_millis(500);

/// Packets that may wait for the port: one for each node of a full lab.
const QUEUE: usize = tacit_lab::MAX_NODES;

/// With the USB device that is on the port now.
pub fn config_for(port: &str, baud: u32) -> SerialConfig {
    // The collector may run in another folder. Names like COM3 are no paths.
    let absolute = std::path::absolute(port)
        .ok()
        .filter(|path| cfg!(unix) && path.exists());
    let port = absolute.map_or_else(
        || port.to_owned(),
        |path| path.to_string_lossy().into_owned(),
    );
    let usb = ports::list()
        .into_iter()
        .find(|known| known.path == port)
        .and_then(|known| known.usb);
    SerialConfig { port, baud, usb }
}

fn open(config: &SerialConfig, others: &[Port]) -> Result<Box<dyn SerialPort>> {
    let found = config
        .usb
        .as_ref()
        .map(|usb| ports::find(&config.port, usb, &ports::list(), others));
    if found == Some(None) {
        color_eyre::eyre::bail!(
            "the board that was on {} is unplugged. It is picked up when it returns",
            config.port
        );
    }
    ports::open(
        found.flatten().as_deref().unwrap_or(&config.port),
        config.baud,
        READ_TIMEOUT,
    )
}

/// One connection's way of turning bytes into events and packets into bytes.
pub trait Codec: Send + 'static {
    /// What to write when the port opens.
    fn greet(&mut self, _out: &mut Vec<u8>) {}

    fn decode(&mut self, bytes: &[u8], emit: &mut dyn FnMut(LinkEvent));

    fn encode(&mut self, address: &str, packet: &Packet, out: &mut Vec<u8>);
}

/// Our own frames.
#[derive(Default)]
pub struct Frames(Deframer);

impl Codec for Frames {
    fn decode(&mut self, bytes: &[u8], emit: &mut dyn FnMut(LinkEvent)) {
        for &byte in bytes {
            match self
                .0
                .push(byte)
                .map(|frame| Packet::from_slice(frame.ok()?).ok())
            {
                Some(Some(packet)) => emit(LinkEvent::Packet {
                    address: "".into(),
                    packet,
                    at: None,
                }),
                Some(None) => emit(LinkEvent::Refused("bytes that are no frame".to_owned())),
                None => {}
            }
        }
    }

    fn encode(&mut self, _address: &str, packet: &Packet, out: &mut Vec<u8>) {
        frame::write(packet, |frame| out.extend(frame));
    }
}

type Outgoing = (Box<str>, Packet);

/// The open port's writing half, if there is one.
type Connection<C> = Arc<Mutex<Option<(Box<dyn SerialPort>, Arc<Mutex<C>>)>>>;

struct SerialLink {
    outgoing: SyncSender<Outgoing>,
    /// Dropped with the link, which tells the reading thread to end.
    _alive: mpsc::Sender<()>,
}

impl Link for SerialLink {
    fn send(&mut self, address: &str, packet: &Packet) {
        // The sink repeats what is not answered.
        let _ = self.outgoing.try_send((address.into(), packet.clone()));
    }
}

pub fn start<C: Codec>(
    config: &SerialConfig,
    codec: impl Fn() -> C + Send + 'static,
    events: Events,
    if_down: IfDown,
) -> Result<Box<dyn Link>> {
    let (config, mut others) = (config.clone(), ports::list());
    let mut opened = match open(&config, &others) {
        Err(error) if if_down == IfDown::Fail => return Err(error),
        opened => opened,
    };
    let ((outgoing, queue), (_alive, alive)) = (mpsc::sync_channel(QUEUE), mpsc::channel());
    let connection = Connection::default();
    let writing = Arc::clone(&connection);
    // A write blocks when the other end stops reading, so it has a thread apart from the reads.
    thread::Builder::new()
        .name("serial-write".into())
        .spawn(move || write(&queue, &writing))?;
    thread::Builder::new()
        .name("serial-read".into())
        .spawn(move || {
            loop {
                let why = match opened {
                    Ok(port) => {
                        let path = port.name();
                        let ended = read(port, codec(), &connection, &events, &alive);
                        *lock(&connection) = None;
                        others = ports::list()
                            .into_iter()
                            .filter(|port| Some(&port.path) != path.as_ref())
                            .collect();
                        let Err(error) = ended else { return };
                        format!("{} hung up ({error})", config.port)
                    }
                    Err(error) => error.to_string(),
                };
                events.emit(LinkEvent::Down(why));
                if !tacit_lab::links::is_lasting_port(&config.port)
                    || alive.recv_timeout(REOPEN_AFTER) == Err(mpsc::RecvTimeoutError::Disconnected)
                {
                    return;
                }
                opened = open(&config, &others);
            }
        })?;
    Ok(Box::new(SerialLink { outgoing, _alive }))
}

/// Returns without an error when the link was dropped.
fn read<C: Codec>(
    mut port: Box<dyn SerialPort>,
    mut codec: C,
    connection: &Connection<C>,
    events: &Events,
    alive: &Receiver<()>,
) -> io::Result<()> {
    // What waited in a buffer would be stamped as new.
    port.clear(ClearBuffer::Input)?;
    let mut greeting = Vec::new();
    codec.greet(&mut greeting);
    port.write_all(&greeting)?;
    let codec = Arc::new(Mutex::new(codec));
    *lock(connection) = Some((port.try_clone()?, Arc::clone(&codec)));
    events.emit(LinkEvent::Up);
    let (mut bytes, mut decoded) = ([0; 4_096], Vec::new());
    while alive.try_recv() != Err(TryRecvError::Disconnected) {
        match port.read(&mut bytes) {
            Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
            Ok(count) => lock(&codec).decode(&bytes[..count], &mut |event| decoded.push(event)),
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::TimedOut | io::ErrorKind::Interrupted
                ) => {}
            Err(error) => return Err(error),
        }
        decoded.drain(..).for_each(|event| events.emit(event));
    }
    Ok(())
}

fn write<C: Codec>(queue: &Receiver<Outgoing>, connection: &Connection<C>) {
    while let Ok(first) = queue.recv() {
        if let Some((port, codec)) = &mut *lock(connection) {
            let mut bytes = Vec::new();
            for (address, packet) in [first].into_iter().chain(queue.try_iter()) {
                lock(codec).encode(&address, &packet, &mut bytes);
            }
            // The reading thread notices a port that has gone.
            let _ = port.write_all(&bytes);
        }
    }
}
