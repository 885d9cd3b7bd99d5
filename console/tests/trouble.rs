//! What goes wrong in a month beside a testbed.

#![cfg(unix)]

mod common;

use std::fs;
use std::process::Command;

use common::{Process, Scratch, wait_for};
use tacit_lab::Event;
use tacit_recording::time::LabTime;
use tacit_sink::NodeState;

const ONE_FAST_NODE: [&str; 5] = ["--live", "--nodes", "1", "--period", "20ms"];

fn streaming(scratch: &Scratch) -> (Process, Process) {
    let (sim, collector) = (
        scratch.sim("port", &ONE_FAST_NODE),
        scratch.collect(&["--serial", "port"]),
    );
    wait_for("samples on the disk", || {
        (logged(scratch) > 0).then_some(())
    });
    (sim, collector)
}

fn logged(scratch: &Scratch) -> usize {
    scratch
        .lab()
        .recording(LabTime::ALWAYS)
        .unwrap()
        .nodes
        .iter()
        .map(|node| node.times.len())
        .sum()
}

fn wait_for_more_samples(scratch: &Scratch) {
    let before = logged(scratch);
    wait_for("more samples", || {
        (logged(scratch) > before + 30).then_some(())
    });
}

fn shell(program: &str, args: &[&str]) {
    assert!(Command::new(program).args(args).status().unwrap().success());
}

#[test]
fn a_port_that_is_missing_busy_or_no_port_is_explained() {
    let (scratch, other) = (Scratch::new(), Scratch::new());
    assert!(
        scratch
            .error(&["run", "--headless", "--serial", "nowhere"])
            .contains("tacit ports")
    );
    assert!(
        scratch
            .error(&["run", "--detach", "--serial", "lab/lab.toml"])
            .contains("as a serial port")
    );
    assert!(scratch.run(&["status"]).contains("not collecting"));
    let _running = streaming(&scratch);
    assert!(
        other
            .error(&[
                "run",
                "--headless",
                "--serial",
                scratch.path("port").to_str().unwrap()
            ])
            .contains("is busy")
    );
    assert!(other.lab().config.links.is_empty());
}

#[test]
fn a_broken_or_newer_lab_file_is_refused_and_left_alone() {
    let scratch = Scratch::new();
    scratch.run(&["init"]);
    let path = scratch.folder().join("lab.toml");
    let good = fs::read_to_string(&path).unwrap();
    for (text, expected) in [
        (
            good.replace("format = 1", "format = 2"),
            "Install a newer Tacit",
        ),
        (good.replace("period =", "perod ="), "unknown field `perod`"),
        (good.replace("\"30s\"", "\"30s"), "line 12"),
        (
            good.replace("\"30s\"", "\"1ms\""),
            "a period must be from 10ms",
        ),
    ] {
        fs::write(&path, &text).unwrap();
        let error = scratch.error(&["run", "--headless"]);
        assert!(
            error.contains(expected) && error.contains("lab.toml"),
            "{error}"
        );
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}

#[test]
fn edits_and_comments_made_by_hand_outlive_the_collector_s_own() {
    let scratch = Scratch::new();
    let _running = streaming(&scratch);
    let path = scratch.folder().join("lab.toml");
    fs::write(
        &path,
        fs::read_to_string(&path).unwrap().replace(
            "heartbeat = \"1h\"",
            "heartbeat = \"2h\" # the battery is small",
        ),
    )
    .unwrap();
    let by_hand =
        "[[zones]]\n# Seats three.\nname = \"meeting\"\nclasses = [\"0\", \"1\", \"2\"] # heads\n";
    fs::write(&path, fs::read_to_string(&path).unwrap() + by_hand).unwrap();
    scratch.run(&["node", "set", "door", "--zone", "meeting"]);
    scratch.run(&["zone", "set", "hall", "--classes", "0,1,2"]);
    scratch.run(&["zone", "set", "meeting", "--rule", "any"]);
    assert!(fs::read_to_string(&path).unwrap().contains(by_hand));
    assert!(
        fs::read_to_string(&path)
            .unwrap()
            .contains("heartbeat = \"2h\" # the battery is small")
    );
    assert_eq!(
        (
            scratch.lab().config.zones.len(),
            scratch.lab().config.links.len()
        ),
        (3, 1)
    );

    fs::write(&path, "format = ").unwrap();
    assert_eq!(scratch.run(&["stop"]), "Stopped.\n");
}

#[test]
fn a_second_collector_is_refused_by_name_and_a_hang_up_stops_nothing() {
    let scratch = Scratch::new();
    let (_sim, collector) = streaming(&scratch);
    let process = collector.child.id().to_string();
    let error = scratch.error(&["run", "--headless"]);
    assert!(
        error.contains("`lab`") && error.contains(&process),
        "{error}"
    );
    shell("kill", &["-HUP", &process]);
    wait_for_more_samples(&scratch);
}

#[test]
fn only_the_token_s_holder_can_attach() {
    use std::io::{Read, Write};
    use std::os::unix::fs::PermissionsExt;

    let scratch = Scratch::new();
    let _collector = scratch.collect(&[]);
    let path = scratch.folder().join(".tacit/collector.json");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0);
    let endpoint: serde_json::Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let mut stream =
        std::net::TcpStream::connect(("127.0.0.1", endpoint["port"].as_u64().unwrap() as u16))
            .unwrap();
    stream
        .write_all(format!("{}\"Stop\"\n", "0".repeat(48)).as_bytes())
        .unwrap();
    assert_eq!(stream.read(&mut [0]).unwrap_or(0), 0);
    assert!(scratch.client().snapshot().unwrap().process.is_some());
}

#[test]
#[cfg(target_os = "linux")]
fn a_disk_that_refuses_writes_is_shown_and_nothing_is_lost_when_it_clears() {
    let scratch = Scratch::new();
    let (sim, collector) = streaming(&scratch);
    // A limit on the size of files fails writes part of the way through, as a full disk does.
    let limit = |bytes: &str| {
        shell(
            "prlimit",
            &[
                "--pid",
                &collector.child.id().to_string(),
                &format!("--fsize={bytes}:unlimited"),
            ],
        )
    };
    limit("100");
    scratch.wait_until("the alert", |now| {
        now.alerts
            .iter()
            .any(|alert| alert.starts_with("NOT SAVING"))
    });
    assert!(scratch.error(&["label", "occupied"]).contains("NOT saved"));
    assert!(scratch.error(&["stop"]).contains("would lose"));
    limit("unlimited");
    scratch.wait_until("the alert to go", |now| now.alerts.is_empty());

    drop(sim);
    let heard = scratch
        .wait_until("the hang-up", |now| !now.links[0].is_up)
        .nodes[0]
        .traffic
        .streamed;
    scratch.run(&["stop"]);
    assert_eq!(logged(&scratch) as u64, heard);
}

#[test]
fn an_unplugged_node_goes_stale_comes_back_by_itself_and_leaves_a_gap() {
    let scratch = Scratch::new();
    let (sim, _collector) = streaming(&scratch);
    drop(sim);
    // A killed stand-in leaves its link behind, and that name could go to another test's terminal.
    fs::remove_file(scratch.path("port")).unwrap();
    let now = scratch.wait_until("a stale node", |now| now.nodes[0].state == NodeState::Stale);
    assert!(!now.links[0].is_up && !now.alerts.is_empty());

    let _sim = scratch.sim("port", &ONE_FAST_NODE);
    let now = scratch.wait_until("its return", |now| {
        now.nodes[0].state == NodeState::Streaming
    });
    assert!(now.nodes.len() == 1 && now.alerts.is_empty());
    scratch.run(&["stop"]);
    let mut events: Vec<_> = scratch
        .lab()
        .reports(LabTime::ALWAYS)
        .unwrap()
        .iter()
        .map(|row| row.event)
        .collect();
    events.retain(|event| matches!(event, Event::Stale | Event::Gap | Event::Reset));
    assert_eq!(events, [Event::Stale, Event::Gap, Event::Reset]);
}

#[test]
fn a_replay_cannot_join_a_lab_with_live_nodes() {
    let scratch = Scratch::new();
    let _running = streaming(&scratch);
    let _replay = scratch.sim("replay", &[]);
    scratch.run(&["link", "add", "--serial", "replay"]);
    let now = scratch.wait_until("the refusal", |now| {
        now.alerts.iter().any(|alert| alert.contains("cannot join"))
    });
    assert_eq!((now.clock, now.nodes.len()), (tacit_lab::Clock::Wall, 1));
}

#[test]
fn logs_that_a_spreadsheet_saved_again_open_and_grow_or_the_line_is_named() {
    let scratch = Scratch::new();
    let (_sim, _collector) = streaming(&scratch);
    scratch.run(&["label", "occupied"]);
    scratch.run(&["stop"]);
    let read = || {
        let recording = scratch.lab().recording(LabTime::ALWAYS).unwrap();
        (
            recording.nodes[0].times.clone(),
            recording.nodes[0].channels[0].values.clone(),
            recording.zones,
        )
    };
    let before = read();
    let samples = fs::read_dir(scratch.folder().join("samples/1-door"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    for path in [&samples, &scratch.folder().join("labels.csv")] {
        let cell = |cell: &str| {
            if cell.parse::<f64>().is_ok() {
                cell.replace('.', ",")
            } else {
                format!("\"{cell}\"")
            }
        };
        let line = |line: &str| line.split(',').map(cell).collect::<Vec<_>>().join(";") + "\r\n";
        fs::write(
            path,
            format!(
                "\u{feff}{};;;\r\n",
                fs::read_to_string(path)
                    .unwrap()
                    .lines()
                    .map(line)
                    .collect::<String>()
            ),
        )
        .unwrap();
    }
    assert_eq!(read(), before);

    let _collector = scratch.collect(&[]);
    scratch.run(&["label", "empty"]);
    wait_for_more_samples(&scratch);
    assert!(read().2[0].spans.len() > before.2[0].spans.len());

    fs::write(&samples, "time,temperature\n14.03.2026 12:58,21.5\n").unwrap();
    let error = scratch.error(&["inspect"]);
    assert!(
        error.contains("line 2") && error.contains("14.03.2026 12:58"),
        "{error}"
    );
}

#[test]
fn half_a_row_after_a_power_cut_is_never_a_value() {
    let scratch = Scratch::new();
    let (_sim, _collector) = streaming(&scratch);
    scratch.run(&["label", "occupied"]);
    scratch.run(&["stop"]);
    let (rows, edits) = (
        logged(&scratch),
        scratch.lab().labels().unwrap().last_edit(),
    );
    let samples = fs::read_dir(scratch.folder().join("samples/1-door"))
        .unwrap()
        .last()
        .unwrap()
        .unwrap()
        .path();
    for path in [samples, scratch.folder().join("labels.csv")] {
        let bytes = fs::read(&path).unwrap();
        fs::write(&path, &bytes[..bytes.len() - 2]).unwrap();
    }
    assert_eq!(
        (
            logged(&scratch),
            scratch.lab().labels().unwrap().last_edit()
        ),
        (rows - 1, edits - 1)
    );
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
    assert!(
        scratch
            .error(&["link", "add", "--serial", port.to_str().unwrap()])
            .contains("there is no port")
    );
    let _sim = scratch.sim("port", &ONE_FAST_NODE);
    wait_for_more_samples(&scratch);
}

#[test]
fn a_live_stand_in_leaves_a_person_s_labels_alone() {
    let scratch = Scratch::new();
    scratch.run(&[
        "init",
        "--zones",
        "door",
        "--classes",
        "empty,occupied,cleaning",
    ]);
    let (_sim, _collector) = (scratch.sim("port", &ONE_FAST_NODE), scratch.collect(&[]));
    scratch.run(&["label", "cleaning"]);
    scratch.run(&["link", "add", "--serial", "port"]);
    let now = scratch.wait_until("the warning", |now| {
        now.alerts.iter().any(|alert| alert.contains("ignored"))
    });
    assert_eq!(now.zones[0].truth.as_deref(), Some("cleaning"));
}

#[test]
fn an_empty_or_damaged_reports_file_neither_shortens_a_label_nor_stops_collection() {
    let scratch = Scratch::new();
    let (_sim, collector) = streaming(&scratch);
    scratch.run(&["label", "--away"]);
    wait_for_more_samples(&scratch);
    drop(collector);
    let reports = scratch.folder().join("reports");
    let path = reports.read_dir().unwrap().next().unwrap().unwrap().path();
    let text = fs::read_to_string(&path).unwrap();
    let row = text.lines().last().unwrap().to_owned() + "\n";
    fs::write(&path, format!("{text}{}noon{row}", row.repeat(200))).unwrap();
    fs::write(reports.join("2999-01-01.csv"), "").unwrap();

    assert!(
        scratch
            .run(&["status"])
            .contains(&format!("line {}", text.lines().count() + 201))
    );
    let recording = scratch.lab().recording(LabTime::ALWAYS).unwrap();
    assert!(
        recording.zones[0]
            .at(*recording.nodes[0].times.last().unwrap())
            .is_some()
    );
    let _collector = scratch.collect(&[]);
    wait_for_more_samples(&scratch);
}
