//! How deep the stack gets.

use crate::chip::Chip;
use crate::registers::RAM_END;

const RETURN_ADDRESS_BYTES: u16 = 2;

/// An interrupt may come at any time, so the deepest one is counted on top of the program's deepest
/// point.
#[derive(Default)]
pub struct StackGauge {
    last_low_byte: u8,
    /// The program's depth when the running interrupt began.
    interrupted_at: Option<u16>,
    deepest_program: u16,
    deepest_interrupt: u16,
}

impl StackGauge {
    /// Call it after every instruction.
    pub fn observe(&mut self, chip: &mut Chip) {
        let pointer = chip.stack_pointer();
        // A function writes the pointer's high byte first, and until the low byte follows it means
        // nothing.
        let [low_byte, _] = pointer.to_le_bytes();
        if low_byte == self.last_low_byte {
            return;
        }
        self.last_low_byte = low_byte;

        let depth = RAM_END.saturating_sub(pointer);
        if chip.is_in_interrupt() {
            let before_entry = depth.saturating_sub(RETURN_ADDRESS_BYTES);
            let interrupted_at = *self.interrupted_at.get_or_insert(before_entry);
            let own_depth = depth.saturating_sub(interrupted_at);
            self.deepest_interrupt = self.deepest_interrupt.max(own_depth);
        } else {
            self.interrupted_at = None;
            self.deepest_program = self.deepest_program.max(depth);
        }
    }

    pub fn peak_bytes(&self) -> usize {
        usize::from(self.deepest_program + self.deepest_interrupt)
    }
}
