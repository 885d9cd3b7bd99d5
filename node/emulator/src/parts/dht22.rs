//! A DHT22 (AM2302), which answers with what it measured after its previous answer.

use std::ops::Range;

use super::{Model, Moment, pulse_at};
use crate::Room;
use crate::time::{MS, Ticks, US};

const REST: Ticks = 2_000 * MS;

pub struct Dht22 {
    /// When it was powered, or last asked.
    rests_since: Ticks,
    fell: Option<Ticks>,
    measured: [u8; 4],
    pulses: Vec<Range<Ticks>>,
}

impl Dht22 {
    pub fn new(now: Ticks) -> Self {
        Self {
            rests_since: now,
            fell: None,
            measured: [0; 4],
            pulses: Vec::new(),
        }
    }

    fn answer(&mut self, moment: &Moment) {
        let sum = self
            .measured
            .iter()
            .fold(0_u8, |sum, &byte| sum.wrapping_add(byte));
        let bits = self
            .measured
            .into_iter()
            .chain([sum])
            .flat_map(|byte| (0..8).map(move |bit| byte << bit > 0x7F));
        let (response, low) = (moment.paced([75, 80, 85]), moment.paced([48, 50, 55]));
        let highs = bits.map(|bit| moment.paced(if bit { [68, 70, 75] } else { [22, 26, 30] }));

        let mut time = moment.now + moment.paced([20, 30, 200]);
        self.pulses.clear();
        for (low, high) in [(response, response)]
            .into_iter()
            .chain(highs.chain([0]).map(|high| (low, high)))
        {
            self.pulses.push(time..time + low);
            time += low + high;
        }
    }
}

fn measure(room: &Room) -> [u8; 4] {
    let tenths = |value: f64| (value * 10.0).round() as u16;
    let sign = if room.celsius < 0.0 { 0x8000 } else { 0 };
    let [a, b] = tenths(room.humidity_percent.clamp(0.0, 99.9)).to_be_bytes();
    let [c, d] = (sign | tenths(room.celsius.clamp(-40.0, 80.0).abs())).to_be_bytes();
    [a, b, c, d]
}

impl Model for Dht22 {
    fn data_changed(&mut self, is_pulled: bool, moment: &mut Moment) {
        if is_pulled {
            self.fell = Some(moment.now);
            return;
        }
        moment.demand("the DHT22's start signal", self.fell, 1_000 * US);
        moment.demand("the DHT22's rest", Some(self.rests_since), REST);
        self.answer(moment);
        (self.measured, self.rests_since) = (measure(moment.room), moment.now);
    }

    fn output(&mut self, moment: &mut Moment) -> (bool, Ticks) {
        pulse_at(&self.pulses, moment.now)
    }
}
