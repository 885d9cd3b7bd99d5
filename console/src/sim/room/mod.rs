//! A simulated office: people who come and go, lamps that spill, daylight, and heat that lags.

mod climate;
mod description;
mod people;

use climate::{Air, Outdoors, Surroundings};
pub use description::{Room, RoomError};
use fastrand::Rng;
use jiff::tz::TimeZone;
use tacit_protocol::Scale;
use tacit_recording::time::{DAY, LabTime};
use tacit_recording::{Channel, Encoding, NodeLog, Recording};

/// The resolutions of a DS18B20, a DHT22 and a BH1750, in the order of [`Air::measure`].
fn empty_channels() -> Vec<Channel> {
    let channel = |id, name: &str, unit: &str, step, exponent| {
        let scale = Scale {
            step,
            exponent,
            offset: 0,
        };
        Channel {
            name: name.to_owned(),
            unit: unit.to_owned(),
            values: Vec::new(),
            encoding: Some(Encoding::new(id, scale)),
            simulated: true,
        }
    };
    vec![
        channel(1, "temperature", "°C", 625, -4),
        channel(2, "humidity", "%", 1, -1),
        channel(3, "light", "lx", 1, 0),
    ]
}

/// Rounds each value as its sensor would.
fn log_sample(node: &mut NodeLog, values: [f64; 3]) {
    for (channel, value) in node.channels.iter_mut().zip(values) {
        let rounded = |encoding: Encoding| encoding.value(encoding.reading(value));
        channel.values.push(channel.encoding.map_or(value, rounded));
    }
}

impl Room {
    /// `days` of samples from `midnight` on, a node and a zone for each desk.
    pub fn record(&self, midnight: LabTime, days: u32, time_zone: TimeZone) -> Recording {
        let mut random = Rng::with_seed(self.seed);
        let span = midnight..midnight + i64::from(days) * DAY;
        let times: Vec<_> = LabTime::every(climate::PERIOD, span.clone()).collect();

        let desks = || self.desks.iter();
        let zones: Vec<_> = desks()
            .map(|desk| people::schedule(desk, span.clone(), &mut random.fork()))
            .collect();
        let lamps: Vec<_> = zones
            .iter()
            .map(|zone| people::lamp(zone, self.forgotten, &mut random.fork()))
            .collect();
        let mut nodes: Vec<_> = desks()
            .map(|desk| NodeLog {
                name: desk.name.clone(),
                zone: Some(desk.name.clone()),
                earlier_zones: Vec::new(),
                times: times.clone(),
                channels: empty_channels(),
            })
            .collect();

        let mut airs = vec![Air::default(); nodes.len()];
        let mut outdoors = Outdoors::default();
        for &time in &times {
            outdoors.step((time - midnight) % DAY, &mut random);
            let present: Vec<_> = zones
                .iter()
                .map(|zone| f64::from(people::is_in(zone, time)))
                .collect();
            let lit: Vec<_> = lamps.iter().map(|lamp| f64::from(*lamp.at(time))).collect();
            for (position, desk) in desks().enumerate() {
                let surroundings = Surroundings {
                    outdoors,
                    window: desk.window,
                    own_person: present[position],
                    other_people: present.iter().sum::<f64>() - present[position],
                    own_lamp: lit[position],
                    other_lamps: lit.iter().sum::<f64>() - lit[position],
                };
                airs[position].step(self, &surroundings);
                let values = airs[position].measure(self, &surroundings, &mut random);
                log_sample(&mut nodes[position], values);
            }
        }
        Recording {
            nodes,
            zones,
            time_zone,
            simulated: true,
        }
    }
}
