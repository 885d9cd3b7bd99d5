//! A serial port that reopens itself. A [`Codec`] says what its bytes mean.

mod frames;
mod reader;

use std::io::Write;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;
use std::{iter, thread};

pub use frames::Frames;
pub(crate) use frames::{FramesWithHint, is_intact_packet};
use reader::Reader;
use serialport::SerialPort;
use tacit_lab::links::SerialConfig;
use tacit_protocol::Packet;

use crate::ports::{self, PortError};
use crate::shared::Shared;
use crate::{Events, IfDown, Link, LinkEvent};

/// How long a read waits before the thread looks whether it should end.
const READ_TIMEOUT: Duration = Duration::from_millis(200);

/// How long the port may stay open after its link was dropped.
pub const CLOSES_WITHIN: Duration = READ_TIMEOUT.saturating_mul(2);

/// Packets that may wait for the port: one for each node of a full lab.
const MAX_QUEUED: usize = tacit_lab::MAX_NODES;

/// One connection's way of turning bytes into events and packets into bytes.
pub trait Codec: Send + 'static {
    /// What to write when the port opens.
    fn greeting(&self) -> Vec<u8> {
        Vec::new()
    }

    fn decode(&mut self, bytes: &[u8], events: &mut Vec<LinkEvent>);

    /// Called after every read, also one that gave nothing. Gives what to write at once.
    fn follow_up(&mut self, _events: &mut Vec<LinkEvent>) -> Vec<u8> {
        Vec::new()
    }

    fn encode(&mut self, address: &str, packet: &Packet, output: &mut Vec<u8>);
}

/// With the USB device that is on the port now.
pub fn config_for(port: &str, baud: u32) -> SerialConfig {
    // The collector may run in another folder. Names like COM3 are no paths.
    let port = match std::path::absolute(port) {
        Ok(path) if cfg!(unix) && path.exists() => path.to_string_lossy().into_owned(),
        _ => port.to_owned(),
    };
    let name = ports::usual_name(&port);
    let (port, usb) = match ports::list().into_iter().find(|listed| listed.path == name) {
        Some(listed) => (listed.path, listed.usb),
        None => (port, None),
    };
    SerialConfig { port, baud, usb }
}

/// `new_codec` is called each time that the port opens.
pub fn start<C: Codec>(
    config: &SerialConfig,
    new_codec: impl Fn() -> C + Send + 'static,
    events: Events,
    if_down: IfDown,
) -> Result<Box<dyn Link>, PortError> {
    let (alive, link_alive) = mpsc::channel();
    let writing_half = Shared::new(None);
    let reader = Reader {
        config: config.clone(),
        other_ports: ports::list(),
        writing_half: writing_half.clone(),
        events,
        link_alive,
    };
    let opened = match reader.open() {
        Err(error) if if_down == IfDown::Fail => return Err(error),
        opened => opened,
    };

    // A write blocks when the other end stops reading, so it has a thread apart from the reads.
    let (outgoing, queue) = mpsc::sync_channel(MAX_QUEUED);
    thread::Builder::new()
        .name("serial-write".into())
        .spawn(move || write_queued(&queue, &writing_half))?;
    thread::Builder::new()
        .name("serial-read".into())
        .spawn(move || reader.run(opened, new_codec))?;

    Ok(Box::new(SerialLink {
        outgoing,
        _alive: alive,
    }))
}

struct SerialLink {
    outgoing: SyncSender<Outgoing>,
    /// Dropped with the link, which tells the reading thread to end.
    _alive: mpsc::Sender<()>,
}

struct Outgoing {
    address: Box<str>,
    packet: Packet,
}

impl Link for SerialLink {
    fn send(&mut self, address: &str, packet: &Packet) {
        // The sink repeats what is not answered.
        let _ = self.outgoing.try_send(Outgoing {
            address: address.into(),
            packet: packet.clone(),
        });
    }
}

/// What the reading thread hands the writing one, for as long as the port is open.
struct WritingHalf<C> {
    port: Box<dyn SerialPort>,
    codec: Shared<C>,
}

fn write_queued<C: Codec>(
    queue: &Receiver<Outgoing>,
    writing_half: &Shared<Option<WritingHalf<C>>>,
) {
    while let Ok(first) = queue.recv() {
        if let Some(WritingHalf { port, codec }) = &mut *writing_half.lock() {
            let mut bytes = Vec::new();
            for Outgoing { address, packet } in iter::once(first).chain(queue.try_iter()) {
                codec.lock().encode(&address, &packet, &mut bytes);
            }
            // The reading thread notices a port that has gone.
            let _ = port.write_all(&bytes);
        }
    }
}
