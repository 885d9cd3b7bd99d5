//! Seeded random logs in random dialects, and random damage to real ones.

use fastrand::Rng;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Dataset, ReadOptions, inspect, read_bytes, sketch_values, write_table};

use crate::{every, with};

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

#[test]
fn any_dialect_gives_back_the_readings_times_and_labels() {
    const FORMATS: [&str; 6] = [
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y/%m/%d %H:%M:%S",
        "%d.%m.%Y %H:%M:%S",
        "%m/%d/%y %I:%M:%S %p",
        "%s",
        "%s000",
    ];
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let (separator, format, missing) = (
            pick(&mut rng, &[",", ";", "\t", " ", ", "]),
            pick(&mut rng, &FORMATS),
            pick(&mut rng, &["NA", "nan", ""]),
        );
        let (missing, mark) = (
            if separator == " " { "NA" } else { missing },
            if separator.contains(',') || rng.bool() {
                "."
            } else {
                ","
            },
        );
        let (start, period) = (
            1_773_400_000 + rng.i64(..500_000).rem_euclid(500_000),
            rng.i64(1..600),
        );
        let times: Vec<LabTime> = (0..rng.i64(2..80))
            .map(|row| LabTime((start + row * period) * 1000))
            .collect();
        let mut reading = |may_miss: bool| {
            if may_miss && rng.u8(..10) == 0 {
                f64::NAN
            } else {
                f64::from(rng.i32(-9999..9999)) / 100.0
            }
        };
        let values: Vec<_> = times
            .iter()
            .map(|_| [reading(false), reading(true)])
            .collect();
        let classes: Vec<_> = times
            .iter()
            .map(|_| pick(&mut rng, &["empty", "busy"]))
            .collect();

        let row = |row: usize| {
            let time = times[row].timestamp().strftime(format).to_string();
            let [a, b] = values[row].map(|it| {
                if it.is_nan() {
                    missing.to_owned()
                } else {
                    it.to_string().replace('.', mark)
                }
            });
            [time, a, b, classes[row].to_owned()].join(separator)
        };
        let mut lines: Vec<_> = (0..times.len()).map(row).collect();
        lines.push(lines[rng.usize(..lines.len())].clone());
        if rng.bool() {
            rng.shuffle(&mut lines);
        }
        lines.insert(
            rng.usize(..lines.len()),
            pick(&mut rng, &["", "# a note"]).to_owned(),
        );
        lines.insert(0, ["time", "a", "b", "label"].join(separator));
        lines.insert(0, pick(&mut rng, &["", "My log"]).to_owned());
        let text = lines.join(pick(&mut rng, &["\n", "\r\n", "\r"]));

        let (recording, _) = with(&text, &ReadOptions::default());
        let node = &recording.nodes[0];
        assert_eq!(node.times, times, "seed {seed}:\n{text}");
        let read: Vec<_> = (0..times.len())
            .map(|row| {
                node.channels
                    .iter()
                    .map(|it| it.values[row])
                    .collect::<Vec<_>>()
            })
            .collect();
        assert_eq!(
            format!("{read:?}"),
            format!("{values:?}"),
            "seed {seed}:\n{text}"
        );
        assert_eq!(
            recording.zones[0]
                .along(&times)
                .map(|span| &*span.unwrap().class)
                .collect::<Vec<_>>(),
            classes,
            "seed {seed}"
        );
    }
}

/// `TACIT_ROUNDS` makes this a longer search.
#[test]
fn damaged_files_never_panic_and_keep_the_recording_whole() {
    const SCRAPS: [&str; 24] = [
        ",",
        ";",
        "\t",
        " ",
        "\n",
        "\"",
        ":",
        "-",
        ".",
        "{",
        "}",
        "[",
        "é",
        "°",
        "\x1b[2J",
        "99999999999999999999",
        "1e308",
        "0",
        "node",
        "label",
        "time",
        "PM",
        " -> ",
        "/",
    ];
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/shapes")).unwrap();
    let mut files: Vec<_> = folder
        .map(|entry| std::fs::read(entry.unwrap().path()).unwrap())
        .collect();
    files.sort();
    for seed in 0..std::env::var("TACIT_ROUNDS").map_or(4000, |rounds| rounds.parse().unwrap()) {
        let mut rng = Rng::with_seed(seed);
        let mut bytes = files[rng.usize(..files.len())].clone();
        for _ in 0..rng.usize(1..12) {
            let (start, other) = (rng.usize(..=bytes.len()), &files[rng.usize(..files.len())]);
            let (end, from) = (
                (start + rng.usize(..8)).min(bytes.len()),
                rng.usize(..other.len()),
            );
            let scrap = if rng.bool() {
                pick(&mut rng, &SCRAPS).as_bytes()
            } else {
                &other[from..other.len().min(from + rng.usize(..40))]
            };
            bytes.splice(start..end, scrap.iter().copied());
        }
        let text = String::from_utf8_lossy(&bytes);
        assert!(
            text.lines()
                .flat_map(sketch_values)
                .all(|it| !it.value.is_infinite())
        );
        let said = match read_bytes(
            &bytes,
            &if rng.bool() {
                every(Length(1000))
            } else {
                ReadOptions::default()
            },
        ) {
            Ok((recording, findings)) => {
                for node in &recording.nodes {
                    assert!(
                        node.times.is_sorted_by(|a, b| a < b),
                        "seed {seed}:\n{text}"
                    );
                    assert!(
                        node.channels
                            .iter()
                            .all(|it| it.values.len() == node.times.len()),
                        "seed {seed}"
                    );
                }
                let dataset =
                    Dataset::unlabelled(&recording, &recording.nodes.iter().collect::<Vec<_>>())
                        .unwrap()
                        .0;
                assert!(
                    dataset
                        .columns
                        .iter()
                        .flat_map(|column| &column.values)
                        .all(|value| value.is_finite()),
                    "seed {seed}"
                );
                write_table(&recording, std::io::sink()).unwrap();
                inspect(&recording, findings).to_string()
            }
            Err(error) => error.to_string(),
        };
        assert!(
            !said.contains(|it: char| it.is_control() && it != '\n'),
            "seed {seed}: {said:?}"
        );
    }
}
