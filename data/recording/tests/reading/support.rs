//! Short ways to write a log, read it and describe what came out.

use std::fs;

use jiff::Timestamp;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{
    Findings, NodeLog, Problem, ReadError, ReadOptions, Recording, read, read_bytes,
};

pub fn load_with(text: impl AsRef<[u8]>, options: &ReadOptions) -> (Recording, Findings) {
    let text = text.as_ref();
    read_bytes(text, options)
        .unwrap_or_else(|error| panic!("{error}\n{}", String::from_utf8_lossy(text)))
}

pub fn load(text: impl AsRef<[u8]>) -> Recording {
    let (recording, _) = load_with(text, &ReadOptions::default());
    recording
}

pub fn refusal_with(text: impl AsRef<[u8]>, options: &ReadOptions) -> Problem {
    match read_bytes(text.as_ref(), options) {
        Ok((recording, _)) => panic!("read as {}", readings(&recording)),
        Err(error) => error.problem,
    }
}

pub fn refusal(text: impl AsRef<[u8]>) -> Problem {
    refusal_with(text, &ReadOptions::default())
}

/// Asserts that an error is of this variant, and that its message has this text.
macro_rules! assert_error {
    ($error:expr, $variant:pat, $text:expr) => {{
        let error = $error;
        assert!(matches!(error, $variant), "{error:?}");
        assert!(error.to_string().contains($text), "{error}");
    }};
}
pub(crate) use assert_error;

/// Reads files of these names and texts. One called `truth.csv` is the file of intervals.
pub fn load_files(files: &[(&str, &str)]) -> Result<Recording, ReadError> {
    let folder = tempfile::tempdir().unwrap();
    let mut options = ReadOptions::default();
    let mut paths = Vec::new();
    for &(name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        if name == "truth.csv" {
            options.truth = Some(path);
        } else {
            paths.push(path);
        }
    }
    let (recording, _) = read(&paths, &options)?;
    Ok(recording)
}

pub fn every(period: Length) -> ReadOptions {
    ReadOptions {
        period: Some(period),
        ..ReadOptions::default()
    }
}

pub fn uncleaned() -> ReadOptions {
    ReadOptions {
        raw: true,
        ..ReadOptions::default()
    }
}

pub fn strings(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

pub fn instant(time: &str) -> LabTime {
    time.parse::<Timestamp>().unwrap().into()
}

pub fn all_nodes(recording: &Recording) -> Vec<&NodeLog> {
    recording.nodes.iter().collect()
}

/// Every channel, as in `desk.temp=21.5,NaN desk.hum=40,41`, without the name of an unnamed node.
pub fn readings(recording: &Recording) -> String {
    let mut channels = Vec::new();
    for node in &recording.nodes {
        let prefix = match node.name.as_str() {
            "node" => String::new(),
            name => format!("{name}."),
        };
        for channel in &node.channels {
            let values: Vec<_> = channel.values.iter().map(f64::to_string).collect();
            channels.push(format!("{prefix}{}={}", channel.name, values.join(",")));
        }
    }
    channels.join(" ")
}

/// The first node's times, in seconds after its first.
pub fn seconds(recording: &Recording) -> Vec<f64> {
    let times = &recording.nodes[0].times;
    times
        .iter()
        .map(|time| (time - times[0]).as_seconds())
        .collect()
}

/// Puts a header above `rows`, and a time before each, a minute apart from 12:00.
pub fn timed(header: &str, rows: &[impl AsRef<str>]) -> String {
    let mut text = format!("time,{header}\n");
    for (position, row) in rows.iter().enumerate() {
        let hour = 12 + position / 60;
        let minute = position % 60;
        text += &format!("2026-03-14 {hour}:{minute:02}:00,{}\n", row.as_ref());
    }
    text
}

/// Tries every text before failing, so that one run shows all that are wrong.
pub fn check_all(
    cases: &[(impl AsRef<[u8]>, &str)],
    options: &ReadOptions,
    describe: impl Fn(&Recording) -> String,
) {
    let mut wrong = String::new();
    for (text, expected) in cases {
        let outcome = match read_bytes(text.as_ref(), options) {
            Ok((recording, _)) => describe(&recording),
            Err(error) => error.to_string(),
        };
        if outcome != *expected {
            let text = String::from_utf8_lossy(text.as_ref());
            wrong += &format!("\n{text}\n  gave {outcome}\n  not  {expected}\n");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

/// With no options, each text gives these [`readings`].
pub fn check_readings(cases: &[(impl AsRef<[u8]>, &str)]) {
    check_all(cases, &ReadOptions::default(), readings);
}

/// Of many copies of a file, each with one byte changed, the number that are refused.
pub fn refusals_when_damaged(whole: &[u8]) -> usize {
    let mut random = fastrand::Rng::with_seed(1);
    let is_refused = |_: &usize| {
        let mut damaged = whole.to_vec();
        damaged[random.usize(..whole.len())] = random.u8(..);
        read_bytes(&damaged, &ReadOptions::default()).is_err()
    };
    (0..300).filter(is_refused).count()
}
