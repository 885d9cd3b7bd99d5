//! A link that loses, repeats, delays and damages packets, and at times is down altogether.

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;
use tacit_protocol::Packet;
use tacit_recording::time::{HOUR, LabTime, Length, MINUTE};

/// As long as a Zigbee parent holds a packet.
pub const MAX_DELAY: Length = Length::seconds(30);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weather {
    Lossy,
    Down,
    /// Follows every outage, for longer than a heartbeat.
    Clear,
}

pub struct Radio {
    pub weather: Weather,
    pub changes_at: LabTime,
    loss: f64,
    /// By arrival, with whether each goes to the node.
    in_flight: BTreeMap<(LabTime, u64), (bool, Packet)>,
    pub sent: u64,
    random: Rng,
}

pub fn random_length(random: &mut Rng, range: Range<Length>) -> Length {
    Length(random.i64(range.start.0..range.end.0))
}

impl Radio {
    pub fn new(random: Rng, now: LabTime) -> Self {
        Self {
            weather: Weather::Clear,
            changes_at: now,
            loss: 0.0,
            in_flight: BTreeMap::new(),
            sent: 0,
            random,
        }
    }

    pub fn change_weather(&mut self, now: LabTime) {
        let (weather, lasts) = match self.weather {
            Weather::Clear => (
                Weather::Lossy,
                random_length(&mut self.random, HOUR..20 * HOUR),
            ),
            Weather::Lossy => (
                Weather::Down,
                random_length(&mut self.random, MINUTE..5 * HOUR),
            ),
            Weather::Down => (Weather::Clear, 2 * HOUR),
        };
        (self.weather, self.changes_at) = (weather, now + lasts);
        self.loss = [0.3, 0.3 * self.random.f64()][self.random.usize(..2)];
    }

    pub fn send(&mut self, now: LabTime, to_node: bool, packet: &Packet) {
        let is_lossy = self.weather == Weather::Lossy;
        let mut chance = |share: f64| is_lossy && self.random.f64() < share;
        let copies = if chance(self.loss) {
            0
        } else {
            1 + u8::from(chance(0.05))
        };
        let (is_late, is_damaged) = (chance(0.05), chance(0.02));
        for _ in (0..copies).filter(|_| self.weather != Weather::Down) {
            let mut packet = packet.clone();
            for _ in (0..self.random.usize(1..4)).filter(|_| is_damaged) {
                let place = self.random.usize(..packet.len());
                packet[place] ^= self.random.u8(1..);
            }
            self.sent += 1;
            let delay = self.random.i64(5..if is_late { MAX_DELAY.0 } else { 60 });
            self.in_flight
                .insert((now + Length(delay), self.sent), (to_node, packet));
        }
    }

    pub fn next_arrival(&self) -> LabTime {
        self.in_flight
            .first_key_value()
            .map_or(LabTime::MAX, |(&(time, _), _)| time)
    }

    pub fn take_arrival(&mut self, now: LabTime) -> Option<(bool, Packet)> {
        self.in_flight
            .first_entry()
            .filter(|first| first.key().0 <= now)
            .map(|first| first.remove())
    }
}
