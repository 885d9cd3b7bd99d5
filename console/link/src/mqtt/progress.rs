//! How much of a gateway's backlog has arrived, and how much of that is in the lab's files.
//!
//! A gateway keeps a packet until it is saved, and sends it again in each new session. The saved place is on
//! disk here too, so that a console that restarts takes nothing twice.

use std::collections::VecDeque;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tacit_net::envelope::{Body, Place};

/// A receipt goes out after this many packets or this long, and after every save.
const RECEIPT_PACKETS: u64 = 256;
const RECEIPT_EVERY: Duration = Duration::from_millis(100);

/// So many pile up only while the lab's disk refuses writes.
const MAX_MARKS: usize = 1 << 20;

pub struct Progress {
    file: PathBuf,
    received: Place,
    saved: u64,
    /// For each unsaved packet, the count of the link's events up to it, and the index after it.
    marks: VecDeque<(u64, u64)>,
    last_receipt: (u64, Instant),
}

impl Progress {
    pub fn load(file: PathBuf, backlog: u32) -> Self {
        let stored = fs::read(&file)
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Place>(&bytes).ok());
        let received = stored
            .filter(|place| place.backlog == backlog)
            .unwrap_or(Place { backlog, index: 0 });
        Self {
            file,
            received,
            saved: received.index,
            marks: VecDeque::new(),
            last_receipt: (0, Instant::now()),
        }
    }

    pub fn backlog(&self) -> u32 {
        self.received.backlog
    }

    /// Whether the packet at `place` is new. The session has shown that none before it is missing.
    pub fn admit(&mut self, place: Place, event: u64) -> bool {
        let is_new = place.index >= self.received.index;
        if is_new {
            self.received.index = place.index.saturating_add(1);
            self.marks.truncate(MAX_MARKS);
            self.marks.push_back((event, self.received.index));
        }
        is_new
    }

    pub fn receipt(&mut self) -> Body<'static> {
        self.last_receipt = (self.received.index, Instant::now());
        Body::Receipt {
            received: self.received,
            saved: self.saved,
        }
    }

    pub fn receipt_if_due(&mut self) -> Option<Body<'static>> {
        let (index, time) = self.last_receipt;
        (self.received.index - index >= RECEIPT_PACKETS || time.elapsed() >= RECEIPT_EVERY)
            .then(|| self.receipt())
    }

    /// The link's first `count` events are saved. Gives a receipt if there is news for the gateway.
    pub fn save(&mut self, count: u64) -> Option<Body<'static>> {
        let passed = self.marks.partition_point(|&(told, _)| told <= count);
        let Some((_, index)) = self.marks.drain(..passed).next_back() else {
            return (self.last_receipt.0 != self.received.index).then(|| self.receipt());
        };
        self.saved = index;
        // If this fails the receipt still tells the gateway, so it matters only should that be lost too.
        let _ = self.write();
        Some(self.receipt())
    }

    fn write(&self) -> std::io::Result<()> {
        fs::create_dir_all(self.file.parent().unwrap_or(&self.file))?;
        // Padded and written over in place, so that a kill never leaves it empty.
        let text = serde_json::to_string(&Place {
            index: self.saved,
            ..self.received
        })?;
        let mut file = fs::File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(&self.file)?;
        std::io::Write::write_all(&mut file, format!("{text:63}\n").as_bytes())
    }
}
