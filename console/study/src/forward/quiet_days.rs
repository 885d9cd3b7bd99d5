//! The days of a recording on which nobody came. They show what the sensors read on a holiday.

use tacit_learn::features::empty_class;
use tacit_learn::folds::days;
use tacit_recording::Dataset;

const HOURS_PER_DAY: usize = 24;

/// An hour of the day is busy if it has this share of the busiest hour's busy rows.
const BUSY_SHARE: f64 = 0.5;

/// For each row, whether it lies on a labelled day without a busy row, in an hour that is busy on
/// other days.
pub(super) fn holiday_rows(dataset: &Dataset) -> Vec<bool> {
    let empty = empty_class(&dataset.target);
    let labels = &dataset.target.labels;
    let is_busy = |&row: &usize| labels[row].is_some_and(|label| label != empty);
    let hour = |row: usize| {
        let minute = dataset.times[row].minute_of_week(&dataset.time_zone);
        minute as usize / 60 % HOURS_PER_DAY
    };

    let mut busy_rows = [0.0; HOURS_PER_DAY];
    for row in (0..labels.len()).filter(is_busy) {
        busy_rows[hour(row)] += 1.0;
    }
    let least_busy_rows = BUSY_SHARE * busy_rows.into_iter().fold(0.0, f64::max);

    let mut is_holiday = vec![false; labels.len()];
    for day in days(dataset) {
        if !day.clone().any(|row| is_busy(&row)) {
            for row in day {
                is_holiday[row] = labels[row].is_some() && busy_rows[hour(row)] >= least_busy_rows;
            }
        }
    }
    is_holiday
}

pub(super) fn has_quiet_day(dataset: &Dataset) -> bool {
    holiday_rows(dataset).contains(&true)
}
