//! The baseline that needs no sensor: what was usual at this time of the week.

use tacit_protocol::Label;
use tacit_recording::Dataset;
use tacit_recording::time::LabTime;

use crate::thinning::commonest_class;

const SLOT_MINUTES: usize = 30;
const SLOTS_PER_DAY: usize = 24 * 60 / SLOT_MINUTES;
const DAYS_PER_WEEK: usize = 7;
const SATURDAY: usize = 5;

/// A day of the week has a timetable of its own once it has been seen this often.
const WEEKS_FOR_OWN_DAY: usize = 3;

/// A class for each half hour of the week.
pub struct Timetable {
    classes: Vec<Label>,
}

impl Timetable {
    /// From the labelled `rows`. A half hour goes by the same one on its own day of the week, or
    /// else on working days or weekends, or else on any day, or else by all rows.
    pub fn of(dataset: &Dataset, rows: &[usize]) -> Self {
        let mut seen = vec![Vec::new(); DAYS_PER_WEEK * SLOTS_PER_DAY];
        let mut weeks_seen = vec![0; seen.len()];
        let mut last_slot = None;
        for &row in rows {
            let slot = slot_of(dataset.times[row], dataset);
            seen[slot].extend(dataset.target.labels[row]);
            weeks_seen[slot] += usize::from(last_slot.replace(slot) != Some(slot));
        }
        let overall = commonest_class(seen.iter().flatten().copied());

        let usual_class = |slot: usize| {
            let day = slot / SLOTS_PER_DAY;
            let own_day = if weeks_seen[slot] >= WEEKS_FOR_OWN_DAY {
                day..day + 1
            } else {
                0..0
            };
            let like_days = if day < SATURDAY {
                0..SATURDAY
            } else {
                SATURDAY..DAYS_PER_WEEK
            };
            for days in [own_day, like_days, 0..DAYS_PER_WEEK] {
                let slots = days.map(|day| day * SLOTS_PER_DAY + slot % SLOTS_PER_DAY);
                let mut labels = slots.flat_map(|slot| &seen[slot]).copied().peekable();
                if labels.peek().is_some() {
                    return commonest_class(labels);
                }
            }
            overall
        };
        Self {
            classes: (0..seen.len()).map(usual_class).collect(),
        }
    }

    /// The timetable that always gives the commonest class of the labelled `rows`.
    pub fn constant(dataset: &Dataset, rows: &[usize]) -> Self {
        let labels = rows.iter().filter_map(|&row| dataset.target.labels[row]);
        Self {
            classes: vec![commonest_class(labels); DAYS_PER_WEEK * SLOTS_PER_DAY],
        }
    }

    /// One for each row.
    pub fn labels(&self, dataset: &Dataset) -> Vec<Label> {
        let class_at = |&time| self.classes[slot_of(time, dataset)];
        dataset.times.iter().map(class_at).collect()
    }
}

fn slot_of(time: LabTime, dataset: &Dataset) -> usize {
    time.minute_of_week(&dataset.time_zone) as usize / SLOT_MINUTES
}
