//! Texts that stay in flash. The ATmega copies every other constant to its RAM.

use tacit_protocol::wire::Text;

/// Made by [`text!`].
#[derive(Clone, Copy)]
pub struct FlashText {
    start: *const u8,
    length: u8,
}

/// A [`FlashText`] from a literal.
macro_rules! text {
    ($literal:literal) => {{
        const LENGTH: usize = $literal.len();
        #[cfg_attr(target_arch = "avr", unsafe(link_section = ".progmem.data"))]
        static BYTES: [u8; LENGTH] = *$literal.as_bytes().first_chunk().unwrap();
        // SAFETY: the bytes are a whole `str`, in flash.
        unsafe { $crate::flash_text::FlashText::new((&raw const BYTES).cast(), LENGTH as u8) }
    }};
}
pub(crate) use text;

impl FlashText {
    /// # Safety
    /// So many bytes of UTF-8 lie in flash from `start` on.
    pub const unsafe fn new(start: *const u8, length: u8) -> Self {
        Self { start, length }
    }

    /// Does nothing if `text` has no room for all of it.
    pub fn append_to<const N: usize>(self, text: &mut Text<N>) {
        if text.len() + usize::from(self.length) > N {
            return;
        }
        for offset in 0..self.length {
            // SAFETY: the byte is one of the text's, and all of them will be there.
            let _ = unsafe { text.as_mut_vec().push(read(self.start.add(offset.into()))) };
        }
    }
}

#[cfg(target_arch = "avr")]
unsafe fn read(address: *const u8) -> u8 {
    let byte;
    // SAFETY: it only reads.
    unsafe { core::arch::asm!("lpm {}, Z", out(reg) byte, in("Z") address, options(nostack)) };
    byte
}

#[cfg(not(target_arch = "avr"))]
unsafe fn read(address: *const u8) -> u8 {
    // SAFETY: other chips read their flash as they do their RAM.
    unsafe { address.read() }
}
