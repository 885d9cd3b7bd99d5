//! What goes wrong in a month beside a testbed.

#![cfg(unix)]

mod common;

use std::fs;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use common::{Process, Scratch, assert_contains, wait_for, words};
use tacit::collector::Snapshot;
use tacit_lab::{Clock, Event};
use tacit_recording::time::LabTime;
use tacit_sink::NodeState;

const ONE_FAST_NODE: [&str; 5] = ["--live", "--nodes", "1", "--period", "20ms"];
const CONFIG: &str = "lab/lab.toml";
const LABELS: &str = "lab/labels.csv";

/// A stand-in called `door` and its collector, once samples reach the disk.
fn streaming(scratch: &Scratch) -> (Process, Process) {
    let sim = scratch.sim("port", &ONE_FAST_NODE);
    let collector = scratch.collect(&["--serial", "port"]);
    wait_for_samples_beyond(scratch, 0);
    (sim, collector)
}

fn samples_on_disk(scratch: &Scratch) -> usize {
    let nodes = scratch.recording().nodes;
    nodes.iter().map(|node| node.times.len()).sum()
}

fn wait_for_samples_beyond(scratch: &Scratch, count: usize) {
    wait_for("samples on the disk", || {
        (samples_on_disk(scratch) > count).then_some(())
    });
}

fn wait_for_more_samples(scratch: &Scratch) {
    wait_for_samples_beyond(scratch, samples_on_disk(scratch) + 30);
}

fn wait_for_alert(scratch: &Scratch, part: &str) -> Snapshot {
    scratch.wait_until(part, |now| {
        now.alerts.iter().any(|alert| alert.contains(part))
    })
}

/// The latest day's file in a folder of daily logs.
fn latest_log(scratch: &Scratch, folder: &str) -> PathBuf {
    let entries = scratch.path(folder).read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path()).max().unwrap()
}

fn run_program(program: &str, args: &[&str]) {
    assert!(Command::new(program).args(args).status().unwrap().success());
}

#[test]
fn a_port_that_is_missing_busy_or_no_port_is_explained() {
    let scratch = Scratch::new();
    let missing = scratch.error(&["run", "--headless", "--serial", "nowhere"]);
    assert_contains(&missing, "tacit ports");
    let no_port = scratch.error(&["run", "--detach", "--serial", CONFIG]);
    assert_contains(&no_port, "as a serial port");
    assert_contains(&scratch.run(&["status"]), "not collecting");

    let _running = streaming(&scratch);
    let port = scratch.path("port");
    let other = Scratch::new();
    let busy = other.error(&["run", "--headless", "--serial", port.to_str().unwrap()]);
    assert_contains(&busy, "is busy");
    assert!(other.lab().config.links.is_empty());
}

#[test]
fn a_broken_or_newer_lab_file_is_refused_and_left_alone() {
    let scratch = Scratch::new();
    scratch.run(&["init"]);
    let good = scratch.read(CONFIG);
    for (original, edited, expected) in [
        ("format = 2", "format = 99", "Install a newer Tacit"),
        ("period =", "perod =", "unknown field `perod`"),
        ("\"30s\"", "\"30s", "line 12"),
        ("\"30s\"", "\"1ms\"", "a period must be from 10ms"),
    ] {
        let broken = good.replace(original, edited);
        scratch.write(CONFIG, &broken);
        let error = scratch.error(&["run", "--headless"]);
        assert_contains(&error, expected);
        assert_contains(&error, "lab.toml");
        assert_eq!(scratch.read(CONFIG), broken);
    }
}

#[test]
fn edits_and_comments_made_by_hand_outlive_the_collector_s_own() {
    let scratch = Scratch::new();
    let _running = streaming(&scratch);
    let heartbeat = "heartbeat = \"2h\" # the battery is small";
    let zone = r#"[[zones]]
# Seats three.
name = "meeting"
classes = ["0", "1", "2"] # heads
"#;
    let original = scratch.read(CONFIG);
    let edited = original.replace("heartbeat = \"1h\"", heartbeat) + zone;
    scratch.write(CONFIG, &edited);

    scratch.run(&["node", "set", "door", "--zone", "meeting"]);
    scratch.run(&["zone", "set", "hall", "--classes", "0,1,2"]);
    scratch.run(&["zone", "set", "meeting", "--rule", "any"]);
    assert_contains(&scratch.read(CONFIG), zone);
    assert_contains(&scratch.read(CONFIG), heartbeat);
    assert_eq!(scratch.lab().config.zones.len(), 3);
    assert_eq!(scratch.lab().config.links.len(), 1);

    scratch.write(CONFIG, "format = ");
    assert_eq!(scratch.run(&["stop"]), "Stopped.\n");
}

#[test]
fn a_second_collector_is_refused_by_name_and_a_hang_up_stops_nothing() {
    let scratch = Scratch::new();
    let (_sim, collector) = streaming(&scratch);
    let process_id = collector.child.id().to_string();
    let error = scratch.error(&["run", "--headless"]);
    assert_contains(&error, "`lab`");
    assert_contains(&error, &process_id);

    run_program("kill", &["-HUP", &process_id]);
    wait_for_more_samples(&scratch);
}

#[test]
fn only_the_token_s_holder_can_attach() {
    let scratch = Scratch::new();
    let _collector = scratch.collect(&[]);
    let path = scratch.path("lab/.tacit/collector.json");
    let mode = path.metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o077, 0, "others may read the token");

    let endpoint: serde_json::Value = serde_json::from_str(&scratch.read(path)).unwrap();
    let port = endpoint["port"].as_u64().unwrap() as u16;
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
    let wrong_token = "0".repeat(48);
    let request = format!("{wrong_token}\"Stop\"\n");
    stream.write_all(request.as_bytes()).unwrap();

    let bytes_answered = stream.read(&mut [0]).unwrap_or(0);
    assert_eq!(bytes_answered, 0);
    assert!(scratch.snapshot().process.is_some());
}

/// A limit on the size of files fails writes part of the way through, as a full disk does.
#[cfg(target_os = "linux")]
fn limit_file_size(process: &Process, bytes: &str) {
    let process_id = process.child.id().to_string();
    let limit = format!("--fsize={bytes}:unlimited");
    run_program("prlimit", &["--pid", &process_id, &limit]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_disk_that_refuses_writes_is_shown_and_nothing_is_lost_when_it_clears() {
    let scratch = Scratch::new();
    let (sim, collector) = streaming(&scratch);
    limit_file_size(&collector, "100");
    scratch.wait_until("the alert", |now| {
        let mut alerts = now.alerts.iter();
        alerts.any(|alert| alert.starts_with("NOT SAVING"))
    });
    assert_contains(&scratch.error(&["label", "occupied"]), "NOT saved");
    assert_contains(&scratch.error(&["stop"]), "would lose");

    limit_file_size(&collector, "unlimited");
    scratch.wait_until("the alert to go", |now| now.alerts.is_empty());
    drop(sim);
    let hung_up = scratch.wait_until("the hang-up", |now| !now.links[0].is_up);
    scratch.run(&["stop"]);
    let samples_heard = hung_up.nodes[0].traffic.streamed;
    assert_eq!(samples_on_disk(&scratch) as u64, samples_heard);
}

#[test]
fn an_unplugged_node_goes_stale_comes_back_by_itself_and_leaves_a_gap() {
    let scratch = Scratch::new();
    let (sim, _collector) = streaming(&scratch);
    drop(sim);
    // A killed stand-in leaves its link behind, and that name could go to another test's terminal.
    fs::remove_file(scratch.path("port")).unwrap();
    let stale = scratch.wait_until("a stale node", |now| now.nodes[0].state == NodeState::Stale);
    assert!(!stale.links[0].is_up);
    assert!(!stale.alerts.is_empty());

    let _sim = scratch.sim("port", &ONE_FAST_NODE);
    // The alert of its silence ends a tick after it is heard.
    let returned = scratch.wait_until("its return", |now| {
        now.nodes[0].state == NodeState::Streaming && now.alerts.is_empty()
    });
    assert_eq!(returned.nodes.len(), 1);

    scratch.run(&["stop"]);
    let reports = scratch.lab().reports(LabTime::ALWAYS).unwrap();
    let mut events: Vec<_> = reports.iter().map(|row| row.event).collect();
    events.retain(|event| matches!(event, Event::Stale | Event::Gap | Event::Reset));
    assert_eq!(events, [Event::Stale, Event::Gap, Event::Reset]);
}

#[test]
fn a_replay_cannot_join_a_lab_with_live_nodes() {
    let scratch = Scratch::new();
    let _running = streaming(&scratch);
    let _replay = scratch.sim("replay", &[]);
    scratch.run(&["link", "add", "--serial", "replay"]);

    let refused = wait_for_alert(&scratch, "cannot join");
    assert_eq!(refused.clock, Clock::Wall);
    assert_eq!(refused.nodes.len(), 1);
}

/// With a byte order mark, semicolons, decimal commas, quoted text, CRLF and an empty last row.
fn as_a_german_spreadsheet_saves(csv: &str) -> String {
    let mut saved = "\u{feff}".to_owned();
    for line in csv.lines() {
        let cells = line.split(',').map(|cell| match cell.parse::<f64>() {
            Ok(_) => cell.replace('.', ","),
            Err(_) => format!("\"{cell}\""),
        });
        saved += &Vec::from_iter(cells).join(";");
        saved += "\r\n";
    }
    saved + ";;;\r\n"
}

#[test]
fn logs_that_a_spreadsheet_saved_again_open_and_grow_or_the_line_is_named() {
    let scratch = Scratch::new();
    let _running = streaming(&scratch);
    scratch.run(&["label", "occupied"]);
    scratch.run(&["stop"]);

    let before = scratch.recording();
    let samples = latest_log(&scratch, "lab/samples/1-door");
    for path in [&samples, &scratch.path(LABELS)] {
        scratch.write(path, &as_a_german_spreadsheet_saves(&scratch.read(path)));
    }
    let after = scratch.recording();
    assert_eq!(after.nodes[0].times, before.nodes[0].times);
    assert_eq!(
        after.nodes[0].channels[0].values,
        before.nodes[0].channels[0].values
    );
    assert_eq!(after.zones, before.zones);

    let _collector = scratch.collect(&[]);
    scratch.run(&["label", "empty"]);
    wait_for_more_samples(&scratch);
    assert!(scratch.recording().zones[0].spans.len() > before.zones[0].spans.len());

    scratch.write(&samples, "time,temperature\n14.03.2026 12:58,21.5\n");
    let error = scratch.error(&["inspect"]);
    assert_contains(&error, "line 2");
    assert_contains(&error, "14.03.2026 12:58");
}

#[test]
fn half_a_row_after_a_power_cut_is_never_a_value() {
    let scratch = Scratch::new();
    let _running = streaming(&scratch);
    scratch.run(&["label", "occupied"]);
    scratch.run(&["stop"]);
    let rows = samples_on_disk(&scratch);
    let edits = scratch.lab().labels().unwrap().last_edit();

    let samples = latest_log(&scratch, "lab/samples/1-door");
    let text = scratch.read(&samples);
    scratch.write(&samples, &text[..text.len() - 2]);
    // A label that lacks only its giver is whole, so this cuts into its action.
    let text = scratch.read(LABELS);
    scratch.write(LABELS, &text[..text.rfind(',').unwrap() - 1]);
    assert_eq!(samples_on_disk(&scratch), rows - 1);
    assert_eq!(scratch.lab().labels().unwrap().last_edit(), edits - 1);

    let _collector = scratch.collect(&[]);
    wait_for_more_samples(&scratch);
}

#[test]
fn a_link_outlives_a_failed_attempt_to_add_it_again_and_takes_new_settings() {
    let scratch = Scratch::new();
    let (sim, _collector) = streaming(&scratch);
    scratch.run(&["link", "add", "--serial", "port", "--baud", "9600"]);
    wait_for_more_samples(&scratch);

    let port = scratch.path("port");
    fs::remove_file(&port).unwrap();
    drop(sim);
    scratch.wait_until("the hang-up", |now| !now.links[0].is_up);
    let error = scratch.error(&["link", "add", "--serial", port.to_str().unwrap()]);
    assert_contains(&error, "there is no port");

    let _sim = scratch.sim("port", &ONE_FAST_NODE);
    wait_for_more_samples(&scratch);
}

#[test]
fn a_live_stand_in_leaves_a_person_s_labels_alone() {
    let scratch = Scratch::new();
    let init = words("init --zones door --classes empty,occupied,cleaning");
    scratch.run(&init);
    let _sim = scratch.sim("port", &ONE_FAST_NODE);
    let _collector = scratch.collect(&[]);
    scratch.run(&["label", "cleaning"]);
    scratch.run(&["link", "add", "--serial", "port"]);

    let warned = wait_for_alert(&scratch, "ignored");
    assert_eq!(warned.zones[0].truth.as_deref(), Some("cleaning"));
}

#[test]
fn an_empty_or_damaged_reports_file_neither_shortens_a_label_nor_stops_collection() {
    let scratch = Scratch::new();
    let (_sim, collector) = streaming(&scratch);
    scratch.run(&["label", "--away"]);
    wait_for_more_samples(&scratch);
    drop(collector);

    let reports = latest_log(&scratch, "lab/reports");
    let text = scratch.read(&reports);
    let row = format!("{}\n", text.lines().last().unwrap());
    let intact = text + &row.repeat(200);
    scratch.write(&reports, &format!("{intact}noon{row}"));
    scratch.write("lab/reports/2999-01-01.csv", "");

    let damaged_line = intact.lines().count() + 1;
    assert_contains(&scratch.run(&["status"]), &format!("line {damaged_line}"));
    let recording = scratch.recording();
    let last_sample = *recording.nodes[0].times.last().unwrap();
    assert!(recording.zones[0].at(last_sample).is_some());

    let _collector = scratch.collect(&[]);
    wait_for_more_samples(&scratch);
}
