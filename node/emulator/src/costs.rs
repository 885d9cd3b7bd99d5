//! What one wake-up of a sleeping node takes, for the energy profiles.

use std::time::Duration;

use tacit_protocol::history::Grid;
use tacit_protocol::uplink::Outcome;
use tacit_protocol::xbee::Mode;
use tacit_protocol::{Channel, Settings};
use tacit_sensors::id;

use crate::{Image, Meter, Sensor, Session, XbeePair, models};

const PERIOD: Duration = Duration::from_secs(30);
const SAMPLES: u32 = 40;

/// By then a node has stopped listening often, as it does after an upload. It ends between two
/// samples.
const SETTLING_TIME: Duration = Duration::from_secs(7 * 30 + 15);

/// The cheapest channel there is.
const DIGITAL_PIN: u8 = 2;

const NO_HEARTBEAT_S: u16 = u16::MAX;
const FREQUENT_HEARTBEAT_S: u16 = 100;

/// Milliseconds in each period of 30 s, with a linear model whose answer stays the same.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    /// Running or idle, for a sample of one digital pin that goes into the history.
    pub awake_ms: f64,
    /// How much of that is history's.
    pub history_ms: f64,
    /// What it takes besides if the reading has moved.
    pub history_move_ms: f64,
    /// How often the oscillator starts in that period. Its 16,384 cycles are not in `awake_ms`.
    pub wake_ups: f64,
    pub sensors: [SensorCosts; 3],
    /// The modelled radio's, for a heartbeat and its acknowledgement.
    pub radio_ms_per_packet: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct SensorCosts {
    pub sensor: Sensor,
    /// What the sensor adds to the chip's time awake.
    pub awake_ms: f64,
    pub powered_ms: f64,
}

impl Costs {
    pub fn of(image: &Image) -> Self {
        let pin_channel = id::DIGITAL + DIGITAL_PIN;
        let trial = |kind| Trial::run(image, pin_channel, kind);
        let silent = trial(Kind::Silent);
        let talkative = trial(Kind::Talkative);
        let radio_ms = to_ms(talkative.meter.radio_awake());
        let awake_ms = silent.awake_ms_per_sample();
        Self {
            awake_ms,
            history_ms: awake_ms - trial(Kind::WithoutHistory).awake_ms_per_sample(),
            history_move_ms: trial(Kind::Moving).awake_ms_per_sample() - awake_ms,
            wake_ups: per_sample(silent.meter.wake_ups as f64),
            sensors: Sensor::ALL.map(|sensor| SensorCosts::of(image, sensor, &silent)),
            radio_ms_per_packet: radio_ms / talkative.packets as f64,
        }
    }
}

impl SensorCosts {
    fn of(image: &Image, sensor: Sensor, baseline: &Trial) -> Self {
        let trial = Trial::run(image, sensor.channel(), Kind::Silent);
        Self {
            sensor,
            awake_ms: trial.awake_ms_per_sample() - baseline.awake_ms_per_sample(),
            powered_ms: per_sample(to_ms(trial.meter.powered(sensor))),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Silent,
    /// With heartbeats.
    Talkative,
    WithoutHistory,
    /// The digital pin changes before each sample.
    Moving,
}

/// [`SAMPLES`] periods of a sleeping node whose model reads one channel, while the others rest.
struct Trial {
    meter: Meter,
    packets: usize,
}

impl Trial {
    fn run(image: &Image, channel: u8, kind: Kind) -> Self {
        let settings = Settings {
            period_ms: PERIOD.as_millis() as u32,
            heartbeat_s: match kind {
                Kind::Talkative => FREQUENT_HEARTBEAT_S,
                _ => NO_HEARTBEAT_S,
            },
            digital_pins: 1 << DIGITAL_PIN,
            ..Session::SETTINGS
        };
        let mut session = Session::start(image, settings);
        let program = models::threshold(channel, 100);
        assert_eq!(session.upload(&program), Outcome::Running);
        let grid = |listed: &Channel| match listed.id == channel {
            true => Grid::sampled(1),
            false => Grid::resting(1),
        };
        let grids = Vec::from_iter(session.channels().iter().map(grid));

        session.move_to_radio(XbeePair::new(Mode::Escaped, 0.0));
        let settled_at = session.board.now() + SETTLING_TIME;
        if kind != Kind::WithoutHistory {
            session.record(&grids);
        }
        session.listen(settled_at - session.board.now());

        session.board.take_meter();
        let mut packets = 0;
        for sample in 0..SAMPLES {
            let is_high = kind == Kind::Moving && sample % 2 == 0;
            session.board.room.set_digital(DIGITAL_PIN, is_high);
            packets += session.listen(PERIOD).len();
        }
        let meter = session.board.take_meter();
        Self { meter, packets }
    }

    fn awake_ms_per_sample(&self) -> f64 {
        per_sample(to_ms(self.meter.awake()))
    }
}

fn to_ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1_000.0
}

fn per_sample(total: f64) -> f64 {
    total / f64::from(SAMPLES)
}
