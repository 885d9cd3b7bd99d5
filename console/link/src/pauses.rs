//! Noticing that this process stood still, or its machine slept. What waited meanwhile in a socket
//! or a port is read on waking, and nothing says when it came.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, thread};

use tacit_lab::machine_clock;
use tacit_recording::time::Length;

const WATCH_EVERY: Duration = Duration::from_millis(200);

/// A busy machine holds a thread up for less.
const SHORTEST_PAUSE: Length = Length::seconds(2);

/// After a pause, links read what has waited at least this many times as fast as it came.
const CATCHING_UP_SPEED: i64 = 10;

/// There is a longest, since buffers hold only so much.
const SHORTEST_CATCHING_UP: Length = Length(500);
const LONGEST_CATCHING_UP: Length = Length::seconds(5);

/// When a link read something. All of these times are the machine's uptime.
#[derive(Clone, Copy)]
pub struct Receipt {
    pub read_at: Length,
    /// The start of a pause in which the data may have come.
    pub paused_at: Option<Length>,
}

#[derive(Clone)]
pub struct PauseWatch(Arc<Mutex<Wakefulness>>);

struct Wakefulness {
    last_awake: Length,
    last_pause: Option<Range<Length>>,
    unreported: Option<Range<Length>>,
}

impl PauseWatch {
    /// It watches on a thread of its own, since its owner may be busy while the links are not.
    /// The thread ends with the last copy of the watch.
    pub fn start() -> io::Result<Self> {
        let wakefulness = Wakefulness::new(machine_clock::uptime());
        let watch = Self(Arc::new(Mutex::new(wakefulness)));
        let state = Arc::downgrade(&watch.0);
        thread::Builder::new()
            .name("pauses".into())
            .spawn(move || {
                while let Some(state) = state.upgrade() {
                    Self(state).receipt();
                    thread::sleep(WATCH_EVERY);
                }
            })?;
        Ok(watch)
    }

    fn lock(&self) -> MutexGuard<'_, Wakefulness> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn receipt(&self) -> Receipt {
        self.lock().receipt(machine_clock::uptime())
    }

    /// A link has not read since `since`, because its receiver had no room.
    pub fn note_held_up(&self, since: Length) {
        self.lock().note_stillness(since..machine_clock::uptime());
    }

    /// One span that covers all the pauses since the last call.
    pub fn take_pause(&self) -> Option<Range<Length>> {
        self.lock().unreported.take()
    }
}

impl Wakefulness {
    fn new(now: Length) -> Self {
        Self {
            last_awake: now,
            last_pause: None,
            unreported: None,
        }
    }

    fn receipt(&mut self, now: Length) -> Receipt {
        self.note_stillness(self.last_awake..now);
        self.last_awake = now;
        let recent = self.last_pause.as_ref().filter(|pause| {
            let catching_up = (pause.end - pause.start) / CATCHING_UP_SPEED;
            now - pause.end < catching_up.clamp(SHORTEST_CATCHING_UP, LONGEST_CATCHING_UP)
        });
        Receipt {
            read_at: now,
            paused_at: recent.map(|pause| pause.start),
        }
    }

    fn note_stillness(&mut self, span: Range<Length>) {
        if span.end - span.start >= SHORTEST_PAUSE {
            let start = self
                .unreported
                .as_ref()
                .map_or(span.start, |first| first.start);
            self.unreported = Some(start..span.end);
            self.last_pause = Some(span);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_read_just_after_a_pause_is_in_doubt() {
        let mut state = Wakefulness::new(Length::ZERO);
        let mut paused_at = |milliseconds| state.receipt(Length(milliseconds)).paused_at;
        assert_eq!(paused_at(1_500), None);
        assert_eq!(paused_at(9_500), Some(Length(1_500)));
        assert_eq!(paused_at(10_200), Some(Length(1_500)));
        assert_eq!(paused_at(10_400), None);
    }
}
