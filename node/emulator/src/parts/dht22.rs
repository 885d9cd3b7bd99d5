//! A DHT22 (AM2302), which answers with what it measured after its previous answer.

use std::ops::Range;

use super::{Context, Edge, Output, Part, Timing};
use crate::room::{Frost, Room};
use crate::time::{MS, SECOND, Ticks};

const SHORTEST_START_SIGNAL: Ticks = MS;
const SHORTEST_REST: Ticks = 2 * SECOND;

const BEFORE_RESPONSE: Timing = Timing(20, 30, 200);
/// The response is low for this long, and then high for as long.
const RESPONSE: Timing = Timing(75, 80, 85);
const BIT_LOW: Timing = Timing(48, 50, 55);
const ZERO_HIGH: Timing = Timing(22, 26, 30);
const ONE_HIGH: Timing = Timing(68, 70, 75);

const SIGN_BIT: u16 = 0x8000;

/// `humidity u16 | temperature u16`, in tenths and with the high byte first.
type Measurement = [u8; 4];

pub struct Dht22 {
    /// When it was powered, or last asked.
    rest_began: Ticks,
    start_signal_began: Option<Ticks>,
    measurement: Measurement,
    /// When its answer holds the line low.
    pulses: Vec<Range<Ticks>>,
}

impl Dht22 {
    pub fn new(now: Ticks) -> Self {
        Self {
            rest_began: now,
            start_signal_began: None,
            measurement: [0; 4],
            pulses: Vec::new(),
        }
    }

    fn on_start_signal(&mut self, context: &mut Context) {
        context.require_lasted(
            "the DHT22's start signal",
            self.start_signal_began,
            SHORTEST_START_SIGNAL,
        );
        context.require_lasted("the DHT22's rest", Some(self.rest_began), SHORTEST_REST);

        self.pulses = answer(self.measurement, context);
        self.measurement = measure(context.room);
        self.rest_began = context.now;
    }
}

impl Part for Dht22 {
    fn on_data_edge(&mut self, edge: Edge, context: &mut Context) {
        match edge {
            Edge::PulledLow => self.start_signal_began = Some(context.now),
            Edge::Released => self.on_start_signal(context),
        }
    }

    fn output(&mut self, context: &Context) -> Output {
        Output::of_pulses(&self.pulses, context.now)
    }
}

fn answer(measurement: Measurement, context: &Context) -> Vec<Range<Ticks>> {
    let mut pulses = Vec::new();
    let mut start = context.now + context.time_of(BEFORE_RESPONSE);
    let mut add_pulse = |low: Timing, high: Timing| {
        let end = start + context.time_of(low);
        pulses.push(start..end);
        start = end + context.time_of(high);
    };

    add_pulse(RESPONSE, RESPONSE);
    let sum = measurement.into_iter().fold(0, u8::wrapping_add);
    for byte in measurement.into_iter().chain([sum]) {
        for bit in (0..8).rev() {
            let is_one = byte & (1 << bit) != 0;
            add_pulse(BIT_LOW, if is_one { ONE_HIGH } else { ZERO_HIGH });
        }
    }
    // One more pulse marks the end of the last bit.
    add_pulse(BIT_LOW, ZERO_HIGH);
    pulses
}

fn measure(room: &Room) -> Measurement {
    let humidity = to_tenths(room.humidity_percent.clamp(0.0, 99.9));
    let magnitude = to_tenths(room.celsius.clamp(-40.0, 80.0).abs());
    let temperature = match room.dht22_frost {
        _ if room.celsius >= 0.0 => magnitude,
        Frost::SignAndMagnitude => SIGN_BIT | magnitude,
        Frost::TwosComplement => magnitude.wrapping_neg(),
    };

    let [humidity_high, humidity_low] = humidity.to_be_bytes();
    let [celsius_high, celsius_low] = temperature.to_be_bytes();
    [humidity_high, humidity_low, celsius_high, celsius_low]
}

fn to_tenths(value: f64) -> u16 {
    (value * 10.0).round() as u16
}
