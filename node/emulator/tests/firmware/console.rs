//! The `tacit` binary, as users run it, on the board's pseudo-terminals.

use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tacit_board::{Board, Interrupts, Port, Server, XbeePair};
use tacit_protocol::xbee::Mode;
use tempfile::TempDir;

use crate::images::{self, Loader};

/// Far more than anything takes, so that a loaded machine fails no test.
const DEADLINE: Duration = Duration::from_secs(180);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

// The board's time over real time.
const FAST: f64 = 4.0;
const REAL_TIME: f64 = 1.0;

const SAMPLES_PER_LABEL: u64 = 15;

// Positions among the node's channels.
const HUMIDITY: usize = 1;
const LIGHT: usize = 3;

/// A lab in a scratch folder, whose collector is stopped at the end.
struct Lab {
    folder: TempDir,
}

impl Lab {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let lab = Self { folder };
        lab.run(&["init", "--period", "400ms", "--heartbeat", "10s"]);
        lab
    }

    fn try_run(&self, args: &[&str]) -> Output {
        let tacit = Path::new(env!("CARGO_BIN_EXE_tacit-board")).with_file_name("tacit");
        Command::new(tacit)
            .args(args)
            .current_dir(self.folder.path())
            .env_remove("TACIT_LAB")
            .stdin(Stdio::null())
            .output()
            .expect("`cargo build` makes the console that these tests run")
    }

    #[track_caller]
    fn run(&self, args: &[&str]) -> String {
        let output = self.try_run(args);
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "tacit {args:?}: {complaint}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// The only node, once it `is_ready`.
    #[track_caller]
    fn wait_for(&self, what: &str, is_ready: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + DEADLINE;
        loop {
            let nodes: Value = serde_json::from_str(&self.run(&["node", "--json"])).unwrap();
            let node = &nodes[0];
            if is_ready(node) {
                return node.clone();
            }
            assert!(
                Instant::now() < deadline,
                "gave up waiting for {what}: {node:#}"
            );
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    /// Starts to collect on USB, and places the node.
    fn join(&self, server: &Server, settings: &[&str]) {
        self.run(&["run", "--detach", "--serial", server.path(Port::Usb)]);
        self.wait_for("the node", |node| node["state"] == "streaming");
        self.run(&[&["node", "set", "--all", "--zone", "room"], settings].concat());
        self.wait_for("its settings", |node| node["upload"]["state"] == "done");
    }

    fn collect_labelled_samples(&self, server: &Server, class: &str) {
        set_room(server, class);
        // The DHT22 is the last to notice.
        let humidity = server.board().room.humidity_percent;
        let at_start = self.wait_for("the change", |node| node["values"][HUMIDITY] == humidity);

        self.run(&["label", "room", class]);
        self.wait_for("samples", |node| {
            packets_since(&at_start, node, "streamed") > SAMPLES_PER_LABEL
        });
        self.run(&["label", "room", "--unwatch"]);
    }

    fn collect_train_and_upload(&self, server: &Server) {
        for class in ["empty", "occupied", "empty", "occupied"] {
            self.collect_labelled_samples(server, class);
        }
        self.run(&["train"]);
        self.run(&["upload", "--wait", "0s"]);
        self.wait_for("a verified model", |node| {
            node["verified"] == true && node["state"] == "quiet"
        });
    }

    fn assert_only_changes_and_heartbeats_arrive(&self, server: &Server) {
        let first = self.wait_for("its first answer", |node| node["belief"] == "occupied");
        for class in ["empty", "occupied"] {
            set_room(server, class);
            self.wait_for(class, |node| node["belief"] == class);
        }
        let last = self.wait_for("a heartbeat", |node| {
            packets_since(&first, node, "heartbeats") > 0
        });

        assert_eq!(packets_since(&first, &last, "streamed"), 0, "{last:#}");
        assert_eq!(packets_since(&first, &last, "changes"), 2, "{last:#}");
        assert_eq!(server.board().faults, []);
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        self.try_run(&["stop"]);
    }
}

fn set_room(server: &Server, class: &str) {
    server.board().room.set_occupied(class == "occupied");
}

fn packets_since(earlier: &Value, later: &Value, kind: &str) -> u64 {
    let count = |node: &Value| node["traffic"][kind].as_u64().unwrap();
    count(later) - count(earlier)
}

#[test]
fn on_usb_it_collects_trains_and_uploads_and_then_the_node_is_quiet() {
    let server = Server::start(Board::new(&images::classifiers(16)), FAST).unwrap();
    let lab = Lab::new();
    lab.join(&server, &[]);
    lab.collect_train_and_upload(&server);
    lab.assert_only_changes_and_heartbeats_arrive(&server);

    server.board().hang(Interrupts::On);
    lab.wait_for("news of the hang", |node| {
        let cause = node["last_reset"].as_str();
        cause.is_some_and(|cause| cause.contains("hang"))
    });

    // The reset has cleared its tolerances, and the console tells them again.
    server.board().room.lux = 5_000.0;
    lab.wait_for("history of the brighter light", |_| {
        let inspected: Value = serde_json::from_str(&lab.run(&["inspect", "--json"])).unwrap();
        let light = &inspected["nodes"][0]["channels"][LIGHT];
        let [max, tolerance] = ["max", "tolerance"].map(|key| light[key].as_f64().unwrap_or(0.0));
        (max - 5_000.0).abs() <= tolerance && light["history"] != 0
    });
}

#[test]
fn the_same_works_through_xbees_that_sleep_and_lose_packets() {
    let mut board = Board::new(&images::classifiers(8));
    board.xbee = Some(XbeePair::new(Mode::Escaped, 0.15));
    let server = Server::start(board, FAST).unwrap();
    let lab = Lab::new();
    lab.join(&server, &["--xbee", "ap2", "--sleep", "on"]);

    lab.run(&["link", "remove", server.path(Port::Usb)]);
    server.board().cycle_power();
    lab.run(&["link", "add", "--xbee", server.path(Port::Coordinator)]);
    lab.wait_for("the radio", |node| node["address"] == "0013A200407E7D11");

    server.board().supply_mv = 2_750;
    server.board().xbee.as_mut().unwrap().signal_dbm = -91;
    lab.wait_for("its vitals", |node| {
        node["vitals"]["signal_dbm"] == -91 && node["vitals"]["low_since"].is_i64()
    });

    lab.collect_train_and_upload(&server);
    server.board().take_meter();
    lab.assert_only_changes_and_heartbeats_arrive(&server);

    let mut board = server.board();
    assert!(!board.take_meter().powered_down().is_zero());
    assert!(board.xbee.as_ref().unwrap().packets_lost() > 0);
}

#[test]
fn a_port_without_an_xbee_is_refused_with_the_settings_to_check() {
    let server = Server::start(Board::new(&images::classifiers(8)), REAL_TIME).unwrap();
    let port = server.path(Port::Coordinator);
    let output = Lab::new().try_run(&["run", "--headless", "--xbee", port]);

    assert!(!output.status.success());
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(complaint.contains("AP to 1 or 2"), "{complaint}");
}

fn assert_flash_replaces_the_image(board_name: &str, mhz: u32, loader: Loader) {
    let old_image = images::with_loader(images::clusters(mhz), loader);
    let server = Server::start(Board::new(&old_image), REAL_TIME).unwrap();
    let lab = Lab::new();
    let said = lab.run(&["flash", server.path(Port::Usb), "--board", board_name]);

    let channels = "measures temperature, humidity, dht_temperature, light";
    assert!(said.contains(channels), "{said}");
    assert!(server.board().holds(&images::classifiers(mhz)));
}

#[test]
fn flash_writes_through_optiboot() {
    assert_flash_replaces_the_image("uno", 16, Loader::Optiboot);
}

#[test]
fn flash_writes_through_the_old_loader() {
    assert_flash_replaces_the_image("pro-mini-8mhz", 8, Loader::Old8Mhz);
}
