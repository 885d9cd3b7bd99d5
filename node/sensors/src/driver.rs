//! What a driver is: power, a warm-up, `start`, the time to measure, and `finish`.

use tacit_protocol::wire::Text;
use tacit_protocol::{Channel, Scale};

use crate::Supply;
use crate::flash_text::FlashText;

/// One reading for each of a sensor's channels.
pub type Values = [i16; 2];

/// The second id of a sensor that has one channel.
pub const NO_CHANNEL: u8 = 0;

/// One kind of sensor, on a board whose wiring is `W`.
pub struct Driver<W> {
    pub supply: Supply,
    /// The id of the channel of each of its [`Values`].
    pub ids: [u8; 2],
    /// A function, since a table would take the ATmega's RAM.
    pub describe: fn(u8) -> Channel,
    pub warm_up_ms: u16,
    pub measure_ms: u16,
    /// Begins a measurement. `None` if the sensor does not answer.
    pub start: fn(&mut W) -> Option<()>,
    /// `None` unless the values are a true measurement.
    pub finish: fn(&mut W) -> Option<Values>,
    /// Whether `finish` begins the next measurement by itself.
    pub finish_restarts: bool,
}

impl<W> Driver<W> {
    /// Which of its values is the channel `id`.
    #[inline(never)]
    pub fn index_of(&self, id: u8) -> Option<usize> {
        self.ids
            .iter()
            .position(|&listed| listed == id && id != NO_CHANNEL)
    }

    /// From power-on to the first measurement.
    pub fn cold_start_ms(&self) -> u16 {
        self.warm_up_ms + self.measure_ms
    }
}

/// Inlined, so that a constant scale lies in the code and not in the ATmega's RAM.
#[inline(always)]
pub fn channel(id: u8, name: FlashText, unit: FlashText, scale: Scale) -> Channel {
    let mut channel = unscaled_channel(id, name, unit);
    channel.scale.step = scale.step;
    channel.scale.exponent = scale.exponent;
    channel.scale.offset = scale.offset;
    channel
}

#[inline(never)]
pub fn unscaled_channel(id: u8, name: FlashText, unit: FlashText) -> Channel {
    let mut channel = Channel {
        id,
        scale: Scale {
            step: 1,
            exponent: 0,
            offset: 0,
        },
        name: Text::new(),
        unit: Text::new(),
    };
    // Every driver's texts fit, as the virtual board's tests show.
    name.append_to(&mut channel.name);
    unit.append_to(&mut channel.unit);
    channel
}
