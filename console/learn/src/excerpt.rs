//! Stretches of a long recording that stand for all of it.
//!
//! A smoothing or a rule shows its worth only on rows that follow one another, so those rows cannot
//! be [thinned](crate::thinning) one by one.

use std::borrow::Cow;
use std::f64::consts::GOLDEN_RATIO;

use itertools::Itertools;
use tacit_protocol::Label;

use crate::PerClass;

/// Up to this many rows, nothing is left out.
pub(crate) const LONG_ROWS: usize = 50_000;

/// An excerpt has about this many rows, or as many more as hold that many spans of one label.
const EXCERPT_ROWS: f64 = 30_000.0;
const EXCERPT_SPANS: f64 = 100.0;
const STRETCH_ROWS: usize = 2_000;

/// Whether the stretch of this number is among a `share` of all. They lie evenly, but with no
/// period that could fall in step with the days or the weeks.
pub fn is_in_excerpt(stretch: usize, share: f64) -> bool {
    (stretch as f64 * GOLDEN_RATIO).fract() < share
}

/// Stretches of the labelled `rows`, in which every class occurs.
pub(crate) fn excerpt<'a>(rows: &'a [usize], label: impl Fn(usize) -> Label) -> Cow<'a, [usize]> {
    if rows.len() <= LONG_ROWS {
        return rows.into();
    }
    let spans = rows.iter().map(|&row| label(row)).dedup().count();
    let share = (EXCERPT_ROWS / rows.len() as f64).max(EXCERPT_SPANS / spans as f64);

    let mut is_met = PerClass::<bool>::default();
    let mut kept = Vec::new();
    for (number, stretch) in rows.chunks(STRETCH_ROWS).enumerate() {
        let classes = stretch.iter().map(|&row| label(row).index());
        if is_in_excerpt(number, share) || classes.clone().any(|class| !is_met[class]) {
            classes.for_each(|class| is_met[class] = true);
            kept.extend_from_slice(stretch);
        }
    }
    kept.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn busy_room(row: usize) -> Label {
        Label((row / 100 % 2) as u8)
    }

    #[test]
    fn a_short_recording_stays_whole() {
        let rows = Vec::from_iter(0..LONG_ROWS);
        assert_eq!(excerpt(&rows, busy_room), rows);
    }

    #[test]
    fn a_long_one_keeps_all_its_seasons_and_a_class_that_came_once() {
        let rows = Vec::from_iter(0..1_000_000);
        let party = 500_000..500_010;
        let label = |row| match party.contains(&row) {
            true => Label(2),
            false => busy_room(row),
        };
        let kept = excerpt(&rows, label);

        assert!(kept.len() < 40_000, "{}", kept.len());
        assert!(kept.contains(&party.start));
        let fifths = kept.iter().map(|row| row / 200_000).dedup();
        assert_eq!(fifths.count(), 5);
    }

    #[test]
    fn few_events_are_all_kept() {
        let rows = Vec::from_iter(0..200_000);
        assert_eq!(excerpt(&rows, |row| busy_room(row / 50)), rows);
    }
}
