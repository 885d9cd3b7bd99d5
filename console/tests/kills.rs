//! SIGKILL at random moments of collection, labelling, import and upload. `TACIT_KILLS` says how many.

#![cfg(unix)]

mod common;
#[path = "common/tmux.rs"]
mod tmux;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, thread};

use common::{Process, Scratch, wait_for};
use fastrand::Rng;
use jiff::tz::TimeZone;
use tacit::collector::{Client, Labelling, Request, UploadOrder, When};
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
        .filter(|line| line.contains(",hall,") && line.contains(",label,"))
        .count()
}

fn toggle_label(turn: usize) -> Request {
    Request::Label(Labelling {
        zones: vec!["hall".to_owned()],
        action: Action::Label,
        class: Some(["empty", "occupied"][turn % 2].to_owned()),
        when: When::Now,
        by: "lab".to_owned(),
    })
}

fn alternate_uploads(models: &[String; 2], turn: usize) -> Request {
    Request::Upload(UploadOrder::Model {
        nodes: vec!["door".to_owned()],
        model: models[turn / 8 % 2].clone(),
    })
}

/// Asks until the collector is gone, and counts what it confirmed.
fn keep_asking(mut client: Client, request: impl Fn(usize) -> Request) -> usize {
    let mut confirmed = 0;
    while client.request(request(confirmed)).is_ok() {
        confirmed += 1;
        thread::sleep(Duration::from_millis(4));
    }
    confirmed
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

fn imported_node(round: usize) -> String {
    format!("log-{round}")
}

fn import(scratch: &Scratch, round: usize) -> Process {
    let mut text = "time,level\n".to_owned();
    for row in 0..IMPORTED_ROWS {
        let time = LabTime(0) + 20_000 * DAY + row as i64 * 30 * SECOND;
        text += &format!("{},{}.5\n", time.rfc3339(&TimeZone::UTC), row % 7);
    }
    fs::write(scratch.path("log.csv"), text).unwrap();
    scratch.spawn(&["import", "log.csv", "--node-name", &imported_node(round)])
}

/// What goes on besides collecting when the kill comes. Labels are given in every round.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Activity {
    Requests,
    Screen,
    Import,
    Upload,
}

impl Activity {
    fn of_round(round: usize) -> Self {
        [Self::Requests, Self::Screen, Self::Import, Self::Upload][round % 4]
    }
}

/// What the collector had said when it was killed.
struct LastWords {
    confirmed_labels: usize,
    started: LabTime,
    last_heard: LabTime,
}

/// Gives the collector and when it started, once the node streams again.
fn start_collecting(scratch: &Scratch) -> (Process, LabTime) {
    let collector = scratch.collect(&["--serial", "port"]);
    scratch.wait_until("the node", |now| {
        now.nodes
            .first()
            .is_some_and(|node| node.hardware.is_some())
    });
    scratch.run(&["node", "set", "door", "--audit", "on"]);
    let snapshot = scratch.wait_until("the last upload to finish, and samples", |now| {
        now.nodes[0].upload == Upload::Done && !now.nodes[0].values.is_empty()
    });
    (collector, snapshot.started.unwrap())
}

fn collect_and_kill(
    scratch: &Scratch,
    models: &[String; 2],
    round: usize,
    random: &mut Rng,
) -> LastWords {
    let activity = Activity::of_round(round);
    let (collector, started) = start_collecting(scratch);
    let screen = (activity == Activity::Screen).then(|| Tmux::start(scratch, (100, 30), &[]));
    if let Some(screen) = &screen {
        screen.wait_to_show("hall");
    }
    let is_killed = AtomicBool::new(false);
    let labelling_client = scratch.client();

    thread::scope(|scope| {
        let importer = (activity == Activity::Import).then(|| import(scratch, round));
        let labeller = match &screen {
            Some(screen) => scope.spawn(|| keep_pressing(screen, &is_killed)),
            None => scope.spawn(|| keep_asking(labelling_client, toggle_label)),
        };
        if activity == Activity::Upload {
            let client = scratch.client();
            scope.spawn(|| keep_asking(client, |turn| alternate_uploads(models, turn)));
        }
        // An import is over sooner.
        let longest_life_ms = if importer.is_some() { 150 } else { 1_200 };
        thread::sleep(Duration::from_millis(random.u64(..longest_life_ms)));

        let last_heard = scratch.client().snapshot().unwrap().nodes[0].last_heard;
        drop(importer);
        drop(collector);
        if let Some(screen) = &screen {
            screen.signal("KILL");
        }
        is_killed.store(true, Ordering::Relaxed);
        LastWords {
            confirmed_labels: labeller.join().unwrap(),
            started,
            last_heard: last_heard.unwrap(),
        }
    })
}

fn sample_times(scratch: &Scratch, node: &str) -> Vec<LabTime> {
    let lab = scratch.lab();
    let Ok(node) = lab.roster.node(node) else {
        return Vec::new();
    };
    lab.samples(node, LabTime::ALWAYS).unwrap().times
}

#[test]
fn nothing_confirmed_is_lost_and_the_lab_always_opens() {
    let kills = std::env::var("TACIT_KILLS").map_or(8, |count| count.parse().unwrap());
    let scratch = Scratch::new();
    scratch.run(&["init", "--zones", "hall"]);
    let models = store_models(&scratch);
    let _sim = scratch.sim("port", &["--live", "--nodes", "1", "--period", "20ms"]);

    let mut random = Rng::with_seed(8);
    let mut confirmed = 0;
    let mut longest_loss = Length::ZERO;
    for round in 0..kills {
        let labels_before = labels_of_the_hall(&scratch);
        let said = collect_and_kill(&scratch, &models, round, &mut random);

        let lab = scratch.lab();
        lab.labels().unwrap();
        lab.reports(LabTime::ALWAYS).unwrap();
        lab.models().unwrap();
        let saved_labels = labels_of_the_hall(&scratch) - labels_before;
        assert!(
            saved_labels >= said.confirmed_labels,
            "round {round} lost a label"
        );
        confirmed += said.confirmed_labels;

        let saved_until = sample_times(&scratch, "door")
            .into_iter()
            .fold(said.started, LabTime::max);
        longest_loss = longest_loss.max(said.last_heard - saved_until);

        if Activity::of_round(round) == Activity::Import {
            assert!(import(&scratch, round).child.wait().unwrap().success());
            let imported = sample_times(&scratch, &imported_node(round));
            assert_eq!(imported.len(), IMPORTED_ROWS);
        }
    }
    assert!(confirmed > 0);
    // The loss is a time, so it is for the benchmark to judge.
    println!("kills,confirmed_labels,longest_sample_loss_ms");
    println!("{kills},{confirmed},{}", longest_loss.0);
}
