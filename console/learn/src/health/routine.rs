//! Whether a model's answers still follow the room's routine.

use itertools::Itertools;
use tacit_recording::time::{LabTime, Length};

use super::baseline::Baseline;
use super::day::{Day, FEWEST_DAYS, NIGHT_BEGINS, SLOTS, SLOTS_PER_HOUR, is_comparable};
use super::finding::Finding;

/// A light that is left on for a night is no fault of the node.
const LEAST_ENDLESS: Length = Length::hours(24);

#[derive(Default)]
pub struct Routine {
    idle_days: Option<IdleDays>,
    busy_since: Option<LabTime>,
    has_rested: bool,
}

/// Idle working days in a row.
#[derive(Clone, Copy)]
struct IdleDays {
    since: LabTime,
    count: usize,
}

/// The slot by which nineteen twentieths of a day's activity are over.
pub fn evening(baseline: &Baseline) -> usize {
    let busy = baseline.days.iter().flat_map(Day::busy_slots);
    let sorted = Vec::from_iter(busy.sorted_unstable());
    let late = sorted.get(sorted.len() * 19 / 20);
    late.map_or(NIGHT_BEGINS, |&slot| slot.min(NIGHT_BEGINS))
}

impl Routine {
    /// Takes the answer of each slot.
    pub fn note(&mut self, time: LabTime, busy: Option<bool>) {
        self.has_rested |= busy == Some(false);
        self.busy_since = (busy == Some(true)).then(|| self.busy_since.unwrap_or(time));
    }

    /// Counts a day that is over.
    pub fn close(&mut self, day: &Day, baseline: &Baseline) {
        if !day.is_idle() {
            self.idle_days = None;
        } else if allowed_idle_days(day, baseline).is_some() {
            self.idle_days = Some(self.idle_days_with(day));
        }
    }

    fn idle_days_with(&self, day: &Day) -> IdleDays {
        let first_seen = day.busy.iter().position(Option::is_some).unwrap_or(0);
        let mut idle_days = self.idle_days.unwrap_or(IdleDays {
            since: day.time_of(first_seen),
            count: 0,
        });
        idle_days.count += 1;
        idle_days
    }

    pub fn judge(
        &self,
        time: LabTime,
        today: &Day,
        is_evening: bool,
        baseline: &Baseline,
    ) -> Option<Finding> {
        let endless = (baseline.longest_busy * 2).max(LEAST_ENDLESS);
        if let Some(since) = self.busy_since.filter(|&since| time - since > endless) {
            return Some(Finding::AlwaysBusy { since });
        }
        if !today.is_idle() {
            return self.has_rested.then_some(Finding::Plausible);
        }
        let IdleDays { since, count } = self.idle_days_with(today);
        (is_evening && count > allowed_idle_days(today, baseline)?)
            .then_some(Finding::NeverBusy { since, input: None })
    }
}

/// How many working days in a row may be idle in the hours that were seen of `today`. `None` if
/// that is no working day, or those hours are not known to be busy.
fn allowed_idle_days(today: &Day, baseline: &Baseline) -> Option<usize> {
    let seen = Vec::from_iter((0..SLOTS).filter(|&slot| today.busy[slot].is_some()));
    let was_idle = |day: &Day| {
        let shared = Vec::from_iter(seen.iter().filter_map(|&slot| day.busy[slot]));
        let busy_slots = shared.iter().filter(|&&busy| busy).count();
        is_comparable(shared.len(), seen.len()).then_some(busy_slots < SLOTS_PER_HOUR)
    };
    let working_days = baseline.days.iter().filter(|day| day.is_working);
    let were_idle = Vec::from_iter(working_days.filter_map(was_idle));
    let idle_runs = were_idle.split(|&was_idle| !was_idle);
    let longest_run = idle_runs.map(<[bool]>::len).max()?;
    let busy_days = were_idle.iter().filter(|&&was_idle| !was_idle).count();
    (today.is_working && busy_days >= FEWEST_DAYS).then_some(2 * longest_run)
}
