//! Temperatures that jump away from their neighbours, and back.

use super::{AIR, JUMP, rows_where};
use crate::extremes::Extremes;

/// No sensor leaves [`AIR`] by this many degrees and is back within this many samples.
const GLITCH: f64 = 100.0;
const GLITCH_ROWS: usize = 2;

/// The rows at which the readings jump to `code`.
pub fn power_on_values(values: &[f64], code: f64) -> Vec<usize> {
    // A channel that often comes near the code, as a kettle does, may also jump to it.
    let near = rows_where(values, |value| {
        value != code && (value - code).abs() <= JUMP
    });
    if near.len() * 10 > values.len() {
        return Vec::new();
    }
    let excursions = Excursion::all(values, |value| value == code).into_iter();
    excursions
        .filter(|excursion| excursion.stands_clear(JUMP))
        .flat_map(|excursion| excursion.rows)
        .collect()
}

/// The rows of brief jumps far out of [`AIR`].
pub fn glitches(values: &[f64]) -> Vec<usize> {
    let is_brief = |excursion: &Excursion| {
        let is_seen_to_return = excursion.neighbours.len() == 2;
        is_seen_to_return && excursion.rows.len() <= GLITCH_ROWS
    };
    let excursions = Excursion::all(values, |value| !AIR.contains(&value)).into_iter();
    excursions
        .filter(|excursion| is_brief(excursion) && excursion.stands_clear(GLITCH))
        .flat_map(|excursion| excursion.rows)
        .collect()
}

/// Suspect readings in a row.
struct Excursion {
    rows: Vec<usize>,
    extremes: Extremes,
    /// The readings just before and after it, where there are any.
    neighbours: Vec<f64>,
}

impl Excursion {
    fn all(values: &[f64], is_suspect: impl Fn(f64) -> bool) -> Vec<Self> {
        let rows = rows_where(values, |value| !value.is_nan());
        let mut excursions = Vec::new();
        let mut start = 0;
        for run in rows.chunk_by(|&row, &next| is_suspect(values[row]) == is_suspect(values[next]))
        {
            let end = start + run.len();
            if is_suspect(values[run[0]]) {
                let beside = [rows[..start].last(), rows.get(end)].into_iter().flatten();
                let readings: Vec<_> = run.iter().map(|&row| values[row]).collect();
                excursions.push(Self {
                    rows: run.to_vec(),
                    extremes: Extremes::of(&readings),
                    neighbours: beside.map(|&row| values[row]).collect(),
                });
            }
            start = end;
        }
        excursions
    }

    /// Whether it is more than `jump` above its neighbours, or as far below them.
    fn stands_clear(&self, jump: f64) -> bool {
        let Extremes { low, high } = self.extremes;
        self.neighbours.iter().all(|&value| value < low - jump)
            || self.neighbours.iter().all(|&value| value > high + jump)
    }
}
