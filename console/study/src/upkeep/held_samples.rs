//! The samples that a node under Shewhart did not send.
//!
//! It sends only those that moved, so a moment drawn from them would mostly be a busy one, and an
//! answer about any other would label no row.

use tacit_learn::Scheme;
use tacit_recording::time::{DAY, LabTime, Length};
use tacit_recording::{NodeLog, Recording};

use super::Deployed;

/// No heartbeat is longer, so a longer silence is a gap.
const LONGEST_HOLD: Length = DAY;

impl Deployed {
    /// Gives each of its nodes that runs Shewhart a row in every period up to `now`, as the sink
    /// held it.
    pub fn fill_silences(&self, recording: &mut Recording, now: LabTime) {
        for (node, program) in self.programs() {
            let logs = recording.nodes.iter_mut();
            for log in logs.filter(|log| log.name == node && program.scheme == Scheme::Shewhart) {
                fill(log, self.period(), now);
            }
        }
    }
}

fn fill(log: &mut NodeLog, period: Length, now: LabTime) {
    let mut times = Vec::new();
    let mut rows = Vec::new();
    for (row, &time) in log.times.iter().enumerate() {
        let silence = log.times.get(row + 1).copied().unwrap_or(now) - time;
        let is_held = period.longest_step() < silence && silence <= LONGEST_HOLD;
        let count = if is_held { silence / period } else { 1 };
        times.extend((0..count).map(|step| time + step * period));
        rows.resize(times.len(), row);
    }
    log.times = times;
    for channel in &mut log.channels {
        channel.values = rows.iter().map(|&row| channel.values[row]).collect();
    }
}

#[cfg(test)]
mod tests {
    use tacit_recording::Channel;
    use tacit_recording::time::MINUTE;

    use super::*;

    #[test]
    fn a_reading_holds_through_a_silence_and_not_through_a_gap() {
        let at = |minutes: i64| LabTime(0) + minutes * MINUTE;
        let mut log = NodeLog {
            times: [0, 1, 11, 5000].map(at).into(),
            channels: vec![Channel {
                values: vec![1.0, 2.0, 3.0, 4.0],
                ..Channel::default()
            }],
            ..NodeLog::default()
        };
        fill(&mut log, MINUTE, at(5001));

        assert_eq!(log.times, Vec::from_iter((0..=11).chain([5000]).map(at)));
        assert_eq!(
            log.channels[0].values,
            [&[1.0][..], &[2.0; 10], &[3.0, 4.0]].concat()
        );
    }
}
