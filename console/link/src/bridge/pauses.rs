//! Noticing that the bridge has stood still. What it then finds in its ports has been there for a
//! time that nothing measured.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{io, thread};

use tacit_lab::machine_clock;
use tacit_recording::time::Length;

use super::backlog::Heard;

const LOOK_EVERY: Duration = Duration::from_millis(250);

/// A busy machine keeps no thread waiting for this long.
const SHORTEST_PAUSE: Length = Length::seconds(2);

/// After a pause, the ports' buffers are empty within this time.
const DRAINED_AFTER: Length = Length(500);

/// Its thread ends with the last clone.
#[derive(Clone)]
pub struct PauseWatch(Arc<Mutex<Pauses>>);

impl PauseWatch {
    pub fn start() -> io::Result<Self> {
        let pauses = Arc::new(Mutex::new(Pauses::new(machine_clock::uptime())));
        let watched = Arc::downgrade(&pauses);
        thread::Builder::new()
            .name("pauses".into())
            .spawn(move || {
                while let Some(pauses) = watched.upgrade() {
                    Self(pauses).stamp();
                    thread::sleep(LOOK_EVERY);
                }
            })?;
        Ok(Self(pauses))
    }

    /// For a packet that has just been read from a port.
    pub fn stamp(&self) -> Heard {
        let mut pauses = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        pauses.stamp(machine_clock::uptime())
    }
}

/// Its times are uptimes.
struct Pauses {
    last_awake: Length,
    drained_at: Length,
}

impl Pauses {
    fn new(uptime: Length) -> Self {
        Self {
            last_awake: uptime,
            drained_at: uptime,
        }
    }

    fn stamp(&mut self, uptime: Length) -> Heard {
        if uptime - self.last_awake > SHORTEST_PAUSE {
            self.drained_at = uptime + DRAINED_AFTER;
        }
        self.last_awake = uptime;
        if uptime < self.drained_at {
            Heard::Unknown
        } else {
            Heard::AtUptime(uptime)
        }
    }
}

#[test]
fn only_what_is_read_just_after_a_pause_has_no_time() {
    let mut pauses = Pauses::new(Length::ZERO);
    let stamps = [250, 8_000, 8_010, 8_600].map(|ms| pauses.stamp(Length(ms)));
    let expected = [
        Heard::AtUptime(Length(250)),
        Heard::Unknown,
        Heard::Unknown,
        Heard::AtUptime(Length(8_600)),
    ];
    assert_eq!(stamps, expected);
}
