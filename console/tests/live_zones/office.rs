//! An office with three noisy light sensors, and models of it that are made by hand.

use std::ops::Range;

use fastrand::Rng;
use serde_json::json;
use tacit_learn::fusion::Combination;
use tacit_learn::{Kind, Rows, Scheme, fit};
use tacit_protocol::Label;
use tacit_recording::time::Length;
use tacit_recording::{Encoding, ReadOptions, read_bytes};
use tacit_study::model_file::{ModelFile, Reading};

use crate::common::Scratch;
use crate::zones::two_lights_in;

const MINUTES_A_ROW: u32 = 5;

/// Nothing was recorded for so long that every node turns stale.
const GAP_HOURS: Range<u32> = 2..5;
const GAP_DAY: u32 = 3;
pub const LATER_ROWS: usize =
    ((48 - (GAP_HOURS.end - GAP_HOURS.start)) * 60 / MINUTES_A_ROW) as usize;

/// The first day of `later.csv`, which has two.
pub const LATER: &str = "2026-03-03";

/// The noise often takes a lone sensor across the threshold of 100, and at times both.
fn light(random: &mut Rng, is_in_use: bool) -> u32 {
    random.u32(..120) + 80 * u32::from(is_in_use)
}

fn log(days: Range<u32>) -> String {
    let mut random = Rng::with_seed(days.start.into());
    let mut text = "time,a.light,b.light,c.light,state\n".to_owned();
    for day in days {
        for minute in (0..24 * 60).step_by(MINUTES_A_ROW as usize) {
            let (hour, minute) = (minute / 60, minute % 60);
            if day == GAP_DAY && GAP_HOURS.contains(&hour) {
                continue;
            }
            let is_in_use = (9..17).contains(&hour) && hour != 12;
            let [a, b, c] = match (hour, minute) {
                // The same extremes give each sensor the same encoding.
                (0, 0) => [0; 3],
                // Across the gap, no reading moves.
                (1, 55) | (5, 0) => [20; 3],
                (10, 0) => [200; 3],
                _ => [(); 3].map(|()| light(&mut random, is_in_use)),
            };
            let state = if is_in_use { "in use" } else { "free" };
            text += &format!("2026-03-{day:02} {hour:02}:{minute:02}:00,{a},{b},{c},{state}\n");
        }
    }
    text
}

fn sink_model(kind: Kind, members: usize, encoding: Encoding) -> Combination {
    let mut random = Rng::with_seed(0);
    let mut rows = Rows::new(members, 2);
    for is_in_use in [false, true].repeat(100) {
        let lights = (0..members).map(|_| light(&mut random, is_in_use).into());
        let readings = lights.map(|light| encoding.reading(light).into());
        rows.push(readings, Label(is_in_use.into()));
    }
    Combination::Model(fit(kind, &rows))
}

/// `earlier.csv`, `later.csv`, and `room.json` with a model of `a` and `b`. `a` can tell alone.
pub fn office(scheme: Scheme, at_sink: Option<Kind>) -> Scratch {
    let options = ReadOptions {
        labels: vec!["state".to_owned()],
        ..ReadOptions::default()
    };
    let earlier = log(2..3);
    let (recording, _) = read_bytes(earlier.as_bytes(), &options).unwrap();
    let encoding = recording.nodes[0].encoding(0);

    let period = Length::minutes(MINUTES_A_ROW.into());
    let mut model = two_lights_in(encoding, scheme, period);
    model.hold = period;
    if let Some(kind) = at_sink {
        model.model = kind.to_string();
        for decider in &mut model.deciders {
            decider.combination = sink_model(kind, decider.members.len(), encoding);
        }
    }

    let mut file = ModelFile {
        heartbeat_s: 3_600,
        reading: Reading::of(options),
        ..ModelFile::default()
    };
    file.add_zone_model("state", &model, json!({}), false, &recording);

    let scratch = Scratch::new();
    scratch.write("room.json", &file.to_text());
    scratch.write("earlier.csv", &earlier);
    scratch.write("later.csv", &log(3..5));
    scratch
}
