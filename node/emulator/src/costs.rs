//! What one wake-up of a sleeping node takes, for the energy profiles.

use std::time::Duration;

use tacit_protocol::Settings;
use tacit_protocol::uplink::Outcome;
use tacit_protocol::xbee::Mode;
use tacit_sensors::id;

use crate::{Image, Meter, Sensor, Session, XbeePair, models};

const PERIOD: Duration = Duration::from_secs(30);
const SAMPLES: u32 = 40;

/// By then a node has stopped listening often, as it does after an upload.
const SETTLED_AFTER: Duration = Duration::from_secs(7 * 30 + 15);

/// Milliseconds in each period of 30 s, with a linear model whose answer stays the same.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    /// Running or idle, for a sample of one digital pin.
    pub awake_ms: f64,
    /// How often the oscillator starts in that period. Its 16,384 cycles are not in `awake_ms`.
    pub wake_ups: f64,
    /// In the order of [`Sensor::ALL`].
    pub sensors: [SensorCosts; 3],
    /// The modelled radio's, for a heartbeat and its acknowledgement.
    pub radio_ms_per_packet: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct SensorCosts {
    /// What the sensor adds to the chip's time awake.
    pub awake_ms: f64,
    pub powered_ms: f64,
}

impl Costs {
    pub fn of(image: &Image) -> Self {
        let per_sample = |time: Duration| time.as_secs_f64() * 1_000.0 / f64::from(SAMPLES);
        let awake_ms = |meter: &Meter| per_sample(meter.running() + meter.idle());
        let pin = id::DIGITAL + 2;
        let (bare, _) = measure(image, pin, u16::MAX);
        let sensor = |sensor: Sensor| {
            let (meter, _) = measure(image, sensor.channel(), u16::MAX);
            SensorCosts {
                awake_ms: awake_ms(&meter) - awake_ms(&bare),
                powered_ms: per_sample(meter.powered(sensor)),
            }
        };
        let (talkative, packets) = measure(image, pin, 100);
        Self {
            awake_ms: awake_ms(&bare),
            wake_ups: bare.wake_ups as f64 / f64::from(SAMPLES),
            sensors: Sensor::ALL.map(sensor),
            radio_ms_per_packet: talkative.radio_awake().as_secs_f64() * 1_000.0 / packets as f64,
        }
    }
}

/// The meter over [`SAMPLES`] periods, and the packets in them.
fn measure(image: &Image, channel: u8, heartbeat_s: u16) -> (Meter, usize) {
    let period_ms = PERIOD.as_millis() as u32;
    let settings = Settings {
        period_ms,
        heartbeat_s,
        digital_pins: 1 << 2,
        ..Session::SETTINGS
    };
    let mut session = Session::start(image, settings);
    assert_eq!(
        session.upload(&models::threshold(channel, 100)),
        Outcome::Running
    );
    session.move_to_radio(XbeePair::new(Mode::Escaped, 0.0));
    session.listen(SETTLED_AFTER);
    session.board.take_meter();
    let packets = session.listen(SAMPLES * PERIOD).len();
    (session.board.take_meter(), packets)
}
