//! The thread that reads a serial port, and opens it again when it has gone.

use std::io::{self, ErrorKind, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, TryRecvError};
use std::time::Duration;

use serialport::{ClearBuffer, SerialPort};
use tacit_lab::links::{SerialConfig, is_lasting_port};

use super::{Codec, READ_TIMEOUT, WritingHalf};
use crate::ports::{self, Port, PortError};
use crate::shared::Shared;
use crate::{Events, LinkEvent};

const REOPEN_AFTER: Duration = Duration::from_millis(500);

/// On Windows, how often an idle port is asked whether it has bytes.
const ASK_EVERY: Duration = Duration::from_millis(4);

pub struct Reader<C> {
    pub config: SerialConfig,
    /// Ports that are known to hold other devices than ours.
    pub other_ports: Vec<Port>,
    pub writing_half: Shared<Option<WritingHalf<C>>>,
    pub events: Events,
    /// Nothing is sent on it. It disconnects when the link is dropped.
    pub link_alive: Receiver<()>,
}

impl<C: Codec> Reader<C> {
    pub fn open(&self) -> Result<Box<dyn SerialPort>, PortError> {
        let SerialConfig { port, baud, usb } = &self.config;
        let path = match usb {
            Some(usb) => ports::find(port, usb, &ports::list(), &self.other_ports)
                .ok_or_else(|| PortError::Unplugged(port.clone()))?,
            None => port.clone(),
        };
        ports::open(&path, *baud, READ_TIMEOUT)
    }

    pub fn run(
        mut self,
        mut opened: Result<Box<dyn SerialPort>, PortError>,
        new_codec: impl Fn() -> C,
    ) {
        loop {
            let reason = match opened {
                Ok(port) => match self.serve(port, new_codec()) {
                    Ok(()) => return,
                    Err(error) => format!("{} hung up ({error})", self.config.port),
                },
                Err(error) => error.to_string(),
            };
            self.events.emit(LinkEvent::Down(reason));

            if !is_lasting_port(&self.config.port) {
                return;
            }
            if self.link_alive.recv_timeout(REOPEN_AFTER) == Err(RecvTimeoutError::Disconnected) {
                return;
            }
            opened = self.open();
        }
    }

    /// Returns without an error when the link was dropped.
    fn serve(&mut self, port: Box<dyn SerialPort>, codec: C) -> io::Result<()> {
        let path = port.name();
        let outcome = self.greet_and_read(port, codec);

        *self.writing_half.lock() = None;
        self.other_ports = ports::list();
        self.other_ports
            .retain(|port| Some(&port.path) != path.as_ref());
        outcome
    }

    fn greet_and_read(&self, mut port: Box<dyn SerialPort>, codec: C) -> io::Result<()> {
        // What waited in a buffer would be stamped as new.
        port.clear(ClearBuffer::Input)?;
        port.write_all(&codec.greeting())?;
        let codec = Shared::new(codec);
        *self.writing_half.lock() = Some(WritingHalf {
            port: port.try_clone()?,
            codec: codec.clone(),
        });
        self.events.emit(LinkEvent::Up);

        let mut bytes = [0; 4_096];
        let mut decoded = Vec::new();
        while self.link_alive.try_recv() != Err(TryRecvError::Disconnected) {
            match read(&mut *port, &mut bytes) {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Ok(count) => codec.lock().decode(&bytes[..count], &mut decoded),
                Err(error) if is_harmless(&error) => {}
                Err(error) => return Err(error),
            }
            let question = codec.lock().follow_up(&mut decoded);
            if !question.is_empty()
                && let Some(writing_half) = &mut *self.writing_half.lock()
            {
                // The next read notices a port that has gone.
                let _ = writing_half.port.write_all(&question);
            }
            for event in decoded.drain(..) {
                self.events.emit(event);
            }
        }
        Ok(())
    }
}

/// Windows lets one call at a time use a port, so a read that waited would hold up every write. A
/// shorter time-out is no cure, since it would also cut writes short.
fn read(port: &mut dyn SerialPort, bytes: &mut [u8]) -> io::Result<usize> {
    if !cfg!(windows) {
        return port.read(bytes);
    }
    // Asked for more than it has, a driver may wait out the time-out.
    let count = bytes.len().min(port.bytes_to_read()? as usize);
    if count == 0 {
        std::thread::sleep(ASK_EVERY);
        return Err(ErrorKind::TimedOut.into());
    }
    port.read(&mut bytes[..count])
}

fn is_harmless(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted)
}
