//! A lab whose truth is a head count: a day and a morning of a lecture hall.

use std::fmt::Write;

use jiff::tz::TimeZone;
use tacit_lab::{BoardEntry, NodeSettings};
use tacit_learn::score::NumberScore;
use tacit_recording::time::{DAY, HOUR, LabTime, MINUTE};
use tacit_recording::{Channel, Mark, NodeLog, Recording, Timeline, ZoneLog};
use tacit_sink::NodeState;

use super::fixture::{NOW, REPORTS_HEADER, START};
use crate::collector::Snapshot;

const NAME: &str = "hall";

/// For each hour from 08:00 on.
const AUDIENCES: [u8; 9] = [3, 24, 26, 0, 12, PRESENT, 35, 9, 2];
pub const PRESENT: u8 = 18;

/// For an hour from then, 24 people are labelled as 4.
pub const MISCOUNTED: LabTime = LabTime(NOW.0 - 4 * HOUR.0);

const FIRST_SAMPLE: LabTime = LabTime(START.0 + DAY.0);

fn people(time: LabTime) -> u8 {
    let lecture = usize::try_from((time - START) % DAY / HOUR - 8).ok();
    lecture
        .and_then(|lecture| AUDIENCES.get(lecture).copied())
        .unwrap_or(0)
}

fn hours() -> impl Iterator<Item = LabTime> {
    LabTime::every(HOUR, FIRST_SAMPLE..NOW.just_after())
}

pub fn recording() -> Recording {
    let times = Vec::from_iter(LabTime::every(MINUTE, FIRST_SAMPLE..NOW.just_after()));
    let channel = |name: &str, unit: &str, reading: fn(f64) -> f64| Channel {
        name: name.to_owned(),
        unit: unit.to_owned(),
        values: times
            .iter()
            .map(|&time| reading(people(time).into()))
            .collect(),
        ..Channel::default()
    };
    let channels = vec![
        channel("co2", "ppm", |people| 420.0 + 25.0 * people),
        channel("light", "lx", |people| 300.0 * people.min(1.0)),
    ];

    let mut labels = Timeline::default();
    for hour in hours().skip(3) {
        let count = if hour == MISCOUNTED { 4 } else { people(hour) };
        labels.paint(hour..hour + HOUR, Mark::answer(&count.to_string()));
    }
    Recording {
        nodes: vec![NodeLog {
            name: "lectern".to_owned(),
            zone: Some(NAME.to_owned()),
            earlier_zones: Vec::new(),
            times,
            channels,
        }],
        zones: vec![ZoneLog {
            name: NAME.to_owned(),
            spans: labels.spans(LabTime::ALWAYS),
            holds_numbers: true,
            empty: None,
        }],
        time_zone: TimeZone::UTC,
        simulated: true,
    }
}

/// The node counts one too few in any audience.
pub fn reports() -> String {
    let mut csv = REPORTS_HEADER.to_owned();
    for hour in hours() {
        let answer = people(hour).saturating_sub(1);
        let time = hour.rfc3339(&TimeZone::UTC);
        writeln!(csv, "{time},{time},1,lectern,{answer},m1,0,0,,change").unwrap();
    }
    csv
}

pub fn enliven(snapshot: &mut Snapshot) {
    let score = Some(NumberScore {
        mae: 0.84,
        within_one: 0.97,
        constant: 0.0,
        constant_mae: 5.2,
        judged: 5 * HOUR,
    });
    let node = &mut snapshot.nodes[0];
    node.entry.board = Some(BoardEntry {
        settings: Some(NodeSettings::new(MINUTE, HOUR)),
        ..BoardEntry::default()
    });
    node.state = NodeState::Auditing;
    node.number_score = score;
    node.last_heard = Some(NOW);
    node.running = Some("m1".to_owned());
    node.running_title = Some("ridge".to_owned());

    let zone = &mut snapshot.zones[0];
    zone.truth = Some(PRESENT.to_string());
    zone.number_score = score;
    zone.truth_since = Some(NOW);
    zone.belief = Some((PRESENT - 1).to_string());
    snapshot.room.number_score = score;
    snapshot.room.truth = Some(PRESENT.into());
    snapshot.room.belief = Some((PRESENT - 1).into());
}
