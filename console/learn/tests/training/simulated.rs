//! A seeded office, for periods and sensors that no public recording has.
//!
//! People work in stints by day. Their lamps are not always on, and daylight comes and goes with
//! the clouds. Heat and CO2 lag, and sound and motion come in bursts. Times are in seconds.

use std::f64::consts::TAU;

use fastrand::Rng;
use tacit_recording::Dataset;
use tacit_recording::time::Length;

use crate::support::{column, labelled_dataset, normal, one_if};

const HOUR: f64 = 3_600.0;
const DAY: f64 = 24.0 * HOUR;

const CHANNELS: [&str; 5] = ["temperature", "co2", "light", "sound", "motion"];

/// Labelled with its head count.
pub fn office(seed: u64, period_seconds: u32, days: u32, people: u8) -> Dataset {
    let random = &mut Rng::with_seed(seed);
    let period = f64::from(period_seconds);

    let rows = (f64::from(days) * DAY / period) as usize;
    let mut occupancy = vec![Occupancy::default(); rows];
    for day in 0..days {
        for _ in 0..people {
            add_working_day(&mut occupancy, f64::from(day) * DAY, period, random);
        }
    }

    let mut climate = Climate {
        period,
        ..Climate::default()
    };
    let samples: Vec<_> = (0..rows)
        .map(|row| climate.sample(row, occupancy[row], random))
        .collect();

    let columns = CHANNELS.iter().enumerate().map(|(channel, name)| {
        let values = samples.iter().map(|sample| sample[channel]).collect();
        column(channel as u8 + 1, name, values)
    });
    let counts: Vec<_> = occupancy.iter().map(|row| row.people).collect();
    labelled_dataset(
        Length::seconds(period_seconds.into()),
        columns.collect(),
        &counts,
    )
}

#[derive(Clone, Copy, Default)]
struct Occupancy {
    people: u8,
    lamps: f64,
}

/// One person's stints, from about half past eight until six.
fn add_working_day(rows: &mut [Occupancy], midnight: f64, period: f64, random: &mut Rng) {
    let mut time = midnight + HOUR * (8.5 + normal(random));
    while time < midnight + 18.0 * HOUR {
        let stint = 4500.0 * (0.6 * normal(random)).exp();
        let lamp = one_if(random.f64() < 0.85);
        let first_row = (time / period) as usize;
        let end_row = ((time + stint) / period) as usize;
        for row in rows.iter_mut().take(end_row).skip(first_row) {
            row.people += 1;
            row.lamps += lamp;
        }
        let time_away = 1800.0 * (0.7 * normal(random)).exp();
        time += stint + time_away;
    }
}

#[derive(Default)]
struct Climate {
    period: f64,
    clouds: f64,
    weather: f64,
    heat: f64,
    breath: f64,
}

impl Climate {
    /// A reading of each of [`CHANNELS`].
    fn sample(&mut self, row: usize, occupancy: Occupancy, random: &mut Rng) -> [f64; 5] {
        let people = f64::from(occupancy.people);
        self.clouds = self.wandered(self.clouds, 2400.0, random);
        self.weather = self.wandered(self.weather, 40_000.0, random);
        let elevation = -(TAU * row as f64 * self.period / DAY).cos();
        let sun = elevation.max(0.0) * (0.7 + 0.2 * self.clouds).clamp(0.1, 1.0);
        self.heat = self.approached(self.heat, 0.7 * people + 1.2 * sun, 1500.0);
        self.breath = self.approached(self.breath, 220.0 * people, 2400.0);
        let burst = one_if(random.f64() < 0.01 + 0.25 * people) * normal(random).exp();

        let temperature = 21.0 + self.heat + 0.5 * self.weather + 0.04 * normal(random);
        let co2 = 430.0 + self.breath + 15.0 * self.weather + 10.0 * normal(random);
        let light = 130.0 * occupancy.lamps + 180.0 * sun + 5.0 * normal(random);
        let sound = 6.0 + 20.0 * burst + normal(random);
        let motion = one_if(random.f64() < 0.002 + 0.15 * people);
        [
            (temperature * 16.0).round() / 16.0,
            co2.round(),
            light.max(0.0).round(),
            sound.round(),
            motion,
        ]
    }

    /// `value` one period later, on its way to `target`.
    fn approached(&self, value: f64, target: f64, time_constant: f64) -> f64 {
        value + (target - value) * -(-self.period / time_constant).exp_m1()
    }

    /// The same for a value that wanders with a variance of one.
    fn wandered(&self, value: f64, time_constant: f64, random: &mut Rng) -> f64 {
        let target = normal(random) * (2.0 * time_constant / self.period).sqrt();
        self.approached(value, target, time_constant)
    }
}
