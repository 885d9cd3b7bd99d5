//! The sensor drivers, against models of the parts.

use std::time::Duration;

use tacit_board::{Board, Frost, Health, Pace, Port, Room, Sensor, Session, XbeePair, models};
use tacit_protocol::downlink::Blink;
use tacit_protocol::uplink::{Answer, Outcome, Uplink};
use tacit_protocol::xbee::Mode;
use tacit_protocol::{Channel, Label, MISSING, ProgramId, Settings};
use tacit_recording::Encoding;
use tacit_sensors::id;

use crate::{
    MINUTE, OCCUPIED, SECOND, images, light_model, light_reading, next_answer, quiet_node,
};

// Temperature, humidity, the DHT22's temperature, and light.
pub const EMPTY_READINGS: [i16; 4] = [328, 380, 205, light_reading(15)];
const OCCUPIED_READINGS: [i16; 4] = [352, 435, 220, light_reading(440)];

#[track_caller]
pub fn next_readings(session: &mut Session) -> Vec<i16> {
    let readings = session.wait_for(MINUTE, |packet| match packet {
        Uplink::Sample(sample) => Some(sample.readings.to_vec()),
        _ => None,
    });
    readings.expect("a sample")
}

/// The next sample, in the channels' units.
fn next_values(session: &mut Session, channels: &[Channel]) -> Vec<f64> {
    let readings = channels.iter().zip(next_readings(session));
    readings
        .map(|(channel, reading)| Encoding::new(channel.id, channel.scale).value(reading))
        .collect()
}

fn set_health(session: &mut Session, sensor: Sensor, health: Health) {
    session.board.room.set_health(sensor, health);
}

fn with_period(period_ms: u32) -> Settings {
    Settings {
        period_ms,
        ..Session::SETTINGS
    }
}

fn assert_each_sample_is_the_room(mhz: u32, pace: Pace) {
    let mut session = Session::new(Board::new(&images::classifiers(mhz)));
    session.board.pace = pace;
    session.configure(Session::SETTINGS);

    let channels = session.channels();
    let names: Vec<_> = channels
        .iter()
        .map(|channel| format!("{} {}", channel.name, channel.unit))
        .collect();
    let expected_names = [
        "temperature °C",
        "humidity %",
        "dht_temperature °C",
        "light lx",
    ];
    assert_eq!(names, expected_names);

    let climates = [
        (-10.5, 99.9, 0.0),
        (23.0, 0.1, 54_600.0),
        (80.0, 51.1, 333.0),
    ];
    for (celsius, humidity_percent, lux) in climates {
        session.board.room = Room {
            celsius,
            humidity_percent,
            lux,
            ..Room::EMPTY
        };
        let values = next_values(&mut session, &channels);
        let case = format!("{mhz} MHz, {pace:?}: {values:?}");
        assert_eq!(values[..3], [celsius, humidity_percent, celsius], "{case}");
        assert!((values[3] - lux).abs() <= 1.0, "{case}");
    }
}

#[test]
fn each_sample_is_the_room_as_it_is_now_at_both_clocks_and_all_corners_of_the_data_sheets() {
    for mhz in [8, 16] {
        for pace in [Pace::Fastest, Pace::Typical, Pace::Slowest] {
            assert_each_sample_is_the_room(mhz, pace);
        }
    }
}

#[test]
fn a_busy_serial_line_spoils_no_reading_and_no_reading_overruns_the_uart() {
    for pace in [Pace::Fastest, Pace::Slowest] {
        let mut session = Session::start(&images::classifiers(8), Session::SETTINGS);
        session.board.pace = pace;
        next_readings(&mut session);
        session.listen(25 * SECOND);

        session.board.take_meter();
        session.board.write(Port::Usb, &[0x55; 20_000]);
        assert_eq!(next_readings(&mut session), EMPTY_READINGS);

        let byte_time = Duration::from_secs_f64(10.0 / session.board.baud());
        assert!(session.board.take_meter().longest_without_interrupts() < byte_time);
    }
}

#[test]
fn a_fast_watchdog_cuts_no_measurement_short() {
    let mut session = Session::start(&images::classifiers(8), Session::SETTINGS);
    session.board.pace = Pace::Slowest;
    session.board.watchdog_rate = 1.1;
    session.move_to_radio(XbeePair::new(Mode::Plain, 0.0));
    session.listen(4 * MINUTE);
    assert_eq!(next_readings(&mut session), EMPTY_READINGS);
}

#[test]
fn a_period_shorter_than_the_sensors_take_is_kept() {
    let mut session = Session::start(&images::classifiers(8), with_period(100));
    next_readings(&mut session);
    session.board.room.set_occupied(true);

    let samples = session
        .listen(10 * SECOND)
        .iter()
        .filter(|packet| matches!(packet, Uplink::Sample(_)))
        .count();
    assert!((99..=101).contains(&samples), "{samples}");
    assert_eq!(next_readings(&mut session), OCCUPIED_READINGS);
}

#[test]
fn only_the_models_sensors_are_powered_unless_it_is_audited() {
    let settings = Settings {
        digital_pins: 1 << 2,
        ..Session::SETTINGS
    };
    for used in Sensor::ALL {
        let mut session = Session::start(&images::classifiers(16), settings);
        let program = models::threshold(used.channel(), 0);
        assert_eq!(session.upload(&program), Outcome::Running);
        next_answer(&mut session);

        for audit in [false, true] {
            session.configure(Settings { audit, ..settings });
            session.board.take_meter();
            session.listen(2 * MINUTE);

            let meter = session.board.take_meter();
            for sensor in Sensor::ALL {
                let was_powered = !meter.powered(sensor).is_zero();
                assert_eq!(was_powered, audit || sensor == used, "{sensor:?}");
                assert!(meter.powered(sensor) < MINUTE / 2, "{sensor:?}");
            }
            let pins_were_powered = !meter.pins_powered().is_zero();
            assert_eq!(pins_were_powered, audit);
        }
    }
}

fn empty_readings_without(sensor: Sensor) -> [i16; 4] {
    let positions = match sensor {
        Sensor::Ds18b20 => 0..1,
        Sensor::Dht22 => 1..3,
        Sensor::Bh1750 => 3..4,
    };
    let mut readings = EMPTY_READINGS;
    readings[positions].fill(MISSING);
    readings
}

fn assert_fails_and_recovers(session: &mut Session, sensor: Sensor, failure: Health) {
    set_health(session, sensor, failure);
    let fault = Answer {
        failed_channel: sensor.channel(),
        ..Answer::of(Label::NONE)
    };
    assert_eq!(next_answer(session), fault);
    let expected = empty_readings_without(sensor);
    assert_eq!(next_readings(session), expected, "{sensor:?} {failure:?}");

    set_health(session, sensor, Health::Working);
    assert_eq!(next_answer(session).failed_channel, 0);
    assert_eq!(next_readings(session), EMPTY_READINGS);
}

#[test]
fn a_failing_sensor_is_reported_and_never_read_as_a_value() {
    for period_ms in [3_000, 30_000] {
        let mut session = Session::start(&images::classifiers(16), with_period(period_ms));
        next_answer(&mut session);
        for sensor in Sensor::ALL {
            assert_fails_and_recovers(&mut session, sensor, Health::Unplugged);
            assert_fails_and_recovers(&mut session, sensor, Health::Shorted);
        }
    }
}

#[test]
fn a_thermometer_that_lost_power_is_not_read_as_85_degrees() {
    let mut session = Session::start(&images::classifiers(16), Session::SETTINGS);
    next_readings(&mut session);
    // Into the next sample's conversion.
    session.listen(Duration::from_millis(29_600));

    set_health(&mut session, Sensor::Ds18b20, Health::Unplugged);
    session.listen(Duration::from_millis(10));
    set_health(&mut session, Sensor::Ds18b20, Health::Working);
    assert_eq!(next_readings(&mut session)[0], MISSING);
}

#[test]
fn sensors_that_are_absent_at_boot_shift_nothing() {
    let mut session = quiet_node(16);
    session.board.room.set_occupied(true);

    set_health(&mut session, Sensor::Ds18b20, Health::Unplugged);
    session.board.cycle_power();
    assert_eq!(next_answer(&mut session), OCCUPIED);
    let channels = session.channels();
    let ids: Vec<_> = channels.iter().map(|channel| channel.id).collect();
    assert_eq!(ids, [id::HUMIDITY, id::DHT_TEMPERATURE, id::LIGHT]);

    set_health(&mut session, Sensor::Bh1750, Health::Unplugged);
    session.board.cycle_power();
    assert_eq!(next_answer(&mut session).failed_channel, id::LIGHT);

    set_health(&mut session, Sensor::Bh1750, Health::Working);
    assert_eq!(next_answer(&mut session), OCCUPIED);
    assert_eq!(session.status().program, ProgramId::of(&light_model()));
}

#[test]
fn a_dht22_may_send_frost_in_twos_complement() {
    let mut session = Session::new(Board::new(&images::classifiers(16)));
    session.configure(Session::SETTINGS);
    let channels = session.channels();
    session.board.room = Room {
        celsius: -10.5,
        dht22_frost: Frost::TwosComplement,
        ..Room::EMPTY
    };
    assert_eq!(
        next_values(&mut session, &channels)[..3],
        [-10.5, 38.0, -10.5]
    );
}

#[test]
fn free_pins_become_channels() {
    let mut session = Session::new(Board::new(&images::classifiers(16)));
    session.board.room = Room {
        analog: [0, 1, 512, 1_023, 9, 9, 77, 800],
        digital: (1 << 3) | (1 << 12),
        ..Room::EMPTY
    };
    session.configure(Settings {
        analog_pins: u8::MAX,
        digital_pins: !Settings::PULSE_BITS,
        ..Session::SETTINGS
    });
    let first_pin = EMPTY_READINGS.len();

    let readings = &next_readings(&mut session)[first_pin..];
    assert_eq!(readings, [0, 1, 512, 1_023, 77, 800, 0, 1, 0, 1]);

    let pins = &session.channels()[first_pin..];
    let names: Vec<_> = pins.iter().map(|pin| pin.name.to_string()).collect();
    assert_eq!(
        names,
        ["a0", "a1", "a2", "a3", "a6", "a7", "d2", "d3", "d11", "d12"]
    );
}

#[test]
fn the_led_is_lit_only_to_blink() {
    let mut session = quiet_node(16);
    assert!(session.board.take_meter().led_lit().is_zero());

    session.send(&Blink {});
    session.listen(MINUTE);
    let lit = session.board.take_meter().led_lit();
    assert!((SECOND..2 * SECOND).contains(&lit));
}
