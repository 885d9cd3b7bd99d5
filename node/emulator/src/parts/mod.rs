//! The sensors, modelled at their pins from their data sheets.
//!
//! Each records a [`Fault`] for timing that its sheet forbids.

mod bh1750;
mod dht22;
mod ds18b20;
mod socket;

use std::ops::Range;

pub use socket::Socket;

use crate::fault::Fault;
use crate::room::Room;
use crate::time::{NEVER, Ticks, US, to_duration};

/// Which end of its data sheet's ranges a sensor keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    Fastest,
    Typical,
    Slowest,
}

/// A row of a data sheet: the shortest, the typical and the longest time, in microseconds.
#[derive(Clone, Copy)]
struct Timing(u64, u64, u64);

/// What a sensor knows when something changes.
pub struct Context<'a> {
    pub now: Ticks,
    pub room: &'a Room,
    pub pace: Pace,
    pub faults: &'a mut Vec<Fault>,
}

impl Context<'_> {
    fn time_of(&self, Timing(shortest, typical, longest): Timing) -> Ticks {
        match self.pace {
            Pace::Fastest => shortest * US,
            Pace::Typical => typical * US,
            Pace::Slowest => longest * US,
        }
    }

    /// Records a fault if `what` has begun, and has not yet lasted for `least`.
    fn require_lasted(&mut self, what: &'static str, began: Option<Ticks>, least: Ticks) {
        if let Some(began) = began
            && self.now - began < least
        {
            self.faults.push(Fault::TooShort {
                what,
                time: to_duration(self.now - began),
                least: to_duration(least),
            });
        }
    }
}

/// What the chip has just done to an open-drain line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Edge {
    PulledLow,
    Released,
}

/// What a sensor does to its data line.
struct Output {
    pulls_low: bool,
    /// When it must be asked again.
    until: Ticks,
}

impl Output {
    /// Low during each of `pulses`, which are in order.
    fn of_pulses(pulses: &[Range<Ticks>], now: Ticks) -> Self {
        let next_pulse = pulses.iter().find(|pulse| now < pulse.end);
        match next_pulse {
            Some(pulse) if pulse.contains(&now) => Self {
                pulls_low: true,
                until: pulse.end,
            },
            _ => Self {
                pulls_low: false,
                until: next_pulse.map_or(NEVER, |pulse| pulse.start),
            },
        }
    }
}

/// A powered sensor.
trait Part: Send {
    fn on_data_edge(&mut self, edge: Edge, context: &mut Context);

    fn on_clock_edge(&mut self, _edge: Edge, _context: &mut Context) {}

    fn output(&mut self, context: &Context) -> Output;
}
