//! Keeping a node's present day, and judging it whenever a slot is filled.

use std::sync::Arc;

use jiff::tz::TimeZone;
use tacit_protocol::MISSING;
use tacit_recording::text::same_name;
use tacit_recording::time::{DAY, LabTime, Length};

use super::baseline::Baseline;
use super::day::{self, Day, SLOT, SLOTS_PER_HOUR};
use super::drift::Comparison;
use super::finding::{Drift, Finding};
use super::known::Known;
use super::routine::{self, Routine};
use crate::Input;

/// On a weekend, readings are strange for good reasons. They count if the model has taken them for
/// this much activity.
const BUSY_WEEKEND_SLOTS: usize = 2 * SLOTS_PER_HOUR;
/// Or if it has learned a weekend, and they are this many times as far out as is let pass.
const WEEKEND_EXCESS: f64 = 2.0;

/// How a node's samples reach the watch.
pub struct Delivery<'a> {
    pub zone: &'a TimeZone,
    /// For how long a value holds if no other follows.
    pub hold: Length,
    /// For each input, how far its values may be from the sensor's.
    pub tolerances: &'a [f64],
}

pub struct ModelWatch {
    baseline: Arc<Baseline>,
    /// One for each input.
    known: Vec<Known>,
    /// The slot from which a day can be judged as a whole.
    evening: usize,
    /// One for each input.
    held: Vec<Held>,
    /// A node that says nothing for long has no answer, whatever it says on its return.
    last_noted: LabTime,
    next_slot: Option<LabTime>,
    today: Option<Day>,
    routine: Routine,
}

/// An input's last value.
#[derive(Clone, Copy)]
struct Held {
    time: LabTime,
    value: f64,
}

impl Held {
    const NOTHING: Self = Self {
        time: LabTime::MIN,
        value: f64::NAN,
    };
}

impl ModelWatch {
    pub fn new(baseline: Arc<Baseline>) -> Self {
        let inputs = 0..baseline.inputs.len();
        Self {
            held: vec![Held::NOTHING; inputs.len()],
            known: inputs.map(|input| Known::of(&baseline, input)).collect(),
            evening: routine::evening(&baseline),
            last_noted: LabTime::MIN,
            next_slot: None,
            today: None,
            routine: Routine::default(),
            baseline,
        }
    }

    pub fn baseline(&self) -> &Arc<Baseline> {
        &self.baseline
    }

    /// Whether [`Self::pass_time`] has anything to do.
    pub fn is_due(&self, time: LabTime) -> bool {
        self.next_slot.is_none_or(|next| next < time)
    }

    /// Takes a sample, which need not have every input. Time must have been passed up to it first.
    pub fn note(&mut self, time: LabTime, value_of: impl Fn(&Input) -> Option<f64>) {
        self.last_noted = self.last_noted.max(time);
        for (held, input) in self.held.iter_mut().zip(&self.baseline.inputs) {
            if let Some(value) = value_of(input).filter(|value| !value.is_nan())
                && held.time <= time
            {
                *held = Held { time, value };
            }
        }
    }

    /// Fills and judges the slots before `end`. `answer_at` gives what the model said at a time.
    pub fn pass_time<'a>(
        &mut self,
        end: LabTime,
        delivery: &Delivery,
        answer_at: impl Fn(LabTime) -> Option<&'a str>,
    ) -> Vec<Finding> {
        let start = self.next_slot.unwrap_or(end).max(end - DAY);
        self.next_slot = self.next_slot.max(Some(end.rounded_up(SLOT)));
        let mut findings = Vec::new();
        for time in day::slot_times(start..end) {
            let resting = self.baseline.resting_answer.as_deref();
            let is_heard = time <= self.last_noted + delivery.hold;
            let both = answer_at(time).filter(|_| is_heard).zip(resting);
            let busy = both.map(|(answer, resting)| !same_name(answer, resting));
            self.fill_slot(time, delivery, busy);
            findings.extend(self.judge(time, delivery).into_iter().flatten());
        }
        findings
    }

    /// The input that is furthest today from all that the model learned.
    pub fn strangest_input(&self) -> Option<usize> {
        let comparisons = self.comparisons(self.today.as_ref()?, &[]);
        let scores = comparisons.filter_map(|own| Some((own.input, own.strangeness()?)));
        let (input, _) = scores.max_by(|(_, one), (_, other)| one.total_cmp(other))?;
        Some(input)
    }

    fn fill_slot(&mut self, time: LabTime, delivery: &Delivery, busy: Option<bool>) {
        let midnight = time.midnight(delivery.zone);
        if let Some(yesterday) = self.today.take_if(|day| day.midnight != midnight) {
            self.routine.close(&yesterday, &self.baseline);
        }
        let inputs = self.baseline.inputs.iter().zip(&self.held);
        let readings = inputs.map(|(input, held)| {
            if time <= held.time + delivery.hold {
                input.encoding.reading(held.value)
            } else {
                MISSING
            }
        });
        let blank = || Day::blank(time, delivery.zone, self.held.len());
        let today = self.today.get_or_insert_with(blank);
        today.fill(day::slot_of(time, delivery.zone), readings, busy);
        self.routine.note(time, busy);
    }

    /// What explains the most comes first.
    fn judge(&self, time: LabTime, delivery: &Delivery) -> Option<Vec<Finding>> {
        let today = self.today.as_ref()?;
        let is_evening = day::slot_of(time, delivery.zone) >= self.evening;
        let comparisons = Vec::from_iter(self.comparisons(today, delivery.tolerances));
        let is_in_use = today.is_working || today.busy_slots().count() >= BUSY_WEEKEND_SLOTS;
        let mut of_answers = self.routine.judge(time, today, is_evening, &self.baseline);
        let is_never_busy = matches!(of_answers, Some(Finding::NeverBusy { .. }));
        if let Some(Finding::NeverBusy { input, .. }) = &mut of_answers {
            let lowered = comparisons.iter().filter_map(Comparison::lowered_peak);
            *input = worst(lowered).map(|drift| drift.input);
        }

        let mut findings = Vec::new();
        if is_in_use && is_evening {
            let stuck = comparisons.iter().filter(|own| own.is_stuck(is_never_busy));
            findings.extend(stuck.map(|own| Finding::Stuck { input: own.input }));
        }
        match worst(comparisons.iter().filter_map(|own| own.drift(is_evening))) {
            Some(drift) if is_in_use || self.is_strange_for_a_weekend(&drift) => {
                findings.push(Finding::Drift(drift));
            }
            None if is_evening && is_telling(today) => findings.push(Finding::Familiar),
            _ => {}
        }
        findings.extend(of_answers);
        Some(findings)
    }

    fn is_strange_for_a_weekend(&self, drift: &Drift) -> bool {
        let mut days = self.baseline.days.iter();
        drift.excess > WEEKEND_EXCESS && days.any(|day| !day.is_working && day.is_well_seen())
    }

    fn comparisons<'a>(
        &'a self,
        today: &'a Day,
        tolerances: &'a [f64],
    ) -> impl Iterator<Item = Comparison<'a>> {
        let inputs = self.baseline.inputs.iter().enumerate();
        inputs.map(move |(input, own)| Comparison {
            baseline: &self.baseline,
            known: &self.known[input],
            today,
            input,
            tolerance: tolerances.get(input).unwrap_or(&0.0) / own.encoding.resolution(),
        })
    }
}

/// Whether a drift would have shown on this day, if there were one.
fn is_telling(day: &Day) -> bool {
    day.is_working && !day.is_idle() && day.is_well_seen()
}

fn worst(drifts: impl Iterator<Item = Drift>) -> Option<Drift> {
    drifts.max_by(|one, other| one.excess.total_cmp(&other.excess))
}
