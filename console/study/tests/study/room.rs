//! An invented room: four days at five minutes a sample.

use jiff::tz::TimeZone;
use tacit_learn::{Kind, Scheme};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Channel, NodeLog, Origin, Recording, Span, ZoneLog};
use tacit_study::{Options, Row, Study};

pub const PERIOD: Length = Length(300_000);
pub const ROWS: usize = 4 * 288;

/// Two visits a day, at hours that depend on `shift`.
pub fn visits(shift: usize) -> Vec<bool> {
    (0..ROWS)
        .map(|row| matches!((row + 288 - shift) % 288, 100..140 | 170..215))
        .collect()
}

pub fn channel(name: &str, values: impl Iterator<Item = f64>) -> Channel {
    Channel {
        name: name.to_owned(),
        values: values.collect(),
        ..Channel::default()
    }
}

/// A node for each zone. Its light shows presence, but for a rare flicker; its other channels are noise.
pub fn recording(zones: &[Vec<bool>]) -> Recording {
    let times: Vec<_> = (0..ROWS as i64)
        .map(|row| LabTime(0) + row * PERIOD)
        .collect();
    let mut random = fastrand::Rng::with_seed(7);
    let mut recording = Recording {
        nodes: Vec::new(),
        zones: Vec::new(),
        time_zone: TimeZone::UTC,
        simulated: true,
    };
    for (number, present) in (1..).zip(zones) {
        let lit = (0..ROWS).map(|row| present[row] != (row % 97 == 50));
        let light = channel(
            "Light",
            lit.map(|lit| f64::from(random.u8(..30)) + if lit { 200.0 } else { 10.0 }),
        );
        let mut noise = |name, base: f64| {
            channel(
                name,
                (0..ROWS).map(|_| base + f64::from(random.u8(..20)) / 10.0),
            )
        };
        let channels = vec![noise("Temp", 20.0), noise("Humidity", 40.0), light];
        let zone = format!("zone {number}");
        let span = |(&start, &present): (&LabTime, &bool)| Span {
            start,
            end: start + PERIOD,
            class: if present { "occupied" } else { "empty" }.into(),
            origin: Origin::Simulated,
        };
        recording.zones.push(ZoneLog {
            name: zone.clone(),
            spans: times.iter().zip(present).map(span).collect(),
        });
        recording.nodes.push(NodeLog {
            name: format!("S{number}"),
            zone: Some(zone),
            times: times.clone(),
            channels,
        });
    }
    recording
}

pub fn quick(schemes: &[Scheme]) -> Options {
    Options {
        models: vec![Kind::Lda],
        schemes: schemes.to_vec(),
        ..Options::default()
    }
}

pub fn study(recording: &Recording, options: &Options) -> Study {
    tacit_study::study(recording, options, &|_| true).unwrap()
}

pub fn result<'a>(study: &'a Study, title: &str) -> &'a Row {
    study
        .results
        .iter()
        .find(|row| row.title() == title)
        .unwrap_or_else(|| panic!("no result is called {title}"))
}
