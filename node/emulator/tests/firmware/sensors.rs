use std::time::Duration;

use tacit_board::{Board, Health, Pace, Port, Room, Sensor, Session, XbeePair, models};
use tacit_protocol::downlink::Blink;
use tacit_protocol::uplink::{Answer, Outcome, Uplink};
use tacit_protocol::xbee::Mode;
use tacit_protocol::{Label, MISSING, ProgramId, Settings};
use tacit_recording::Encoding;
use tacit_sensors::id;

use crate::{MINUTE, SECOND, image, light_model, next_answer, quiet_node};

/// Of [`Room::EMPTY`].
const EMPTY_READINGS: [i16; 4] = [328, 380, 205, 15 - 30_000];

#[track_caller]
fn next_readings(session: &mut Session) -> Vec<i16> {
    let readings = session.wait_for(MINUTE, |packet| match packet {
        Uplink::Sample(sample) => Some(sample.readings.to_vec()),
        _ => None,
    });
    readings.expect("a sample")
}

#[test]
fn each_sample_is_the_room_as_it_is_now_at_both_clocks_and_all_corners_of_the_data_sheets() {
    for (mhz, pace) in [8, 16]
        .into_iter()
        .flat_map(|mhz| [Pace::Fastest, Pace::Typical, Pace::Slowest].map(|pace| (mhz, pace)))
    {
        let mut session = Session::new(Board::new(&image(mhz)));
        session.board.pace = pace;
        session.configure(Session::SETTINGS);
        let channels = session.channels();
        let names: Vec<_> = channels
            .iter()
            .map(|channel| format!("{} {}", channel.name, channel.unit))
            .collect();
        assert_eq!(
            names,
            [
                "temperature °C",
                "humidity %",
                "dht_temperature °C",
                "light lx"
            ]
        );
        for (celsius, humidity_percent, lux) in [
            (-10.5, 99.9, 0.0),
            (23.0, 0.1, 54_600.0),
            (80.0, 51.1, 333.0),
        ] {
            session.board.room = Room {
                celsius,
                humidity_percent,
                lux,
                ..Room::EMPTY
            };
            let readings = channels.iter().zip(next_readings(&mut session));
            let values: Vec<_> = readings
                .map(|(channel, reading)| Encoding::new(channel.id, channel.scale).value(reading))
                .collect();
            assert_eq!(
                values[..3],
                [celsius, humidity_percent, celsius],
                "{mhz} MHz, {pace:?}"
            );
            assert!(
                (values[3] - lux).abs() <= 1.0,
                "{mhz} MHz, {pace:?}: {values:?}"
            );
        }
    }
}

#[test]
fn a_busy_serial_line_spoils_no_reading_and_no_reading_overruns_the_uart() {
    for pace in [Pace::Fastest, Pace::Slowest] {
        let mut session = Session::start(&image(8), Session::SETTINGS);
        session.board.pace = pace;
        next_readings(&mut session);
        session.listen(25 * SECOND);
        session.board.take_meter();
        session.board.write(Port::Usb, &[0x55; 20_000]);
        assert_eq!(next_readings(&mut session), EMPTY_READINGS);
        let one_byte = Duration::from_secs_f64(10.0 / session.board.baud());
        assert!(session.board.take_meter().longest_without_interrupts() < one_byte);
    }
}

#[test]
fn a_fast_watchdog_cuts_no_measurement_short() {
    let mut session = Session::start(&image(8), Session::SETTINGS);
    (session.board.pace, session.board.watchdog_rate) = (Pace::Slowest, 1.1);
    session.move_to_radio(XbeePair::new(Mode::Plain, 0.0));
    session.listen(4 * MINUTE);
    assert_eq!(next_readings(&mut session), EMPTY_READINGS);
}

#[test]
fn a_period_shorter_than_the_sensors_take_is_kept() {
    let mut session = Session::start(
        &image(8),
        Settings {
            period_ms: 100,
            ..Session::SETTINGS
        },
    );
    next_readings(&mut session);
    session.board.room.set_occupied(true);
    let samples = session
        .listen(10 * SECOND)
        .iter()
        .filter(|packet| matches!(packet, Uplink::Sample(_)))
        .count();
    assert!((99..=101).contains(&samples), "{samples}");
    assert_eq!(next_readings(&mut session), [352, 435, 220, 440 - 30_000]);
}

#[test]
fn only_the_models_sensors_are_powered_unless_it_is_audited() {
    for used in Sensor::ALL {
        let mut session = Session::start(
            &image(16),
            Settings {
                digital_pins: 1 << 2,
                ..Session::SETTINGS
            },
        );
        assert_eq!(
            session.upload(&models::threshold(used.channel(), 0)),
            Outcome::Running
        );
        next_answer(&mut session);
        for audit in [false, true] {
            session.configure(Settings {
                audit,
                ..session.settings
            });
            session.board.take_meter();
            session.listen(2 * MINUTE);
            let meter = session.board.take_meter();
            for sensor in Sensor::ALL {
                assert_eq!(
                    !meter.powered(sensor).is_zero(),
                    audit || sensor == used,
                    "{sensor:?}"
                );
                assert!(meter.powered(sensor) < MINUTE / 2, "{sensor:?}");
            }
            assert_eq!(!meter.pins_powered().is_zero(), audit);
        }
    }
}

#[test]
fn a_failing_sensor_is_reported_and_never_read_as_a_value() {
    let places = [&[0][..], &[1, 2], &[3]];
    for period_ms in [3_000, 30_000] {
        let mut session = Session::start(
            &image(16),
            Settings {
                period_ms,
                ..Session::SETTINGS
            },
        );
        next_answer(&mut session);
        for (sensor, places) in Sensor::ALL.into_iter().zip(places) {
            for health in [Health::Unplugged, Health::Shorted] {
                session.board.room.set_health(sensor, health);
                let answer = next_answer(&mut session);
                assert_eq!(
                    answer,
                    Answer {
                        failed_channel: sensor.channel(),
                        ..Answer::of(Label::NONE)
                    }
                );
                let mut expected = EMPTY_READINGS;
                places.iter().for_each(|&place| expected[place] = MISSING);
                assert_eq!(
                    next_readings(&mut session),
                    expected,
                    "{sensor:?} {health:?}"
                );

                session.board.room.set_health(sensor, Health::Sound);
                assert_eq!(next_answer(&mut session).failed_channel, 0);
                assert_eq!(next_readings(&mut session), EMPTY_READINGS);
            }
        }
    }
}

#[test]
fn a_thermometer_that_lost_power_is_not_read_as_85_degrees() {
    let mut session = Session::start(&image(16), Session::SETTINGS);
    next_readings(&mut session);
    session.listen(29_600 * SECOND / 1_000);
    session
        .board
        .room
        .set_health(Sensor::Ds18b20, Health::Unplugged);
    session.listen(SECOND / 100);
    session
        .board
        .room
        .set_health(Sensor::Ds18b20, Health::Sound);
    assert_eq!(next_readings(&mut session)[0], MISSING);
}

#[test]
fn sensors_that_are_absent_at_boot_shift_nothing() {
    let mut session = quiet_node(16);
    session.board.room.set_occupied(true);
    session
        .board
        .room
        .set_health(Sensor::Ds18b20, Health::Unplugged);
    session.board.cycle_power();
    assert_eq!(next_answer(&mut session), Answer::of(Label(1)));
    let ids: Vec<_> = session
        .channels()
        .iter()
        .map(|channel| channel.id)
        .collect();
    assert_eq!(ids, [id::HUMIDITY, id::DHT_TEMPERATURE, id::LIGHT]);

    session
        .board
        .room
        .set_health(Sensor::Bh1750, Health::Unplugged);
    session.board.cycle_power();
    assert_eq!(next_answer(&mut session).failed_channel, id::LIGHT);
    session.board.room.set_health(Sensor::Bh1750, Health::Sound);
    assert_eq!(next_answer(&mut session), Answer::of(Label(1)));
    assert_eq!(session.status().program, ProgramId::of(&light_model()));
}

#[test]
fn free_pins_become_channels() {
    let mut session = Session::new(Board::new(&image(16)));
    session.board.room = Room {
        analog: [0, 1, 512, 1_023, 9, 9, 77, 800],
        digital: 1 << 3 | 1 << 12,
        ..Room::EMPTY
    };
    session.configure(Settings {
        analog_pins: u8::MAX,
        digital_pins: u16::MAX,
        ..Session::SETTINGS
    });
    assert_eq!(
        next_readings(&mut session)[4..],
        [0, 1, 512, 1_023, 77, 800, 0, 1, 0, 1]
    );
    let names: Vec<_> = session
        .channels()
        .iter()
        .skip(4)
        .map(|channel| channel.name.to_string())
        .collect();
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
    assert!((SECOND..2 * SECOND).contains(&session.board.take_meter().led_lit()));
}
