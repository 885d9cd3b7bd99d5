//! Compares the assembly primitives with their portable versions.

use core::hint::black_box;

use tacit_node::model::arithmetic::{self as assembly, join, portable};

/// Every mix of bytes at which a carry or a sign turns, and a seeded stream of others.
pub fn check() {
    let (mut trials, mut faults) = (0, 0);
    let mut check = |sum, a, b| {
        trials += 1;
        faults += u32::from(!(sums_agree(sum, a, b) && reads_agree(a, b)));
    };
    let edges = [0x00, 0x01, 0x3F, 0x40, 0x7F, 0x80, 0xC0, 0xFF];
    let words = || {
        edges
            .into_iter()
            .flat_map(move |low| edges.map(|high| i16::from_le_bytes([low, high])))
    };
    for sum in [
        0,
        -1,
        0xFFFF,
        0x0FFF_FFFF,
        0x1000_0000,
        -0x1000_0000,
        -0x1000_0001,
        0x3FFF_FFFF,
    ] {
        words().for_each(|a| words().for_each(|b| check(sum, a, b)));
    }
    let mut seed = 1u32;
    let mut random = || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        seed.cast_signed()
    };
    for _ in 0..10_000 {
        check(
            random() >> 2,
            (random() >> 16) as i16,
            (random() >> 16) as i16,
        );
    }
    crate::chip::report(trials, faults);
}

#[inline(never)]
fn sums_agree(sum: i32, a: i16, b: i16) -> bool {
    macro_rules! agree {
        ($primitive:ident($($argument:expr),*)) => {
            assembly::$primitive($($argument),*) == portable::$primitive($(black_box($argument)),*)
        };
    }
    agree!(multiply_add(sum, a, b))
        && agree!(add_square(sum, a, b as u8))
        && agree!(shift_right(
            join(a, b),
            (sum ^ i32::from(a >> 3)) as u8 % 32
        ))
        && agree!(are_short(sum, i32::from(a)))
        && agree!(are_short(0, join(a, b)))
}

/// Both the result and the place where the pointer ends.
#[inline(never)]
fn reads_agree(a: i16, b: i16) -> bool {
    // As a split, this has the threshold `a`, and skips up to 3 bytes.
    let bytes = [a.to_be_bytes(), (b & 3).to_le_bytes(), [0; 2], [0; 2]];
    let (start, features) = (black_box(bytes.as_flattened()).as_ptr(), [a >> 1, b]);
    let words = black_box(&features).as_ptr();
    macro_rules! agree {
        ($at:ident, $primitive:ident $arguments:tt) => {{
            let mut $at = start;
            let found = (assembly::$primitive $arguments, $at);
            $at = start;
            found == (portable::$primitive $arguments, $at)
        }};
    }
    // SAFETY: there are two words, and enough bytes for two weights or for a split and its skip.
    unsafe {
        agree!(at, next_byte(&mut at))
            && agree!(at, next_word(&mut at))
            && agree!(at, word_at(words, 2))
            && agree!(at, skip_if_above(&mut at, words, 2))
            && agree!(at, dot(b.into(), &mut at, words, 2))
    }
}
