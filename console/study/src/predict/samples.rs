//! A node's log as its model takes it: with the model's channels, order, units and period.

use std::iter::successors;

use tacit_learn::Input;
use tacit_learn::run::Pacing;
use tacit_recording::text::same_name;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::unit::Conversion;
use tacit_recording::{Channel, Column, Dataset, NodeLog, Target};

use super::{PredictError, Source};
use crate::model_file::Ranges;

/// A few readings beyond the trained range are to be expected of any new day.
const NOTABLE_SHARE_BEYOND: f64 = 0.05;

/// The rows are aligned as they are for training.
pub(super) fn of(
    inputs: &[Input],
    ranges: Option<&Ranges>,
    log: &NodeLog,
    source: &Source,
    notes: &mut Vec<String>,
) -> Result<Dataset, PredictError> {
    let channels = find_channels(inputs, log)?;
    let (mut samples, _) = Dataset::unlabelled(&source.recording, &[log])?;
    let aligned = std::mem::take(&mut samples.columns);

    for (input, channel) in inputs.iter().zip(channels) {
        let conversion = conversion(input, channel, log, notes)?;
        let values = match aligned.iter().find(|column| column.name == channel.name) {
            Some(column) => column.values.clone(),
            None => own_readings(channel, log, &samples.times),
        };
        let column = Column {
            node: log.name.clone(),
            name: input.name.clone(),
            unit: input.unit.clone(),
            encoding: input.encoding,
            simulated: channel.simulated,
            holds: input.holds,
            values: values
                .into_iter()
                .map(|value| conversion.apply(value))
                .collect(),
        };
        notes.extend(
            ranges
                .and_then(|ranges| ranges.get(&input.name))
                .and_then(|&range| range_note(&column, range)),
        );
        samples.columns.push(column);
    }
    if let Some(times) = source.empty_rows.get(&log.name) {
        add_missed_samples(&mut samples, times);
    }
    Ok(samples)
}

/// A model counts time in samples, so it must get them at its own period.
pub(super) fn pacing(
    wanted: Length,
    name: &str,
    samples: &Dataset,
    notes: &mut Vec<String>,
) -> Result<Pacing, PredictError> {
    let found = samples.period;
    if wanted.is_period_like(found) || samples.times.len() < 2 {
        return Ok(Pacing::EverySample);
    }
    if found > wanted.longest_step() {
        let node = name.to_owned();
        return Err(PredictError::TooSlow {
            node,
            wanted,
            found,
        });
    }
    notes.push(pacing_note(name, found, wanted));
    Ok(Pacing::Messages)
}

/// Repeats each sample every `wanted` until the next, but not across a gap. Gives a note of it.
pub(super) fn repeat(wanted: Length, name: &str, samples: &mut Dataset) -> String {
    let found = std::mem::replace(&mut samples.period, wanted);
    let mut rows = Vec::new();
    for (row, &time) in samples.times.iter().enumerate() {
        let step = samples.times.get(row + 1).map(|&next| next - time);
        let step = step.filter(|&step| step <= found.longest_step());
        let end = time + step.unwrap_or(found) - wanted / 2;
        let times = successors(Some(time), |&last| {
            Some(last + wanted).filter(|&next| next < end)
        });
        rows.extend(times.map(|time| (time, Some(row))));
    }
    rearrange(samples, &rows);
    pacing_note(name, found, wanted)
}

fn pacing_note(name: &str, found: Length, wanted: Length) -> String {
    format!(
        "{name} has a sample every {found}, so its model takes the latest readings every {wanted}, as it was trained."
    )
}

pub(crate) fn as_log(samples: &Dataset) -> NodeLog {
    let channels = samples.columns.iter().map(|column| Channel {
        name: column.name.clone(),
        values: column.values.clone(),
        ..Channel::default()
    });
    NodeLog {
        times: samples.times.clone(),
        channels: channels.collect(),
        ..NodeLog::default()
    }
}

fn find_channels<'a>(inputs: &[Input], log: &'a NodeLog) -> Result<Vec<&'a Channel>, PredictError> {
    let mut channels = Vec::new();
    let mut missing = Vec::new();
    for input in inputs {
        match log.channel_called(&input.name) {
            Some(position) => channels.push(&log.channels[position]),
            None => missing.push(input.name.clone()),
        }
    }
    if missing.is_empty() {
        return Ok(channels);
    }
    Err(PredictError::MissingChannels {
        node: log.name.clone(),
        missing,
        found: log
            .channels
            .iter()
            .map(|channel| channel.name.clone())
            .collect(),
    })
}

/// From `channel` to `input`. Notes where the two are not plainly the same.
fn conversion(
    input: &Input,
    channel: &Channel,
    log: &NodeLog,
    notes: &mut Vec<String>,
) -> Result<Conversion, PredictError> {
    let Some(conversion) = Conversion::between(&channel.unit, &input.unit) else {
        return Err(PredictError::OtherUnit {
            node: log.name.clone(),
            channel: input.name.clone(),
            wanted: input.unit.clone(),
            found: channel.unit.clone(),
        });
    };
    let Channel { name, unit, .. } = channel;
    if !same_name(name, &input.name) {
        notes.push(format!("{}: {name} is taken for {}.", log.name, input.name));
    }
    if conversion != Conversion::NONE {
        notes.push(format!(
            "{}: {name} is converted from {unit} to {}.",
            log.name, input.unit
        ));
    }
    Ok(conversion)
}

/// Of a channel that alignment left out, since it failed for most of the time.
fn own_readings(channel: &Channel, log: &NodeLog, times: &[LabTime]) -> Vec<f64> {
    let reading_at = |time| {
        log.times
            .binary_search(time)
            .map_or(f64::NAN, |row| channel.values[row])
    };
    times.iter().map(reading_at).collect()
}

fn range_note(column: &Column, [least, greatest]: [f64; 2]) -> Option<String> {
    let beyond = column
        .values
        .iter()
        .filter(|&&value| value < least || value > greatest);
    let share = beyond.count() as f64 / column.values.len() as f64;
    let rounded = |value| column.encoding.value(column.encoding.reading(value));
    (share >= NOTABLE_SHARE_BEYOND).then(|| {
        format!(
            "{}: {:.0}% of {} lies outside the {} to {} that the model learned from.",
            column.node,
            100.0 * share,
            column.name,
            rounded(least),
            rounded(greatest)
        )
    })
}

/// A row without any reading is a sample that the node missed, if one was due by then.
fn add_missed_samples(samples: &mut Dataset, empty_rows: &[LabTime]) {
    if empty_rows.is_empty() {
        return;
    }
    let least_step = samples.period.times(0.75);
    let mut rows: Vec<(LabTime, Option<usize>)> = Vec::new();
    let mut empty_rows = empty_rows.iter().copied().peekable();
    for (row, &next) in samples.times.iter().chain([&LabTime::MAX]).enumerate() {
        while let Some(time) = empty_rows.next_if(|&time| time < next) {
            let last = rows.last().map_or(LabTime::MIN, |&(last, _)| last);
            if time - last >= least_step && next - time >= least_step {
                rows.push((time, None));
            }
        }
        if next != LabTime::MAX {
            rows.push((next, Some(row)));
        }
    }
    rearrange(samples, &rows);
}

/// Each of `rows` is a time, and the row whose readings it gets, if any.
fn rearrange(samples: &mut Dataset, rows: &[(LabTime, Option<usize>)]) {
    for column in &mut samples.columns {
        let value = |&(_, row): &(_, Option<usize>)| row.map_or(f64::NAN, |row| column.values[row]);
        column.values = rows.iter().map(value).collect();
    }
    samples.times = rows.iter().map(|&(time, _)| time).collect();
    samples.target = Target::unlabelled(rows.len());
}
