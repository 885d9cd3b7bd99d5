//! The operations of [`portable`](super::portable) in AVR assembly.
//!
//! The compiler keeps zero in r1 and nothing in r0. Products land in both, so r1 is cleared after
//! them.

/// Runs assembly on a 32-bit value in r25..r22, where the calling convention has it too.
macro_rules! on_value {
    ($value:expr; $($line:expr),+; $($operands:tt)*) => {{
        let [mut low, mut high] = transmute::<i32, [u16; 2]>($value);
        asm!(
            $($line,)+
            $($operands)*
            inout("r23r22") low,
            inout("r25r24") high,
            options(pure, readonly, nostack),
        );
        transmute::<[u16; 2], i32>([low, high])
    }};
}

mod memory;
mod products;
mod ranges;
mod shifts;

pub use memory::*;
pub use products::*;
pub use ranges::*;
pub use shifts::*;
