//! The public office, as if its lamp had been changed after the first week.

use std::fmt::Write;

use tacit_recording::ReadOptions;
use tacit_recording::time::{DAY, HOUR};

use crate::common::{Scratch, assert_contains, public_data};
use crate::story::Story;

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn a_dozen_answers_mend_the_office_after_its_light_falls_to_two_fifths() {
    let scratch = Scratch::new();
    let read = |file: &str| {
        let path = public_data().join("office-occupancy").join(file);
        let options = ReadOptions {
            features: ["Temperature", "Humidity", "Light"]
                .map(str::to_owned)
                .into(),
            ..ReadOptions::default()
        };
        tacit_recording::read(&[path], &options).unwrap().0
    };
    let [first, second] = ["datatraining.txt", "datatest2.txt"].map(read);

    // Somebody comes to answer on the second evening.
    let asked_at = second.nodes[0].times[0] + DAY + 4 * HOUR;
    let header = "time,Temperature,Humidity,Light,Occupancy\n";
    let mut files = [header; 3].map(str::to_owned);
    for (week, lamp) in [(&first, 1.0), (&second, 0.4)] {
        let log = &week.nodes[0];
        for (row, &time) in log.times.iter().enumerate() {
            let [temperature, humidity, light] =
                [0, 1, 2].map(|channel| log.channels[channel].values[row]);
            let (file, label) = match &*week.zones[0].at(time).unwrap().class {
                label if lamp == 1.0 => (0, label),
                _ if time < asked_at => (1, ""),
                label => (2, label),
            };
            let time = time.timestamp();
            writeln!(
                files[file],
                "{time},{temperature},{humidity},{},{label}",
                light * lamp
            )
            .unwrap();
        }
    }
    for (name, text) in ["earlier.csv", "later.csv", "to-come.csv"]
        .iter()
        .zip(files)
    {
        scratch.write(name, &text);
    }

    let story = Story::play(scratch, "Occupancy", "");
    let f1_to_come = || {
        story.json("predict current to-come.csv")["macro_f1"]
            .as_f64()
            .unwrap()
    };
    let before = f1_to_come();
    story.answer_a_dozen(|time| &second.zones[0].at(time).unwrap().class);
    assert_contains(&story.run("retrain"), "is better than the running one");
    assert_contains(&story.run("upload"), "verified");
    let after = f1_to_come();
    println!("F1 on the days to come: {before:.3} before, {after:.3} after");
    assert!(before < 0.6 && after > 0.95);
}
