//! Tolerances from a node's own recent samples.
//!
//! Each begins above its channel's noise. It is narrowed while the model would answer differently
//! on the history than on the readings, and then widened while the history would cost packets.

use itertools::Itertools;
use tacit_node::history::{Recorder, Sample};
use tacit_protocol::history::Plan;
use tacit_protocol::{MAX_CHANNELS, Readings, Settings};

use super::sensitivity::Answers;
use super::variation::{SHARE_OF_STATE, Variation, to_two_digits};
use super::{Coding, Recent, Sensor, Tolerances};

/// The share of a model's answers that one channel's history may change.
const MOST_CHANGED_ANSWERS: f64 = 0.005;
const MOST_HALVINGS: usize = 3;

/// A tolerance that costs packets is multiplied by this.
const WIDENING: f64 = 1.5;

/// Packets that history may add to each heartbeat. A channel that passes the second even at its
/// coarsest would end the node's quiet, and rests.
const MOST_ADDED_PACKETS: f64 = 0.04;
const UNBEARABLE_PACKETS: f64 = 2.0;

/// One for each sensor, or none if history is off. `wanted` names sensors as they name themselves.
pub fn choose(recent: &Recent, wanted: &Tolerances) -> Vec<Coding> {
    if *wanted == Tolerances::Off {
        return Vec::new();
    }
    let recent = recent.latest();
    let answers = Answers::of(&recent);
    let first_coding = |sensor: &Sensor| {
        if let Some(tolerance) = wanted.given_for(sensor.name) {
            return Coding::new(sensor.encoding, tolerance, false);
        }
        let tolerance = Variation::of(sensor).first_tolerance();
        let mut coding = Coding::new(sensor.encoding, tolerance, !sensor.is_used);
        if let Some(answers) = answers.as_ref().filter(|_| sensor.is_used) {
            for _ in 0..MOST_HALVINGS {
                if answers.changed_by(sensor, &coding) <= MOST_CHANGED_ANSWERS {
                    break;
                }
                coding = scaled(&coding, 0.5);
            }
        }
        coding
    };
    let codings = recent.sensors.iter().map(first_coding).collect();
    widened(&recent, wanted, codings)
}

/// A sampled channel whose tolerance the user has left open.
struct Open {
    position: usize,
    coarsest: f64,
}

/// Widens the tolerance of the channel that moves most, again and again, until history adds few
/// packets. Those that the user gave stay.
pub fn widened(recent: &Recent, wanted: &Tolerances, mut codings: Vec<Coding>) -> Vec<Coding> {
    let recent = &recent.latest();
    let mut open = Vec::new();
    for (position, (sensor, coding)) in recent.sensors.iter().zip(&codings).enumerate() {
        if !coding.rests() && wanted.given_for(sensor.name).is_none() {
            let coarsest = Variation::of(sensor).coarsest_tolerance();
            open.push(Open { position, coarsest });
        }
    }
    let readings_of = |sensor: &Sensor| sensor.encoding.readings(sensor.values);
    let readings = Vec::from_iter(recent.sensors.iter().map(readings_of));
    loop {
        let added = added_packets(recent, &readings, &codings);
        if added <= MOST_ADDED_PACKETS {
            return codings;
        }
        open.retain(|channel| !codings[channel.position].rests());
        let wider = |position: usize| scaled(&codings[position], WIDENING);
        let can_widen = |channel: &&Open| wider(channel.position).tolerance <= channel.coarsest;
        if let Some(position) = busiest(open.iter().filter(can_widen), &readings, &codings) {
            codings[position] = wider(position);
        } else if added > UNBEARABLE_PACKETS
            && let Some(position) = busiest(open.iter(), &readings, &codings)
        {
            let Coding {
                encoding,
                tolerance,
                ..
            } = codings[position];
            codings[position] = Coding::new(encoding, tolerance, true);
        } else {
            return codings;
        }
    }
}

/// The position of the one of `channels` whose level changes most often, if any changes at all.
fn busiest<'a>(
    channels: impl Iterator<Item = &'a Open>,
    readings: &[Vec<i16>],
    codings: &[Coding],
) -> Option<usize> {
    let positions = channels.map(|channel| channel.position);
    let moves_at = |position: usize| count_moves(&readings[position], &codings[position]);
    let (moves, position) = positions.map(|own| (moves_at(own), own)).max()?;
    (moves > 1).then_some(position)
}

fn scaled(coding: &Coding, factor: f64) -> Coding {
    let finest = coding.encoding.resolution() * SHARE_OF_STATE;
    let tolerance = to_two_digits(coding.tolerance.max(finest) * factor);
    Coding::new(coding.encoding, tolerance, coding.rests())
}

fn count_moves(readings: &[i16], coding: &Coding) -> usize {
    let levels = readings.iter().scan(0, |level, &reading| {
        *level = coding.grid.next_level(*level, reading);
        Some(*level)
    });
    levels.dedup().count()
}

/// For each heartbeat, on a node whose answer never changes and that skips no sample.
fn added_packets(recent: &Recent, readings: &[Vec<i16>], codings: &[Coding]) -> f64 {
    if recent.times.is_empty() {
        return 0.0;
    }
    let grids = codings.iter().map(|coding| coding.grid).take(MAX_CHANNELS);
    let mut recorder = Recorder::OFF;
    recorder.adopt(&Plan {
        grids: grids.collect(),
        ..Plan::OFF
    });

    let per_heartbeat = (recent.heartbeat / recent.period).max(1) as usize;
    let mut blocks = 0;
    let mut samples_in_block = 0;
    for row in 0..recent.times.len() {
        let channels = readings.iter().take(MAX_CHANNELS);
        let sample = Sample {
            readings: &Readings::from_iter(channels.map(|channel| channel[row])),
            clock_ms: row as u32 * Settings::MIN_PERIOD_MS,
            period_ms: Settings::MIN_PERIOD_MS,
            is_survey: row % per_heartbeat == 0,
        };
        while samples_in_block == per_heartbeat || recorder.add(&sample).is_err() {
            recorder.seal();
            blocks += 1;
            samples_in_block = 0;
        }
        samples_in_block += 1;
    }
    let heartbeats = recent.times.len() as f64 / per_heartbeat as f64;
    (f64::from(blocks) - heartbeats.floor()) / heartbeats
}

#[cfg(test)]
mod tests {
    use tacit_recording::Encoding;
    use tacit_recording::time::{HOUR, LabTime, Length, MINUTE};

    use super::*;

    const ROWS: usize = 3 * 24 * 60;

    fn chosen(channels: &[(&str, bool, Vec<f64>)], period: Length, wanted: &str) -> Vec<Coding> {
        let times = Vec::from_iter((0..ROWS as i64).map(|row| LabTime(0) + period * row));
        let sensors = channels.iter().map(|(name, is_used, values)| Sensor {
            name,
            encoding: Encoding::fit(1, values),
            values,
            is_used: *is_used,
        });
        let recent = Recent {
            times: &times,
            period,
            sensors: sensors.collect(),
            heartbeat: HOUR,
            model: None,
        };
        choose(&recent, &wanted.parse().unwrap())
    }

    /// A daily wave of ±10, with even noise.
    fn wave(noise: f64) -> Vec<f64> {
        let mut random = fastrand::Rng::with_seed(1);
        let value = |row| {
            10.0 * (row as f64 / 1_440.0 * std::f64::consts::TAU).sin()
                + noise * (2.0 * random.f64() - 1.0)
        };
        (0..ROWS).map(value).collect()
    }

    fn door() -> Vec<f64> {
        (0..ROWS)
            .map(|row| f64::from(u8::from(row % 1_500 < 400)))
            .collect()
    }

    #[test]
    fn a_tolerance_lies_above_the_noise_and_a_switch_is_kept_exactly() {
        let channels = [
            ("calm", true, wave(0.01)),
            ("noisy", true, wave(1.0)),
            ("door", true, door()),
        ];
        let [calm, noisy, switch] = chosen(&channels, MINUTE, "auto")[..] else {
            panic!()
        };
        assert!(
            calm.tolerance < 0.5 && (1.0..3.0).contains(&noisy.tolerance),
            "{calm:?} {noisy:?}"
        );

        let mut kept = door();
        switch.apply(&mut kept);
        assert_eq!(kept, door());
    }

    #[test]
    fn an_unused_sensor_rests_unless_it_is_named_and_a_given_tolerance_stays() {
        let channels = [("a", false, wave(1.0)), ("b", false, wave(1.0))];
        let [a, b] = chosen(&channels, MINUTE, "B=0.01")[..] else {
            panic!()
        };
        assert!(a.rests() && !b.rests());
        assert_eq!(b.tolerance, 0.01);
        assert_eq!(chosen(&channels, MINUTE, "off"), []);
    }

    #[test]
    fn tolerances_widen_to_keep_a_node_quiet_and_a_hopeless_channel_rests() {
        let lone = chosen(&[("a", true, wave(0.0))], MINUTE, "auto");
        let crowded = chosen(&vec![("a", true, wave(0.0)); 12], MINUTE, "auto");
        assert!(
            crowded
                .iter()
                .all(|coding| !coding.rests() && coding.tolerance > lone[0].tolerance)
        );

        let channels = [("shaking", true, wave(100.0)), ("door", true, door())];
        let [shaking, door] = chosen(&channels, Length::seconds(1), "auto")[..] else {
            panic!()
        };
        assert!(shaking.rests() && !door.rests());
    }
}
