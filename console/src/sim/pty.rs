//! Stand-ins behind a pseudo-terminal, which a console opens like any serial port.

use std::collections::VecDeque;
use std::fs;
use std::io::{self, Read, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, WrapErr, ensure};
use serialport::{ClearBuffer, SerialPort, TTYPort};
use tacit_lab::links::is_lasting_port;
use tacit_link::{Transport, TransportError};
use tacit_protocol::frame::{self, Deframer};
use tacit_protocol::{BoardId, Packet};

/// A console that takes nothing for this long is taken to be gone.
const WRITE_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Pty {
    ours: TTYPort,
    /// Kept open, or our end would hang up whenever no console has it.
    theirs: TTYPort,
    alias: Option<PathBuf>,
    deframer: Deframer,
    received: VecDeque<Packet>,
}

impl Pty {
    /// `alias` becomes a symbolic link to the port, and gives it a name that lasts from run to run.
    pub fn open(alias: Option<&Path>) -> Result<Self> {
        let (ours, theirs) = TTYPort::pair().wrap_err("cannot make a pseudo-terminal")?;
        if let Some(alias) = alias {
            link(alias, &theirs.name().unwrap_or_default())?;
        }
        Ok(Self {
            ours,
            theirs,
            alias: alias.map(Path::to_owned),
            deframer: Deframer::new(),
            received: VecDeque::new(),
        })
    }

    pub fn port(&self) -> String {
        match &self.alias {
            Some(alias) => alias.display().to_string(),
            None => self.theirs.name().unwrap_or_default(),
        }
    }
}

/// Replaces a link that an earlier run left, and nothing else.
fn link(alias: &Path, port: &str) -> Result<()> {
    let old_target = alias.read_link();
    if old_target.is_ok_and(|target| !is_lasting_port(&target.to_string_lossy())) {
        fs::remove_file(alias)?;
    }
    ensure!(
        alias.symlink_metadata().is_err(),
        "{} exists. Choose another name for the port",
        alias.display()
    );
    symlink(port, alias).wrap_err_with(|| format!("cannot make {}", alias.display()))
}

/// A console takes a link that is older than its terminal for a leftover, and on macOS a terminal
/// looks as new as the last write to it.
#[cfg(target_os = "macos")]
fn renew(alias: &Path) -> rustix::io::Result<()> {
    use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW, utimensat};

    let now = Timespec {
        tv_sec: 0,
        tv_nsec: UTIME_NOW,
    };
    let times = Timestamps {
        last_access: now,
        last_modification: now,
    };
    utimensat(CWD, alias, &times, AtFlags::SYMLINK_NOFOLLOW)
}

fn is_silence(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::TimedOut | io::ErrorKind::Interrupted
    )
}

impl Drop for Pty {
    fn drop(&mut self) {
        if let Some(alias) = &self.alias {
            // The next run replaces a link that is left.
            let _ = fs::remove_file(alias);
        }
    }
}

impl Transport for Pty {
    fn send(&mut self, _node: BoardId, packet: &Packet) -> Result<(), TransportError> {
        self.ours.set_timeout(WRITE_TIMEOUT)?;
        let mut frame = Vec::new();
        frame::write(packet, |piece| frame.extend(piece));
        match self.ours.write_all(&frame) {
            // A real line loses what nobody reads.
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                Ok(self.theirs.clear(ClearBuffer::Input)?)
            }
            written => Ok(written?),
        }
    }

    fn receive(&mut self, wait: Duration) -> Result<Option<Packet>, TransportError> {
        let start = Instant::now();
        let mut bytes = [0; 4_096];
        while self.received.is_empty() {
            self.ours
                .set_timeout(wait.saturating_sub(start.elapsed()))?;
            let count = match self.ours.read(&mut bytes) {
                Err(error) if is_silence(&error) => {
                    // A killed console leaves the port marked as exclusive, until a copy is closed.
                    drop(self.theirs.try_clone_native()?);
                    break;
                }
                count => count?,
            };
            #[cfg(target_os = "macos")]
            if let Some(alias) = &self.alias {
                // Someone may have deleted it.
                let _ = renew(alias);
            }
            for &byte in &bytes[..count] {
                if let Some(Ok(frame)) = self.deframer.push(byte) {
                    self.received.extend(Packet::from_slice(frame));
                }
            }
        }
        Ok(self.received.pop_front())
    }
}
