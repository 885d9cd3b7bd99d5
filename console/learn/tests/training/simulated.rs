//! Seeded streams, for periods and sensors that no public recording has.

use std::f64::consts::TAU;

use fastrand::Rng;
use jiff::tz::TimeZone;
use tacit_protocol::Label;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Column, Dataset, Encoding, Target};

const DAY: f64 = 86_400.0;

pub fn normal(random: &mut Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos()
}

pub fn dataset(period: Length, labels: &[u8], channels: Vec<(&str, Vec<f64>)>) -> Dataset {
    let column = |(id, (name, values)): (u8, (&str, Vec<f64>))| Column {
        node: "node".into(),
        name: name.into(),
        unit: String::new(),
        encoding: Encoding::fit(id, &values),
        values,
    };
    Dataset {
        times: (0..labels.len() as i64)
            .map(|row| LabTime(0) + row * period)
            .collect(),
        columns: (1..).zip(channels).map(column).collect(),
        target: Target {
            labels: labels.iter().copied().map(Label).map(Some).collect(),
            proposed: vec![false; labels.len()],
            classes: (0..=labels.iter().copied().max().unwrap_or(0))
                .map(|class| class.to_string())
                .collect(),
        },
        period,
        time_zone: TimeZone::UTC,
    }
}

/// An office's head count. People work in stints by day; their lamps are not always on, and daylight comes
/// and goes with the clouds; heat and CO2 lag; sound and motion come in bursts.
pub fn office(seed: u64, period_seconds: u32, days: u32, people: u8) -> Dataset {
    let (random, period) = (&mut Rng::with_seed(seed), f64::from(period_seconds));
    let rows = (f64::from(days) * DAY / period) as usize;
    let (mut counts, mut lamps) = (vec![0; rows], vec![0.0; rows]);
    for day in (0..days).flat_map(|day| vec![f64::from(day) * DAY; people.into()]) {
        let mut time = day + 3600.0 * (8.5 + normal(random));
        while time < day + 18.0 * 3600.0 {
            let (stint, lamp) = (
                4500.0 * (0.6 * normal(random)).exp(),
                f64::from(random.f64() < 0.85),
            );
            for row in (time / period) as usize..rows.min(((time + stint) / period) as usize) {
                counts[row] += 1;
                lamps[row] += lamp;
            }
            time += stint + 1800.0 * (0.7 * normal(random)).exp();
        }
    }
    let [mut heat, mut breath, mut clouds, mut weather] = [0.0; 4];
    let mut channels =
        ["temperature", "co2", "light", "sound", "motion"].map(|name| (name, Vec::new()));
    for (row, (&count, lamps)) in counts.iter().zip(lamps).enumerate() {
        let count = f64::from(count);
        let follow = |state: &mut f64, target: f64, seconds: f64| {
            *state += (target - *state) * -(-period / seconds).exp_m1()
        };
        for (state, seconds) in [(&mut clouds, 2400.0), (&mut weather, 40_000.0)] {
            follow(
                state,
                normal(random) * (2.0 * seconds / period).sqrt(),
                seconds,
            );
        }
        let sun = (-(TAU * row as f64 * period / DAY).cos()).max(0.0)
            * (0.7 + 0.2 * clouds).clamp(0.1, 1.0);
        follow(&mut heat, 0.7 * count + 1.2 * sun, 1500.0);
        follow(&mut breath, 220.0 * count, 2400.0);
        let burst = f64::from(random.f64() < 0.01 + 0.25 * count) * normal(random).exp();
        let readings = [
            ((21.0 + heat + 0.5 * weather + 0.04 * normal(random)) * 16.0).round() / 16.0,
            (430.0 + breath + 15.0 * weather + 10.0 * normal(random)).round(),
            (130.0 * lamps + 180.0 * sun + 5.0 * normal(random))
                .max(0.0)
                .round(),
            (6.0 + 20.0 * burst + normal(random)).round(),
            f64::from(random.f64() < 0.002 + 0.15 * count),
        ];
        channels
            .iter_mut()
            .zip(readings)
            .for_each(|((_, values), reading)| values.push(reading));
    }
    dataset(
        Length::seconds(period_seconds.into()),
        &counts,
        channels.into(),
    )
}
