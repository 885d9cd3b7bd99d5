//! A simulated room: people who come and go, lamps that spill, daylight, and heat that lags.
//!
//! Its file may add what makes models age: seasons, holidays, a timer's heating, and a sensor
//! that is moved.

mod calendar;
mod chance;
mod climate;
mod description;
mod indoors;
mod people;
mod plant;
mod seasons;
mod sensors;
mod simulation;
#[cfg(test)]
mod tests;

pub use description::{Room, RoomError};
use fastrand::Rng;
use itertools::Itertools;
use jiff::tz::TimeZone;
use people::Presence;
use simulation::Simulation;
use tacit_recording::time::{DAY, LabTime, Length};
use tacit_recording::{Recording, ZoneLog};

impl Room {
    /// The time between its samples.
    pub const PERIOD: Length = chance::PERIOD;

    /// Sets whether every desk's labels are head counts.
    pub fn count_people(&mut self, counted: bool) {
        for desk in &mut self.desks {
            desk.counted = counted;
        }
    }

    /// `days` of samples from `midnight` on, with a node at each desk.
    pub fn record(&self, midnight: LabTime, days: u32, time_zone: TimeZone) -> Recording {
        let mut random = Rng::with_seed(self.seed);
        let span = midnight..midnight + i64::from(days) * DAY;
        let days = calendar::days(self.calendar.as_ref(), midnight, days, &time_zone);

        let presences = Vec::from_iter(
            self.desks
                .iter()
                .map(|desk| Presence::of(desk, &days, self.calendar.as_ref(), &mut random.fork())),
        );
        let desks = || self.desks.iter().zip(&presences);
        let lamps = Vec::from_iter(desks().map(|(desk, presence)| {
            let occupancy = presence.occupancy(desk, span.clone());
            people::lamp(
                &occupancy,
                self.forgotten,
                self.lights.as_ref(),
                &mut random.fork(),
            )
        }));
        let labels =
            Vec::from_iter(desks().map(|(desk, presence)| presence.labels(desk, span.clone())));

        let mut simulation = Simulation::new(self, &presences, &lamps, random);
        for time in LabTime::every(Self::PERIOD, span) {
            let day = &days[((time - midnight) / DAY) as usize];
            simulation.step(day, time);
        }
        Recording {
            nodes: simulation.into_logs(),
            zones: self.zones_of(&labels),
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
}
