//! Seeded random logs in random dialects, and random damage to real ones.

use std::{env, fs, io};

use fastrand::Rng;
use tacit_recording::time::{LabTime, Length, SECOND};
use tacit_recording::{
    Dataset, Decoder, Device, Heard, Listener, ReadOptions, Recording, inspect, read_bytes,
    write_table,
};

use crate::support::*;

const TIME_FORMATS: [&str; 6] = [
    "%Y-%m-%dT%H:%M:%SZ",
    "%Y/%m/%d %H:%M:%S",
    "%d.%m.%Y %H:%M:%S",
    "%m/%d/%y %I:%M:%S %p",
    "%s",
    "%s000",
];

#[rustfmt::skip]
const SCRAPS: [&str; 24] = [
    ",", ";", "\t", " ", "\n", "\"", ":", "-", ".", "{", "}", "[", "é", "°", "\x1b[2J",
    "99999999999999999999", "1e308", "0", "node", "label", "time", "PM", " -> ", "/",
];

fn pick<T: Copy>(random: &mut Rng, items: &[T]) -> T {
    items[random.usize(..items.len())]
}

struct Dialect {
    separator: &'static str,
    time_format: &'static str,
    missing: &'static str,
    decimal_mark: &'static str,
}

impl Dialect {
    fn random(random: &mut Rng) -> Self {
        let separator = pick(random, &[",", ";", "\t", " ", ", "]);
        let time_format = pick(random, &TIME_FORMATS);
        let missing = pick(random, &["NA", "nan", ""]);
        let has_points = separator.contains(',') || random.bool();
        Self {
            separator,
            time_format,
            missing: if separator == " " { "NA" } else { missing },
            decimal_mark: if has_points { "." } else { "," },
        }
    }

    fn cell(&self, reading: f64) -> String {
        if reading.is_nan() {
            return self.missing.to_owned();
        }
        reading.to_string().replace('.', self.decimal_mark)
    }
}

struct Log {
    times: Vec<LabTime>,
    whole_channel: Vec<f64>,
    patchy_channel: Vec<f64>,
    classes: Vec<&'static str>,
}

impl Log {
    fn random(random: &mut Rng) -> Self {
        let delay = Length::seconds(random.i64(..500_000).rem_euclid(500_000));
        let start = LabTime::UNIX_EPOCH + Length::seconds(1_773_400_000) + delay;
        let period = Length::seconds(random.i64(1..600));
        let rows = 0..random.i64(2..80);

        let reading = |random: &mut Rng| f64::from(random.i32(-9999..9999)) / 100.0;
        let mut whole_channel = Vec::new();
        let mut patchy_channel = Vec::new();
        for _ in rows.clone() {
            whole_channel.push(reading(random));
            let is_missing = random.u8(..10) == 0;
            patchy_channel.push(if is_missing {
                f64::NAN
            } else {
                reading(random)
            });
        }
        Self {
            times: rows.clone().map(|row| start + row * period).collect(),
            whole_channel,
            patchy_channel,
            classes: rows.map(|_| pick(random, &["empty", "busy"])).collect(),
        }
    }

    fn line(&self, row: usize, dialect: &Dialect) -> String {
        let time = self.times[row].timestamp().strftime(dialect.time_format);
        let cells = [
            time.to_string(),
            dialect.cell(self.whole_channel[row]),
            dialect.cell(self.patchy_channel[row]),
            self.classes[row].to_owned(),
        ];
        cells.join(dialect.separator)
    }

    /// With one row repeated, and perhaps shuffled, a comment and a title.
    fn untidy_text(&self, dialect: &Dialect, random: &mut Rng) -> String {
        let rows = 0..self.times.len();
        let mut lines: Vec<_> = rows.map(|row| self.line(row, dialect)).collect();
        lines.push(lines[random.usize(..lines.len())].clone());
        if random.bool() {
            random.shuffle(&mut lines);
        }
        let position = random.usize(..lines.len());
        lines.insert(position, pick(random, &["", "# a note"]).to_owned());
        lines.insert(0, ["time", "a", "b", "label"].join(dialect.separator));
        lines.insert(0, pick(random, &["", "My log"]).to_owned());
        lines.join(pick(random, &["\n", "\r\n", "\r"]))
    }
}

#[test]
fn any_dialect_gives_back_the_readings_times_and_labels() {
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let dialect = Dialect::random(&mut random);
        let log = Log::random(&mut random);
        let text = log.untidy_text(&dialect, &mut random);

        let recording = load(&text);
        let node = &recording.nodes[0];
        assert_eq!(node.times, log.times, "seed {seed}:\n{text}");

        // As text, NaN equals itself.
        let channels: Vec<_> = node
            .channels
            .iter()
            .map(|channel| &channel.values)
            .collect();
        let expected = [&log.whole_channel, &log.patchy_channel];
        assert_eq!(
            format!("{channels:?}"),
            format!("{expected:?}"),
            "seed {seed}:\n{text}"
        );

        let spans = recording.zones[0].along(&log.times);
        let classes: Vec<_> = spans.map(|span| &*span.unwrap().class).collect();
        assert_eq!(classes, log.classes, "seed {seed}");
    }
}

/// One of `files`, with a few pieces replaced by scraps or by pieces of the others.
fn damaged(files: &[Vec<u8>], random: &mut Rng) -> Vec<u8> {
    let mut bytes = files[random.usize(..files.len())].clone();
    for _ in 0..random.usize(1..12) {
        let start = random.usize(..=bytes.len());
        let donor = &files[random.usize(..files.len())];
        let end = bytes.len().min(start + random.usize(..8));
        let donated = &donor[random.usize(..donor.len())..];
        let scrap = if random.bool() {
            pick(random, &SCRAPS).as_bytes()
        } else {
            &donated[..donated.len().min(random.usize(..40))]
        };
        bytes.splice(start..end, scrap.iter().copied());
    }
    bytes
}

fn assert_well_formed(recording: &Recording, seed: u64) {
    for node in &recording.nodes {
        assert!(node.times.is_sorted(), "seed {seed}");
        for channel in &node.channels {
            assert_eq!(channel.values.len(), node.times.len(), "seed {seed}");
        }
    }

    let (mut dataset, _) = Dataset::unlabelled(recording, &all_nodes(recording)).unwrap();
    dataset.drop_incomplete_rows();
    for row in 0..dataset.times.len() {
        assert!(dataset.values(row).all(f64::is_finite), "seed {seed}");
    }
}

fn assert_heard_whole(text: &str, seed: u64) {
    let mut listener = Listener::new(Decoder::default());
    let now = LabTime(1_800_000_000_000);
    for line in text.lines() {
        let (topic, payload) = line.split_once(' ').unwrap_or(("", line));
        let on_port = listener.hear_line(&Device::new("port", "port"), line, now);
        for heard in [on_port, listener.hear_payload(topic, payload, false, now)] {
            let Heard::Samples(samples) = heard else {
                continue;
            };
            for sample in samples {
                assert!(sample.own_time.is_none_or(|time| time < now), "seed {seed}");
                assert!(
                    sample
                        .values
                        .iter()
                        .all(|reading| !reading.value.is_infinite()),
                    "seed {seed}"
                );
            }
        }
    }
}

/// `TACIT_ROUNDS` makes this a longer search.
#[test]
fn damaged_files_never_panic_and_keep_the_recording_whole() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/shapes")).unwrap();
    let mut files: Vec<_> = folder
        .map(|entry| fs::read(entry.unwrap().path()).unwrap())
        .collect();
    files.sort();

    let rounds = env::var("TACIT_ROUNDS").map_or(4000, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        let mut random = Rng::with_seed(seed);
        let bytes = damaged(&files, &mut random);
        assert_heard_whole(&String::from_utf8_lossy(&bytes), seed);

        let options = ReadOptions {
            period: random.bool().then_some(SECOND),
            ..ReadOptions::default()
        };
        let report = match read_bytes(&bytes, &options) {
            Ok((recording, findings)) => {
                assert_well_formed(&recording, seed);
                write_table(&recording, &mut io::sink()).unwrap();
                inspect(&recording, findings).to_string()
            }
            Err(error) => error.to_string(),
        };
        let is_unsafe = |letter: char| letter.is_control() && letter != '\n';
        assert!(!report.contains(is_unsafe), "seed {seed}: {report:?}");
    }
}
