//! Regular rows from a log that reports a value only when it changes.

use super::part::{Part, Shape};
use super::time::HOUR;
use crate::read::Millis;
use crate::recording::median_step;
use crate::{Problem, limits};

/// When nothing at all has changed for this long, the logger was off.
const LONGEST_SILENCE: Millis = 24 * HOUR;
const PERIODS: [Millis; 9] = [
    1000, 2000, 5000, 10_000, 15_000, 30_000, 60_000, 120_000, 300_000,
];

fn series(parts: &[Part]) -> impl Iterator<Item = &Part> {
    parts
        .iter()
        .filter(|part| part.shape != Shape::Wide && !part.channels.is_empty())
}

fn reported(part: &Part) -> Vec<Millis> {
    part.times
        .iter()
        .zip(&part.channels[0].values)
        .filter(|(_, value)| !value.is_nan())
        .map(|(&time, _)| time)
        .collect()
}

/// The share of the steps that are within a tenth of the usual one.
fn regularity(times: &[Millis]) -> f64 {
    let Some(usual) = median_step(times) else {
        return 1.0;
    };
    times
        .array_windows()
        .filter(|[a, b]| (b - a - usual).abs() * 10 <= usual)
        .count() as f64
        / (times.len() - 1) as f64
}

/// The period of the rows to make, if the parts are a log of changes.
pub(super) fn period(parts: &[Part], given: Option<Millis>) -> Option<Millis> {
    let reports: Vec<_> = series(parts)
        .map(reported)
        .filter(|times| !times.is_empty())
        .collect();
    let busiest = reports.iter().max_by_key(|times| times.len())?;
    let usual = median_step(busiest)?;
    let of_changes = if series(parts).any(|part| part.shape == Shape::Changes) {
        let in_step = |times: &Vec<Millis>| {
            times.len() == busiest.len()
                && times
                    .iter()
                    .zip(busiest)
                    .all(|(a, b)| (a - b).abs() * 4 <= usual)
        };
        given.is_some_and(|given| given != usual)
            || regularity(busiest) < 1.0
            || !reports.iter().all(in_step)
    } else {
        let never_repeats =
            |part: &Part| part.channels[0].values.array_windows().all(|[a, b]| a != b);
        series(parts).all(never_repeats)
            && reports
                .iter()
                .filter(|times| regularity(times) < 0.5)
                .count()
                * 2
                > reports.len()
    };
    // A motion sensor's bursts must not make a month into millions of rows.
    let length = busiest[busiest.len() - 1] - busiest[0];
    let wanted = usual.max(length / (20 * busiest.len() as Millis));
    let round = PERIODS
        .into_iter()
        .min_by_key(|period| (period - wanted).abs());
    given
        .or(round)
        .filter(|_| of_changes)
        .map(|period| period.clamp(1, LONGEST_SILENCE))
}

/// Replaces each series by its latest value at every `period`. A missing reading is held like any other.
pub(super) fn hold(parts: &mut Vec<Part>, period: Millis) -> Result<(), Problem> {
    let mut events: Vec<_> = parts
        .iter()
        .filter(|part| part.shape != Shape::Wide)
        .flat_map(|part| &part.times)
        .copied()
        .collect();
    events.sort_unstable();
    let awake: Vec<_> = events
        .chunk_by(|a, b| b - a <= LONGEST_SILENCE)
        .map(|run| (run[0], (run[run.len() - 1] - run[0] + period - 1) / period))
        .collect();
    let rows: Millis = awake.iter().map(|(_, steps)| steps + 1).sum();
    limits::afford_cells((rows as usize).saturating_mul(2 * series(parts).count()))?;
    let grid: Vec<_> = awake
        .iter()
        .flat_map(|&(start, steps)| (0..=steps).map(move |step| start + step * period))
        .collect();

    let mut held = Vec::new();
    for part in parts.iter_mut().filter(|part| part.shape != Shape::Wide) {
        let Some(mut channel) = part.channels.pop() else {
            continue;
        };
        let (mut reports, mut latest) =
            (part.times.iter().zip(&channel.values).peekable(), f64::NAN);
        let at = |time: &Millis| {
            while let Some((_, &value)) = reports.next_if(|(reported, _)| *reported <= time) {
                latest = value;
            }
            latest
        };
        channel.values = grid.iter().map(at).collect();
        held.push(Part {
            node: part.node.clone(),
            times: grid.clone(),
            channels: vec![channel],
            labels: Vec::new(),
            ..*part
        });
    }
    parts.append(&mut held);
    Ok(())
}
