//! A zone's model without one of its nodes, or with a new collector.

use tacit_lab::{Event, StoredZoneModel, Zone};
use tacit_learn::Scheme;
use tacit_protocol::MISSING;
use tacit_recording::time::{DAY, HOUR};
use tacit_sink::Sink;

use super::models::{self, BRIGHT, CLASSES, DARK, PERIOD};
use super::rig::{DOOR, Rig, SHELF, SILENCE, WINDOW};
use crate::radio::Weather;

fn of_every_scheme() -> [StoredZoneModel; 3] {
    [
        models::fused(20.0),
        models::at_sink(Scheme::Shewhart),
        models::at_sink(Scheme::Full),
    ]
}

#[test]
fn a_zone_falls_back_while_a_node_is_dead_and_is_unknown_if_the_rest_can_tell_nothing() {
    for model in of_every_scheme() {
        let mut rig = Rig::running(&model);
        rig.power_off(SHELF);
        rig.pass(SILENCE);
        assert_eq!(rig.says(), "empty");

        rig.power_off(DOOR);
        rig.pass(SILENCE);
        rig.set_light(BRIGHT);
        rig.pass(2 * PERIOD);
        assert_eq!(
            rig.says(),
            "occupied, without door (stale): expect F1 0.70 at best"
        );

        rig.power_on(DOOR);
        rig.pass(2 * PERIOD);
        assert_eq!(rig.says(), "occupied");

        rig.power_off(WINDOW);
        rig.pass(SILENCE);
        assert_eq!(
            rig.says(),
            "-, without window (stale): its label is unknown"
        );
    }
}

#[test]
fn a_failed_sensor_degrades_the_zone_until_it_reads_again() {
    for model in of_every_scheme() {
        let mut rig = Rig::running(&model);
        rig.nodes[DOOR].board.readings[0] = MISSING;
        rig.pass(4 * PERIOD);
        assert_eq!(
            rig.says(),
            "empty, without door (faulty): expect F1 0.70 at best"
        );

        rig.set_light(DARK);
        rig.pass(2 * PERIOD);
        assert_eq!(rig.says(), "empty");
    }
}

#[test]
fn quiet_nodes_are_heard_again_after_a_restart_or_an_outage_though_nothing_has_moved() {
    for model in [models::fused(20.0), models::at_sink(Scheme::Shewhart)] {
        let mut rig = Rig::running(&model);
        let samples_logged = rig.samples_logged;
        rig.restart_sink();
        rig.pass(PERIOD);
        assert_eq!(rig.says(), "empty");

        rig.radio.weather = Weather::Down;
        rig.pass(SILENCE);
        assert_eq!(rig.zone(0).belief, None);
        rig.radio.weather = Weather::Clear;
        rig.pass(HOUR);
        assert_eq!(rig.says(), "empty");
        assert_eq!(rig.samples_logged, samples_logged);
    }
}

#[test]
fn a_member_that_is_moved_serves_neither_zone_until_it_is_back() {
    let mut rig = Rig::running(&models::fused(20.0));
    rig.console.config.zones.push(Zone {
        classes: CLASSES.map(String::from).to_vec(),
        ..Zone::new("hall")
    });
    let now = rig.console.now;
    rig.entry(WINDOW).place(Some("hall"), now);
    rig.with_sink(Sink::roster_changed);
    rig.pass(2 * PERIOD);
    assert_eq!(
        rig.says(),
        "-, without window (in another zone): its label is unknown"
    );
    assert!(rig.node(WINDOW).trouble.unwrap().contains("its old zone"));
    let hall = rig.zone(1);
    assert_eq!((hall.belief, hall.model), (None, None));

    let now = rig.console.now;
    rig.entry(WINDOW).place(Some(Zone::DEFAULT_NAME), now);
    rig.with_sink(Sink::roster_changed);
    assert_eq!(rig.says(), "empty");
}

#[test]
fn a_member_that_is_retired_or_removed_is_missing_at_once() {
    let mut rig = Rig::running(&models::fused(20.0));
    rig.power_off(DOOR);
    rig.entry(DOOR).retired = true;
    rig.with_sink(Sink::roster_changed);
    assert_eq!(
        rig.says(),
        "empty, without door (retired): expect F1 0.70 at best"
    );

    let roster = &mut rig.console.roster;
    roster.removed.push(roster.nodes.remove(DOOR));
    rig.with_sink(Sink::roster_changed);
    assert_eq!(
        rig.says(),
        "empty, without door (removed): expect F1 0.70 at best"
    );
}

#[test]
fn an_answer_that_lasts_is_logged_again_with_each_heartbeat() {
    let mut rig = Rig::running(&models::fused(20.0));
    rig.rows.clear();
    rig.pass(DAY);
    let of_zone = rig.rows.iter().filter(|row| row.event == Event::Zone);
    assert!((23..=24).contains(&of_zone.count()));
}
