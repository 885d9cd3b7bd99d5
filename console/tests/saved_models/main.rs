//! `tacit train --save` and `tacit predict`, as a user runs them.

#[path = "../common/mod.rs"]
mod common;
mod files;
mod in_a_lab;
mod labels;
mod other_rooms;
mod zone_files;
#[path = "../../learn/tests/support/zones.rs"]
mod zones;
mod zones_in_a_lab;

use common::{Scratch, words};
use serde_json::Value;

const ROWS_A_DAY: u32 = 144;

/// A row of an office that is in use from nine to five.
#[derive(Clone, Copy)]
struct Row {
    number: u32,
    hour: u32,
    is_in: bool,
    temp: u32,
    light: u32,
}

/// Days of March, with a row every `minutes`. `cells` gives what follows each time.
fn paced_log(
    days: std::ops::Range<u32>,
    minutes: u32,
    headings: &str,
    cells: impl Fn(Row) -> String,
) -> String {
    let mut text = format!("time,{headings}\n");
    for number in 0..days.len() as u32 * 1440 / minutes {
        let minute = number * minutes;
        let (day, hour) = (days.start + minute / 1440, minute / 60 % 24);
        let is_in = (9..17).contains(&hour);
        let row = Row {
            number,
            hour,
            is_in,
            temp: 20 + number * 7 % 5,
            light: 10 + 200 * u32::from(is_in) + number * 13 % 20,
        };
        text += &format!(
            "2026-03-{day:02} {hour:02}:{:02}:00,{}\n",
            minute % 60,
            cells(row)
        );
    }
    text
}

fn log(days: std::ops::Range<u32>, headings: &str, cells: impl Fn(Row) -> String) -> String {
    paced_log(days, 1440 / ROWS_A_DAY, headings, cells)
}

impl Row {
    fn state(self) -> &'static str {
        if self.is_in { "In Use" } else { "Free" }
    }

    fn labelled(self) -> String {
        format!("{},{},{}", self.temp, self.light, self.state())
    }
}

/// The paper's rule on both channels, so that each answer follows from its row alone.
const PLAINLY: &str = "--model lda --scheme on-change --keep-channels";

/// `room.json` has learned four days, and `later.csv` has the next two.
fn trained() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(
        "earlier.csv",
        &log(2..6, "temp (°C),light,state", Row::labelled),
    );
    scratch.write(
        "later.csv",
        &log(6..8, "temp (°C),light,state", Row::labelled),
    );
    scratch.run(&words(&format!(
        "train earlier.csv --label state --save room.json {PLAINLY}"
    )));
    scratch
}

fn predict(scratch: &Scratch, line: &str) -> Value {
    scratch.json(&words(&format!("predict {line}")))
}

fn refusal(scratch: &Scratch, line: &str) -> String {
    scratch.error(&words(line))
}

/// Without its heading.
fn column(csv: &str, position: usize) -> Vec<&str> {
    let rows = csv.lines().skip(1);
    rows.map(|row| row.split(',').nth(position).unwrap())
        .collect()
}
