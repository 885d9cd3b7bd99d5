//! Fixed data for every screen: two days and a morning of four desks.

use std::fmt::Write;
use std::ops::Range;
use std::path::Path;

use jiff::tz::TimeZone;
use tacit_lab::{BoardEntry, Config, Lab, NodeSettings, import};
use tacit_learn::Scheme;
use tacit_learn::score::Confusion;
use tacit_protocol::Label;
use tacit_recording::time::{DAY, HOUR, LabTime, Length, MINUTE, SECOND};
use tacit_recording::{Channel, NodeLog, Origin, Recording, Span, ZoneLog};
use tacit_sink::{NodeState, RoomView, Score, Traffic, Upload};
use tacit_study::Cost;

use crate::collector::{Collector, LinkView, Request, Snapshot};
use crate::ui::screens::{Figures, NodeResults, StudyOutcome};

/// Monday 2 March 2026.
pub const START: LabTime = LabTime(1_772_409_600_000);
pub const NOW: LabTime = hours_in(2 * 24 + 13);
const PERIOD: Length = MINUTE;
const DESKS: [&str; 4] = ["door", "middle", "window", "corner"];

/// The door was occupied then, and is labelled empty.
pub const MISLABELLED: Range<LabTime> = hours_in(24 + 14)..hours_in(24 + 15);

/// Nobody labelled the first day until then.
pub const FIRST_LABEL: LabTime = hours_in(13);
const fn hours_in(hours: i64) -> LabTime {
    LabTime(START.0 + Length::hours(hours).0)
}

fn is_occupied(desk: usize, time: LabTime) -> bool {
    let since_arrival = (time - START) % DAY - 8 * HOUR - desk as i64 * 30 * MINUTE;
    (Length::ZERO..9 * HOUR).contains(&since_arrival) && since_arrival % (4 * HOUR) < 200 * MINUTE
}

fn class(is_occupied: bool) -> &'static str {
    if is_occupied { "occupied" } else { "empty" }
}

fn desk(desk: usize) -> (NodeLog, ZoneLog) {
    let times: Vec<_> = LabTime::every(PERIOD, START..NOW.just_after()).collect();
    let lagging = |base: f64, rise: f64, lag: f64| {
        let shares = times.iter().scan(0.0, |share, &time| {
            *share += (f64::from(is_occupied(desk, time)) - *share) / lag;
            Some(*share)
        });
        shares
            .map(|share| ((base + rise * share) * 100.0).round() / 100.0)
            .collect()
    };
    let channels = [
        ("temperature", "°C", 21.0, 2.0, 40.0),
        ("humidity", "%", 42.0, 5.0, 90.0),
        ("light", "lx", 5.0, 180.0, 1.0),
    ];
    let channels = channels.map(|(name, unit, base, rise, lag)| Channel {
        name: name.to_owned(),
        unit: unit.to_owned(),
        values: lagging(base, rise, lag),
        encoding: None,
    });
    let label = |time| is_occupied(desk, time) && !(desk == 0 && MISLABELLED.contains(&time));
    let labelled = &times[times.partition_point(|&time| time < FIRST_LABEL)..];
    let spans = labelled
        .chunk_by(|&a, &b| label(a) == label(b))
        .map(|run| Span {
            start: run[0],
            end: run[run.len() - 1] + PERIOD,
            class: class(label(run[0])).into(),
            origin: Origin::Simulated,
        });
    let (name, spans) = (DESKS[desk].to_owned(), spans.collect());
    (
        NodeLog {
            name: name.clone(),
            zone: Some(name.clone()),
            times,
            channels: channels.to_vec(),
        },
        ZoneLog { name, spans },
    )
}

pub fn empty_lab(folder: &Path) -> Collector {
    Lab::create(
        folder,
        Config {
            name: "office".to_owned(),
            time_zone: TimeZone::UTC,
            ..Config::default()
        },
    )
    .unwrap();
    Collector::open(folder).unwrap()
}

/// Imports the desks, and writes the changes that they would have reported.
pub fn fill(collector: &mut Collector) {
    let (nodes, zones): (Vec<_>, _) = (0..DESKS.len()).map(desk).unzip();
    let mut reports = "time,heard,node,name,class,model,streamed,lost,detail,event\n".to_owned();
    for time in LabTime::every(PERIOD, START + DAY..NOW) {
        for (desk, name) in DESKS.iter().enumerate() {
            if time == START + DAY || is_occupied(desk, time) != is_occupied(desk, time - PERIOD) {
                let (class, time) = (
                    class(is_occupied(desk, time)),
                    time.rfc3339(&TimeZone::UTC).to_string(),
                );
                writeln!(
                    reports,
                    "{time},{time},{},{name},{class},m1,0,0,,change",
                    desk + 1
                )
                .unwrap();
            }
        }
    }
    let recording = Recording {
        nodes,
        zones,
        time_zone: TimeZone::UTC,
        simulated: true,
    };
    let (staged, _files) = import::stage(collector.lab(), &recording).unwrap();
    collector.answer(Request::Import(staged)).unwrap();
    let folder = collector.lab().folder().join("reports");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("2026-03-04.csv"), reports).unwrap();
}

/// Makes it the snapshot of a collector whose nodes are in four different states.
pub fn enliven(snapshot: &mut Snapshot, lab: &Lab) {
    let score = Some(Score {
        accuracy: 0.987,
        macro_f1: 0.981,
        judged: 5 * HOUR,
    });
    (snapshot.now, snapshot.started, snapshot.process) = (NOW, Some(NOW - 5 * HOUR), Some(1));
    snapshot.links = vec![LinkView {
        name: "/dev/ttyUSB0".to_owned(),
        is_up: true,
        received: 1_204,
        ..LinkView::default()
    }];
    snapshot.recent = lab
        .reports(LabTime::ALWAYS)
        .unwrap()
        .into_iter()
        .rev()
        .collect();
    snapshot.room = RoomView {
        truth: Some(3),
        belief: Some(3),
        score,
    };
    let states = [
        NodeState::Auditing,
        NodeState::Quiet,
        NodeState::Streaming,
        NodeState::Quiet,
    ];
    for (desk, node) in snapshot.nodes.iter_mut().enumerate() {
        let (settings, has_model) = (
            NodeSettings::new(PERIOD, HOUR),
            states[desk] != NodeState::Streaming,
        );
        node.entry.board = Some(BoardEntry {
            settings: Some(settings),
            ..BoardEntry::default()
        });
        (node.state, node.last_heard, node.link) =
            (states[desk], Some(NOW - desk as i64 * 20 * SECOND), Some(0));
        node.hardware = Some("ATmega328P".to_owned());
        node.traffic = Traffic {
            sampled: 300,
            changes: 4,
            heartbeats: 3,
            ..Traffic::default()
        };
        (node.running, node.running_title) = has_model
            .then(|| ("m1".to_owned(), "svm, settled".to_owned()))
            .unzip();
        node.score = score.filter(|_| has_model);
    }
    snapshot.nodes[0].traffic.audited = 300;
    snapshot.nodes[3].upload = Upload::Waiting {
        expected: Some(NOW + 40 * MINUTE),
    };
    for (desk, zone) in snapshot.zones.iter_mut().enumerate() {
        zone.truth = Some(class(is_occupied(desk, NOW)).to_owned());
        (zone.truth_since, zone.belief, zone.score) =
            (Some(NOW - 10 * MINUTE), zone.truth.clone(), score);
    }
}

fn figures(title: &str, scheme: Scheme, packets: usize, errors: u64) -> Figures {
    let mut confusion = Confusion::new(2);
    [
        (0, 0, 2_000 - errors),
        (0, 1, errors),
        (1, 0, errors / 2),
        (1, 1, 880 - errors / 2),
    ]
    .into_iter()
    .for_each(|(truth, given, rows)| confusion.add(Label(truth), Label(given), rows));
    let mut traffic = tacit_study::Traffic::default();
    traffic.packets = packets;
    let score = tacit_study::Score {
        accuracy: confusion.accuracy(),
        macro_f1: confusion.macro_f1(),
        macro_f1_by_day: Some(confusion.macro_f1() - 0.004),
        accuracy_by_day: None,
        events: 16,
        missed_events: errors as usize / 100,
        false_changes: 2,
        median_delay_s: Some(60.0),
        worst_delay_s: Some(300.0),
        confusion,
    };
    let cost = Cost {
        traffic,
        packets_with_heartbeats: packets + 50,
        packets_with_acknowledgements: 2 * packets + 100,
        ideal_packets: 16,
        model_bytes: 28 + 9 * title.len(),
        fits: vec!["atmega328p".into(), "esp32-c3".into()],
        battery_days: 570.0,
        current_ua: 88.0,
    };
    let (title, reads) = (title.to_owned(), "all 3".to_owned());
    let is_recommended = errors == 20;
    Figures {
        title,
        scheme,
        reads,
        behaviour: None,
        score: Some(score),
        cost,
        is_recommended,
        is_best_trade_off: false,
    }
}

pub fn node_results() -> NodeResults {
    let models = [
        ("lda", 22, 64),
        ("gnb", 30, 210),
        ("svm", 18, 20),
        ("tree", 26, 44),
    ];
    NodeResults {
        classes: [false, true].map(|it| class(it).to_owned()).to_vec(),
        rows: 2_880,
        figures: models.map(|(model, packets, errors)| figures(model, Scheme::Settled, packets, errors)).to_vec(),
        selected: 2,
        sentence: "Run svm, settled, on temperature, humidity and light: its F1 on days left out is 0.984, the best."
            .to_owned(),
        notes: vec!["3 rows lacked a reading and were left out.".to_owned()],
        ..NodeResults::default()
    }
}

pub fn study_outcome() -> StudyOutcome {
    let results = [
        figures("settled lda", Scheme::Settled, 60, 90),
        figures("settled svm", Scheme::Settled, 75, 20),
        figures("full forest", Scheme::Full, 11_520, 8),
        figures("on-change svm", Scheme::OnChange, 310, 50),
        figures("shewhart 2 tree", Scheme::Shewhart, 1_400, 120),
        figures("shewhart 4 gnb", Scheme::Shewhart, 120, 900),
    ];
    let marked = |(index, figures)| {
        (
            index,
            Figures {
                is_best_trade_off: index < 3,
                ..figures
            },
        )
    };
    let NodeResults {
        classes,
        sentence,
        notes,
        ..
    } = node_results();
    let results = results.into_iter().enumerate().map(marked).collect();
    StudyOutcome {
        results,
        selected: 1,
        classes,
        summary: String::new(),
        sentence,
        notes,
    }
}
