//! Packets in the name of a node that belongs elsewhere. They are kept, so that a node that was
//! only carried to another bridge loses nothing while its move waits for a person's word.
//!
//! Each claim is a file of JSON lines in the lab's private folder, named `VIA-BOARD`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;

use color_eyre::eyre::{Result, WrapErr};
use serde::{Deserialize, Serialize};
use tacit_lab::{Correction, Lab, Unsynced, Via};
use tacit_protocol::BoardId;
use tacit_recording::time::LabTime;

const FOLDER: &str = "claims";

/// So many pile up only while the disk refuses writes.
const MAX_UNWRITTEN: usize = 100_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim {
    pub via: Via,
    pub board: BoardId,
}

#[derive(Serialize, Deserialize)]
pub struct HeldPacket {
    pub time: LabTime,
    pub is_untimed: bool,
    #[serde(with = "hex")]
    pub packet: Vec<u8>,
}

impl Claim {
    fn from_file_name(name: &str) -> Option<Self> {
        let (via, board) = name.split_once('-')?;
        Some(Self {
            via: via.parse().ok()?,
            board: BoardId(board.parse().ok()?),
        })
    }

    fn path(self, lab: &Lab) -> Result<PathBuf> {
        let name = format!("{}-{}", self.via, self.board.0);
        Ok(lab.private_folder()?.join(FOLDER).join(name))
    }

    /// The claim's packets that have been written, in order. A line that was cut costs only itself.
    pub fn packets(
        self,
        lab: &Lab,
    ) -> Result<impl Iterator<Item = io::Result<HeldPacket>> + use<>> {
        let lines = BufReader::new(File::open(self.path(lab)?)?).split(b'\n');
        Ok(lines.filter_map(|line| match line {
            Ok(line) => serde_json::from_slice(&line).ok().map(Ok),
            Err(error) => Some(Err(error)),
        }))
    }

    fn append(self, lab: &Lab, packets: &[HeldPacket], unsynced: &mut Unsynced) -> Result<()> {
        let path = self.path(lab)?;
        let folder = path.with_file_name("");
        fs::create_dir_all(&folder)?;
        let mut file = File::options().append(true).create(true).open(&path)?;
        if file.metadata()?.len() == 0 {
            unsynced.add_name(&folder)?;
            unsynced.add_name(&path)?;
        }
        file.write_all(&to_lines(packets)?)?;
        Ok(unsynced.add(&file)?)
    }
}

/// Each packet starts a new line, in case the last write was cut.
fn to_lines(packets: &[HeldPacket]) -> Result<Vec<u8>> {
    let mut lines = Vec::new();
    for packet in packets {
        lines.push(b'\n');
        serde_json::to_writer(&mut lines, packet)?;
    }
    Ok(lines)
}

/// Every claim, with its packets that are not written yet.
pub struct RefusedClaims(BTreeMap<Claim, Vec<HeldPacket>>);

impl RefusedClaims {
    pub fn load(lab: &Lab) -> Result<Self> {
        let entries = fs::read_dir(lab.private_folder()?.join(FOLDER));
        let names = entries.into_iter().flatten().flatten();
        let claims = names.filter_map(|entry| Claim::from_file_name(entry.file_name().to_str()?));
        Ok(Self(claims.map(|claim| (claim, Vec::new())).collect()))
    }

    /// In the order of their devices.
    pub fn all(&self) -> impl Iterator<Item = Claim> {
        self.0.keys().copied()
    }

    pub fn hold(&mut self, claim: Claim, packet: HeldPacket) {
        let unwritten = self.0.entry(claim).or_default();
        if unwritten.len() < MAX_UNWRITTEN {
            unwritten.push(packet);
        }
    }

    pub fn write(&mut self, lab: &Lab, unsynced: &mut Unsynced) -> Result<()> {
        for (claim, unwritten) in &mut self.0 {
            if !unwritten.is_empty() {
                let appended = claim.append(lab, unwritten, unsynced);
                appended.wrap_err("cannot keep a refused device's packets")?;
                unwritten.clear();
            }
        }
        Ok(())
    }

    /// Puts right the times of the packets that have been written.
    pub fn correct_times(&self, lab: &Lab, correction: &Correction) -> Result<()> {
        for claim in self.all() {
            let mut packets = claim.packets(lab)?.collect::<io::Result<Vec<_>>>()?;
            for packet in &mut packets {
                let true_time = correction.true_time(packet.time);
                packet.is_untimed |= true_time.is_none();
                packet.time = true_time.unwrap_or(packet.time);
            }
            tacit_lab::replace_file(&claim.path(lab)?, &to_lines(&packets)?)?;
        }
        Ok(())
    }

    pub fn remove(&mut self, lab: &Lab, claim: Claim) -> Result<()> {
        fs::remove_file(claim.path(lab)?)?;
        self.0.remove(&claim);
        Ok(())
    }
}
