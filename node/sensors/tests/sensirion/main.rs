//! The SCD4x and SHT4x drivers, against models of the parts.

mod bench;
mod parts;

use bench::Bench;
use parts::{Mode, Scd4x, Sht4x, Variant, on_the_wire};
use tacit_protocol::{MISSING, Settings};
use tacit_sensors::{Sensors, id};

const SCD: [u8; 3] = [id::SCD_CO2, id::SCD_TEMPERATURE, id::SCD_HUMIDITY];
const SHT: [u8; 2] = [id::SHT_TEMPERATURE, id::SHT_HUMIDITY];

/// A variant and a period in seconds, and the mode that they should lead to.
const CASES: [(Variant, u32, Mode); 7] = [
    (Variant::Scd40, 1, Mode::Periodic(5)),
    (Variant::Scd41, 5, Mode::Periodic(5)),
    (Variant::Scd40, 30, Mode::Periodic(30)),
    (Variant::Scd40, 600, Mode::Periodic(30)),
    (Variant::Early, 60, Mode::Periodic(30)),
    (Variant::Scd41, 30, Mode::Idle),
    (Variant::Scd41, 600, Mode::Idle),
];

struct Node {
    bench: Bench,
    sensors: Sensors,
    period_s: u32,
}

impl Node {
    fn new(variant: Variant, period_s: u32) -> Self {
        let bench = Bench {
            scd4x: Some(Scd4x::powered_up(variant, 500, 0)),
            sht4x: Some(Sht4x::default()),
            ..Bench::default()
        };
        Self::boot(bench, period_s)
    }

    fn boot(mut bench: Bench, period_s: u32) -> Self {
        let mut sensors = Sensors::NONE;
        sensors.find(&mut bench);
        let mut node = Self {
            bench,
            sensors,
            period_s,
        };
        node.set_period(period_s);
        node
    }

    fn set_period(&mut self, period_s: u32) {
        self.period_s = period_s;
        let settings = Settings {
            period_ms: 1_000 * period_s,
            analog_pins: 1,
            ..Settings::FACTORY
        };
        self.sensors.configure(&mut self.bench, &settings);
    }

    fn scd4x(&mut self) -> &mut Scd4x {
        self.bench.scd4x.as_mut().unwrap()
    }

    fn sense<const N: usize>(&mut self, ids: [u8; N]) -> [i16; N] {
        let mut readings = [MISSING; N];
        self.sensors.sense(&mut self.bench, &ids, &mut readings);
        readings
    }

    /// A sample, and deep sleep until the next.
    fn co2(&mut self) -> i16 {
        let next_us = self.bench.now_us + 1_000_000 * u64::from(self.period_s);
        let [ppm] = self.sense([id::SCD_CO2]);
        self.sensors.suspend(&mut self.bench);
        self.bench.now_us = self.bench.now_us.max(next_us);
        ppm
    }

    fn channel_names(&self) -> String {
        let channels = (0..).map_while(|position| self.sensors.channel::<Bench>(position));
        Vec::from_iter(channels.map(|channel| channel.name.to_string())).join(" ")
    }
}

#[test]
fn the_data_sheets_examples_are_read() {
    assert_eq!(on_the_wire(&[0xBEEF]), [0xBE, 0xEF, 0x92]);
    let example = [0x01, 0xF4, 0x33, 0x66, 0x67, 0xA2, 0x5E, 0xB9, 0x3C];
    assert_eq!(on_the_wire(&[500, 0x6667, 0x5EB9]), example);

    let mut node = Node::new(Variant::Scd41, 30);
    assert_eq!(node.sense(SCD), [500, 2_500, 3_700]);
    for (words, readings) in [
        ([0xBEEF, 0xBEEF], [8_552, 8_723]),
        ([0, 0], [-4_500, 0]),
        ([0xFFFF, 0xFFFF], [13_000, 10_000]),
    ] {
        node.bench.sht4x.as_mut().unwrap().words = words;
        assert_eq!(node.sense(SHT), readings);
    }
}

#[test]
fn only_those_that_answer_at_boot_are_listed() {
    assert_eq!(
        Node::new(Variant::Scd40, 30).channel_names(),
        "sht_temperature sht_humidity scd_co2 scd_temperature scd_humidity a0"
    );
    assert_eq!(Node::boot(Bench::default(), 30).channel_names(), "a0");
}

#[test]
fn each_variant_follows_the_air_from_its_first_sample_in_the_cheapest_mode() {
    for (variant, period_s, mode) in CASES {
        let mut node = Node::new(variant, period_s);
        assert_eq!([(); 40].map(|()| node.co2()), [500; 40], "{variant:?}");
        assert_eq!(node.scd4x().mode, mode);

        node.scd4x().ppm = 40_000;
        assert_eq!([(); 7].map(|()| node.co2())[6], i16::MAX);
    }
}

#[test]
fn self_calibration_keeps_its_hours_at_any_period() {
    let mut node = Node::new(Variant::Scd41, 30);
    for (period_s, hours) in [(30, [440, 1_560]), (600, [24, 80]), (86_400, [4, 4])] {
        node.set_period(period_s);
        // Without a pause, so that the discarded shot is still running.
        assert_eq!(node.sense([id::SCD_CO2]), [500]);
        assert_eq!(node.scd4x().calibration_hours, hours);
    }
    assert_eq!(node.sense([id::SCD_CO2]), [500]);
}

#[test]
fn it_is_found_after_a_reset_whatever_it_was_doing() {
    for (variant, period_s, _) in CASES {
        for id in [id::SCD_CO2, id::LIGHT] {
            let mut node = Node::new(variant, period_s);
            node.sense([id]);
            let mut node = Node::boot(node.bench, period_s);
            assert!(node.channel_names().contains("scd_co2"), "{variant:?}");
            assert_eq!([node.co2(), node.co2()], [500; 2]);
        }
    }
}

#[test]
fn it_stops_while_no_model_reads_it() {
    for (variant, mode) in [
        (Variant::Scd40, Mode::Idle),
        (Variant::Scd41, Mode::PoweredDown),
    ] {
        let mut node = Node::new(variant, 60);
        node.co2();
        node.sense(SHT);
        assert_eq!(node.scd4x().mode, mode);

        let before_us = node.bench.now_us;
        node.sense(SHT);
        assert_eq!(node.bench.now_us - before_us, 12_000);
        assert_eq!([node.co2(), node.co2()], [500; 2]);
    }
}

#[test]
fn a_failing_sensor_gives_no_reading_and_recovers() {
    for (variant, period_s, _) in CASES {
        let mut node = Node::new(variant, period_s);
        node.co2();
        node.bench.is_noisy = true;
        assert_eq!(node.co2(), MISSING);
        assert_eq!(node.sense(SHT), [MISSING; 2]);
        node.bench.is_noisy = false;
        assert_eq!(node.co2(), 500);

        node.bench.scd4x = None;
        node.bench.sht4x = None;
        assert_eq!(node.sense(SCD), [MISSING; 3]);
        assert_eq!(node.sense(SHT), [MISSING; 2]);
        node.bench.scd4x = Some(Scd4x::powered_up(variant, 600, 0));
        assert_eq!([node.co2(), node.co2()], [600; 2]);

        node.scd4x().ppm = 0;
        assert_eq!([(); 8].map(|()| node.co2())[7], MISSING);
    }
}

#[test]
fn one_that_lost_power_unseen_is_started_again() {
    let mut node = Node::new(Variant::Scd40, 30);
    node.co2();
    node.bench.scd4x = Some(Scd4x::powered_up(Variant::Scd40, 600, 0));
    assert_eq!([(); 4].map(|()| node.co2()), [500, 500, MISSING, 600]);
}
