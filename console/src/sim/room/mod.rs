//! A simulated room: people who come and go, lamps that spill, daylight, and heat that lags.
//!
//! Its file may add what makes models age: seasons, holidays, a timer's heating, and a sensor that is moved.

mod calendar;
mod chance;
mod climate;
mod description;
mod indoors;
mod people;
mod plant;
mod seasons;
mod sensors;
#[cfg(test)]
mod tests;

use climate::{Air, Outdoors, Surroundings};
pub use description::{Room, RoomError};
use fastrand::Rng;
use indoors::{Indoors, Moment};
use itertools::Itertools;
use jiff::tz::TimeZone;
use people::Presence;
use seasons::Weather;
use sensors::Sensor;
use tacit_recording::time::{DAY, HOUR, LabTime, Length};
use tacit_recording::{NodeLog, Recording, ZoneLog};

impl Room {
    /// The time between its samples.
    pub const PERIOD: Length = chance::PERIOD;

    /// Whether every desk's labels are head counts.
    pub fn count_people(&mut self, counted: bool) {
        self.desks
            .iter_mut()
            .for_each(|desk| desk.counted = counted);
    }

    /// `days` of samples from `midnight` on, with a node at each desk.
    pub fn record(&self, midnight: LabTime, days: u32, time_zone: TimeZone) -> Recording {
        let mut random = Rng::with_seed(self.seed);
        let span = midnight..midnight + i64::from(days) * DAY;
        let times: Vec<_> = LabTime::every(Self::PERIOD, span.clone()).collect();
        let days = calendar::days(self.calendar.as_ref(), midnight, days, &time_zone);

        let desks = || self.desks.iter();
        let presences: Vec<_> = desks()
            .map(|desk| Presence::of(desk, &days, self.calendar.as_ref(), &mut random.fork()))
            .collect();
        let mut zones: Vec<_> = desks()
            .zip(&presences)
            .map(|(desk, presence)| presence.zone(desk, span.clone()))
            .collect();
        let lamps: Vec<_> = zones
            .iter()
            .map(|zone| {
                people::lamp(
                    zone,
                    self.forgotten,
                    self.lights.as_ref(),
                    &mut random.fork(),
                )
            })
            .collect();
        let sensors = self.sensors();
        let mut nodes: Vec<_> = desks()
            .map(|desk| NodeLog {
                name: desk.name.clone(),
                zone: Some(desk.zone().to_owned()),
                earlier_zones: Vec::new(),
                times: times.clone(),
                channels: sensors
                    .iter()
                    .map(|sensor| sensor.empty_channel())
                    .collect(),
            })
            .collect();

        let mut airs = vec![Air::default(); nodes.len()];
        let mut outdoors = Outdoors::default();
        let mut indoors = Indoors::default();
        let mut weather = self
            .seasons
            .as_ref()
            .map(|seasons| (seasons, Weather::new(&mut random)));
        for &time in &times {
            let day = &days[((time - midnight) / DAY) as usize];
            let hour = (time - day.midnight).share_of(HOUR);
            let drift = weather
                .as_mut()
                .map(|(seasons, weather)| weather.step(seasons, day, hour, &mut random));
            outdoors.step(time - day.midnight, drift.unwrap_or_default(), &mut random);
            let plant = self
                .plant
                .as_ref()
                .map(|plant| plant.output(day, hour))
                .unwrap_or_default();
            let present: Vec<_> = presences.iter().map(|presence| presence.at(time)).collect();
            let lit: Vec<_> = lamps.iter().map(|lamp| f64::from(*lamp.at(time))).collect();
            let now = Moment {
                day,
                hour,
                people: present.iter().sum(),
                outdoors,
                plant,
            };
            if let Some(building) = &self.building {
                indoors.step(building, &now, &mut random);
            }

            for (position, desk) in desks().enumerate() {
                let surroundings = Surroundings {
                    outdoors,
                    plant,
                    window: desk.window,
                    own_person: present[position],
                    other_people: now.people - present[position],
                    own_lamp: lit[position],
                    other_lamps: lit.iter().sum::<f64>() - lit[position],
                };
                airs[position].step(self, &surroundings);
                let at_desk = airs[position].measure(self, &surroundings, &mut random);
                let in_room = self
                    .building
                    .iter()
                    .flat_map(|building| indoors.measure(building, &now, &mut random));
                let moved = desk.moved.as_ref().filter(|moved| moved.day <= day.number);
                let channels = sensors.iter().zip(&mut nodes[position].channels);
                for ((sensor, channel), value) in channels.zip(at_desk.into_iter().chain(in_room)) {
                    sensor.log(channel, value, moved);
                }
            }
        }
        for ((zone, desk), presence) in zones.iter_mut().zip(desks()).zip(&presences) {
            if desk.counted {
                *zone = presence.counted_zone(desk, span.clone());
            }
        }
        Recording {
            nodes,
            zones: self.zones_of(&zones),
            time_zone,
            simulated: true,
        }
    }

    /// A zone of several desks counts those in use. `of_desks` has the labels of each desk.
    fn zones_of(&self, of_desks: &[ZoneLog]) -> Vec<ZoneLog> {
        let zone = |name: &str| {
            let desks = self.desks.iter().zip(of_desks);
            let own: Vec<_> = desks
                .filter(|(desk, _)| desk.zone() == name)
                .map(|(_, labels)| labels)
                .collect();
            let labels = match own[..] {
                [only] => only.clone(),
                _ => ZoneLog::sum(&own).expect("a desk is empty or occupied"),
            };
            ZoneLog {
                name: name.to_owned(),
                ..labels
            }
        };
        self.desks
            .iter()
            .map(|desk| desk.zone())
            .unique()
            .map(zone)
            .collect()
    }

    fn sensors(&self) -> Vec<Sensor> {
        let of_building = self.building.iter().flat_map(|_| Sensor::OF_A_BUILDING);
        Sensor::OF_A_DESK.into_iter().chain(of_building).collect()
    }
}
