//! Compares the assembly primitives with their portable versions.

use core::hint::black_box;

use tacit_node::arithmetic::{self as assembly, join, portable};

use crate::chip;

/// The bytes at which a carry or a sign turns.
const EDGE_BYTES: [u8; 8] = [0x00, 0x01, 0x3F, 0x40, 0x7F, 0x80, 0xC0, 0xFF];

const EDGE_SUMS: [i32; 8] = [
    0,
    -1,
    0xFFFF,
    0x0FFF_FFFF,
    0x1000_0000,
    -0x1000_0000,
    -0x1000_0001,
    0x3FFF_FFFF,
];

const RANDOM_TRIALS: u16 = 10_000;

#[derive(Default)]
struct Tally {
    trials: u32,
    faults: u32,
}

impl Tally {
    fn compare(&mut self, sum: i32, a: i16, b: i16) {
        self.trials += 1;
        if !sums_agree(sum, a, b)
            || !words_agree(sum, a, b)
            || !reads_agree(a, b)
            || !writes_agree(a, b)
        {
            self.faults += 1;
        }
    }
}

/// Tries every mix of edges, and a seeded stream of other numbers.
pub fn check() {
    let mut tally = Tally::default();
    for sum in EDGE_SUMS {
        for a in edge_words() {
            for b in edge_words() {
                tally.compare(sum, a, b);
            }
        }
    }

    let mut seed = 1;
    for _ in 0..RANDOM_TRIALS {
        let sum = next_random(&mut seed) >> 2;
        let a = (next_random(&mut seed) >> 16) as i16;
        let b = (next_random(&mut seed) >> 16) as i16;
        tally.compare(sum, a, b);
    }
    chip::report(tally.trials, tally.faults);
}

fn edge_words() -> impl Iterator<Item = i16> {
    let with_low = |low| EDGE_BYTES.map(|high| i16::from_le_bytes([low, high]));
    EDGE_BYTES.into_iter().flat_map(with_low)
}

fn next_random(state: &mut u32) -> i32 {
    *state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    state.cast_signed()
}

macro_rules! same_result {
    ($primitive:ident($($argument:expr),*)) => {
        assembly::$primitive($($argument),*) == portable::$primitive($(black_box($argument)),*)
    };
}

#[inline(never)]
fn sums_agree(sum: i32, a: i16, b: i16) -> bool {
    let bits = (sum ^ i32::from(a >> 3)) as u8 % 32;
    same_result!(multiply_add(sum, a, b))
        && same_result!(add_square(sum, a, b as u8))
        && same_result!(shift_right(join(a, b), bits))
        && same_result!(quick_shift_right(join(a, b), bits))
        && same_result!(are_short(sum, i32::from(a)))
        && same_result!(are_short(0, join(a, b)))
}

#[inline(never)]
fn words_agree(sum: i32, a: i16, b: i16) -> bool {
    let value = a.cast_unsigned();
    let [share, rounding] = b.to_le_bytes();
    same_result!(saturate(join(a, b)))
        && same_result!(saturate(sum >> 14))
        && same_result!(difference(a, b))
        && same_result!(reduce(value, b.cast_unsigned()))
        && same_result!(halve(value, (share ^ sum as u8) % 16))
        && same_result!(scale(value, share, rounding))
        // A constant 0 must not be taken from r1, where products land.
        && same_result!(scale(value, share, 0))
}

/// Each writes its own words, and no others.
#[inline(never)]
fn writes_agree(a: i16, b: i16) -> bool {
    macro_rules! written {
        ($version:ident) => {{
            let mut words = black_box([1; 5]);
            let mut next = words.as_mut_ptr();
            // SAFETY: there is room for four words.
            unsafe {
                $version::put_word(&mut next, a);
                $version::put_word(&mut next, b);
                $version::copy_words(black_box(&[b, a, a]).as_ptr(), next, 2);
            }
            let mut rows = black_box([[a.cast_unsigned(); 2]; 2]);
            $version::clear_words(&mut rows[0]);
            (words, rows)
        }};
    }
    written!(assembly) == written!(portable)
}

/// Both the result and the place where the pointer ends.
#[inline(never)]
fn reads_agree(a: i16, b: i16) -> bool {
    // As a split, this has the threshold `a`, and skips up to 3 bytes.
    let bytes = [a.to_be_bytes(), (b & 3).to_le_bytes(), [0; 2], [0; 2]];
    let start = black_box(bytes.as_flattened()).as_ptr();
    let features = [a >> 1, b];
    let words = black_box(&features).as_ptr();
    macro_rules! agree {
        ($next:ident, $primitive:ident $arguments:tt) => {{
            let mut $next = start;
            let found = (assembly::$primitive $arguments, $next);
            $next = start;
            found == (portable::$primitive $arguments, $next)
        }};
    }
    // SAFETY: there are two words, and enough bytes for two weights or for a split and its skip.
    unsafe {
        agree!(next, next_byte(&mut next))
            && agree!(next, next_word(&mut next))
            && agree!(next, word_at(words, 2))
            && agree!(next, skip_if_above(&mut next, words, 2))
            && agree!(next, dot(b.into(), &mut next, words, 2))
    }
}
