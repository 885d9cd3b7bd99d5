//! A lab for every screen: two days and a morning of four desks.

use std::fmt::Write;
use std::fs;
use std::ops::Range;
use std::path::Path;

use jiff::tz::TimeZone;
use tacit_lab::{BoardEntry, Config, Lab, NodeSettings, import};
use tacit_recording::time::{DAY, HOUR, LabTime, Length, MINUTE, SECOND};
use tacit_recording::{Channel, NodeLog, Origin, Recording, Span, ZoneLog};
use tacit_sink::{NodeState, NodeView, RoomView, Score, Traffic, Upload};

use crate::collector::{Collector, LinkView, Request, Snapshot};

/// Monday 2 March 2026.
pub const START: LabTime = LabTime(1_772_409_600_000);
pub const NOW: LabTime = hours_in(2 * 24 + 13);

/// The door was occupied then, and is labelled empty.
pub const MISLABELLED: Range<LabTime> = hours_in(24 + 14)..hours_in(24 + 15);

/// Nobody labelled the first day until then.
pub const FIRST_LABEL: LabTime = hours_in(13);

pub const REPORTS_HEADER: &str = "time,heard,node,name,class,model,streamed,lost,detail,event\n";

const PERIOD: Length = MINUTE;

const SCORE: Score = Score {
    accuracy: 0.987,
    macro_f1: Some(0.981),
    constant_accuracy: 0.612,
    constant_f1: Some(0.380),
    judged: Length::hours(5),
};

const DESKS: [Desk; 4] = [
    Desk::new("door", 0, NodeState::Auditing),
    Desk::new("middle", 1, NodeState::Quiet),
    Desk::new("window", 2, NodeState::Streaming),
    Desk::new("corner", 3, NodeState::Quiet),
];

const SENSORS: [Sensor; 3] = [
    Sensor {
        name: "temperature",
        unit: "°C",
        when_empty: 21.0,
        rise: 2.0,
        lag_samples: 40.0,
    },
    Sensor {
        name: "humidity",
        unit: "%",
        when_empty: 42.0,
        rise: 5.0,
        lag_samples: 90.0,
    },
    Sensor {
        name: "light",
        unit: "lx",
        when_empty: 5.0,
        rise: 180.0,
        lag_samples: 1.0,
    },
];

const fn hours_in(hours: i64) -> LabTime {
    LabTime(START.0 + Length::hours(hours).0)
}

/// A zone, and the node of the same name in it.
struct Desk {
    name: &'static str,
    position: i64,
    state: NodeState,
}

struct Sensor {
    name: &'static str,
    unit: &'static str,
    when_empty: f64,
    rise: f64,
    lag_samples: f64,
}

impl Desk {
    const fn new(name: &'static str, position: i64, state: NodeState) -> Self {
        Self {
            name,
            position,
            state,
        }
    }

    /// Each comes half an hour after the one before, stays nine hours, and takes two breaks.
    fn is_occupied(&self, time: LabTime) -> bool {
        let arrival = 8 * HOUR + self.position * 30 * MINUTE;
        let since_arrival = (time - START) % DAY - arrival;
        let is_on_break = since_arrival % (4 * HOUR) >= 200 * MINUTE;
        (Length::ZERO..9 * HOUR).contains(&since_arrival) && !is_on_break
    }

    fn class(&self, time: LabTime) -> &'static str {
        if self.is_occupied(time) {
            "occupied"
        } else {
            "empty"
        }
    }

    fn label(&self, time: LabTime) -> &'static str {
        if self.name == "door" && MISLABELLED.contains(&time) {
            "empty"
        } else {
            self.class(time)
        }
    }

    fn samples(&self) -> NodeLog {
        let times = sample_times(START);
        let channels = SENSORS.iter().map(|sensor| self.channel(sensor, &times));
        NodeLog {
            name: self.name.to_owned(),
            zone: Some(self.name.to_owned()),
            earlier_zones: Vec::new(),
            channels: channels.collect(),
            times,
        }
    }

    fn channel(&self, sensor: &Sensor, times: &[LabTime]) -> Channel {
        let mut values = Vec::new();
        let mut level = 0.0;
        for &time in times {
            let target = if self.is_occupied(time) { 1.0 } else { 0.0 };
            level += (target - level) / sensor.lag_samples;
            let value = sensor.when_empty + sensor.rise * level;
            values.push((value * 100.0).round() / 100.0);
        }
        Channel {
            name: sensor.name.to_owned(),
            unit: sensor.unit.to_owned(),
            values,
            encoding: None,
            simulated: true,
            ..Channel::default()
        }
    }

    fn labels(&self) -> ZoneLog {
        let times = sample_times(FIRST_LABEL);
        let runs = times.chunk_by(|&a, &b| self.label(a) == self.label(b));
        let spans = runs.map(|run| Span {
            start: run[0],
            end: run[run.len() - 1] + PERIOD,
            class: self.label(run[0]).into(),
            origin: Origin::Simulated,
        });
        ZoneLog {
            name: self.name.to_owned(),
            spans: spans.collect(),
            holds_numbers: false,
            empty: None,
        }
    }

    fn enliven(&self, node: &mut NodeView) {
        node.entry.board = Some(BoardEntry {
            settings: Some(NodeSettings::new(PERIOD, HOUR)),
            ..BoardEntry::default()
        });
        node.state = self.state;
        node.last_heard = Some(NOW - self.position * 20 * SECOND);
        node.link = Some(0);
        node.hardware = Some("ATmega328P".to_owned());
        node.traffic = Traffic {
            sampled: 300,
            changes: 4,
            heartbeats: 3,
            ..Traffic::default()
        };
        if self.state == NodeState::Streaming {
            node.running = None;
            node.running_title = None;
            node.score = None;
        } else {
            node.running = Some("m1".to_owned());
            node.running_title = Some("svm, settled".to_owned());
            node.score = Some(SCORE);
        }
    }
}

fn sample_times(start: LabTime) -> Vec<LabTime> {
    LabTime::every(PERIOD, start..NOW.just_after()).collect()
}

pub fn empty_lab(folder: &Path) -> Collector {
    let config = Config {
        name: "office".to_owned(),
        time_zone: TimeZone::UTC,
        ..Config::default()
    };
    Lab::create(folder, config).unwrap();
    Collector::open(folder).unwrap()
}

/// Imports the desks, and writes the changes that they would have reported.
pub fn fill(collector: &mut Collector) {
    let recording = Recording {
        nodes: DESKS.iter().map(Desk::samples).collect(),
        zones: DESKS.iter().map(Desk::labels).collect(),
        time_zone: TimeZone::UTC,
        simulated: true,
    };
    bring_in(collector, &recording, &reports());
}

pub fn bring_in(collector: &mut Collector, recording: &Recording, reports: &str) {
    let (staged, _files) = import::stage(collector.lab(), recording).unwrap();
    collector.answer(Request::Import(staged)).unwrap();

    let folder = collector.lab().folder().join("reports");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("2026-03-04.csv"), reports).unwrap();
}

/// From the second day on.
fn reports() -> String {
    let mut csv = REPORTS_HEADER.to_owned();
    let start = START + DAY;
    for time in LabTime::every(PERIOD, start..NOW) {
        for desk in &DESKS {
            let class = desk.class(time);
            if time == start || class != desk.class(time - PERIOD) {
                let time = time.rfc3339(&TimeZone::UTC);
                let number = desk.position + 1;
                let name = desk.name;
                writeln!(csv, "{time},{time},{number},{name},{class},m1,0,0,,change").unwrap();
            }
        }
    }
    csv
}

/// Makes it the snapshot of a running collector, whose nodes are each in another situation.
pub fn enliven(snapshot: &mut Snapshot, lab: &Lab) {
    start_collecting(snapshot, lab);
    snapshot.room = RoomView {
        truth: Some(3),
        belief: Some(3),
        score: Some(SCORE),
        number_score: None,
    };

    for (desk, node) in DESKS.iter().zip(&mut snapshot.nodes) {
        desk.enliven(node);
    }
    snapshot.nodes[0].traffic.audited = 300;
    snapshot.nodes[3].upload = Upload::Waiting {
        expected: Some(NOW + 40 * MINUTE),
    };

    for (desk, zone) in DESKS.iter().zip(&mut snapshot.zones) {
        zone.truth = Some(desk.class(NOW).to_owned());
        zone.truth_since = Some(NOW - 10 * MINUTE);
        zone.belief = zone.truth.clone();
        zone.score = Some(SCORE);
    }
}

pub fn start_collecting(snapshot: &mut Snapshot, lab: &Lab) {
    snapshot.started = Some(NOW - 5 * HOUR);
    snapshot.process = Some(1);
    snapshot.links = vec![LinkView {
        name: "/dev/ttyUSB0".to_owned(),
        is_up: true,
        received: 1_204,
        ..LinkView::default()
    }];
    snapshot.recent = lab.reports(LabTime::ALWAYS).unwrap();
    snapshot.recent.reverse();
}
