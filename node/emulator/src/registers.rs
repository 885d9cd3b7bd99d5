//! The ATmega328P's data memory, with the data sheet's names.

pub const IO_START: usize = 0x20;
pub const RAM_START: usize = 0x100;
pub const RAM_END: u16 = 0x8FF;

/// Registers and RAM, by address.
pub type DataMemory = [u8; RAM_END as usize + 1];

// Each port's input register. Its direction and output registers follow.
pub const PINB: usize = 0x23;
pub const PINC: usize = 0x26;
pub const PIND: usize = 0x29;
pub const DDR_OFFSET: usize = 1;
pub const PORT_OFFSET: usize = 2;

// The EEPROM's control, data and address.
pub const EECR: usize = 0x3F;
pub const EEDR: usize = 0x40;
pub const EEAR: usize = 0x41;

/// The sleep mode.
pub const SMCR: usize = 0x53;
/// The causes of the last reset.
pub const MCUSR: usize = 0x54;
/// The stack pointer.
pub const SP: usize = 0x5D;
/// The watchdog's control.
pub const WDTCSR: usize = 0x60;

/// The converter's control.
pub const ADCSRA: usize = 0x7A;

// The UART's status and its clock's divisor.
pub const UCSR0A: usize = 0xC0;
pub const UBRR0: usize = 0xC4;

/// A 16-bit register.
pub fn read_word(memory: &DataMemory, address: usize) -> u16 {
    u16::from_le_bytes([memory[address], memory[address + 1]])
}
