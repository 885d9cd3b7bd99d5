//! The names of the screens, in the order of their tabs.

use crate::ui::movement::Direction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    Collect,
    Review,
    Train,
    Live,
    Study,
    Clusters,
    Use,
}

impl Screen {
    pub const ALL: [Self; 7] = [
        Self::Collect,
        Self::Review,
        Self::Train,
        Self::Live,
        Self::Study,
        Self::Clusters,
        Self::Use,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Collect => "Collect",
            Self::Review => "Review",
            Self::Train => "Train",
            Self::Live => "Live",
            Self::Study => "Study",
            Self::Clusters => "Clusters",
            Self::Use => "Use",
        }
    }

    /// After the last comes the first again.
    pub fn neighbour(self, direction: Direction) -> Self {
        let position = (self as isize + direction.step()).rem_euclid(Self::ALL.len() as isize);
        Self::ALL[position as usize]
    }
}
