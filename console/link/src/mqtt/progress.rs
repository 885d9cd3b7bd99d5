//! How much of a gateway's backlog has arrived, and how much of that is in the lab's files.
//!
//! A gateway keeps a packet until it is saved, and sends it again in each new session. The saved
//! position is on disk here too, so that a console that restarts takes nothing twice.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tacit_net::envelope::{BacklogPosition, Body};

/// A receipt goes out after this many packets or this long, and after every save.
const RECEIPT_PACKETS: u64 = 256;
const RECEIPT_EVERY: Duration = Duration::from_millis(100);

/// So many pile up only while the lab's disk refuses writes.
const MAX_UNSAVED: usize = 1 << 20;

/// More than the longest position takes as JSON.
const STORED_WIDTH: usize = 63;

pub struct Progress {
    file: PathBuf,
    /// The first position that has not arrived.
    received: BacklogPosition,
    /// The first index that is not in the lab's files.
    saved: u64,
    unsaved: VecDeque<UnsavedPacket>,
    index_in_last_receipt: u64,
    last_receipt_at: Instant,
}

struct UnsavedPacket {
    /// Which of the link's events it became, counting from 1.
    event_number: u64,
    next_index: u64,
}

impl Progress {
    pub fn load(file: PathBuf, backlog: u32) -> Self {
        let index = saved_index(&file, backlog).unwrap_or(0);
        Self {
            file,
            received: BacklogPosition { backlog, index },
            saved: index,
            unsaved: VecDeque::new(),
            index_in_last_receipt: 0,
            last_receipt_at: Instant::now(),
        }
    }

    pub fn backlog(&self) -> u32 {
        self.received.backlog
    }

    /// Whether the packet at `position` is new. The session has shown that none before it is lost.
    pub fn admit(&mut self, position: BacklogPosition, event_number: u64) -> bool {
        if position.index < self.received.index {
            return false;
        }
        let next_index = position.index.saturating_add(1);
        self.received.index = next_index;
        self.unsaved.truncate(MAX_UNSAVED);
        self.unsaved.push_back(UnsavedPacket {
            event_number,
            next_index,
        });
        true
    }

    pub fn receipt(&mut self) -> Body<'static> {
        self.index_in_last_receipt = self.received.index;
        self.last_receipt_at = Instant::now();
        Body::Receipt {
            received: self.received,
            saved: self.saved,
        }
    }

    pub fn receipt_if_due(&mut self) -> Option<Body<'static>> {
        let is_due = self.packets_since_receipt() >= RECEIPT_PACKETS
            || self.last_receipt_at.elapsed() >= RECEIPT_EVERY;
        is_due.then(|| self.receipt())
    }

    fn packets_since_receipt(&self) -> u64 {
        self.received.index - self.index_in_last_receipt
    }

    /// The link's first `count` events are saved. Gives a receipt if there is news for the gateway.
    pub fn note_saved(&mut self, count: u64) -> Option<Body<'static>> {
        let newly_saved = self
            .unsaved
            .partition_point(|packet| packet.event_number <= count);
        let last_saved = self.unsaved.drain(..newly_saved).next_back();
        if let Some(packet) = &last_saved {
            self.saved = packet.next_index;
            // A failure matters only if the receipt, which also tells the gateway, is lost too.
            let _ = self.write_position();
        }
        let has_news = last_saved.is_some() || self.packets_since_receipt() > 0;
        has_news.then(|| self.receipt())
    }

    fn write_position(&self) -> io::Result<()> {
        let json = serde_json::to_string(&BacklogPosition {
            backlog: self.backlog(),
            index: self.saved,
        })?;
        // Not `create_dir_all`, since the lab may have just been moved.
        if let Some(folder) = self.file.parent().filter(|folder| !folder.exists()) {
            fs::create_dir(folder)?;
        }
        // Padded and written over in place, so that a kill never leaves it empty.
        let mut file = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(&self.file)?;
        file.write_all(format!("{json:STORED_WIDTH$}\n").as_bytes())
    }
}

/// It looks in every device's file, since a bridge keeps its backlog when it is given a new pass.
fn saved_index(file: &Path, backlog: u32) -> Option<u64> {
    let entries = fs::read_dir(file.parent()?).ok()?.flatten();
    entries
        .filter_map(|entry| read_position(&entry.path()))
        .filter(|stored| stored.backlog == backlog)
        .map(|stored| stored.index)
        .max()
}

fn read_position(file: &Path) -> Option<BacklogPosition> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

#[test]
fn a_bridge_with_a_new_pass_delivers_nothing_twice() {
    let folder = tempfile::tempdir().unwrap();
    let position = |index| BacklogPosition { backlog: 9, index };
    let mut before = Progress::load(folder.path().join("old"), 9);
    before.admit(position(0), 1);
    before.note_saved(1);

    let mut after = Progress::load(folder.path().join("new"), 9);
    assert!(!after.admit(position(0), 1));
    assert!(after.admit(position(1), 1));
}
