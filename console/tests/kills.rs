//! SIGKILL at random moments of collection, labelling, import and upload. `TACIT_KILLS` says how many.

#![cfg(unix)]

mod common;
#[path = "common/tmux.rs"]
mod tmux;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, thread};

use common::{Process, Scratch, wait_for};
use jiff::tz::TimeZone;
use tacit::collector::{Labelling, Request, Snapshot, UploadOrder, When};
use tacit::sim::Room;
use tacit_lab::Action;
use tacit_learn::{Kind, Recipe, SavedModel, Scheme};
use tacit_recording::Dataset;
use tacit_recording::time::{DAY, LabTime, Length, SECOND};
use tacit_sink::Upload;
use tmux::Tmux;

const IMPORTED_ROWS: usize = 20_000;

/// Two models of many chunks, for the stand-in at the door.
fn store_models(scratch: &Scratch) -> [String; 2] {
    let room = Room::built_in().record(LabTime(0), 2, TimeZone::UTC);
    let (dataset, _) = Dataset::of_node(&room, &room.nodes[0]).unwrap();
    [Kind::Qda, Kind::Forest].map(|kind| {
        let recipe = Recipe::new(kind, Scheme::OnChange);
        let model = SavedModel {
            period: Length(20),
            ..tacit_learn::train(&dataset, &recipe).unwrap()
        };
        scratch
            .lab()
            .store_model(&model, serde_json::Value::Null)
            .unwrap()
    })
}

fn labels_of_the_hall(scratch: &Scratch) -> usize {
    let text = fs::read_to_string(scratch.folder().join("labels.csv")).unwrap_or_default();
    text.lines()
        .filter(|line| line.contains(",hall,") && line.ends_with(",label"))
        .count()
}

/// Asks until the collector is gone, and counts what it confirmed.
fn keep_asking(scratch: &Scratch, request: impl Fn(usize) -> Request) -> impl FnOnce() -> usize {
    let mut client = scratch.client();
    move || {
        (0..)
            .take_while(|&turn| {
                client
                    .request(request(turn))
                    .inspect(|_| thread::sleep(Duration::from_millis(4)))
                    .is_ok()
            })
            .count()
    }
}

/// Toggles the first zone, and counts the labels that the screen confirmed.
fn keep_pressing(screen: &Tmux, is_killed: &AtomicBool) -> usize {
    let shown = || {
        ["hall: occupied.", "hall: empty."]
            .into_iter()
            .find(|text| screen.screen().contains(text))
    };
    let mut confirmed = 0;
    while !is_killed.load(Ordering::Relaxed) {
        let before = shown();
        screen.press(&["1"]);
        confirmed += wait_for("a confirmation", || match shown() {
            Some(now) if Some(now) != before => Some(1),
            _ => is_killed.load(Ordering::Relaxed).then_some(0),
        });
    }
    confirmed
}

fn import(scratch: &Scratch, round: usize) -> Process {
    let time = |row: usize| {
        (LabTime(0) + 20_000 * DAY + row as i64 * 30 * SECOND)
            .rfc3339(&TimeZone::UTC)
            .to_string()
    };
    let rows: String = (0..IMPORTED_ROWS)
        .map(|row| format!("{},{}.5\n", time(row), row % 7))
        .collect();
    fs::write(scratch.path("log.csv"), format!("time,level\n{rows}")).unwrap();
    scratch.spawn(&["import", "log.csv", "--node-name", &format!("log-{round}")])
}

#[test]
fn nothing_confirmed_is_lost_and_the_lab_always_opens() {
    let kills = std::env::var("TACIT_KILLS").map_or(8, |count| count.parse().unwrap());
    let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(8));
    scratch.run(&["init", "--zones", "hall"]);
    let models = store_models(&scratch);
    let _sim = scratch.sim("port", &["--live", "--nodes", "1", "--period", "20ms"]);
    let (mut confirmed, mut longest_loss) = (0, Length::ZERO);
    for round in 0..kills {
        let collector = scratch.collect(&["--serial", "port"]);
        scratch.wait_until("the node", |now| {
            now.nodes
                .first()
                .is_some_and(|node| node.hardware.is_some())
        });
        scratch.run(&["node", "set", "door", "--audit", "on"]);
        let is_ready =
            |now: &Snapshot| now.nodes[0].upload == Upload::Done && !now.nodes[0].values.is_empty();
        let started = scratch
            .wait_until("the last upload to finish, and samples", is_ready)
            .started
            .unwrap();
        let screen = (round % 4 == 1).then(|| Tmux::start(&scratch, (100, 30), &[]));
        screen
            .iter()
            .for_each(|screen| drop(screen.wait_to_show("hall")));
        let (before, is_killed) = (labels_of_the_hall(&scratch), AtomicBool::new(false));
        let label = |turn: usize| {
            let class = Some(["empty", "occupied"][turn % 2].to_owned());
            Request::Label(Labelling {
                zones: vec!["hall".to_owned()],
                action: Action::Label,
                class,
                when: When::Now,
            })
        };
        let upload = |turn: usize| {
            Request::Upload(UploadOrder::Model {
                nodes: vec!["door".to_owned()],
                model: models[turn / 8 % 2].clone(),
            })
        };

        let (labelled, heard) = thread::scope(|scope| {
            let importer = (round % 4 == 2).then(|| import(&scratch, round));
            let labeller = match &screen {
                Some(screen) => scope.spawn(|| keep_pressing(screen, &is_killed)),
                None => scope.spawn(keep_asking(&scratch, label)),
            };
            let _uploader = (round % 4 == 3).then(|| scope.spawn(keep_asking(&scratch, upload)));
            let longest = if importer.is_some() { 150 } else { 1_200 };
            thread::sleep(Duration::from_millis(random.u64(..longest)));
            let heard = scratch.client().snapshot().unwrap().nodes[0]
                .last_heard
                .unwrap();
            drop((importer, collector));
            screen.iter().for_each(|screen| screen.signal("KILL"));
            is_killed.store(true, Ordering::Relaxed);
            (labeller.join().unwrap(), heard)
        });

        let lab = scratch.lab();
        lab.labels()
            .and(lab.reports(LabTime::ALWAYS))
            .and(lab.models())
            .unwrap();
        assert!(
            labels_of_the_hall(&scratch) >= before + labelled,
            "round {round} lost a label"
        );
        confirmed += labelled;
        let saved = lab.roster.nodes.first().and_then(|node| {
            lab.samples(node, LabTime::ALWAYS)
                .unwrap()
                .times
                .last()
                .copied()
        });
        longest_loss = longest_loss.max(heard - saved.unwrap_or(started).max(started));
        if round % 4 == 2 {
            assert!(import(&scratch, round).child.wait().unwrap().success());
            let lab = scratch.lab();
            assert_eq!(
                lab.samples(
                    lab.roster.node(&format!("log-{round}")).unwrap(),
                    LabTime::ALWAYS
                )
                .unwrap()
                .times
                .len(),
                IMPORTED_ROWS
            );
        }
    }
    assert!(confirmed > 0);
    // A time, so it is for the benchmark to judge.
    println!(
        "kills,confirmed_labels,longest_sample_loss_ms\n{kills},{confirmed},{}",
        longest_loss.0
    );
}
