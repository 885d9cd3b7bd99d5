//! A simulated day of one node, in which sensors fail, samples stop and the power is cut.

use fastrand::Rng;
use jiff::tz::TimeZone;
use tacit_learn::{Input, SavedModel, Scheme};
use tacit_node::SHORT_PAUSE_MS;
use tacit_protocol::{GAP_PERIODS, MISSING, Scale};
use tacit_recording::NamedValue;
use tacit_recording::time::{DAY, HOUR, LabTime, Length};
use tacit_recording::{Channel, Encoding, Mark, NodeLog, Origin, Recording, Timeline, ZoneLog};

pub const PERIOD: Length = Length::seconds(30);
pub const CLASSES: [&str; 2] = ["empty", "occupied"];
pub const CHANNELS: [&str; 2] = ["light", "sound"];

/// The most periods between two complete samples that a lasting average survives.
pub const SHORT_PAUSE: i64 = SHORT_PAUSE_MS as i64 / PERIOD.0;

const ROWS: usize = 700;
const ZONE: &str = "desk";

/// How a row follows the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Follows {
    OnTime,
    /// The node kept its memory, and took no samples.
    AfterGap,
    /// It is long, since a recording cannot tell a short one from a gap.
    AfterPowerCut,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub time: LabTime,
    pub follows: Follows,
    pub class: usize,
    pub readings: [i16; 2],
}

impl Row {
    /// As a device without our firmware would publish them.
    pub fn values(&self) -> Vec<NamedValue> {
        let value = |channel: usize| encoding(channel).value(self.readings[channel]);
        let names = CHANNELS.iter().enumerate();
        names
            .map(|(channel, &name)| NamedValue {
                name: name.to_owned(),
                unit: String::new(),
                value: value(channel),
            })
            .collect()
    }
}

pub fn encoding(channel: usize) -> Encoding {
    let whole_units = Scale {
        step: 1,
        exponent: 0,
        offset: 0,
    };
    Encoding::new(channel as u8 + 1, whole_units)
}

/// Berlin's, which has daylight saving.
pub fn time_zone() -> TimeZone {
    TimeZone::get("Europe/Berlin").unwrap()
}

/// The classes overlap, so that a model's memory of the last samples changes its answers.
fn readings(class: usize, random: &mut Rng) -> [i16; 2] {
    let level = 100 + 40 * class as i16;
    [level, level / 2].map(|level| level + random.i16(-35..=35) + random.i16(-20..=20))
}

/// It starts at 22:00 on a Thursday, so that a lab keeps it in several files.
pub fn rows(seed: u64) -> Vec<Row> {
    let mut random = Rng::with_seed(seed);
    let mut time = LabTime(0) + 20_000 * DAY - 4 * HOUR;
    let mut class = 0;
    let mut misses_left = 0;
    let mut rows = Vec::new();
    for row in 0..ROWS {
        let (follows, periods) = match random.u8(..240) {
            0..4 => (
                Follows::AfterGap,
                i64::from(GAP_PERIODS) + random.i64(1..10),
            ),
            4 => (Follows::AfterGap, SHORT_PAUSE + random.i64(-2..=2)),
            5 => (Follows::AfterPowerCut, SHORT_PAUSE + random.i64(1..10)),
            _ => (Follows::OnTime, 1),
        };
        time += periods * PERIOD;
        if random.u8(..35) == 0 {
            class = 1 - class;
        }
        // A foreign device has a channel only from its first reading.
        if row > 0 && misses_left == 0 && random.u8(..15) == 0 {
            misses_left = random.choice([1, 1, 1, 2, 3, 4, 7]).unwrap();
        }
        let mut readings = readings(class, &mut random);
        if misses_left > 0 {
            misses_left -= 1;
            let failed = random.choice([0..1, 1..2, 0..2]).unwrap();
            readings[failed].fill(MISSING);
        }
        rows.push(Row {
            time,
            follows,
            class,
            readings,
        });
    }
    rows
}

/// One row in each period, from runs of equal readings.
pub fn steady_rows(runs: &[(usize, [i16; 2])]) -> Vec<Row> {
    let readings = runs
        .iter()
        .flat_map(|&(count, readings)| vec![readings; count]);
    let row = |(readings, index): (_, i64)| Row {
        time: LabTime(0) + 20_000 * DAY + index * PERIOD,
        follows: Follows::OnTime,
        class: 0,
        readings,
    };
    readings.zip(0..).map(row).collect()
}

/// A settled `program` for the story's node.
pub fn saved_model(kind: &str, program: Vec<u8>, probes: Vec<Vec<i16>>) -> SavedModel {
    let input = |(position, name): (usize, &str)| Input {
        holds: None,
        name: name.to_owned(),
        unit: String::new(),
        encoding: encoding(position),
    };
    SavedModel {
        scheme: Scheme::Settled,
        model: kind.to_owned(),
        classes: CLASSES.map(str::to_owned).into(),
        number: None,
        period: PERIOD,
        program,
        inputs: CHANNELS.into_iter().enumerate().map(input).collect(),
        probes,
    }
}

pub fn recording(rows: &[Row]) -> Recording {
    let channel = |(position, &name): (usize, &&str)| Channel {
        name: name.to_owned(),
        unit: String::new(),
        values: rows
            .iter()
            .map(|row| row.values()[position].value)
            .collect(),
        encoding: Some(encoding(position)),
        ..Channel::default()
    };
    let mut labels = Timeline::default();
    for row in rows {
        let mark = Mark::Class(CLASSES[row.class].into(), Origin::Simulated);
        labels.paint(row.time..row.time + PERIOD, mark);
    }
    Recording {
        nodes: vec![NodeLog {
            name: "node".to_owned(),
            zone: Some(ZONE.to_owned()),
            earlier_zones: Vec::new(),
            times: rows.iter().map(|row| row.time).collect(),
            channels: CHANNELS.iter().enumerate().map(channel).collect(),
        }],
        zones: vec![ZoneLog {
            name: ZONE.to_owned(),
            spans: labels.spans(LabTime::ALWAYS),
            holds_numbers: false,
            empty: None,
        }],
        time_zone: time_zone(),
        simulated: true,
    }
}
