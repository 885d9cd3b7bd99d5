//! Trying a model on a wrong sensor and on a holiday.

use super::caution::Caution;
use crate::score::{Confusion, Risks};
use crate::{Model, Rows};

/// With more sensors that may drift, none is taken to matter alone.
const MAX_TESTED_SENSORS: usize = 16;

/// A model that loses this much is left guessing, and any more is chance.
const MAX_FRAGILITY: f64 = 0.4;

pub(super) fn risks(
    model: &Model,
    rows: &Rows,
    caution: &Caution,
    is_holiday: impl Fn(usize) -> bool,
) -> Risks {
    let mut holidays = rows.filter(is_holiday);
    caution.make_working_days(&mut holidays, 1);

    let mut at_busy_times = rows.clone();
    caution.add_holidays(&mut at_busy_times, 1);
    let empty_at_busy_times = at_busy_times.filter(|row| rows.labels()[row] == caution.empty);

    Risks {
        fragility: fragility(model, rows, caution),
        filled_on_holiday: share_wrong(model, &holidays),
        filled_by_the_clock: share_wrong(model, &empty_at_busy_times),
    }
}

fn fragility(model: &Model, rows: &Rows, caution: &Caution) -> f64 {
    let sensors = caution.drifting_sensors.len();
    if sensors > MAX_TESTED_SENSORS {
        return 0.0;
    }
    let sound_f1 = confusion(model, rows).macro_f1();
    let loss = |sensor| {
        let mut rows = rows.clone();
        caution.make_sensor_wrong(&mut rows, sensor, 1);
        sound_f1 - confusion(model, &rows).macro_f1()
    };
    (0..sensors)
        .map(loss)
        .fold(0.0, f64::max)
        .min(MAX_FRAGILITY)
}

fn share_wrong(model: &Model, rows: &Rows) -> f64 {
    let wrong = rows
        .labelled()
        .filter(|&(row, truth)| model.predict(row) != truth);
    wrong.count() as f64 / rows.len().max(1) as f64
}

fn confusion(model: &Model, rows: &Rows) -> Confusion {
    let mut confusion = Confusion::default();
    for (row, truth) in rows.labelled() {
        confusion.add(truth, model.predict(row), 1);
    }
    confusion
}
