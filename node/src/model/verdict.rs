//! What a model makes of one sample.

use core::cmp::Ordering;
use core::mem::MaybeUninit;

use tacit_protocol::uplink::Part;
use tacit_protocol::{MAX_CLASSES, MAX_FEATURES};

use crate::arithmetic::{multiply_add, saturate, shift_right};

/// One for each pair of classes.
pub const MAX_SCORES: usize = MAX_CLASSES * (MAX_CLASSES - 1) / 2;

/// Room for a kernel's own copy of some features.
pub(super) type Scratch = MaybeUninit<[i16; MAX_FEATURES]>;

/// A model that has a score for each class keeps its scratch where an SVM has the rest of its
/// pairs.
const SLOTS: usize = MAX_CLASSES + size_of::<Scratch>() / size_of::<i32>();
const _: () = assert!(SLOTS >= MAX_SCORES);

/// The [`Verdict::gain`] that changes nothing.
const UNIT_GAIN: i16 = 1 << GAIN_BITS;
const GAIN_BITS: u8 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scoring {
    ByClass,
    ByPair,
}

impl Scoring {
    pub const fn score_count(self, classes: u8) -> u8 {
        match self {
            Self::ByClass => classes,
            Self::ByPair => classes * (classes - 1) / 2,
        }
    }
}

/// A lead without its `extra_bits`, cut to the range of a margin.
#[cfg_attr(target_arch = "avr", inline(never))]
#[cfg_attr(not(target_arch = "avr"), inline)]
pub(super) fn narrow(lead: i32, extra_bits: u8) -> i16 {
    saturate(shift_right(lead, extra_bits))
}

/// A score for each class or, from an SVM and from any model of two classes, for each pair `(a, b)`
/// with `a < b` in lexical order. A pair's score is `a`'s lead, and `a` has its vote unless that is
/// negative.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Verdict {
    classes: u8,
    scoring: Scoring,
    count: u8,
    /// A margin is a lead `>> extra_bits`, times `gain >> 8`.
    pub(super) extra_bits: u8,
    pub(super) gain: i16,
    /// Clearing all of these would take the ATmega longer than a small model does.
    scores: [MaybeUninit<i32>; SLOTS],
}

impl Verdict {
    /// # Safety
    /// `count` is the [`Scoring::score_count`] of 2 to 8 classes, and a kernel fills the slots
    /// before they are read.
    #[inline(always)]
    pub(super) unsafe fn blank(classes: u8, scoring: Scoring, count: u8) -> Self {
        Self {
            classes,
            scoring,
            count,
            extra_bits: 0,
            gain: UNIT_GAIN,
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
        // SAFETY: as the caller promises.
        let slots = unsafe { slots.get_unchecked_mut(..self.count.into()) };
        // SAFETY: the spare slots are as large as a scratch and at least as aligned, and neither
        // needs values.
        let scratch = unsafe { &mut *spare.as_mut_ptr().cast() };
        (slots, scratch)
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
        let mut winner = 0;
        let mut best = i32::MIN;
        for class in 0..self.classes {
            let merit = match self.scoring {
                Scoring::ByClass => self.score(class),
                Scoring::ByPair => self.votes(class).into(),
            };
            if merit > best {
                winner = class;
                best = merit;
            }
        }
        winner
    }

    #[inline(always)]
    fn votes(&self, class: u8) -> u8 {
        let mut votes = 0;
        for other in 0..self.classes {
            if other != class && self.beats(class, other) {
                votes += 1;
            }
        }
        votes
    }

    #[inline(always)]
    fn beats(&self, class: u8, other: u8) -> bool {
        let later_wins = self.pair_score(class, other) < 0;
        let is_later = class > other;
        later_wins == is_later
    }

    /// How far the model prefers `rival` to `held`, in
    /// [`MARGIN_UNIT`](crate::settle::MARGIN_UNIT)s.
    #[inline(never)]
    pub fn margin(&self, rival: u8, held: u8) -> i16 {
        let (for_rival, for_held) = match (self.scoring, rival.cmp(&held)) {
            (_, Ordering::Equal) => return 0,
            (Scoring::ByClass, _) => (self.score(rival), self.score(held)),
            (Scoring::ByPair, Ordering::Less) => (self.pair_score(rival, held), 0),
            (Scoring::ByPair, Ordering::Greater) => (0, self.pair_score(rival, held)),
        };
        let lead = for_rival.saturating_sub(for_held);
        let margin = narrow(lead, self.extra_bits);
        narrow(multiply_add(0, margin, self.gain), GAIN_BITS)
    }

    /// Each later class's margin over the first. The margins of a model's parts add up.
    pub fn part(&self) -> Part {
        let mut part = Part::new();
        for class in 1..self.classes {
            // There is room for every class.
            let _ = part.push(self.margin(class, 0));
        }
        part
    }

    /// The lead of the earlier of two different classes.
    #[inline(never)]
    fn pair_score(&self, one: u8, other: u8) -> i32 {
        let earlier = one.min(other);
        let later = one.max(other);
        if later >= self.classes {
            return 0;
        }
        let pairs_before = earlier * (2 * self.classes - earlier - 1) / 2;
        self.score(pairs_before + later - earlier - 1)
    }

    #[inline(never)]
    fn score(&self, index: u8) -> i32 {
        self.scores().get(usize::from(index)).copied().unwrap_or(0)
    }
}
