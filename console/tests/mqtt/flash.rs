//! NOR flash whose power can be cut in the middle of any write or erase.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use embedded_storage::nor_flash::{
    ErrorType, MultiwriteNorFlash, NorFlash, NorFlashErrorKind, ReadNorFlash,
};
use tacit_net::station::{FLASH_BYTES, Slots};
use tacit_node::store::{Area, Record};

const ERASED: u8 = 0xFF;

/// Writing only clears bits. Clones share their contents.
#[derive(Clone)]
pub struct Flash {
    bytes: Arc<Mutex<Vec<u8>>>,
    /// Writes and erases until the power goes. The last of them is left half done.
    steps_left: Arc<AtomicUsize>,
}

impl Flash {
    pub fn erased() -> Self {
        Self {
            bytes: Arc::new(Mutex::new(vec![ERASED; FLASH_BYTES as usize])),
            steps_left: Arc::new(usize::MAX.into()),
        }
    }

    fn copy_with_power_for(&self, steps: usize) -> Self {
        Self {
            bytes: Arc::new(Mutex::new(self.bytes.lock().unwrap().clone())),
            steps_left: Arc::new(steps.into()),
        }
    }

    pub fn steps_left(&self) -> usize {
        self.steps_left.load(Relaxed)
    }

    /// `new_byte` takes a byte's position from `start`, and its old value.
    fn change(
        &self,
        start: u32,
        length: usize,
        new_byte: impl Fn(usize, u8) -> u8,
    ) -> Result<(), NorFlashErrorKind> {
        let positions = match self.steps_left() {
            0 => return Err(NorFlashErrorKind::Other),
            1 => {
                // One byte some way in, so that half an erase reaches a header's generation before
                // its length.
                let only = (length / 2).min(6);
                only..length.min(only + 1)
            }
            _ => 0..length,
        };
        self.steps_left.fetch_sub(1, Relaxed);

        let mut bytes = self.bytes.lock().unwrap();
        let area = &mut bytes[start as usize..][..length];
        for position in positions {
            area[position] = new_byte(position, area[position]);
        }
        Ok(())
    }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        bytes.copy_from_slice(&self.bytes.lock().unwrap()[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        FLASH_BYTES as usize
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 4_096;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        embedded_storage::nor_flash::check_erase(self, from, to).unwrap();
        self.change(from, (to - from) as usize, |_, _| ERASED)
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        embedded_storage::nor_flash::check_write(self, offset, bytes.len()).unwrap();
        self.change(offset, bytes.len(), |position, old| old & bytes[position])
    }
}

impl MultiwriteNorFlash for Flash {}

type Payload = [u8; 30];

/// Stores `payload` as the program, and then as the provision.
fn store(flash: &Flash, payload: &Payload) {
    let slots = &mut Slots::new(flash.clone(), 0);
    let mut record = Record::next(slots, Area::Program);
    for chunk in payload.chunks(7) {
        record.append(slots, chunk);
    }
    record.commit(slots);
    slots.store_provision(payload);
}

/// The program and the provision.
fn load(flash: Flash) -> [Payload; 2] {
    let slots = &mut Slots::new(flash, 0);
    let mut program = Payload::default();
    let record = Record::current(slots, Area::Program).unwrap();
    record.read(slots, 0, &mut program);
    let provision = slots.provision().unwrap()[..].try_into().unwrap();
    [program, provision]
}

#[test]
fn a_power_cut_at_any_step_leaves_the_old_record_or_the_new_one() {
    const OLD: Payload = [199; _];
    const NEW: Payload = [200; _];

    // So many that a generation of all ones would look newer than the present one.
    let flash = Flash::erased();
    for version in 0..200 {
        store(&flash, &[version; _]);
    }

    let mut outcomes = Vec::new();
    for steps in 1..70 {
        let failing = flash.copy_with_power_for(steps);
        store(&failing, &NEW);
        let records = load(failing);
        for found in records {
            assert!(
                found == OLD || found == NEW,
                "{found:?} after {steps} steps"
            );
        }
        outcomes.push(records);
    }
    assert_eq!(outcomes.first(), Some(&[OLD, OLD]));
    assert_eq!(outcomes.last(), Some(&[NEW, NEW]));
}
