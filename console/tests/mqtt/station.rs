//! The ESP32's firmware, but for its registers, against the real console.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use serialport::{SerialPort, TTYPort};
use tacit::collector::Snapshot;
use tacit_lab::AlertKind::{Battery, Signal};
use tacit_lab::Event;
use tacit_recording::time::LabTime;
use tacit_sink::{NodeState, Upload};

use crate::chip::{BROKER_HOST, Bench, SSID, WIFI_PASSWORD};
use crate::common::broker::Mosquitto;
use crate::common::{Scratch, wait_for};
use crate::flash::Flash;
use crate::{assert_contains, wait_for_nodes};

const LIGHT_BY_CLASS: [(&str, i16); 2] = [("empty", 10), ("occupied", 900)];

/// Gives the name of the node, once it streams through the broker.
fn provision(scratch: &Scratch, port: &str, broker: &Mosquitto) -> String {
    let args = ["provision", port, "--wifi", SSID];
    assert_contains(&scratch.error(&args), "--via");

    let mut command = scratch.command(&args);
    command.args(["--via", &format!("{BROKER_HOST}:{}", broker.port)]);
    command.env("TACIT_WIFI_PASSWORD", WIFI_PASSWORD);
    scratch.spawn_command(command).wait_to_print("The node ");

    let now = wait_for_nodes(scratch, 1, NodeState::Streaming);
    now.nodes[0].entry.name.clone()
}

fn label_train_and_upload(scratch: &Scratch, bench: &Bench, name: &str) {
    scratch.run(&[
        "node", "set", name, "--analog", "0", "--period", "20ms", "--zone", "room",
    ]);
    scratch.wait_until("the settings", |now| now.nodes[0].values.len() == 1);

    for (class, light) in LIGHT_BY_CLASS.repeat(2) {
        bench.light.store(light, Relaxed);
        scratch.wait_until("the light", |now| {
            now.nodes[0].values == [Some(light.into())]
        });
        scratch.run(&["label", class]);
        let labelled = scratch.client().snapshot().unwrap();
        let enough = labelled.nodes[0].traffic.streamed + 40;
        scratch.wait_until("samples", |now| now.nodes[0].traffic.streamed > enough);
    }

    scratch.run(&["train", "--model", "lda", "--scheme", "on-change"]);
    assert_contains(&scratch.run(&["upload"]), "verified");
}

fn wait_for_sleeps(bench: &Bench, count: usize) {
    let wanted = bench.sleeps.load(Relaxed) + count;
    wait_for("sleep", || {
        (bench.sleeps.load(Relaxed) >= wanted).then_some(())
    });
}

#[test]
fn without_a_provision_it_is_a_serial_node() {
    let scratch = Scratch::new();
    let (usb, port) = TTYPort::pair().unwrap();
    let bench = Arc::new(Bench::default());
    bench.power_on(&Flash::erased(), &usb);
    let _collector = scratch.collect(&["--serial", &port.name().unwrap()]);

    let now = wait_for_nodes(&scratch, 1, NodeState::Streaming);
    assert_eq!(now.nodes[0].hardware.as_deref(), Some("ESP32-C3"));
    assert_eq!(bench.joins.load(Relaxed), 0);
    bench.cut_power();
}

#[test]
fn a_battery_counts_once_it_is_stated_and_its_warning_outlasts_the_collector() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let (usb, port) = TTYPort::pair().unwrap();
    let bench = Arc::new(Bench::default());
    bench.battery_pin_mv.store(1_650, Relaxed);
    bench.signal_dbm.store(-60, Relaxed);
    bench.power_on(&Flash::erased(), &usb);
    let _collector = scratch.collect(&["--mqtt", &broker.url()]);
    let name = provision(&scratch, &port.name().unwrap(), &broker);
    scratch.run(&["node", "set", &name, "--heartbeat", "1s"]);

    // For all that the console knows, the pin floats.
    bench.signal_dbm.store(-88, Relaxed);
    let now = scratch.wait_until("the signal", |now| {
        now.nodes[0]
            .entry
            .vitals
            .is_some_and(|vitals| vitals.signal_dbm == Some(-88))
    });
    assert_eq!(now.nodes[0].entry.vitals.unwrap().supply_mv, None);
    let kinds = |now: &Snapshot| Vec::from_iter(now.health.iter().map(|alert| alert.kind));
    scratch.wait_until("the signal's alert", |now| kinds(now) == [Signal]);

    scratch.run(&["node", "set", &name, "--battery", "li-ion"]);
    scratch.wait_until("the battery's", |now| kinds(now) == [Battery, Signal]);
    scratch.run(&["stop"]);
    bench.cut_power();

    let status = scratch.run(&["status"]);
    assert_contains(
        &status,
        &format!("! {name}: its supply is 3.30 V, and has been low since "),
    );
    assert_contains(&status, "-88 dBm  low battery; weak signal");
    let reported = &scratch.json(&["report"])["nodes"][0];
    assert_eq!(reported["lowest_supply_mv"], 3_300);
    assert_eq!(reported["weakest_signal_dbm"], -88);
    assert_eq!(scratch.lab().roster.nodes[0].channels, []);

    scratch.run(&["node", "set", &name, "--battery", "off"]);
    assert!(!scratch.run(&["status"]).contains("its supply"));
}

/// The port of a front for `broker` that turns MQTT 5 away, as 3.1.1 says that it must.
fn without_mqtt_5(broker: &Mosquitto) -> u16 {
    const UNACCEPTABLE_VERSION: [u8; 4] = [0x20, 2, 0, 1];
    let broker_port = broker.port;
    let serve = move |mut client: TcpStream| -> io::Result<()> {
        let mut connect = vec![0; 1_024];
        let length = client.read(&mut connect)?;
        connect.truncate(length);
        if connect.windows(5).any(|bytes| bytes == b"MQTT\x05") {
            return client.write_all(&UNACCEPTABLE_VERSION);
        }
        let mut behind = TcpStream::connect(("127.0.0.1", broker_port))?;
        behind.write_all(&connect)?;
        let (mut from_broker, mut to_client) = (behind.try_clone()?, client.try_clone()?);
        thread::spawn(move || io::copy(&mut from_broker, &mut to_client));
        io::copy(&mut client, &mut behind)?;
        behind.shutdown(Shutdown::Write)
    };

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            thread::spawn(move || serve(client));
        }
    });
    port
}

#[test]
fn a_broker_without_mqtt_5_is_named_as_the_cause() {
    let broker = Mosquitto::start();
    let old_port = without_mqtt_5(&broker);
    let scratch = Scratch::new();
    let (usb, port) = TTYPort::pair().unwrap();
    let bench = Arc::new(Bench::default());
    bench.power_on(&Flash::erased(), &usb);
    let _collector = scratch.collect(&["--mqtt", &format!("mqtt://127.0.0.1:{old_port}")]);

    let mut command = scratch.command(&["provision", &port.name().unwrap(), "--wifi", SSID]);
    command.args(["--via", &format!("{BROKER_HOST}:{old_port}")]);
    command.env("TACIT_WIFI_PASSWORD", WIFI_PASSWORD);
    let said = String::from_utf8(command.output().unwrap().stderr).unwrap();
    assert_contains(&said, "speaks only MQTT 3.1.1");
    bench.cut_power();
}

#[test]
fn a_board_stays_its_node_from_usb_to_wifi_and_when_it_is_provisioned_again() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let (usb, port) = TTYPort::pair().unwrap();
    let port_name = port.name().unwrap();
    let bench = Arc::new(Bench::default());
    bench.power_on(&Flash::erased(), &usb);
    let _wired = scratch.collect(&["--serial", &port_name]);
    wait_for_nodes(&scratch, 1, NodeState::Streaming);
    scratch.run(&["stop"]);

    let _collector = scratch.collect(&["--mqtt", &broker.url()]);
    for _ in 0..2 {
        provision(&scratch, &port_name, &broker);
        let now = scratch.wait_until("its new device", |now| {
            let via = now.nodes[0].entry.via();
            via.is_some_and(|via| via.to_string() == now.nodes[0].address)
        });
        assert_eq!(now.nodes.len(), 1);
        assert_eq!(now.alerts, [""; 0]);
    }
    bench.cut_power();
}

#[test]
fn a_provisioned_node_learns_sleeps_and_obeys_no_replay() {
    let mut broker = Mosquitto::start();
    let scratch = Scratch::new();
    let (usb, port) = TTYPort::pair().unwrap();
    let flash = Flash::erased();
    let bench = Arc::new(Bench::default());
    let firmware = bench.power_on(&flash, &usb);
    let _collector = scratch.collect(&["--mqtt", &broker.url()]);
    let name = provision(&scratch, &port.name().unwrap(), &broker);

    broker.restart();
    let spy = broker.listen("tacit/+/down/+");
    label_train_and_upload(&scratch, &bench, &name);

    // A cold boot keeps the model and the provision, and takes none of the commands from before it.
    bench.cut_power();
    firmware.join().unwrap();
    wait_for_nodes(&scratch, 1, NodeState::Offline);
    bench.power_on(&flash, &usb);
    wait_for_nodes(&scratch, 1, NodeState::Quiet);
    scratch.run(&["node", "set", &name, "--sleep", "on", "--period", "800ms"]);
    scratch.wait_until("the settings", |now| {
        now.nodes[0].upload == Upload::Done && now.nodes[0].state == NodeState::Quiet
    });
    let commands: Vec<_> = spy.messages().collect();
    let steps_before_replay = flash.steps_left();
    spy.replay(&commands);

    // With nothing to report, it wakes without joining the network.
    bench.is_on_battery.store(true, Relaxed);
    wait_for_sleeps(&bench, 1);
    let joins = bench.joins.load(Relaxed);
    wait_for_sleeps(&bench, 3);
    assert_eq!(bench.joins.load(Relaxed), joins);

    // The second change finds a console that has restarted meanwhile.
    let mut collectors = Vec::new();
    for (class, light) in LIGHT_BY_CLASS {
        bench.light.store(light, Relaxed);
        let now = scratch.wait_until("the change", |now| {
            now.nodes[0].belief.as_deref() == Some(class)
        });
        assert_ne!(now.nodes[0].state, NodeState::Offline);
        spy.replay(&commands);
        wait_for_sleeps(&bench, 2);
        scratch.run(&["stop"]);
        collectors.push(scratch.collect(&[]));
    }
    assert_eq!(
        flash.steps_left(),
        steps_before_replay,
        "the flash was written"
    );

    let reports = scratch.lab().reports(LabTime::ALWAYS).unwrap();
    let last_wills = reports
        .iter()
        .filter(|row| row.event == Event::Stale && row.detail == "left the broker");
    assert_eq!(last_wills.count(), 1);
    bench.cut_power();
}
