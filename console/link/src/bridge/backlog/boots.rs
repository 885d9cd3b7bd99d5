//! How long a packet has waited, though the machine may have slept, restarted or had its clock set.
//!
//! A packet is stamped with the machine's uptime, which nothing sets. Across a restart only the
//! wall clock can join two uptimes, and only if a time service kept it right in both boots.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tacit_lab::{LabError, machine_clock, replace_file};
use tacit_recording::time::{LabTime, Length, SECOND};

use super::record::Heard;
use super::segment::Segment;
use crate::Waited;

const FILE: &str = "boots.json";

/// A Raspberry Pi reaches its broker before its time service has answered.
pub const CLOCK_PATIENCE: Length = Length::seconds(180);

/// When the machine started, by its wall clock as that stands now.
#[derive(Clone, Copy)]
pub struct BootTime {
    pub time: LabTime,
    pub is_synchronised: bool,
}

impl BootTime {
    pub fn read() -> Self {
        // Asked first, since the clock may be set between the two.
        let is_synchronised = machine_clock::is_synchronised();
        Self {
            time: LabTime::wall_clock() - machine_clock::uptime(),
            is_synchronised,
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Age {
    Final(Waited),
    /// The age will be known if the clock is synchronised soon.
    AwaitsClock,
}

/// The records from `first_index` until the next boot's were made in it.
#[derive(Serialize, Deserialize)]
struct Boot {
    id: Option<String>,
    first_index: u64,
    /// Known once a time service has set the clock.
    started: Option<LabTime>,
}

pub struct Boots {
    file: PathBuf,
    /// Those that left records, in order.
    earlier: Vec<Boot>,
    present: Boot,
    /// When the present boot started, by a clock that may be wrong.
    apparent_start: LabTime,
    /// The uptime at which an age was first wanted that needs a synchronised clock.
    waiting_since: Option<Length>,
}

impl Boots {
    /// `segments` are those of earlier runs, and this run's records start at `next_index`.
    pub fn open(
        folder: &Path,
        boot_id: Option<String>,
        segments: &[Segment],
        next_index: u64,
    ) -> Result<Self, LabError> {
        let file = folder.join(FILE);
        let mut earlier = read_boots_of(&file, segments);
        let same_boot = earlier.pop_if(|last| boot_id.is_some() && last.id == boot_id);
        let boots = Self {
            file,
            earlier,
            present: same_boot.unwrap_or(Boot {
                id: boot_id,
                first_index: next_index,
                started: None,
            }),
            apparent_start: BootTime::read().time,
            waiting_since: None,
        };
        boots.write()?;
        Ok(boots)
    }

    fn write(&self) -> Result<(), LabError> {
        let boots: Vec<_> = self.earlier.iter().chain([&self.present]).collect();
        let json = serde_json::to_vec(&boots).expect("they are numbers and texts");
        replace_file(&self.file, &json)
    }

    pub fn note_clock(&mut self, boot_time: BootTime) -> Result<(), LabError> {
        self.apparent_start = boot_time.time;
        let is_known = |started: LabTime| (boot_time.time - started).abs() < SECOND;
        if !boot_time.is_synchronised || self.present.started.is_some_and(is_known) {
            return Ok(());
        }
        self.present.started = Some(boot_time.time);
        self.write()
    }

    /// The age of the record at `index`.
    pub fn age(&mut self, index: u64, heard: Heard, uptime: Length) -> Age {
        match heard {
            Heard::Timeless => Age::Final(Waited::For(Length::ZERO)),
            Heard::Unknown => Age::Final(Waited::Unknown),
            Heard::AtUptime(then) if index >= self.present.first_index => waited(uptime - then),
            Heard::AtUptime(then) => match self.start_of_earlier_boot(index) {
                Some(started) => self.age_since(started + then, uptime),
                None => Age::Final(Waited::Unknown),
            },
            // The time lies within this boot, so the same clock stamped it.
            Heard::AtWallTime(time) if time >= self.apparent_start => {
                waited(self.apparent_start + uptime - time)
            }
            Heard::AtWallTime(time) => self.age_since(time, uptime),
        }
    }

    fn start_of_earlier_boot(&self, index: u64) -> Option<LabTime> {
        let mut earlier = self.earlier.iter();
        earlier.rfind(|boot| boot.first_index <= index)?.started
    }

    fn age_since(&mut self, time: LabTime, uptime: Length) -> Age {
        if let Some(started) = self.present.started {
            return waited(started + uptime - time);
        }
        if uptime - *self.waiting_since.get_or_insert(uptime) < CLOCK_PATIENCE {
            Age::AwaitsClock
        } else {
            Age::Final(Waited::Unknown)
        }
    }
}

/// A packet from the future shows that a clock was wrong.
fn waited(length: Length) -> Age {
    if length < Length::ZERO {
        return Age::Final(Waited::Unknown);
    }
    Age::Final(Waited::For(length))
}

/// The boots in which `segments` were made. A damaged file costs their ages, and no packet.
fn read_boots_of(file: &Path, segments: &[Segment]) -> Vec<Boot> {
    let bytes = fs::read(file).unwrap_or_default();
    let stored: Vec<Boot> = serde_json::from_slice(&bytes).unwrap_or_default();

    let mut boots = Vec::new();
    let mut end = u64::MAX;
    for boot in stored.into_iter().rev() {
        let indices = boot.first_index..end;
        end = boot.first_index;
        let is_in_boot = |segment: &Segment| indices.contains(&segment.first_index());
        if segments.iter().any(is_in_boot) {
            boots.insert(0, boot);
        }
    }
    boots
}
