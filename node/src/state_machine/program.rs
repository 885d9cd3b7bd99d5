//! The program that a node runs, and the one that it is being sent.

use tacit_protocol::ProgramId;
use tacit_protocol::downlink::Chunk;
use tacit_protocol::history::KEEPS_HISTORY;
use tacit_protocol::program::{HEADER_BYTES, ProgramKind};
use tacit_protocol::uplink::{Limits, Outcome, Progress};

use crate::inference::Inference;
use crate::runner::Runner;
use crate::shewhart;
use crate::store::{Area, NOTES_OWNER_BYTES, Record, Storage};

pub struct Program<I> {
    pub id: ProgramId,
    pub kind: ProgramKind,
    /// Where it lies, unless it is the `full` that a node begins with.
    pub record: Record,
    pub runner: Runner<I>,
    /// Chunks go straight to the spare slot: the ATmega has no RAM for a second model. Its checksum
    /// is the id of the program under way, and its length is 0 if there is none.
    upload: Record,
}

impl<I: Inference> Program<I> {
    pub const EMPTY: Self = Self {
        id: ProgramId(0),
        kind: ProgramKind::Full,
        record: Record::NONE,
        runner: Runner::EMPTY,
        upload: Record::NONE,
    };

    /// A firmware without it holds no code for centres or notes.
    pub const CAN_CLUSTER: bool = I::LIMITS.schemes & ProgramKind::Clusters.bit() != 0;

    pub fn limits<S: Storage>() -> Limits {
        let without_model =
            ProgramKind::Full.bit() | ProgramKind::Shewhart.bit() | ProgramKind::Idle.bit();
        Limits {
            schemes: I::LIMITS.schemes | without_model | KEEPS_HISTORY,
            program_bytes: I::LIMITS.program_bytes.min(S::PROGRAM_BYTES),
            cluster_bytes: I::LIMITS.cluster_bytes,
        }
    }

    #[inline(never)]
    pub fn has_model(&self) -> bool {
        self.kind.has_kernel() || self.kind == ProgramKind::Clusters
    }

    pub fn sends_only_answers(&self) -> bool {
        !matches!(self.kind, ProgramKind::Full | ProgramKind::Shewhart)
    }

    #[inline(always)]
    pub fn reads_clock(&self) -> bool {
        I::CAN_READ_CLOCK && self.kind.has_kernel() && self.runner.inference.reads_clock()
    }

    /// Whether there is a model, and these are as many readings as it has channels.
    pub fn takes(&self, readings: &[i16]) -> bool {
        self.has_model() && readings.len() == self.runner.inference.channels().len()
    }

    /// Runs the stored program, or `full` if there is none that this firmware can run.
    #[inline(never)]
    pub fn load_stored(&mut self, storage: &mut impl Storage) {
        if let Some(record) = &Record::current(storage, Area::Program)
            && self.load(storage, record).is_ok()
        {
            self.restore_notes(storage);
        } else {
            self.id = ProgramId::FULL;
            self.kind = ProgramKind::Full;
        }
    }

    #[inline(never)]
    fn load(&mut self, storage: &mut impl Storage, record: &Record) -> Result<(), Outcome> {
        let body_bytes = usize::from(record.length)
            .checked_sub(HEADER_BYTES)
            .ok_or(Outcome::Invalid)?;
        let kind = Self::supported_kind(storage, record).ok_or(Outcome::Unsupported)?;

        match kind {
            ProgramKind::Full | ProgramKind::Idle if body_bytes == 0 => {}
            ProgramKind::Shewhart if shewhart::is_valid_length(body_bytes) => {}
            ProgramKind::Full | ProgramKind::Shewhart | ProgramKind::Idle => {
                return Err(Outcome::Invalid);
            }
            ProgramKind::Classifier | ProgramKind::Clusters | ProgramKind::Part => {
                let read_body = |body: &mut [u8]| record.read(storage, HEADER_BYTES as u16, body);
                self.runner.inference.load(kind, body_bytes, read_body)?;
            }
        }

        self.id = ProgramId(record.checksum);
        self.kind = kind;
        self.record = *record;
        Ok(())
    }

    /// The kind in a stored program's header, if this firmware can run it.
    fn supported_kind<S: Storage>(storage: &mut S, record: &Record) -> Option<ProgramKind> {
        let mut header = [0; HEADER_BYTES];
        record.read(storage, 0, &mut header);
        ProgramKind::from_header(header)
            .filter(|kind| Self::limits::<S>().schemes & kind.bit() != 0)
    }

    /// Stores a chunk if it is the next one, and switches after the last.
    pub fn receive<S: Storage>(&mut self, storage: &mut S, chunk: &Chunk) -> Progress {
        let outcome = if chunk.program == self.id {
            Outcome::Running
        } else if chunk.total > Self::limits::<S>().program_bytes {
            Outcome::TooLarge
        } else {
            self.store_chunk(storage, chunk);
            if self.upload.length < chunk.total {
                Outcome::Receiving
            } else {
                self.switch_to_upload(storage)
            }
        };
        Progress {
            program: chunk.program,
            received: self.upload.length,
            outcome,
        }
    }

    fn is_receiving(&self) -> bool {
        self.upload.length > 0
    }

    fn store_chunk(&mut self, storage: &mut impl Storage, chunk: &Chunk) {
        let ProgramId(checksum) = chunk.program;
        if !self.is_receiving() || self.upload.checksum != checksum {
            self.upload = Record::next(storage, Area::Program);
            self.upload.checksum = checksum;
        }

        let bytes_left = chunk.total.saturating_sub(self.upload.length);
        if chunk.offset == self.upload.length && chunk.bytes.len() as u16 <= bytes_left {
            self.upload.append(storage, &chunk.bytes);
        }
    }

    fn switch_to_upload(&mut self, storage: &mut impl Storage) -> Outcome {
        let uploaded = self.upload;
        self.upload.length = 0;

        if !uploaded.is_sound(storage) {
            return Outcome::Corrupt;
        }
        if let Err(refusal) = self.load(storage, &uploaded) {
            self.load_stored(storage);
            return refusal;
        }
        uploaded.commit(storage);
        Outcome::Running
    }

    pub fn save_notes(&mut self, storage: &mut impl Storage) {
        // In an EEPROM, notes share their place with the tail of an upload.
        if !Self::CAN_CLUSTER || self.is_receiving() {
            return;
        }
        let ProgramId(owner) = self.id;
        let mut record = Record::next(storage, Area::Notes);
        record.append(storage, &owner.to_le_bytes());
        record.append(storage, self.runner.inference.notes());
        record.commit(storage);
    }

    fn restore_notes(&mut self, storage: &mut impl Storage) {
        if !Self::CAN_CLUSTER || self.kind != ProgramKind::Clusters {
            return;
        }
        let Some(record) = Record::current(storage, Area::Notes) else {
            return;
        };
        let mut owner = [0; NOTES_OWNER_BYTES as usize];
        record.read(storage, 0, &mut owner);

        if ProgramId(u32::from_le_bytes(owner)) == self.id
            && let Some(length) = record.length.checked_sub(NOTES_OWNER_BYTES)
        {
            let read_notes = |notes: &mut [u8]| record.read(storage, NOTES_OWNER_BYTES, notes);
            self.runner.inference.restore(length.into(), read_notes);
        }
    }
}
