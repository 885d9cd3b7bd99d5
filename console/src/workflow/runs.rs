//! Keeping each training and study of a lab, and reading them back.

use std::collections::BTreeMap;
use std::fmt::Display;

use color_eyre::eyre::{Result, WrapErr};
use itertools::Itertools;
use jiff::Timestamp;
use serde_json::{Map, Value, json};
use tacit_lab::{Lab, LabError};
use tacit_protocol::program::CRC;
use tacit_recording::time::Length;
use tacit_study::runs::{Command, Run, Subject};
use tacit_study::{Options, Profile, Study, Training};

use super::Experiment;
use super::experiment::{Origin, lab_options};
use super::settings::RunSettings;
use super::source::Selection;
use crate::calibration::describe_since;

/// The run's number, or why the lab could not keep it. `None` for a run on files.
pub type Kept = Option<Result<u32>>;

pub fn keep_training(experiment: &Experiment, training: &Training) -> Kept {
    let subjects = Subject::all_of(training);
    if subjects.iter().all(|subject| subject.results.is_empty()) {
        return None;
    }
    keep(experiment, Command::Train, subjects)
}

pub fn keep_study(experiment: &Experiment, study: &Study) -> Kept {
    keep(experiment, Command::Study, vec![Subject::of_study(study)])
}

fn keep(experiment: &Experiment, command: Command, subjects: Vec<Subject>) -> Kept {
    let Origin { lab, selection } = experiment.origin.as_ref()?;
    let mut settings = describe(lab, &experiment.settings, selection, &experiment.options);
    settings.insert("presence".to_owned(), experiment.reading.presence.into());
    settings.insert("empty".to_owned(), json!(experiment.reading.empty));

    let usual = describe(
        lab,
        &RunSettings::default(),
        &Selection::default(),
        &lab_options(lab),
    );
    let is_changed = |&(name, value): &(&String, &Value)| match usual.get(name) {
        Some(usual) => value != usual,
        None => !matches!(value, Value::Null | Value::Bool(false)),
    };
    let changed = settings.iter().filter(is_changed);
    let changed = changed.map(|(name, _)| name.clone()).collect();

    let kept = lab.keep_run(|number| Run {
        number,
        command,
        created: Timestamp::now(),
        simulated: experiment.recording.simulated,
        settings,
        changed,
        subjects,
    });
    Some(kept.wrap_err("the run could not be kept"))
}

/// A run's settings, under the names that the screen's form has, or else those of the options.
fn describe(
    lab: &Lab,
    settings: &RunSettings,
    selection: &Selection,
    options: &Options,
) -> Map<String, Value> {
    let thresholds = options.thresholds.iter().map(|set| format!("[{set}]"));
    let max_delay = options.max_delay.map(|delay| delay.to_string());
    let heartbeat = Length::seconds(options.heartbeat_s.into());
    let described = [
        ("models", json!(options.models)),
        ("channels", json!(settings.channels)),
        ("from", json!(settings.span.from)),
        ("to", json!(settings.span.to)),
        ("max-delay", json!(max_delay)),
        ("profile", json!(profile_name(&options.profile))),
        ("schemes", json!(options.schemes)),
        ("inputs", json!(options.inputs)),
        ("thresholds", thresholds.collect()),
        ("keep-channels", json!(options.keep_channels)),
        ("no-tune", json!(!options.tune)),
        ("tolerance", json!(options.tolerance)),
        ("loss", json!(options.loss)),
        ("heartbeat", json!(heartbeat.to_string())),
        ("history", by_name(&options.history)),
        ("max-bytes", by_name(&options.max_bytes)),
        ("combine", by_name(&options.rules)),
        ("nodes", json!(selection.nodes)),
        ("zones", json!(selection.zones)),
        ("one-node", json!(selection.one_node)),
        ("number", json!(selection.number)),
        ("raw", json!(selection.raw)),
        ("exact", json!(selection.exact)),
        ("calibrations", json!(calibrations(lab, selection))),
        ("version", json!(env!("CARGO_PKG_VERSION"))),
    ];
    Map::from_iter(described.map(|(name, value)| (name.to_owned(), value)))
}

/// The nodes' calibrations, as in `door.temp ×1.05 -0.4 since 2026-03-14 00:00:00`.
fn calibrations(lab: &Lab, selection: &Selection) -> Vec<String> {
    if selection.uncalibrated {
        return Vec::new();
    }
    let mut described = Vec::new();
    for node in &lab.roster.nodes {
        for entry in node.calibrations.entries() {
            let since = describe_since(entry, &lab.config.time_zone);
            described.push(format!(
                "{}.{} ×{} {:+} since {since}",
                node.name, entry.channel, entry.gain, entry.offset
            ));
        }
    }
    described
}

/// A file may be edited between two runs, so it has a checksum too.
fn profile_name(profile: &Profile) -> String {
    if Profile::built_in_text(&profile.name).is_some() {
        return profile.name.clone();
    }
    let checksum = CRC.checksum(json!(profile).to_string().as_bytes());
    format!("{} ({checksum:08x})", profile.name)
}

/// A value for each node or zone. Several that all agree are not named.
fn by_name(values: &BTreeMap<String, impl Display>) -> Value {
    match values.values().map(ToString::to_string).all_equal_value() {
        Ok(shared) if values.len() > 1 => json!([shared]),
        _ => values
            .iter()
            .map(|(name, value)| format!("{name}: {value}"))
            .collect(),
    }
}

/// The number in the file's name counts, since the file may have been copied from another lab.
pub fn read(lab: &Lab, number: u32) -> Result<Run, LabError> {
    Ok(Run {
        number,
        ..lab.run(number)?
    })
}

/// A lab's runs. A damaged file hides no other.
pub struct Listing {
    /// The oldest first.
    pub runs: Vec<Run>,
    pub unreadable: Vec<LabError>,
}

pub fn list(lab: &Lab) -> Listing {
    let numbers = lab.run_numbers().into_iter();
    let (runs, unreadable) = numbers.map(|number| read(lab, number)).partition_result();
    Listing { runs, unreadable }
}
