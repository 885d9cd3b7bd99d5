//! A dataset's rows, from the logs of one node or several.

use serde::Serialize;

use super::{Column, Dataset, DatasetError, Target};
use crate::align::{Aligned, Signal, rows};
use crate::names::listed;
use crate::steps::{self, LONE_PERIOD};
use crate::time::Length;
use crate::{NodeLog, Recording};

/// What it took to make a dataset. Show its [`notes`](Self::notes) to the user.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Alignment {
    /// The greatest age that a reading has on its row.
    pub oldest_reading: Length,
    /// Rows for which a channel has no reading.
    pub incomplete_rows: usize,
    /// Channels, as `node.channel`, that would have cost more than half of the rows.
    pub left_out: Vec<String>,
}

impl Alignment {
    /// Sentences for the user. There are none when every row was whole.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.left_out.is_empty() {
            let channels = listed(&self.left_out);
            notes.push(format!(
                "Left out, for want of readings on most rows: {channels}."
            ));
        }
        if self.incomplete_rows > 0 {
            let count = self.incomplete_rows;
            notes.push(format!(
                "Rows left out because they lack a reading: {count}."
            ));
        }
        if self.oldest_reading > Length::ZERO {
            let age = self.oldest_reading;
            notes.push(format!(
                "Each row takes a channel's latest reading, which is at most {age} old."
            ));
        }
        notes
    }
}

impl Dataset {
    /// The channels of `nodes` on common rows, with no labels.
    ///
    /// The node with the most samples gives the times. Each channel gives its latest reading, and
    /// none is carried across a gap. If most rows would still lack a reading, the emptiest channels
    /// are left out.
    pub fn unlabelled(
        recording: &Recording,
        nodes: &[&NodeLog],
    ) -> Result<(Self, Alignment), DatasetError> {
        let signals = Signal::all(nodes);
        let rows = rows::for_models(&signals);
        let times: Vec<_> = rows.iter().map(|row| row.time).collect();
        if times.is_empty() {
            let names = listed(nodes.iter().map(|node| &node.name));
            return Err(DatasetError::NoSamples(names));
        }
        let channels: Vec<_> = signals
            .iter()
            .map(|signal| signal.on_through_rests(&rows))
            .collect();
        let choice = Choice::among(&channels, times.len());

        let mut alignment = Alignment {
            incomplete_rows: times.len() - choice.complete_rows,
            ..Alignment::default()
        };
        let period = steps::period(&times).unwrap_or(LONE_PERIOD);
        let mut columns = Vec::new();
        for ((signal, aligned), is_kept) in signals.iter().zip(channels).zip(choice.are_kept) {
            if is_kept {
                alignment.oldest_reading = alignment.oldest_reading.max(aligned.oldest);
                columns.push(column(signal, aligned.values, period));
            } else {
                let name = format!("{}.{}", signal.node.name, signal.channel().name);
                alignment.left_out.push(name);
            }
        }

        let dataset = Self {
            columns,
            target: Target::unlabelled(times.len()),
            period,
            time_zone: recording.time_zone.clone(),
            times,
        };
        Ok((dataset, alignment))
    }
}

fn column(signal: &Signal, values: Vec<f64>, period: Length) -> Column {
    let channel = signal.channel();
    Column {
        node: signal.node.name.clone(),
        name: channel.name.clone(),
        unit: channel.unit.clone(),
        encoding: signal.node.encoding(signal.position),
        simulated: channel.simulated,
        holds: Some(signal.pace.longest_lifetime()).filter(|&holds| holds > period.longest_step()),
        values,
    }
}

/// The channels that together leave at least half of the rows complete.
struct Choice {
    are_kept: Vec<bool>,
    complete_rows: usize,
}

impl Choice {
    fn among(channels: &[Aligned], rows: usize) -> Self {
        let mut fullest_first: Vec<_> = (0..channels.len()).collect();
        fullest_first.sort_by_cached_key(|&channel| {
            let values = channels[channel].values.iter();
            values.filter(|value| value.is_nan()).count()
        });

        let mut are_kept = vec![false; channels.len()];
        let mut are_complete = vec![true; rows];
        let mut complete_rows = rows;
        for channel in fullest_first {
            let both = are_complete.iter().zip(&channels[channel].values);
            let with_it =
                Vec::from_iter(both.map(|(&is_complete, value)| is_complete & !value.is_nan()));
            let rows_with_it = with_it.iter().filter(|&&is_complete| is_complete).count();
            if rows_with_it * 2 >= rows {
                are_complete = with_it;
                complete_rows = rows_with_it;
                are_kept[channel] = true;
            }
        }
        Self {
            are_kept,
            complete_rows,
        }
    }
}
