//! A simulated office: people who come and go, lamps that spill, daylight, and heat that lags.

use std::f64::consts::{PI, TAU};

use color_eyre::eyre::{Result, WrapErr, ensure};
use fastrand::Rng;
use jiff::tz::TimeZone;
use serde::Deserialize;
use tacit_recording::time::{DAY, HOUR, LabTime, Length, MINUTE};
use tacit_recording::{Channel, Encoding, Mark, NodeLog, Origin, Recording, Timeline, ZoneLog};

const PERIOD: Length = Length::seconds(30);

/// The resolutions of a DS18B20, a DHT22 and a BH1750.
const SENSORS: [(&str, &str, Encoding); 3] = [
    (
        "temperature",
        "°C",
        Encoding {
            id: 1,
            step: 625,
            exponent: -4,
            offset: 0,
        },
    ),
    (
        "humidity",
        "%",
        Encoding {
            id: 2,
            step: 1,
            exponent: -1,
            offset: 0,
        },
    ),
    (
        "light",
        "lx",
        Encoding {
            id: 3,
            step: 1,
            exponent: 0,
            offset: 0,
        },
    ),
];

/// `data/room.toml` explains the fields.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Room {
    seed: u64,
    lamp_lux: f64,
    spill: f64,
    forgotten: f64,
    daylight_lux: f64,
    heat_c: f64,
    heat_lag_min: f64,
    humidity_percent: f64,
    humidity_lag_min: f64,
    desks: Vec<Desk>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Desk {
    name: String,
    window: f64,
    hours: [f64; 2],
    stay_min: f64,
    break_min: f64,
}

/// What lags at one desk.
#[derive(Clone, Copy, Default)]
struct Air {
    heat: f64,
    moisture: f64,
}

impl Room {
    pub fn parse(text: &str) -> Result<Self> {
        let room: Self = toml::from_str(text)
            .wrap_err("the room's file is broken. Compare it with data/room.toml")?;
        ensure!(
            (1..=64).contains(&room.desks.len()),
            "a room has 1 to 64 desks"
        );
        for Desk {
            name,
            hours,
            stay_min,
            break_min,
            ..
        } in &room.desks
        {
            tacit_lab::names::check("desk", name)?;
            ensure!(
                hours.iter().all(|hour| (0.0..=24.0).contains(hour)),
                "the hours of `{name}` must be from 0 to 24"
            );
            ensure!(
                [stay_min, break_min]
                    .iter()
                    .all(|minutes| (1.0..=1_440.0).contains(*minutes)),
                "a stay or break of `{name}` must take 1 to 1440 minutes"
            );
        }
        Ok(room)
    }

    pub fn built_in() -> Self {
        Self::parse(tacit_data::ROOM).expect("the built-in room is valid")
    }

    /// `days` of samples from `midnight` on, a node and a zone for each desk.
    pub fn record(&self, midnight: LabTime, days: u32, time_zone: TimeZone) -> Recording {
        let mut random = Rng::with_seed(self.seed);
        let end = midnight + i64::from(days) * DAY;
        let zones: Vec<_> = self
            .desks
            .iter()
            .map(|desk| desk.schedule(midnight, end, &mut random.fork()))
            .collect();
        let lamps: Vec<_> = zones
            .iter()
            .map(|zone| self.lamp(zone, &mut random.fork()))
            .collect();
        let times: Vec<_> = LabTime::every(PERIOD, midnight..end).collect();
        let channels = SENSORS.map(|(name, unit, encoding)| Channel {
            name: name.to_owned(),
            unit: unit.to_owned(),
            values: Vec::with_capacity(times.len()),
            encoding: Some(encoding),
        });
        let node = |desk: &Desk| NodeLog {
            name: desk.name.clone(),
            zone: Some(desk.name.clone()),
            times: times.clone(),
            channels: channels.to_vec(),
        };
        let mut nodes: Vec<_> = self.desks.iter().map(node).collect();
        let (mut air, mut cloud, mut weather) = (vec![Air::default(); nodes.len()], 0.0, 0.0);
        for &time in &times {
            // Clouds pass in half an hour, and the weather turns in a day.
            cloud = wander(cloud, 60.0, &mut random);
            weather = wander(weather, 2_880.0, &mut random);
            let day = ((time - midnight) % DAY).share_of(DAY);
            let sun = (PI * (day * 24.0 - 6.5) / 12.0).sin().max(0.0)
                * (0.7 + 0.17 * cloud).clamp(0.15, 1.0);
            let is_in = |zone: &ZoneLog| {
                f64::from(zone.at(time).is_some_and(|span| &*span.class == "occupied"))
            };
            let people: f64 = zones.iter().map(is_in).sum();
            let lit: Vec<_> = lamps.iter().map(|lamp| f64::from(*lamp.at(time))).collect();
            for (at, (desk, node)) in self.desks.iter().zip(&mut nodes).enumerate() {
                let (own, air) = (is_in(&zones[at]), &mut air[at]);
                let others = people - own;
                let step = |lag_min: f64| (PERIOD.share_of(MINUTE) / lag_min).clamp(0.0, 1.0);
                air.heat += (self.heat_c * (own + 0.25 * others + 1.2 * desk.window * sun)
                    - air.heat)
                    * step(self.heat_lag_min);
                air.moisture += (self.humidity_percent * (own + 0.45 * others) - air.moisture)
                    * step(self.humidity_lag_min);
                let light = self.lamp_lux
                    * (lit[at] + self.spill * (lit.iter().sum::<f64>() - lit[at]))
                    + self.daylight_lux * desk.window * sun;
                let values = [
                    22.0 - 0.6 * (TAU * (day - 0.17)).cos()
                        + 0.25 * weather
                        + air.heat
                        + 0.04 * normal(&mut random),
                    43.0 - 1.2 * weather - 1.1 * air.heat
                        + air.moisture
                        + 0.2 * normal(&mut random),
                    (light * (1.0 + 0.05 * normal(&mut random))).max(0.0),
                ];
                for ((channel, value), (_, _, encoding)) in
                    node.channels.iter_mut().zip(values).zip(SENSORS)
                {
                    channel.values.push(encoding.value(encoding.reading(value)));
                }
            }
        }
        Recording {
            nodes,
            zones,
            time_zone,
            simulated: true,
        }
    }

    fn lamp(&self, zone: &ZoneLog, random: &mut Rng) -> Timeline<bool> {
        let mut lamp = Timeline::default();
        for stay in zone.spans.iter().filter(|span| &*span.class == "occupied") {
            let lingers = if random.f64() < self.forgotten {
                20 * MINUTE
            } else {
                MINUTE
            };
            lamp.paint(
                stay.start + Length(random.i64(0..(3 * MINUTE).0))
                    ..stay.end + Length(random.i64(0..lingers.0)),
                true,
            );
        }
        lamp
    }
}

impl Desk {
    fn schedule(&self, midnight: LabTime, end: LabTime, random: &mut Rng) -> ZoneLog {
        let mark = |class: &str| Mark::Class(class.into(), Origin::Simulated);
        let mut about = |minutes: f64| MINUTE.times(minutes * (0.4 + 1.2 * random.f64()));
        let mut timeline = Timeline::default();
        timeline.paint(midnight..end, mark("empty"));
        for day in LabTime::every(DAY, midnight..end) {
            let [mut time, leaves] = self
                .hours
                .map(|hour| day + HOUR.times(hour) + about(30.0) - 30 * MINUTE);
            while time < leaves {
                let stay = about(self.stay_min);
                timeline.paint(time..time + stay, mark("occupied"));
                time += stay + about(self.break_min);
            }
        }
        ZoneLog {
            name: self.name.clone(),
            spans: timeline.spans(midnight..end),
        }
    }
}

/// Box and Muller's transform.
fn normal(random: &mut Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos()
}

/// The next value of a random walk with unit variance, which forgets in about `steps`.
fn wander(value: f64, steps: f64, random: &mut Rng) -> f64 {
    value * (1.0 - 1.0 / steps) + (2.0 / steps).sqrt() * normal(random)
}
