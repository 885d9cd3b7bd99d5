//! A link that loses, repeats, delays and damages packets, and at times is down altogether.

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;
use tacit_protocol::{LinkSpec, Packet};
use tacit_recording::time::{HOUR, LabTime, Length, MINUTE};

/// As long as a Zigbee parent holds a packet.
pub const MAX_DELAY: Length = Length(LinkSpec::ZIGBEE.longest_hold_ms as i64);
const SHORTEST_DELAY: Length = Length(5);
const USUAL_DELAY: Length = Length(60);

/// Shares of the packets in lossy weather.
const WORST_LOSS: f64 = 0.3;
const REPEATED: f64 = 0.05;
const LATE: f64 = 0.05;
const DAMAGED: f64 = 0.02;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weather {
    Lossy,
    Down,
    /// Follows every outage, for longer than a heartbeat.
    Clear,
}

#[derive(Clone, Copy)]
pub enum Direction {
    ToNode,
    ToSink,
}

pub struct Radio {
    pub weather: Weather,
    pub changes_at: LabTime,
    pub sent: u64,
    loss: f64,
    /// By arrival, and then in the order of sending.
    in_flight: BTreeMap<(LabTime, u64), (Direction, Packet)>,
    random: Rng,
}

pub fn random_length(random: &mut Rng, range: Range<Length>) -> Length {
    Length(random.i64(range.start.0..range.end.0))
}

impl Radio {
    pub fn new(random: Rng, clear_until: LabTime) -> Self {
        Self {
            weather: Weather::Clear,
            changes_at: clear_until,
            sent: 0,
            loss: 0.0,
            in_flight: BTreeMap::new(),
            random,
        }
    }

    pub fn change_weather(&mut self, now: LabTime) {
        self.weather = match self.weather {
            Weather::Clear => Weather::Lossy,
            Weather::Lossy => Weather::Down,
            Weather::Down => Weather::Clear,
        };
        let lasts = match self.weather {
            Weather::Lossy => random_length(&mut self.random, HOUR..20 * HOUR),
            Weather::Down => random_length(&mut self.random, MINUTE..5 * HOUR),
            Weather::Clear => 2 * HOUR,
        };
        self.changes_at = now + lasts;
        let losses = [WORST_LOSS, WORST_LOSS * self.random.f64()];
        self.loss = losses[self.random.usize(..losses.len())];
    }

    pub fn send(&mut self, now: LabTime, direction: Direction, packet: &Packet) {
        if self.weather == Weather::Down {
            return;
        }
        let copies = if self.mishap(self.loss) {
            0
        } else {
            1 + u8::from(self.mishap(REPEATED))
        };
        let longest_delay = if self.mishap(LATE) {
            MAX_DELAY
        } else {
            USUAL_DELAY
        };
        let is_damaged = self.mishap(DAMAGED);
        for _ in 0..copies {
            let mut packet = packet.clone();
            let damaged_bytes = self.random.usize(1..4);
            if is_damaged {
                self.damage(&mut packet, damaged_bytes);
            }
            let arrival = now + random_length(&mut self.random, SHORTEST_DELAY..longest_delay);
            self.sent += 1;
            self.in_flight
                .insert((arrival, self.sent), (direction, packet));
        }
    }

    fn mishap(&mut self, share: f64) -> bool {
        self.weather == Weather::Lossy && self.random.f64() < share
    }

    fn damage(&mut self, packet: &mut Packet, bytes: usize) {
        for _ in 0..bytes {
            let place = self.random.usize(..packet.len());
            packet[place] ^= self.random.u8(1..);
        }
    }

    pub fn next_arrival(&self) -> LabTime {
        let mut arrivals = self.in_flight.keys().map(|&(arrival, _)| arrival);
        arrivals.next().unwrap_or(LabTime::MAX)
    }

    pub fn take_arrival(&mut self, now: LabTime) -> Option<(Direction, Packet)> {
        if self.next_arrival() > now {
            return None;
        }
        self.in_flight.pop_first().map(|(_, delivery)| delivery)
    }
}
