//! A link that loses, repeats, delays and damages packets, and at times is down altogether.

use std::collections::BTreeMap;

use fastrand::Rng;
use tacit_lab::time::{HOUR, MINUTE, Millis, SECOND};
use tacit_protocol::Packet;

/// As long as a Zigbee parent holds a packet.
pub const MAX_DELAY: Millis = 30 * SECOND;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weather {
    Lossy,
    Down,
    /// Follows every outage, for longer than a heartbeat.
    Clear,
}

pub struct Radio {
    pub weather: Weather,
    pub changes_at: Millis,
    loss: f64,
    /// By arrival, with whether each goes to the node.
    in_flight: BTreeMap<(Millis, u64), (bool, Packet)>,
    pub sent: u64,
    random: Rng,
}

impl Radio {
    pub fn new(random: Rng, now: Millis) -> Self {
        Self {
            weather: Weather::Clear,
            changes_at: now,
            loss: 0.0,
            in_flight: BTreeMap::new(),
            sent: 0,
            random,
        }
    }

    pub fn change_weather(&mut self, now: Millis) {
        let (weather, lasts) = match self.weather {
            Weather::Clear => (Weather::Lossy, self.random.i64(HOUR..20 * HOUR)),
            Weather::Lossy => (Weather::Down, self.random.i64(MINUTE..5 * HOUR)),
            Weather::Down => (Weather::Clear, 2 * HOUR),
        };
        (self.weather, self.changes_at) = (weather, now + lasts);
        self.loss = [0.3, 0.3 * self.random.f64()][self.random.usize(..2)];
    }

    pub fn send(&mut self, now: Millis, to_node: bool, packet: &Packet) {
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
            let delay = self.random.i64(5..if is_late { MAX_DELAY } else { 60 });
            self.in_flight
                .insert((now + delay, self.sent), (to_node, packet));
        }
    }

    pub fn next_arrival(&self) -> Millis {
        self.in_flight
            .first_key_value()
            .map_or(Millis::MAX, |(&(time, _), _)| time)
    }

    pub fn take_arrival(&mut self, now: Millis) -> Option<(bool, Packet)> {
        self.in_flight
            .first_entry()
            .filter(|first| first.key().0 <= now)
            .map(|first| first.remove())
    }
}
