//! The ESP32's firmware, but for its registers, against the real console.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use serialport::{SerialPort, TTYPort};
use tacit_lab::Event;
use tacit_net::station::Slots;
use tacit_node::store::{Area, Record};
use tacit_recording::time::LabTime;
use tacit_sink::{NodeState, Upload};

use crate::chip::{Flash, LabContext, power_on};
use crate::common::broker::Mosquitto;
use crate::common::{Scratch, wait_for};
use crate::wait_for_nodes;

#[test]
fn a_power_cut_at_any_step_leaves_the_old_record_or_the_new_one() {
    let store = |flash: &Flash, payload: &[u8]| {
        let slots = &mut Slots::new(flash.clone(), 0);
        let mut record = Record::next(slots, Area::Program);
        payload
            .chunks(7)
            .for_each(|chunk| record.append(slots, chunk));
        record.commit(slots);
        slots.store_provision(payload);
    };
    let flash = Flash::erased();
    // So many that a generation of all ones would look newer than the present one.
    (0..200).for_each(|version| store(&flash, &[version; 30]));
    let mut outcomes = Vec::new();
    for steps in 1..70 {
        let cut = Flash::holding(flash.bytes.lock().unwrap().clone(), steps);
        store(&cut, &[200; 30]);
        let (slots, mut program) = (&mut Slots::new(cut, 0), [0; 30]);
        Record::current(slots, Area::Program)
            .unwrap()
            .read(slots, 0, &mut program);
        for found in [&program[..], &slots.provision().unwrap()] {
            assert!(
                found == [199; 30] || found == [200; 30],
                "{found:?} after {steps} steps"
            );
            outcomes.push(found[0]);
        }
    }
    assert_eq!(
        (&outcomes[..2], &outcomes[outcomes.len() - 2..]),
        (&[199; 2][..], &[200; 2][..])
    );
}

#[test]
fn without_a_provision_it_is_a_serial_node() {
    let (scratch, world, (usb, port)) = (
        Scratch::new(),
        Arc::<LabContext>::default(),
        TTYPort::pair().unwrap(),
    );
    power_on(&world, &Flash::erased(), &usb);
    let _collector = scratch.collect(&["--serial", &port.name().unwrap()]);
    assert_eq!(
        wait_for_nodes(&scratch, 1, NodeState::Streaming).nodes[0]
            .hardware
            .as_deref(),
        Some("ESP32-C3")
    );
    assert_eq!(world.joins.load(Relaxed), 0);
    world.is_cut.store(true, Relaxed);
}

#[test]
fn a_provisioned_node_learns_sleeps_and_obeys_no_replay() {
    let (mut broker, scratch, (usb, port)) =
        (Mosquitto::start(), Scratch::new(), TTYPort::pair().unwrap());
    let (world, flash, port) = (
        Arc::<LabContext>::default(),
        Flash::erased(),
        port.name().map(|name| (name, port)).unwrap(),
    );
    let power = power_on(&world, &flash, &usb);
    let _collector = scratch.collect(&["--mqtt", &broker.url()]);
    assert!(
        scratch
            .error(&["provision", &port.0, "--wifi", "Lab"])
            .contains("--via")
    );
    let via = format!("broker.test:{}", broker.port);
    let mut provision = scratch.command(&["provision", &port.0, "--wifi", "Lab", "--via", &via]);
    provision.env("TACIT_WIFI_PASSWORD", "wifi-secret");
    scratch.spawn_command(provision).wait_to_print("The node ");
    let name = wait_for_nodes(&scratch, 1, NodeState::Streaming).nodes[0]
        .entry
        .name
        .clone();

    broker.restart();
    let spy = broker.listen("tacit/+/down/+");
    scratch.run(&[
        "node", "set", &name, "--analog", "0", "--period", "20ms", "--zone", "room",
    ]);
    scratch.wait_until("the settings", |now| now.nodes[0].values.len() == 1);
    for (class, light) in [("empty", 10), ("occupied", 900)].repeat(2) {
        world.light.store(light, Relaxed);
        scratch.wait_until("the light", |now| {
            now.nodes[0].values == [Some(light.into())]
        });
        scratch.run(&["label", class]);
        let start = scratch.client().snapshot().unwrap().nodes[0]
            .traffic
            .streamed;
        scratch.wait_until("samples", |now| now.nodes[0].traffic.streamed > start + 40);
    }
    scratch.run(&["train", "--model", "lda", "--scheme", "on-change"]);
    assert!(scratch.run(&["upload"]).contains("verified"));

    // A cold boot keeps the model and the provision, and takes none of the commands from before it.
    world.is_cut.store(true, Relaxed);
    power.join().unwrap();
    wait_for_nodes(&scratch, 1, NodeState::Offline);
    power_on(&world, &flash, &usb);
    wait_for_nodes(&scratch, 1, NodeState::Quiet);
    scratch.run(&["node", "set", &name, "--sleep", "on", "--period", "800ms"]);
    scratch.wait_until("the settings", |now| {
        now.nodes[0].upload == Upload::Done && now.nodes[0].state == NodeState::Quiet
    });
    let (overheard, unspent): (Vec<_>, _) = (spy.messages().collect(), flash.budget.load(Relaxed));
    let replay = || {
        overheard.iter().for_each(|it| {
            spy.connection
                .outbox()
                .publish(&it.topic, &it.payload, false)
        })
    };
    replay();

    world.is_on_battery.store(true, Relaxed);
    let sleep = |times: usize| {
        let start = world.sleeps.load(Relaxed);
        wait_for("sleep", || {
            (world.sleeps.load(Relaxed) >= start + times).then_some(())
        });
    };
    sleep(1);
    let joins = world.joins.load(Relaxed);
    sleep(3);
    assert_eq!(world.joins.load(Relaxed), joins);
    // The second change finds a console that has restarted meanwhile.
    let mut collectors = Vec::new();
    for (class, light) in [("empty", 10), ("occupied", 900)] {
        world.light.store(light, Relaxed);
        let now = scratch.wait_until("the change", |now| {
            now.nodes[0].belief.as_deref() == Some(class)
        });
        assert_ne!(now.nodes[0].state, NodeState::Offline);
        replay();
        sleep(2);
        scratch.run(&["stop"]);
        collectors.push(scratch.collect(&[]));
    }
    assert_eq!(flash.budget.load(Relaxed), unspent, "the flash was written");
    assert_eq!(
        scratch
            .lab()
            .reports(LabTime::ALWAYS)
            .unwrap()
            .iter()
            .filter(|row| row.detail == "left the broker" && row.event == Event::Stale)
            .count(),
        1
    );
    world.is_cut.store(true, Relaxed);
}
