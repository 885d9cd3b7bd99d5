//! How a belief stands against a constant answer, which needs no sensor and no packet.

use tacit_learn::score::NumberScore;
use tacit_recording::time::{HOUR, Length};
use tacit_sink::{Score, ZoneView};

/// A model takes minutes to settle, so less than this of the rarer classes is no test.
const LEAST_OF_RARER_CLASSES: Length = Length::minutes(30);

/// A lead of less than this much F1, or this share of the error, is none.
const LEAST_LEAD: f64 = 0.02;

/// A few false answers on a quiet day halve the F1, so it takes both to be often wrong.
const POOR_F1: f64 = 0.6;
const POOR_ACCURACY: f64 = 0.9;

/// What most needs saying comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    NoBetter,
    OftenWrong,
    Better,
    /// The truth has hardly changed yet.
    Untested,
}

impl Standing {
    /// `None` if it has no score, or no node any more.
    pub fn of_zone(zone: &ZoneView) -> Option<Self> {
        let of_classes = || zone.score.map(Self::of_classes);
        let standing = zone.number_score.map(Self::of_numbers).or_else(of_classes);
        standing.filter(|_| zone.nodes > 0)
    }

    pub fn of_classes(score: Score) -> Self {
        let rarer_seconds = (1.0 - score.constant_accuracy) * score.judged.as_seconds();
        let is_tested = rarer_seconds >= LEAST_OF_RARER_CLASSES.as_seconds();
        let both = score.macro_f1.zip(score.constant_f1);
        let leads = both.is_some_and(|(own, constant)| own > constant + LEAST_LEAD);
        let has_poor_f1 = score.macro_f1.is_none_or(|f1| f1 < POOR_F1);
        if is_tested && !leads {
            Self::NoBetter
        } else if score.judged >= HOUR && has_poor_f1 && score.accuracy < POOR_ACCURACY {
            Self::OftenWrong
        } else if is_tested {
            Self::Better
        } else {
            Self::Untested
        }
    }

    fn of_numbers(score: NumberScore) -> Self {
        if score.judged < HOUR || score.constant_mae == 0.0 {
            Self::Untested
        } else if score.mae < (1.0 - LEAST_LEAD) * score.constant_mae {
            Self::Better
        } else {
            Self::NoBetter
        }
    }

    pub fn is_poor(self) -> bool {
        matches!(self, Self::NoBetter | Self::OftenWrong)
    }
}
