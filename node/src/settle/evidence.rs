//! When a model's doubts become a change of label.
//!
//! Each rival of the held label has a sum of votes, which never falls below zero. A vote is the
//! model's margin over its usual one, and at most a full vote, so one wild reading counts only
//! once. The label changes when the sum of the model's present choice reaches the threshold. Each
//! change raises that for a while, so a lone change stays quick and a run of them gets harder.

use tacit_protocol::MAX_CLASSES;
use tacit_protocol::wire::{Reader, Wire};

use crate::arithmetic::{clear_words, halve, reduce, scale};

/// A margin of one nat, or of one SVM margin.
pub const MARGIN_UNIT: i16 = 256;

/// What one sample counts for when its margin is as large as is usual for the class that it
/// favours.
pub const FULL_VOTE: i16 = 256;

/// A vote for the held class undoes this many for a rival, so that a model in two minds changes
/// nothing.
const HOLDER_VOTES: u16 = 4;

/// The heat of one change of label, which doubles the threshold.
const CHANGE_HEAT: u16 = 1 << 12;
/// Only the heat's high byte raises the threshold.
const CHANGE_HEAT_HIGH: u8 = (CHANGE_HEAT >> 8) as u8;
/// Turns less than that into 256ths of it.
const HEAT_TO_SHARE: u8 = (256 / CHANGE_HEAT_HIGH as u16) as u8;

/// The bits of [`Rule::cooling`] that count.
const COOLING_MASK: u8 = 0x0F;

/// How much evidence a change needs. Any bytes are a valid rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    /// The most samples in a row that the model may be overruled: the cap on the added delay.
    pub patience: u16,
    /// The evidence that a change takes after a quiet time, in the units of [`FULL_VOTE`].
    pub threshold: u16,
    /// Each sample takes `2^-cooling` off the heat of recent changes. Only the low four bits count.
    pub cooling: u8,
    /// For each class, 256 over its usual margin in nats.
    pub weights: [u8; MAX_CLASSES],
}

impl Rule {
    pub const BYTES: usize = 5 + MAX_CLASSES;

    /// The most that a [dead band](Self::dead_band) takes in a program.
    pub const DEAD_BAND_BYTES: usize = 4;

    /// The label is always the model's own. All zeros.
    pub const ON_CHANGE: Self = Self {
        patience: 0,
        threshold: 0,
        cooling: 0,
        weights: [0; MAX_CLASSES],
    };

    /// For a part: it is sent once it has been more than `width` from the one that was last sent,
    /// for more than `patience` samples in a row.
    pub const fn dead_band(width: u16, patience: u16) -> Self {
        Self {
            patience,
            threshold: width,
            ..Self::ON_CHANGE
        }
    }

    pub fn from_bytes(bytes: &[u8; Self::BYTES]) -> Self {
        Self::from_trimmed_bytes(bytes)
    }

    pub fn to_bytes(&self) -> [u8; Self::BYTES] {
        let mut bytes = [0; Self::BYTES];
        bytes[..2].copy_from_slice(&self.patience.to_le_bytes());
        bytes[2..4].copy_from_slice(&self.threshold.to_le_bytes());
        bytes[4] = self.cooling;
        bytes[5..].copy_from_slice(&self.weights);
        bytes
    }

    /// Reads a rule as a program holds it, without its trailing zeros.
    pub(crate) fn from_trimmed_bytes(bytes: &[u8]) -> Self {
        // Past its end, a reader gives zeros.
        let input = &mut Reader::new(bytes);
        let mut rule = Self {
            patience: u16::take(input),
            threshold: u16::take(input),
            cooling: u8::take(input),
            weights: [0; MAX_CLASSES],
        };
        rule.weights.fill_with(|| u8::take(input));
        rule
    }

    /// Whether `case` is the evidence that a change takes at this heat: the threshold, once more for
    /// each change's heat, and in part for what is left of another.
    #[inline(always)]
    fn is_met(&self, mut case: u16, heat: u16) -> bool {
        let [_, mut heat] = heat.to_le_bytes();
        loop {
            if case < self.threshold {
                return false;
            }
            case -= self.threshold;
            if heat < CHANGE_HEAT_HIGH {
                return case >= scale(self.threshold, heat * HEAT_TO_SHARE, 0);
            }
            heat -= CHANGE_HEAT_HIGH;
        }
    }
}

/// The remainder changes no class, and spares a bounds check.
#[inline(always)]
fn class_index(class: u8) -> usize {
    usize::from(class) % MAX_CLASSES
}

/// The label that a node holds, and each rival's case against it.
#[derive(Clone, Debug)]
pub struct Evidence {
    has_label: bool,
    held: u8,
    /// For how many samples in a row the model's winner has not been the label.
    overruled: u16,
    /// Recent changes raise the threshold, as routers damp a flapping route.
    heat: u16,
    /// For each class, the sum of its votes against the held one.
    cases: [u16; MAX_CLASSES],
}

impl Evidence {
    pub const EMPTY: Self = Self {
        has_label: false,
        held: 0,
        overruled: 0,
        heat: 0,
        cases: [0; MAX_CLASSES],
    };

    pub fn restart(&mut self) {
        self.has_label = false;
    }

    /// Takes the model's `winner` for a sample, and gives the label. `margin(rival, held)` is how
    /// far the model prefers `rival` to `held`, in [`MARGIN_UNIT`]s.
    #[inline]
    pub fn step(
        &mut self,
        rule: &Rule,
        classes: u8,
        winner: u8,
        margin: impl Fn(u8, u8) -> i16,
    ) -> u8 {
        if self.has_label {
            for rival in 0..classes {
                if rival != self.held {
                    self.count_vote(rule, rival, margin(rival, self.held));
                }
            }
        }
        self.decide(rule, winner)
    }

    /// Takes the usual sample of two classes, whose winner is the label and meets no case against
    /// it. Its vote could only lower that case, so it needs no margin. Any other is left untaken.
    #[inline(always)]
    pub(crate) fn step_if_calm(&mut self, rule: &Rule, winner: u8) -> Option<u8> {
        if !self.has_label || winner != self.held || self.cases[0] | self.cases[1] != 0 {
            return None;
        }
        self.overruled = 0;
        self.cool(rule);
        Some(winner)
    }

    /// [`Self::step`] for two classes. `margin(rival)` is over the other. A vote before the first
    /// label is forgotten at once.
    #[inline(always)]
    pub(crate) fn step_of_two(
        &mut self,
        rule: &Rule,
        winner: u8,
        margin: impl FnOnce(u8) -> i16,
    ) -> u8 {
        let rival = self.held ^ 1;
        self.count_vote(rule, rival, margin(rival));
        self.decide(rule, winner)
    }

    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline)]
    fn count_vote(&mut self, rule: &Rule, rival: u8, margin: i16) {
        // Weighted margins round down, so the size of a negative one rounds up.
        let vote = |class, size, rounding| {
            scale(size, rule.weights[class_index(class)], rounding).min(FULL_VOTE as u16)
        };
        if margin > 0 {
            let vote = vote(rival, margin as u16, 0);
            let case = &mut self.cases[class_index(rival)];
            *case = case.saturating_add(vote);
        } else {
            let vote = vote(self.held, margin.wrapping_neg() as u16, u8::MAX);
            let case = &mut self.cases[class_index(rival)];
            *case = reduce(*case, HOLDER_VOTES * vote);
        }
    }

    /// Gives the label, once the sample's votes are counted.
    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline)]
    fn decide(&mut self, rule: &Rule, winner: u8) -> u8 {
        if !self.has_label {
            self.heat = 0;
            return self.hold(winner);
        }
        self.cool(rule);

        if winner == self.held {
            self.overruled = 0;
            return winner;
        }
        let case = self.cases[class_index(winner)];
        if rule.is_met(case, self.heat) || self.overruled >= rule.patience {
            self.heat = self.heat.saturating_add(CHANGE_HEAT);
            return self.hold(winner);
        }
        self.overruled += 1;
        self.held
    }

    #[inline(always)]
    fn cool(&mut self, rule: &Rule) {
        // The lowest bit makes sure that the heat reaches zero.
        let cooled = halve(self.heat, rule.cooling & COOLING_MASK) | 1;
        self.heat = reduce(self.heat, cooled);
    }

    /// Field by field, since a copy of [`Self::EMPTY`] would lie in the ATmega's RAM.
    #[cfg_attr(target_arch = "avr", inline(never))]
    fn hold(&mut self, label: u8) -> u8 {
        self.has_label = true;
        self.held = label;
        self.overruled = 0;
        clear_words(&mut self.cases);
        label
    }
}
