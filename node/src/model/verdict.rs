//! What a model makes of one sample.

use core::mem::MaybeUninit;

use tacit_protocol::MAX_CLASSES;

use super::arithmetic::{multiply_add, saturate, shift_right};
use super::squares::Scratch;

pub const MAX_SCORES: usize = MAX_CLASSES * (MAX_CLASSES - 1) / 2;

/// A model that has a score for each class keeps its scratch where an SVM has the rest of its pairs.
const SLOTS: usize = MAX_CLASSES + size_of::<Scratch>() / size_of::<i32>();
const _: () = assert!(SLOTS >= MAX_SCORES);

/// A score for each class or, from an SVM and from any model of two classes, for each pair `(a, b)` with
/// `a < b` in lexical order. A pair's score is `a`'s lead, and `a` has its vote unless that is negative.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Verdict {
    classes: u8,
    by_pairs: bool,
    count: u8,
    /// A margin is a lead `>> extra_bits`, times `gain >> 8`.
    pub(super) extra_bits: u8,
    pub(super) gain: i16,
    /// Clearing all of these would take the ATmega longer than a small model does.
    scores: [MaybeUninit<i32>; SLOTS],
}

pub(super) const fn score_count(classes: u8, by_pairs: bool) -> u8 {
    if by_pairs {
        classes * (classes - 1) / 2
    } else {
        classes
    }
}

impl Verdict {
    /// # Safety
    /// `count` is the [`score_count`] of 2 to 8 classes, and a kernel fills the slots before they are read.
    #[inline(always)]
    pub(super) unsafe fn blank(classes: u8, by_pairs: bool, count: u8) -> Self {
        Self {
            classes,
            by_pairs,
            count,
            extra_bits: 0,
            gain: 1 << 8,
            scores: [MaybeUninit::uninit(); _],
        }
    }

    #[inline(always)]
    pub(super) fn slots(&mut self) -> &mut [MaybeUninit<i32>] {
        // SAFETY: eight classes have `MAX_SCORES` pairs.
        unsafe { self.scores.get_unchecked_mut(..self.count.into()) }
    }

    /// # Safety
    /// There are no more scores than classes.
    #[inline(always)]
    pub(super) unsafe fn slots_and_scratch(&mut self) -> (&mut [MaybeUninit<i32>], &mut Scratch) {
        let (slots, spare) = self.scores.split_at_mut(MAX_CLASSES);
        // SAFETY: the spare slots are as large as a scratch and at least as aligned, and neither needs values.
        unsafe {
            (
                slots.get_unchecked_mut(..self.count.into()),
                &mut *spare.as_mut_ptr().cast(),
            )
        }
    }

    #[inline(always)]
    pub fn classes(&self) -> u8 {
        self.classes
    }

    #[inline(always)]
    pub fn scores(&self) -> &[i32] {
        // SAFETY: the kernel has filled that many slots.
        unsafe { core::slice::from_raw_parts(self.scores.as_ptr().cast(), self.count.into()) }
    }

    /// The class with the highest score or the most votes, and the lowest of those on a tie.
    #[inline(always)]
    pub fn winner(&self) -> u8 {
        match self.scores() {
            &[lead] => u8::from(lead < 0),
            _ => self.winner_of_many(),
        }
    }

    #[inline(never)]
    fn winner_of_many(&self) -> u8 {
        let (mut winner, mut best) = (0, i32::MIN);
        for class in 0..self.classes {
            let merit = if self.by_pairs {
                self.votes(class).into()
            } else {
                self.score(class)
            };
            if merit > best {
                (winner, best) = (class, merit);
            }
        }
        winner
    }

    #[inline(always)]
    fn votes(&self, class: u8) -> u8 {
        let beats = |other| other != class && (self.pair(class, other) < 0) == (other < class);
        (0..self.classes).map(|other| u8::from(beats(other))).sum()
    }

    /// How far the model prefers `rival` to `held`, in [`MARGIN_UNIT`](crate::settle::MARGIN_UNIT)s.
    #[inline(never)]
    pub fn margin(&self, rival: u8, held: u8) -> i16 {
        let (plus, minus) = match (self.by_pairs, rival.cmp(&held)) {
            (_, core::cmp::Ordering::Equal) => return 0,
            (false, _) => (self.score(rival), self.score(held)),
            (true, core::cmp::Ordering::Less) => (self.pair(rival, held), 0),
            (true, core::cmp::Ordering::Greater) => (0, self.pair(rival, held)),
        };
        let lead = saturate(shift_right(plus.saturating_sub(minus), self.extra_bits));
        saturate(multiply_add(0, lead, self.gain) >> 8)
    }

    #[inline(never)]
    fn pair(&self, one: u8, other: u8) -> i32 {
        let (a, b) = (one.min(other), one.max(other));
        if b >= self.classes {
            return 0;
        }
        self.score(a * (2 * self.classes - a - 1) / 2 + b - a - 1)
    }

    #[inline(never)]
    fn score(&self, index: u8) -> i32 {
        self.scores().get(usize::from(index)).copied().unwrap_or(0)
    }
}
