//! Packets on disk, from when a gateway hears them until the console has saved them.
//!
//! A record is `CRC-32 | time, address and packet in postcard's format`, padded to a fixed size, so that its
//! index gives its place. A file holds one segment and is named by its number. Each run starts a new segment,
//! so no index is used twice, even if a power cut took records that had been sent.

use std::collections::VecDeque;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use color_eyre::eyre::{Result, WrapErr, bail};
use tacit_lab::replace_file;
use tacit_protocol::Packet;
use tacit_recording::time::{LabTime, Length, SECOND};

use crate::mqtt::secrets;

const RECORD_BYTES: usize = 128;
const SEGMENT: u64 = 8_192;

/// A gigabyte: two months of fifty nodes that stream every 30 s.
const MAX_SEGMENTS: usize = 1_024;

pub struct Record {
    pub index: u64,
    pub age_ms: u64,
    pub address: String,
    pub packet: Packet,
}

pub struct Backlog {
    folder: PathBuf,
    pub id: u32,
    /// Each segment's number and how many records it has. Records are added to the last.
    segments: VecDeque<(u64, u64)>,
    writing: File,
    reading: Option<(u64, File)>,
    /// Whether it is meant to outlast a power cut.
    is_durable: bool,
    /// A Raspberry Pi's clock is wrong until the network comes. These are how far the system's clock was from
    /// a steady one, each from some index on, so that a step corrects the times from before it.
    offsets: Vec<(u64, LabTime)>,
    origin: Instant,
    _lock: File,
}

impl Backlog {
    pub fn open(folder: &Path, is_durable: bool) -> Result<Self> {
        Self::open_in(folder, is_durable)
            .wrap_err_with(|| format!("cannot keep a backlog in {}", folder.display()))
    }

    fn open_in(folder: &Path, is_durable: bool) -> Result<Self> {
        fs::create_dir_all(folder)?;
        let lock = File::create(folder.join("lock"))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!(
                "another bridge is using it. Each needs its own file from `tacit provision --bridge`"
            );
        }
        let mut segments = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if let Some(number) = entry
                .file_name()
                .to_str()
                .and_then(|name| name.parse::<u32>().ok())
            {
                segments.push((
                    u64::from(number),
                    entry.metadata()?.len() / RECORD_BYTES as u64,
                ));
            }
        }
        segments.sort_unstable();
        let stored = fs::read_to_string(folder.join("id"))
            .ok()
            .and_then(|id| id.trim().parse().ok());
        let id = match stored.filter(|_| !segments.is_empty()) {
            Some(id) => id,
            None => secrets::random()? as u32,
        };
        replace_file(&folder.join("id"), format!("{id}\n").as_bytes())?;
        let number = segments.last().map_or(0, |&(number, _)| number + 1);
        let writing = create_segment(folder, number, is_durable)?;
        // A bridge that is started again and again during an outage must not use up its segments.
        for (empty, _) in segments.extract_if(.., |&mut (_, count)| count == 0) {
            fs::remove_file(folder.join(empty.to_string()))?;
        }
        segments.push((number, 0));
        Ok(Self {
            folder: folder.to_owned(),
            id,
            segments: segments.into(),
            writing,
            reading: None,
            is_durable,
            offsets: vec![(number * SEGMENT, LabTime::wall_clock())],
            origin: Instant::now(),
            _lock: lock,
        })
    }

    fn last(&self) -> (u64, u64) {
        self.segments[self.segments.len() - 1]
    }

    fn end(&self) -> u64 {
        let (number, count) = self.last();
        number * SEGMENT + count
    }

    /// How many records there are from `index` on.
    pub fn count_from(&self, index: u64) -> u64 {
        self.segments
            .iter()
            .map(|&(number, count)| count.saturating_sub(index.saturating_sub(number * SEGMENT)))
            .sum()
    }

    /// Takes the system's time, and notes if that has stepped.
    fn note_time(&mut self, wall: LabTime) {
        let offset = wall - Length::from(self.origin.elapsed());
        if self
            .offsets
            .last()
            .is_none_or(|&(_, last)| (offset - last).abs() > 2 * SECOND)
        {
            self.offsets.push((self.end(), offset));
        }
    }

    /// `time` is the system's. A packet without one never ages.
    pub fn push(&mut self, time: Option<LabTime>, address: &str, packet: &[u8]) -> io::Result<()> {
        // Not `time`: a packet that waited in a queue would look like a step of the clock.
        self.note_time(LabTime::wall_clock());
        if let (number, SEGMENT) = self.last() {
            if self.segments.len() >= MAX_SEGMENTS {
                return Err(io::Error::other("it has reached its limit of 1 GB"));
            }
            self.sync()?;
            self.writing = create_segment(&self.folder, number + 1, self.is_durable)?;
            self.segments.push_back((number + 1, 0));
        }
        let mut record = [0; RECORD_BYTES];
        let (sum, fields) = record.split_at_mut(4);
        postcard::to_slice(&(time, address, packet), fields).map_err(io::Error::other)?;
        sum.copy_from_slice(&crc32fast::hash(fields).to_le_bytes());
        // At its own place, so that it covers whatever a failed write left.
        self.writing
            .seek(SeekFrom::Start(self.last().1 * RECORD_BYTES as u64))?;
        self.writing.write_all(&record)?;
        self.segments
            .back_mut()
            .into_iter()
            .for_each(|(_, count)| *count += 1);
        Ok(())
    }

    pub fn sync(&self) -> io::Result<()> {
        if self.is_durable {
            self.writing.sync_data()
        } else {
            Ok(())
        }
    }

    /// The first sound record from `index` on. `now` is the system's time.
    pub fn read(&mut self, mut index: u64, now: LabTime) -> io::Result<Option<Record>> {
        self.note_time(now);
        while let Some(&(number, _)) = self
            .segments
            .iter()
            .find(|&&(number, count)| count > 0 && number * SEGMENT + count > index)
        {
            index = index.max(number * SEGMENT);
            let file = match &mut self.reading {
                Some((open, file)) if *open == number => file,
                reading => {
                    &mut reading
                        .insert((number, File::open(self.folder.join(number.to_string()))?))
                        .1
                }
            };
            let mut record = [0; RECORD_BYTES];
            file.seek(SeekFrom::Start(
                (index - number * SEGMENT) * RECORD_BYTES as u64,
            ))?;
            file.read_exact(&mut record)?;
            if let Some((time, address, packet)) = decode(&record) {
                let then = self.offsets.iter().rfind(|&&(first, _)| first <= index);
                let stepped = then
                    .zip(self.offsets.last())
                    .map_or(Length::ZERO, |(then, present)| present.1 - then.1);
                let age_ms = time.map_or(0, |time| {
                    (now - time - stepped).max(Length::ZERO).0.unsigned_abs()
                });
                return Ok(Some(Record {
                    index,
                    age_ms,
                    address: address.to_owned(),
                    packet,
                }));
            }
            index += 1;
        }
        Ok(None)
    }

    /// Deletes the segments that lie wholly before `index`.
    pub fn discard_before(&mut self, index: u64) -> io::Result<()> {
        while let (2.., (number, count)) = (self.segments.len(), self.segments[0])
            && number * SEGMENT + count <= index
        {
            self.reading.take_if(|(open, _)| *open == number);
            self.segments.pop_front();
            fs::remove_file(self.folder.join(number.to_string()))?;
        }
        Ok(())
    }
}

fn create_segment(folder: &Path, number: u64, is_durable: bool) -> io::Result<File> {
    let file = File::create(folder.join(number.to_string()))?;
    if is_durable && cfg!(unix) {
        File::open(folder)?.sync_all()?;
    }
    Ok(file)
}

fn decode(record: &[u8; RECORD_BYTES]) -> Option<(Option<LabTime>, &str, Packet)> {
    let (sum, fields) = record.split_first_chunk()?;
    let (time, address, packet) = postcard::from_bytes(fields).ok()?;
    (u32::from_le_bytes(*sum) == crc32fast::hash(fields)).then_some((
        time,
        address,
        Packet::from_slice(packet).ok()?,
    ))
}

#[cfg(test)]
mod tests {
    use tacit_recording::time::{DAY, MINUTE};

    use super::*;

    fn all(backlog: &mut Backlog, now: LabTime) -> Vec<Record> {
        let first = backlog.read(0, now).unwrap();
        std::iter::successors(first, |last| backlog.read(last.index + 1, now).unwrap()).collect()
    }

    #[test]
    fn a_torn_record_costs_only_itself_and_its_index_is_not_used_again() {
        let folder = tempfile::tempdir().unwrap();
        let mut backlog = Backlog::open(folder.path(), true).unwrap();
        assert!(Backlog::open(folder.path(), true).is_err());
        (0..4).for_each(|number| backlog.push(None, "port", &[number]).unwrap());
        let (id, mut bytes) = (backlog.id, fs::read(folder.path().join("0")).unwrap());
        drop(backlog);
        bytes[RECORD_BYTES + 9] ^= 1;
        fs::write(folder.path().join("0"), &bytes[..4 * RECORD_BYTES - 1]).unwrap();

        let mut backlog = Backlog::open(folder.path(), true).unwrap();
        backlog.push(None, "port", &[4]).unwrap();
        let found: Vec<_> = all(&mut backlog, LabTime(0))
            .iter()
            .map(|record| (record.index, record.packet[0]))
            .collect();
        assert_eq!(
            (backlog.id, found),
            (id, vec![(0, 0), (2, 2), (SEGMENT, 4)])
        );
    }

    #[test]
    fn saved_segments_are_deleted() {
        let folder = tempfile::tempdir().unwrap();
        let mut backlog = Backlog::open(folder.path(), false).unwrap();
        (0..SEGMENT + 2).for_each(|_| backlog.push(None, "", &[1]).unwrap());
        backlog.discard_before(SEGMENT - 1).unwrap();
        assert_eq!(
            (backlog.count_from(0), backlog.count_from(SEGMENT - 1)),
            (SEGMENT + 2, 3)
        );
        backlog.discard_before(u64::MAX).unwrap();
        assert_eq!(all(&mut backlog, LabTime(0)).len(), 2);
        assert!(!folder.path().join("0").exists());
    }

    #[test]
    fn a_clock_that_is_set_during_an_outage_ages_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let mut backlog = Backlog::open(folder.path(), false).unwrap();
        backlog.push(Some(LabTime::wall_clock()), "", &[1]).unwrap();
        assert!(all(&mut backlog, LabTime::wall_clock() + DAY)[0].age_ms < MINUTE.0.unsigned_abs());
    }
}
