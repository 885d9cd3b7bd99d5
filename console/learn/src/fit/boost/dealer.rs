//! Deals the columns to the trees, like cards.
//!
//! A tree that is denied the best feature must learn from another. So the model leans on several,
//! and holds up better when one of them drifts.

/// Fewer columns would leave a tree little to combine.
const LEAST_IN_HAND: usize = 4;

pub struct Dealer {
    columns: Vec<usize>,
    hands: usize,
    random: fastrand::Rng,
}

impl Dealer {
    pub fn new(columns: usize, most_hands: usize) -> Self {
        Self {
            columns: (0..columns).collect(),
            hands: most_hands.min(columns / LEAST_IN_HAND).max(1),
            random: fastrand::Rng::with_seed(0),
        }
    }

    /// Every column is in one of the hands.
    pub fn deal(&mut self) -> Vec<Vec<usize>> {
        self.random.shuffle(&mut self.columns);
        let mut hands = vec![Vec::new(); self.hands];
        for (place, &column) in self.columns.iter().enumerate() {
            hands[place % self.hands].push(column);
        }
        // Of equal splits, the first feature's wins.
        hands.iter_mut().for_each(|hand| hand.sort_unstable());
        hands
    }
}
