//! The `tacit` binary, as users run it, on the board's pseudo-terminals.

use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tacit_board::{Board, Port, Server, XbeePair};
use tacit_protocol::xbee::Mode;
use tempfile::TempDir;

use crate::{LOADER_8_MHZ, OPTIBOOT, common, image, with_loader};

/// Far more than anything takes, so that a loaded machine fails no test.
const DEADLINE: Duration = Duration::from_secs(180);

/// The board's time over real time.
const SPEED: f64 = 4.0;

/// A lab in a scratch folder, whose collector is stopped at the end.
struct Lab(TempDir);

impl Lab {
    fn new() -> Self {
        let lab = Self(tempfile::tempdir().unwrap());
        lab.run(&["init", "--period", "400ms", "--heartbeat", "10s"]);
        lab
    }

    fn try_run(&self, args: &[&str]) -> Output {
        let tacit = Path::new(env!("CARGO_BIN_EXE_tacit-board")).with_file_name("tacit");
        let mut command = Command::new(tacit);
        command
            .args(args)
            .current_dir(self.0.path())
            .env_remove("TACIT_LAB")
            .stdin(Stdio::null());
        command
            .output()
            .expect("`cargo build` makes the console that these tests run")
    }

    #[track_caller]
    fn run(&self, args: &[&str]) -> String {
        let Output {
            status,
            stdout,
            stderr,
        } = self.try_run(args);
        assert!(
            status.success(),
            "tacit {args:?}: {}",
            String::from_utf8_lossy(&stderr)
        );
        String::from_utf8(stdout).unwrap()
    }

    /// The only node, once it `is_ready`.
    #[track_caller]
    fn wait_until(&self, what: &str, is_ready: impl Fn(&Value) -> bool) -> Value {
        let start = Instant::now();
        loop {
            let nodes: Value = serde_json::from_str(&self.run(&["node", "--json"])).unwrap();
            let node = nodes[0].clone();
            if is_ready(&node) {
                return node;
            }
            assert!(
                start.elapsed() < DEADLINE,
                "gave up waiting for {what}: {node:#}"
            );
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Starts to collect on USB, and places the node.
    fn join(&self, server: &Server, settings: &[&str]) {
        self.run(&["run", "--detach", "--serial", server.path(Port::Usb)]);
        self.wait_until("the node", |node| node["state"] == "streaming");
        self.run(&[&["node", "set", "--all", "--zone", "room"], settings].concat());
        self.wait_until("its settings", |node| node["upload"]["state"] == "done");
    }

    fn collect_train_and_upload(&self, server: &Server) {
        for is_occupied in [false, true, false, true] {
            server.board().room.set_occupied(is_occupied);
            let (humidity, class) = if is_occupied {
                (43.5, "occupied")
            } else {
                (38.0, "empty")
            };
            // The DHT22 is the last to notice.
            let first = self.wait_until("the change", |node| node["values"][1] == humidity);
            self.run(&["label", "room", class]);
            self.wait_until("samples", |node| {
                count(node, "streamed") > count(&first, "streamed") + 15
            });
            self.run(&["label", "room", "--unwatch"]);
        }
        self.run(&["train"]);
        self.run(&["upload", "--wait", "0s"]);
        self.wait_until("a verified model", |node| {
            node["verified"] == true && node["state"] == "quiet"
        });
    }

    fn hear_only_changes_and_heartbeats(&self, server: &Server) {
        let first = self.wait_until("its first answer", |node| node["belief"] == "occupied");
        for (is_occupied, class) in [(false, "empty"), (true, "occupied")] {
            server.board().room.set_occupied(is_occupied);
            self.wait_until(class, |node| node["belief"] == class);
        }
        let last = self.wait_until("a heartbeat", |node| {
            count(node, "heartbeats") > count(&first, "heartbeats")
        });
        let more = |what| count(&last, what) - count(&first, what);
        assert_eq!((more("streamed"), more("changes")), (0, 2), "{last:#}");
        assert_eq!(server.board().faults, [""; 0]);
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        self.try_run(&["stop"]);
    }
}

fn count(node: &Value, what: &str) -> u64 {
    node["traffic"][what].as_u64().unwrap()
}

#[test]
fn on_usb_it_collects_trains_and_uploads_and_then_the_node_is_quiet() {
    let (server, lab) = (
        Server::start(Board::new(&image(16)), SPEED).unwrap(),
        Lab::new(),
    );
    lab.join(&server, &[]);
    lab.collect_train_and_upload(&server);
    lab.hear_only_changes_and_heartbeats(&server);

    server.board().hang(true);
    lab.wait_until("news of the hang", |node| {
        node["last_reset"]
            .as_str()
            .is_some_and(|why| why.contains("hang"))
    });
}

#[test]
fn the_same_works_through_xbees_that_sleep_and_lose_packets() {
    let mut board = Board::new(&image(8));
    board.xbee = Some(XbeePair::new(Mode::Escaped, 0.15));
    let (server, lab) = (Server::start(board, SPEED).unwrap(), Lab::new());
    lab.join(&server, &["--xbee", "ap2", "--sleep", "on"]);
    lab.run(&["link", "remove", server.path(Port::Usb)]);
    server.board().cycle_power();
    lab.run(&["link", "add", "--xbee", server.path(Port::Coordinator)]);
    lab.wait_until("the radio", |node| node["address"] == "0013A200407E7D11");

    lab.collect_train_and_upload(&server);
    server.board().take_meter();
    lab.hear_only_changes_and_heartbeats(&server);
    let mut board = server.board();
    assert!(!board.take_meter().powered_down().is_zero());
    assert!(board.xbee.as_ref().unwrap().lost > 0);
}

#[test]
fn a_port_without_an_xbee_is_refused_with_the_settings_to_check() {
    let server = Server::start(Board::new(&image(8)), 1.0).unwrap();
    let refusal = Lab::new().try_run(&[
        "run",
        "--headless",
        "--xbee",
        server.path(Port::Coordinator),
    ]);
    assert!(
        !refusal.status.success()
            && String::from_utf8_lossy(&refusal.stderr).contains("AP to 1 or 2")
    );
}

fn flash(board: &str, mhz: u32, loader: &str) {
    let before = with_loader(common::image(&format!("{mhz}mhz-clusters")), loader);
    let (server, lab) = (Server::start(Board::new(&before), 1.0).unwrap(), Lab::new());
    let said = lab.run(&["flash", server.path(Port::Usb), "--board", board]);
    assert!(
        said.contains("measures temperature, humidity, dht_temperature, light"),
        "{said}"
    );
    assert!(server.board().holds(&image(mhz)));
}

#[test]
fn flash_writes_through_optiboot() {
    flash("uno", 16, OPTIBOOT);
}

#[test]
fn flash_writes_through_the_old_loader() {
    flash("pro-mini-8mhz", 8, LOADER_8_MHZ);
}
