//! The program that a node runs, and the one that it is being sent.

use tacit_protocol::ProgramId;
use tacit_protocol::downlink::Chunk;
use tacit_protocol::program::{FORMAT, HEADER_BYTES, ProgramKind};
use tacit_protocol::uplink::{Limits, Outcome, Progress};

use crate::store::{Area, Memory, Record};
use crate::{Inference, Runner, shewhart};

const ID_BYTES: u16 = 4;

pub struct Program<I> {
    pub id: ProgramId,
    pub scheme: ProgramKind,
    /// Where it lies, unless it is the `full` that a node begins with.
    pub stored: Record,
    pub runner: Runner<I>,
    /// Chunks go straight to the spare slot: the ATmega has no RAM for a second model. Its checksum is the
    /// id of the program under way, and its length is 0 if there is none.
    upload: Record,
}

impl<I: Inference> Program<I> {
    pub const EMPTY: Self = Self {
        id: ProgramId(0),
        scheme: ProgramKind::Full,
        stored: Record::placeholder(),
        runner: Runner::EMPTY,
        upload: Record::placeholder(),
    };

    pub fn limits<M: Memory>() -> Limits {
        Limits {
            schemes: I::LIMITS.schemes | ProgramKind::Full.bit() | ProgramKind::Shewhart.bit(),
            program_bytes: I::LIMITS.program_bytes.min(M::PROGRAM_BYTES),
            ..I::LIMITS
        }
    }

    pub fn infers(&self) -> bool {
        matches!(self.scheme, ProgramKind::Classifier | ProgramKind::Clusters)
    }

    /// Runs the stored program, or `full` if there is none that this firmware can run.
    #[inline(never)]
    pub fn load_stored(&mut self, memory: &mut impl Memory) {
        if Record::current(memory, Area::Program)
            .is_none_or(|record| self.load(memory, &record).is_err())
        {
            (self.id, self.scheme) = (ProgramId::FULL, ProgramKind::Full);
        } else if Self::keeps_notes() && self.scheme == ProgramKind::Clusters {
            self.restore_notes(memory);
        }
    }

    #[inline(never)]
    fn load<M: Memory>(&mut self, memory: &mut M, record: &Record) -> Result<(), Outcome> {
        let length = usize::from(record.length)
            .checked_sub(HEADER_BYTES)
            .ok_or(Outcome::Invalid)?;
        let mut header = [0; HEADER_BYTES];
        record.read(memory, 0, &mut header);
        let scheme = ProgramKind::from_code(header[1])
            .filter(|scheme| header[0] == FORMAT && Self::limits::<M>().schemes & scheme.bit() != 0)
            .ok_or(Outcome::Unsupported)?;
        let fill = |body: &mut [u8]| record.read(memory, HEADER_BYTES as u16, body);
        match scheme {
            ProgramKind::Full if length > 0 => return Err(Outcome::Invalid),
            ProgramKind::Full => {}
            ProgramKind::Shewhart => shewhart::check(length)?,
            ProgramKind::Classifier | ProgramKind::Clusters => {
                self.runner.inference.load(scheme, length, fill)?
            }
        }
        (self.id, self.scheme, self.stored) = (ProgramId(record.checksum), scheme, *record);
        Ok(())
    }

    /// Stores a chunk if it is the next one, and switches after the last.
    pub fn receive<M: Memory>(&mut self, memory: &mut M, chunk: &Chunk) -> Progress {
        let outcome = if chunk.program == self.id {
            Outcome::Running
        } else if chunk.total > Self::limits::<M>().program_bytes {
            Outcome::TooLarge
        } else {
            self.store(memory, chunk)
        };
        Progress {
            program: chunk.program,
            received: self.upload.length,
            outcome,
        }
    }

    fn store(&mut self, memory: &mut impl Memory, chunk: &Chunk) -> Outcome {
        if self.upload.length == 0 || self.upload.checksum != chunk.program.0 {
            self.upload = Record::next(memory, Area::Program);
            self.upload.checksum = chunk.program.0;
        }
        let room = chunk.total.saturating_sub(self.upload.length);
        if chunk.offset == self.upload.length && chunk.bytes.len() as u16 <= room {
            self.upload.append(memory, &chunk.bytes);
        }
        if self.upload.length < chunk.total {
            return Outcome::Receiving;
        }
        let whole = self.upload;
        self.upload.length = 0;
        if !whole.is_sound(memory) {
            return Outcome::Corrupt;
        }
        match self.load(memory, &whole) {
            Ok(()) => {
                whole.commit(memory);
                Outcome::Running
            }
            Err(refusal) => {
                self.load_stored(memory);
                refusal
            }
        }
    }

    const fn keeps_notes() -> bool {
        I::LIMITS.schemes & ProgramKind::Clusters.bit() != 0
    }

    pub fn save_notes(&mut self, memory: &mut impl Memory) {
        // In an EEPROM, notes share their place with the tail of an upload.
        if Self::keeps_notes() && self.upload.length == 0 {
            let mut record = Record::next(memory, Area::Notes);
            record.append(memory, &self.id.0.to_le_bytes());
            record.append(memory, self.runner.inference.notes());
            record.commit(memory);
        }
    }

    fn restore_notes(&mut self, memory: &mut impl Memory) {
        let Some(record) = Record::current(memory, Area::Notes) else {
            return;
        };
        let mut owner = [0; ID_BYTES as usize];
        record.read(memory, 0, &mut owner);
        if u32::from_le_bytes(owner) == self.id.0
            && let Some(length) = record.length.checked_sub(ID_BYTES)
        {
            self.runner
                .inference
                .restore(length.into(), |notes| record.read(memory, ID_BYTES, notes));
        }
    }
}
