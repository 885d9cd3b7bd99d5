//! Deals the columns to the trees, like cards.
//!
//! A tree that is denied the best feature must learn from another. So the model leans on several,
//! and holds up better when one of them drifts.

use std::collections::BTreeMap;

/// Fewer columns would leave a tree little to combine.
const LEAST_IN_HAND: usize = 4;

pub enum Dealer {
    Shuffling {
        columns: Vec<usize>,
        hands: usize,
        random: fastrand::Rng,
    },
    /// The same hands in every round.
    Fixed(Vec<Vec<usize>>),
}

impl Dealer {
    pub fn new(columns: usize, most_hands: usize) -> Self {
        Self::Shuffling {
            columns: (0..columns).collect(),
            hands: most_hands.min(columns / LEAST_IN_HAND).max(1),
            random: fastrand::Rng::with_seed(0),
        }
    }

    /// A hand for each node. `owners` has the node of each column.
    pub fn by_owner(owners: impl Iterator<Item = usize>) -> Self {
        let mut hands = BTreeMap::<_, Vec<_>>::new();
        for (column, owner) in owners.enumerate() {
            hands.entry(owner).or_default().push(column);
        }
        Self::Fixed(hands.into_values().collect())
    }

    /// Every column is in one of the hands.
    pub fn deal(&mut self) -> Vec<Vec<usize>> {
        match self {
            Self::Fixed(hands) => hands.clone(),
            Self::Shuffling {
                columns,
                hands,
                random,
            } => {
                random.shuffle(columns);
                deal_in_turn(columns, *hands)
            }
        }
    }
}

fn deal_in_turn(columns: &[usize], hand_count: usize) -> Vec<Vec<usize>> {
    let mut hands = vec![Vec::new(); hand_count];
    for (place, &column) in columns.iter().enumerate() {
        hands[place % hand_count].push(column);
    }
    // Of equal splits, the first feature's wins.
    hands.iter_mut().for_each(|hand| hand.sort_unstable());
    hands
}
