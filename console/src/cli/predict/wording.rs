//! What the scores of classes and of numbers say alike.

use tacit_study::text;

/// More days than this are shown by the week.
const MOST_DAYS: usize = 16;

/// The heading and the rows of a table over time. A single day needs none.
pub fn days_or_weeks<'a, T>(days: &'a [T], weeks: &'a [T]) -> Option<(&'static str, &'a [T])> {
    match days.len() {
        ..=1 => None,
        2..=MOST_DAYS => Some(("day", days)),
        _ => Some(("week from", weeks)),
    }
}

pub fn print_training_time(rows_in_it: usize, scored_rows: usize) {
    if rows_in_it > 0 {
        print_line!(
            "{} of the {} scored rows lie in the time that it learned from. In the same room those \
             are no test: leave them out with --from.",
            text::count(rows_in_it),
            text::count(scored_rows)
        );
    }
}
