//! Packets on disk, from when a gateway hears them until the console has saved them.
//!
//! Each run starts a new segment, so no index is used twice, even if a power cut took records that
//! had been sent.

mod boots;
mod record;
mod segment;

use std::collections::VecDeque;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use boots::Boots;
pub use boots::{Age, BootTime};
pub use record::Heard;
use record::{RECORD_BYTES, Record};
use segment::Segment;
use tacit_lab::{machine_clock, owner_only, replace_file, sync_data, sync_name};
use tacit_protocol::Packet;
use tacit_recording::time::Length;

use super::error::{BacklogError, BridgeError};
use crate::mqtt::secrets;

const ID_FILE: &str = "id";
const LOCK_FILE: &str = "lock";

/// A gigabyte: two months of fifty nodes that stream every 30 s.
const MAX_SEGMENTS: usize = 1_024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    /// It is meant to outlast a power cut.
    Durable,
    /// It ends with its process, so nothing is synced.
    Temporary,
}

pub struct WaitingPacket {
    pub index: u64,
    pub age: Age,
    pub address: String,
    pub packet: Packet,
}

pub struct Backlog {
    folder: PathBuf,
    /// Random, and new whenever indices start over.
    pub id: u32,
    lifetime: Lifetime,
    /// In order, and never empty. Records are added to the last.
    segments: VecDeque<Segment>,
    writing: File,
    reading: Option<OpenSegment>,
    boots: Boots,
    _lock: File,
}

struct OpenSegment {
    number: u64,
    file: File,
}

impl Backlog {
    pub fn open(folder: &Path, lifetime: Lifetime) -> Result<Self, BridgeError> {
        Self::load(folder, lifetime, machine_clock::boot_id()).map_err(|cause| {
            BridgeError::NoBacklog {
                folder: folder.to_owned(),
                cause: Box::new(cause),
            }
        })
    }

    fn load(
        folder: &Path,
        lifetime: Lifetime,
        boot_id: Option<String>,
    ) -> Result<Self, BacklogError> {
        fs::create_dir_all(folder)?;
        // Its packets are not sealed. A memory stick's file system has no permissions to set.
        let _ = owner_only::restrict_folder(folder);
        let lock = File::create(folder.join(LOCK_FILE))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(BacklogError::InUse);
        }

        let mut segments = Segment::list(folder)?;
        let id = match stored_id(folder) {
            Some(id) if !segments.is_empty() => id,
            _ => secrets::random()? as u32,
        };
        replace_file(&folder.join(ID_FILE), format!("{id}\n").as_bytes())?;

        let fresh = Segment::empty(segments.last().map_or(0, |last| last.number + 1));
        let is_empty = |segment: &mut Segment| segment.records == 0;
        let empty: Vec<_> = segments.extract_if(.., is_empty).collect();

        // The boot is noted before its segment exists, so that every record's boot is known.
        let boots = Boots::open(folder, boot_id, &segments, fresh.first_index())?;
        let writing = create_file(folder, fresh, lifetime)?;
        segments.push(fresh);
        // A bridge that is started again and again during an outage must not use up its segments.
        for segment in empty {
            fs::remove_file(segment.path(folder))?;
        }

        Ok(Self {
            folder: folder.to_owned(),
            id,
            lifetime,
            segments: segments.into(),
            writing,
            reading: None,
            boots,
            _lock: lock,
        })
    }

    fn last_segment(&mut self) -> &mut Segment {
        self.segments
            .back_mut()
            .expect("the last segment is never discarded")
    }

    /// How many records there are from `index` on.
    pub fn count_from(&self, index: u64) -> u64 {
        self.segments
            .iter()
            .map(|segment| segment.count_from(index))
            .sum()
    }

    /// Call this every so often, or the packets' ages will be unknown after a reboot.
    pub fn note_clock(&mut self, boot_time: BootTime) -> Result<(), BacklogError> {
        Ok(self.boots.note_clock(boot_time)?)
    }

    pub fn push(&mut self, heard: Heard, address: &str, packet: &[u8]) -> Result<(), BacklogError> {
        if self.last_segment().records == segment::CAPACITY {
            self.start_segment()?;
        }

        let bytes = Record {
            heard,
            address,
            packet,
        }
        .encode()?;
        // At its own place, so that it covers whatever a failed write left.
        let segment = *self.last_segment();
        let offset = segment.offset_of(segment.end_index());
        self.writing.seek(SeekFrom::Start(offset))?;
        self.writing.write_all(&bytes)?;
        self.last_segment().records += 1;
        Ok(())
    }

    fn start_segment(&mut self) -> Result<(), BacklogError> {
        if self.segments.len() >= MAX_SEGMENTS {
            return Err(BacklogError::Full);
        }
        self.sync()?;
        let fresh = Segment::empty(self.last_segment().number + 1);
        self.writing = create_file(&self.folder, fresh, self.lifetime)?;
        self.segments.push_back(fresh);
        Ok(())
    }

    pub fn sync(&self) -> Result<(), BacklogError> {
        if self.lifetime == Lifetime::Durable {
            sync_data(&self.writing)?;
        }
        Ok(())
    }

    /// The first undamaged record from `index` on.
    pub fn read(&mut self, mut index: u64, uptime: Length) -> io::Result<Option<WaitingPacket>> {
        while let Some(segment) = self.first_segment_from(index) {
            index = index.max(segment.first_index());
            let bytes = self.read_record(segment, index)?;
            if let Some(record) = Record::decode(&bytes)
                && let Ok(packet) = Packet::from_slice(record.packet)
            {
                return Ok(Some(WaitingPacket {
                    index,
                    age: self.boots.age(index, record.heard, uptime),
                    address: record.address.to_owned(),
                    packet,
                }));
            }
            index += 1;
        }
        Ok(None)
    }

    fn first_segment_from(&self, index: u64) -> Option<Segment> {
        let mut segments = self.segments.iter().copied();
        segments.find(|segment| segment.count_from(index) > 0)
    }

    fn read_record(&mut self, segment: Segment, index: u64) -> io::Result<[u8; RECORD_BYTES]> {
        let open = match &mut self.reading {
            Some(open) if open.number == segment.number => open,
            other => other.insert(OpenSegment {
                number: segment.number,
                file: File::open(segment.path(&self.folder))?,
            }),
        };
        let mut bytes = [0; RECORD_BYTES];
        open.file.seek(SeekFrom::Start(segment.offset_of(index)))?;
        open.file.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// Deletes the segments that lie wholly before `index`, but for the last.
    pub fn discard_before(&mut self, index: u64) -> io::Result<()> {
        while self.segments.len() > 1
            && let Some(oldest) = self
                .segments
                .pop_front_if(|oldest| oldest.end_index() <= index)
        {
            self.reading.take_if(|open| open.number == oldest.number);
            fs::remove_file(oldest.path(&self.folder))?;
        }
        Ok(())
    }
}

fn stored_id(folder: &Path) -> Option<u32> {
    let text = fs::read_to_string(folder.join(ID_FILE)).ok()?;
    text.trim().parse().ok()
}

fn create_file(folder: &Path, segment: Segment, lifetime: Lifetime) -> io::Result<File> {
    let path = segment.path(folder);
    let file = File::create(&path)?;
    if lifetime == Lifetime::Durable {
        sync_name(&path)?;
    }
    Ok(file)
}

#[cfg(test)]
mod age_tests;
#[cfg(test)]
mod tests;
