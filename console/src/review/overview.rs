//! A node's whole log in a few megabytes a year.

use std::ops::Range;

use itertools::Itertools;
use tacit_lab::NodeEntry;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Channel, Mark, NodeLog, Timeline};

/// A chart whose dots are at least this long looks the same from the outline as from the samples.
pub const BIN: Length = Length::minutes(10);

#[derive(Clone, Debug, Default)]
pub struct Overview {
    /// Two rows for each [`BIN`] with samples, which hold each channel's extremes in the order that
    /// they came.
    pub outline: NodeLog,
    /// Of the latest samples.
    pub period: Length,
    pub sampled: Timeline<bool>,
    /// The model's class: run here on the samples, or as the node reported it where there are none.
    pub answers: Timeline<Mark>,
    /// The title of that model.
    pub model: Option<String>,
    /// That model spans the node's zone, so the answers are not the node's own.
    pub is_of_zone: bool,
}

impl Overview {
    pub(super) fn new(node: &NodeEntry) -> Self {
        let channels = node.channels.iter().map(|channel| Channel {
            name: channel.name.clone(),
            unit: channel.unit.clone(),
            ..Channel::default()
        });
        Self {
            outline: NodeLog {
                channels: channels.collect(),
                ..NodeLog::default()
            },
            ..Self::default()
        }
    }

    /// From the first sample to the last.
    pub fn span(&self) -> Option<Range<LabTime>> {
        let times = &self.outline.times;
        let end = *times.last()? + self.period.max(Length::MILLISECOND);
        Some(*times.first()?..end)
    }

    /// Takes a day of samples, in place of whatever it had from their start on.
    pub(super) fn add(&mut self, day: &NodeLog) {
        let Some(&first) = day.times.first() else {
            return;
        };
        self.period = day.period().unwrap_or(self.period).max(Length::MILLISECOND);
        self.forget_from(first);
        self.extend_outline(day);
        let longest_step = self.period.longest_step();
        for run in day
            .times
            .chunk_by(|&earlier, &later| later - earlier <= longest_step)
        {
            let end = run[run.len() - 1] + self.period;
            self.sampled.paint(run[0]..end, true);
        }
    }

    fn forget_from(&mut self, start: LabTime) {
        let kept = self.outline.times.partition_point(|&time| time < start);
        self.outline.times.truncate(kept);
        for channel in &mut self.outline.channels {
            channel.values.truncate(kept);
        }
    }

    fn extend_outline(&mut self, day: &NodeLog) {
        let share_a_bin =
            |one: &LabTime, other: &LabTime| one.rounded_down(BIN) == other.rounded_down(BIN);
        let mut rows = 0..0;
        for bin in day.times.chunk_by(share_a_bin) {
            rows = rows.end..rows.end + bin.len();
            self.outline.times.extend([bin[0], bin[bin.len() - 1]]);
            for (outline, channel) in self.outline.channels.iter_mut().zip(&day.channels) {
                outline
                    .values
                    .extend(extremes_in_order(&channel.values[rows.clone()]));
            }
        }
    }
}

fn extremes_in_order(values: &[f64]) -> [f64; 2] {
    let known_rows = (0..values.len()).filter(|&row| values[row].is_finite());
    match known_rows.minmax_by_key(|&row| values[row]).into_option() {
        Some((lowest, highest)) => [values[lowest.min(highest)], values[lowest.max(highest)]],
        None => [f64::NAN; 2],
    }
}

#[cfg(test)]
mod tests {
    use tacit_recording::time::MINUTE;

    use super::*;

    #[test]
    fn a_spike_of_one_sample_stays_and_a_day_read_again_is_not_doubled() {
        let mut values = vec![20.0; 40];
        values[3] = 99.0;
        values[7] = -5.0;
        values[8] = f64::NAN;
        let channels = vec![Channel {
            values,
            ..Channel::default()
        }];
        let day = NodeLog {
            times: (0..40).map(|row| LabTime(0) + row * MINUTE / 2).collect(),
            channels,
            ..NodeLog::default()
        };
        let mut overview = Overview::default();
        overview.outline.channels.push(Channel::default());
        overview.add(&day);
        overview.add(&day);
        assert_eq!(
            overview.outline.channels[0].values,
            [99.0, -5.0, 20.0, 20.0]
        );
        assert_eq!(overview.span(), Some(LabTime(0)..LabTime(0) + 20 * MINUTE));
    }
}
