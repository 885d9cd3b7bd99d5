//! When a model's doubts become a change of label.

use tacit_protocol::MAX_CLASSES;

/// A margin of one nat, or of one SVM margin.
pub const MARGIN_UNIT: i16 = 256;

/// What one sample counts for when its margin is as large as is usual for the class that it favours.
pub const FULL_VOTE: i16 = 256;

/// A vote for the held class undoes this many for a rival, so that a model in two minds changes nothing.
const HOLDER_VOTES: i16 = 4;

/// The heat of one change of label, which doubles the threshold.
const CHANGE_HEAT: u16 = 1 << 12;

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

    /// The label is always the model's own. All zeros.
    pub const ON_CHANGE: Self = Self::from_bytes(&[0; Self::BYTES]);

    pub const fn from_bytes(bytes: &[u8; Self::BYTES]) -> Self {
        let [a, b, c, d, cooling, weights @ ..] = *bytes;
        Self {
            patience: u16::from_le_bytes([a, b]),
            threshold: u16::from_le_bytes([c, d]),
            cooling,
            weights,
        }
    }

    pub fn to_bytes(&self) -> [u8; Self::BYTES] {
        let mut bytes = [self.cooling; Self::BYTES];
        bytes[..2].copy_from_slice(&self.patience.to_le_bytes());
        bytes[2..4].copy_from_slice(&self.threshold.to_le_bytes());
        bytes[5..].copy_from_slice(&self.weights);
        bytes
    }

    /// What a sample adds to the case of `rival`, which it prefers to `held` by `margin`.
    #[inline]
    fn vote(&self, rival: u8, held: u8, margin: i16) -> i16 {
        let weight = self.weights[usize::from(if margin > 0 { rival } else { held }) % MAX_CLASSES];
        let vote =
            (((i32::from(margin) * i32::from(weight)) >> 8) as i16).clamp(-FULL_VOTE, FULL_VOTE);
        if vote < 0 { vote * HOLDER_VOTES } else { vote }
    }
}

/// The label that a node holds, and each rival's case against it.
#[derive(Clone, Debug)]
pub struct Evidence {
    started: bool,
    held: u8,
    overruled: u16,
    /// Recent changes raise the threshold, as routers damp a flapping route.
    heat: u16,
    sums: [u16; MAX_CLASSES],
}

impl Evidence {
    pub const EMPTY: Self = Self {
        started: false,
        held: 0,
        overruled: 0,
        heat: 0,
        sums: [0; MAX_CLASSES],
    };

    pub fn restart(&mut self) {
        self.started = false;
    }

    /// Takes the model's `winner` for a sample, and gives the label. `margin(rival, held)` is how far the
    /// model prefers `rival` to `held`, in [`MARGIN_UNIT`]s.
    #[inline]
    pub fn step(
        &mut self,
        rule: &Rule,
        classes: u8,
        winner: u8,
        margin: impl Fn(u8, u8) -> i16,
    ) -> u8 {
        if !self.started {
            return self.hold(winner, 0);
        }
        self.heat = self
            .heat
            .saturating_sub((self.heat >> (rule.cooling & 0x0F)) | 1);
        for (rival, sum) in (0..classes).zip(&mut self.sums) {
            if rival != self.held {
                *sum = sum.saturating_add_signed(rule.vote(
                    rival,
                    self.held,
                    margin(rival, self.held),
                ));
            }
        }
        if winner == self.held {
            self.overruled = 0;
            return winner;
        }
        let extra =
            u32::from(rule.threshold) * u32::from(self.heat >> 8) / u32::from(CHANGE_HEAT >> 8);
        let case = self.sums[usize::from(winner) % MAX_CLASSES];
        if self.overruled >= rule.patience || u32::from(case) >= u32::from(rule.threshold) + extra {
            return self.hold(winner, self.heat.saturating_add(CHANGE_HEAT));
        }
        self.overruled += 1;
        self.held
    }

    fn hold(&mut self, label: u8, heat: u16) -> u8 {
        *self = Self {
            started: true,
            held: label,
            heat,
            ..Self::EMPTY
        };
        label
    }
}
