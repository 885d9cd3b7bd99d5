//! What a driver is: power, a warm-up, `start`, the time to measure, and `finish`.

use tacit_protocol::wire::Text;
use tacit_protocol::{Channel, Scale};

use crate::Supply;

/// One reading for each of a sensor's channels.
pub type Values = [i16; 2];

pub struct Sensor<W> {
    pub supply: Supply,
    /// The id of the channel of each of its [`Values`], or 0.
    pub ids: [u8; 2],
    /// A function, since a table would take the ATmega's RAM.
    pub describe: fn(u8) -> Channel,
    pub warm_up_ms: u16,
    pub measure_ms: u16,
    /// Begins a measurement. `None` if the sensor does not answer.
    pub start: fn(&mut W) -> Option<()>,
    /// `None` unless the values are a true measurement.
    pub finish: fn(&mut W) -> Option<Values>,
    /// `finish` begins the next measurement by itself.
    pub restarts: bool,
}

impl<W> Sensor<W> {
    /// Which of its values is the channel `id`.
    #[inline(never)]
    pub fn place_of(&self, id: u8) -> Option<usize> {
        self.ids.iter().position(|&own| own == id && id != 0)
    }
}

#[inline(never)]
pub fn channel(id: u8, name: &str, unit: &str, scale: Scale) -> Channel {
    let mut channel = Channel {
        id,
        scale,
        name: Text::new(),
        unit: Text::new(),
    };
    // Every driver's texts fit, as the virtual board's tests show.
    let _ = (channel.name.push_str(name), channel.unit.push_str(unit));
    channel
}
