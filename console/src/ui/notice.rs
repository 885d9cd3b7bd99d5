//! The answer to the last key, which stands above the footer.

use std::time::{Duration, Instant};

use tacit_lab::names;

const CONFIRMATION_STAYS: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// It stays until what it waits for is answered.
    Waiting,
    Plain,
    Confirmed,
    /// It stays until the next key, since nobody may have been looking.
    Refused,
}

pub struct Notice {
    pub tone: Tone,
    /// Keys stand in backticks.
    pub text: String,
    pub since: Instant,
}

#[derive(Default)]
pub struct NoticeBoard {
    pub latest: Option<Notice>,
}

impl NoticeBoard {
    /// The latest, unless it has had its time.
    pub fn current(&self) -> Option<&Notice> {
        self.latest.as_ref().filter(|notice| match notice.tone {
            Tone::Waiting | Tone::Refused => true,
            Tone::Plain | Tone::Confirmed => notice.since.elapsed() < CONFIRMATION_STAYS,
        })
    }

    /// Only another refusal takes the place of one that may not have been read.
    pub fn show(&mut self, tone: Tone, text: &str) {
        if self.tone() == Some(Tone::Refused) && tone != Tone::Refused {
            return;
        }
        self.latest = Some(Notice {
            tone,
            text: names::printable(text),
            since: Instant::now(),
        });
    }

    /// Whoever presses a key has read it.
    pub fn dismiss_unless_waiting(&mut self) {
        if self.tone() != Some(Tone::Waiting) {
            self.clear();
        }
    }

    pub fn clear(&mut self) {
        self.latest = None;
    }

    fn tone(&self) -> Option<Tone> {
        self.latest.as_ref().map(|notice| notice.tone)
    }
}
