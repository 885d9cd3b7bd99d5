//! Stepping the weather and the air, and logging what each desk's node reads.
//!
//! All noise comes from one generator, so the order of the steps is part of what a seed means.

use fastrand::Rng;
use tacit_recording::time::{HOUR, LabTime};
use tacit_recording::{NodeLog, Timeline};

use super::calendar::Day;
use super::climate::{Air, Outdoors, Surroundings};
use super::description::{Desk, Room};
use super::indoors::{Indoors, Moment};
use super::people::Presence;
use super::seasons::{Drift, Weather};
use super::sensors::Sensor;

pub struct Simulation<'a> {
    room: &'a Room,
    sensors: Vec<Sensor>,
    outdoors: Outdoors,
    indoors: Indoors,
    /// Only in a room that has seasons.
    weather: Option<Weather>,
    random: Rng,
    // Each of these has one item for each desk.
    presences: &'a [Presence],
    lamps: &'a [Timeline<bool>],
    airs: Vec<Air>,
    logs: Vec<NodeLog>,
}

impl<'a> Simulation<'a> {
    pub fn new(
        room: &'a Room,
        presences: &'a [Presence],
        lamps: &'a [Timeline<bool>],
        mut random: Rng,
    ) -> Self {
        let mut sensors = Vec::from(Sensor::OF_A_DESK);
        if room.building.is_some() {
            sensors.extend(Sensor::OF_A_BUILDING);
        }
        let logs = room.desks.iter().map(|desk| empty_log(desk, &sensors));
        Self {
            room,
            logs: logs.collect(),
            sensors,
            outdoors: Outdoors::default(),
            indoors: Indoors::default(),
            weather: room.seasons.is_some().then(|| Weather::new(&mut random)),
            random,
            presences,
            lamps,
            airs: vec![Air::default(); room.desks.len()],
        }
    }

    pub fn into_logs(self) -> Vec<NodeLog> {
        self.logs
    }

    /// Goes on by one period to `time`, which is in `day`, and adds a row to every log.
    pub fn step(&mut self, day: &Day, time: LabTime) {
        let people = Vec::from_iter(self.presences.iter().map(|presence| presence.at(time)));
        let lamps = Vec::from_iter(self.lamps.iter().map(|lamp| f64::from(*lamp.at(time))));
        let all_lamps: f64 = lamps.iter().sum();
        let now = self.step_room(day, time, people.iter().sum());

        for (position, desk) in self.room.desks.iter().enumerate() {
            let surroundings = Surroundings {
                outdoors: now.outdoors,
                plant: now.plant,
                window: desk.window,
                own_person: people[position],
                other_people: now.people - people[position],
                own_lamp: lamps[position],
                other_lamps: all_lamps - lamps[position],
            };
            self.logs[position].times.push(time);
            self.step_desk(position, &surroundings, &now);
        }
    }

    /// Steps what all the desks share.
    fn step_room<'d>(&mut self, day: &'d Day, time: LabTime, people: f64) -> Moment<'d> {
        let time_of_day = time - day.midnight;
        let hour = time_of_day.share_of(HOUR);
        let drift = match (&self.room.seasons, &mut self.weather) {
            (Some(seasons), Some(weather)) => weather.step(seasons, day, hour, &mut self.random),
            _ => Drift::default(),
        };
        self.outdoors.step(time_of_day, drift, &mut self.random);

        let plant = self.room.plant.as_ref();
        let now = Moment {
            day,
            hour,
            people,
            outdoors: self.outdoors,
            plant: plant
                .map(|plant| plant.output(day, hour))
                .unwrap_or_default(),
        };
        if let Some(building) = &self.room.building {
            self.indoors.step(building, &now, &mut self.random);
        }
        now
    }

    fn step_desk(&mut self, position: usize, surroundings: &Surroundings, now: &Moment) {
        let room = self.room;
        let air = &mut self.airs[position];
        air.step(room, surroundings);
        let at_desk = air.measure(room, surroundings, &mut self.random);
        let building = room.building.as_ref();
        let in_room =
            building.map(|building| self.indoors.measure(building, now, &mut self.random));
        let values = at_desk.into_iter().chain(in_room.into_iter().flatten());

        let moved = room.desks[position].moved.as_ref();
        let moved = moved.filter(|moved| moved.day <= now.day.number);
        let channels = self.sensors.iter().zip(&mut self.logs[position].channels);
        for ((sensor, channel), value) in channels.zip(values) {
            sensor.log(channel, value, moved);
        }
    }
}

fn empty_log(desk: &Desk, sensors: &[Sensor]) -> NodeLog {
    let channels = sensors.iter().map(|sensor| sensor.empty_channel());
    NodeLog {
        name: desk.name.clone(),
        zone: Some(desk.zone().to_owned()),
        earlier_zones: Vec::new(),
        times: Vec::new(),
        channels: channels.collect(),
    }
}
