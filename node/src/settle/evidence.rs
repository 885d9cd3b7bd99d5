//! When a model's doubts become a change of label.

use tacit_protocol::MAX_CLASSES;
use tacit_protocol::wire::{Reader, Wire};

/// A margin of one nat, or of one SVM margin.
pub const MARGIN_UNIT: i16 = 256;

/// What one sample counts for when its margin is as large as is usual for the class that it
/// favours.
pub const FULL_VOTE: i16 = 256;

/// A vote for the held class undoes this many for a rival, so that a model in two minds changes
/// nothing.
const HOLDER_VOTES: i16 = 4;

/// The heat of one change of label, which doubles the threshold.
const CHANGE_HEAT: u16 = 1 << 12;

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

    /// What a sample adds to the case of `rival`, which it prefers to `held` by `margin`.
    #[inline]
    fn vote(&self, rival: u8, held: u8, margin: i16) -> i16 {
        let favoured = if margin > 0 { rival } else { held };
        let weight = self.weights[class_index(favoured)];
        let weighted = (i32::from(margin) * i32::from(weight)) >> 8;
        let vote = (weighted as i16).clamp(-FULL_VOTE, FULL_VOTE);
        if vote < 0 { vote * HOLDER_VOTES } else { vote }
    }

    /// The evidence that a change takes at this heat.
    #[inline]
    fn threshold_at(&self, heat: u16) -> u32 {
        let threshold = u32::from(self.threshold);
        threshold + threshold * u32::from(heat >> 8) / u32::from(CHANGE_HEAT >> 8)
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
        if !self.has_label {
            self.heat = 0;
            self.hold(winner);
            return winner;
        }

        // The lowest bit makes sure that the heat reaches zero.
        let cooled = (self.heat >> (rule.cooling & COOLING_MASK)) | 1;
        self.heat = self.heat.saturating_sub(cooled);

        for (rival, case) in (0..classes).zip(&mut self.cases) {
            if rival != self.held {
                let vote = rule.vote(rival, self.held, margin(rival, self.held));
                *case = case.saturating_add_signed(vote);
            }
        }

        if winner == self.held {
            self.overruled = 0;
        } else if self.must_yield_to(winner, rule) {
            self.heat = self.heat.saturating_add(CHANGE_HEAT);
            self.hold(winner);
        } else {
            self.overruled += 1;
        }
        self.held
    }

    #[inline]
    fn must_yield_to(&self, rival: u8, rule: &Rule) -> bool {
        let case = u32::from(self.cases[class_index(rival)]);
        self.overruled >= rule.patience || case >= rule.threshold_at(self.heat)
    }

    /// Field by field, since a copy of [`Self::EMPTY`] would lie in the ATmega's RAM.
    fn hold(&mut self, label: u8) {
        self.has_label = true;
        self.held = label;
        self.overruled = 0;
        self.cases = [0; MAX_CLASSES];
    }
}
