//! The traffic of a long recording, from a replay of stretches of it.
//!
//! A study replays hundreds of models. Over a link that loses nothing, each change is one packet
//! and arrives at once, so only heartbeats, history and bytes need the node, and those are steady.

use tacit_learn::is_in_excerpt;
use tacit_recording::{Column, Dataset};

use super::{Replay, Sender, Transmission};
use crate::{Options, Traffic};

/// A recording with more rows is replayed on about half as many.
const MAX_REPLAYED_ROWS: usize = 120_000;

const STRETCH_ROWS: usize = 1_000;

pub(crate) fn takes_excerpt(dataset: &Dataset, options: &Options) -> bool {
    dataset.times.len() > MAX_REPLAYED_ROWS && options.loss == 0.0
}

impl Sender<'_> {
    /// That of [`Self::replay`], or nearly so in a long recording. The packets of a node that sends
    /// its answer's changes are exact.
    pub fn traffic(&self, transmission: Transmission) -> Traffic {
        let all_rows = self.dataset.times.len();
        if !takes_excerpt(self.dataset, self.options) {
            return self.replay(transmission).traffic;
        }
        let share = MAX_REPLAYED_ROWS as f64 / 2.0 / all_rows as f64;
        let rows = (0..all_rows).filter(|row| is_in_excerpt(row / STRETCH_ROWS, share));
        let traffic = scaled(self.replay_on(rows, transmission).traffic, all_rows);
        match transmission {
            Transmission::AnswerChanges(_, changes) => {
                let later_changes = changes[1..].iter().filter(|&&has_changed| has_changed);
                with_packets(traffic, 1 + later_changes.count())
            }
            _ => traffic,
        }
    }

    /// A replay of a node that streams these `columns`. In a long recording its traffic is scaled
    /// up, and the sink hears every row.
    pub fn stream(&self, columns: &[Column]) -> Replay {
        let transmission = Transmission::EverySample(columns);
        if !takes_excerpt(self.dataset, self.options) {
            return self.replay(transmission);
        }
        Replay {
            traffic: self.traffic(transmission),
            heard_rows: (0..self.dataset.times.len() as u32).collect(),
        }
    }
}

/// Nothing was lost.
fn scaled(traffic: Traffic, samples: usize) -> Traffic {
    let factor = samples as f64 / traffic.samples as f64;
    let scale = |count: usize| (count as f64 * factor).round() as usize;
    Traffic {
        packets: scale(traffic.packets),
        heartbeats: scale(traffic.heartbeats),
        history: scale(traffic.history),
        acknowledgements: scale(traffic.acknowledgements),
        bytes_sent: scale(traffic.bytes_sent),
        samples,
        seconds: traffic.seconds * factor,
        surveys_uc: traffic.surveys_uc * factor,
        ..traffic
    }
}

/// Of a quiet node, whose every packet is acknowledged.
fn with_packets(traffic: Traffic, packets: usize) -> Traffic {
    let sent = Traffic { packets, ..traffic }.sent();
    Traffic {
        packets,
        acknowledgements: sent,
        bytes_sent: traffic.bytes_sent * sent / traffic.sent(),
        ..traffic
    }
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;
    use tacit_recording::time::{LabTime, Length};
    use tacit_recording::{Encoding, Target};

    use super::*;

    /// The lamp is switched at each of `changes`.
    fn lamp(changes: &[bool]) -> Dataset {
        let period = Length::seconds(30);
        let mut lux = 0.0;
        let switch = |&has_changed: &bool| {
            lux = if has_changed { 400.0 - lux } else { lux };
            lux
        };
        let values = Vec::from_iter(changes.iter().map(switch));
        let light = Column {
            node: "desk".to_owned(),
            name: "light".to_owned(),
            unit: String::new(),
            encoding: Encoding::fit(1, &values),
            simulated: true,
            holds: None,
            values,
        };
        let times = LabTime::every(period, LabTime(0)..LabTime::MAX);
        Dataset {
            times: times.take(changes.len()).collect(),
            columns: vec![light],
            target: Target::unlabelled(changes.len()),
            period,
            time_zone: TimeZone::UTC,
        }
    }

    #[test]
    fn an_excerpt_gives_the_same_packets_and_nearly_the_same_traffic() {
        let mut random = fastrand::Rng::with_seed(1);
        let changes = Vec::from_iter((0..2 * MAX_REPLAYED_ROWS).map(|_| random.u32(..300) == 0));
        let dataset = lamp(&changes);
        let used = dataset.column_names();
        let options = Options::default();
        let sender = Sender::quiet(&dataset, "desk", &used, &options);
        let transmission = Transmission::AnswerChanges(&used, &changes);

        let whole = sender.replay(transmission).traffic;
        let excerpt = sender.traffic(transmission);
        assert_eq!(excerpt.packets, whole.packets);
        let is_near = |count: fn(&Traffic) -> usize| {
            count(&excerpt).abs_diff(count(&whole)) < count(&whole) / 30
        };
        assert!(is_near(Traffic::on_air), "{excerpt:?} {whole:?}");
        assert!(
            is_near(|traffic| traffic.bytes_sent),
            "{excerpt:?} {whole:?}"
        );
    }
}
