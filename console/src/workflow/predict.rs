//! Running saved models on a lab or on files.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, WrapErr, ensure};
use serde_json::Value;
use tacit_lab::Lab;
use tacit_learn::Input;
use tacit_recording::text::same_name;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Findings, Problem, ReadError, ReadOptions, Recording, Skipped, class_count};
use tacit_study::model_file::{Decision, ModelFile};
use tacit_study::predict::{Prediction, Rename, Source, predict};
use tempfile::NamedTempFile;

use super::source::Selection;

pub struct Job {
    models: ModelFile,
    pub source: Source,
    /// The rows and readings that were left out.
    pub skipped: Vec<Skipped>,
    /// The files have no times, so their rows are taken to come at this period of the models.
    pub assumed_period: Option<Length>,
    /// Sentences for the result, on how the source was taken.
    notes: Vec<String>,
}

impl Job {
    pub fn of_lab(mut models: ModelFile, lab: &Lab, mut selection: Selection) -> Result<Self> {
        for node in &mut models.nodes {
            lab.revise_model(&mut node.model);
        }
        for zone in &mut models.zones {
            if let Decision::Model(saved) = &mut zone.decision {
                lab.revise_zone_model(&mut saved.model);
            }
        }
        selection.one_node |= models.reading.one_node;
        selection.raw |= models.reading.raw;
        let (recording, skipped) = selection.read(lab, LabTime::ALWAYS)?;
        let findings = Findings {
            skipped,
            ..Findings::default()
        };
        Ok(Self::new(models, recording, findings, selection.raw))
    }

    /// What `given` leaves open is read as the training source was.
    pub fn of_files(models: ModelFile, files: &[PathBuf], given: &ReadOptions) -> Result<Self> {
        // Reading may take a second try, and a pipe gives its rows only once.
        let mut files = files.to_vec();
        let mut copies = Vec::new();
        let is_pipe = |path: &Path| path.exists() && !path.is_file();
        for pipe in files.iter_mut().filter(|path| is_pipe(path)) {
            let copy = copy_of(pipe).wrap_err_with(|| format!("cannot read {}", pipe.display()))?;
            *pipe = copy.path().to_owned();
            copies.push(copy);
        }
        let (recording, findings) = read_as_trained(&models, &files, given)?;
        let mut job = Self::new(models, recording, findings, given.raw);
        job.notes.extend(calibration_note(&job.models));
        Ok(job)
    }

    fn new(models: ModelFile, mut recording: Recording, findings: Findings, is_raw: bool) -> Self {
        let mut empty_rows = findings.empty_rows;
        let stuck = if is_raw || models.reading.raw {
            Vec::new()
        } else {
            recording.set_aside_stuck(&mut empty_rows)
        };
        Self {
            notes: stuck.into_iter().map(|outage| outage.detail).collect(),
            models,
            source: Source {
                recording,
                empty_rows,
            },
            skipped: findings.skipped,
            assumed_period: findings.assumed_period,
        }
    }

    /// Call it after cutting the recording to the same `span`.
    pub fn keep_empty_rows_in(&mut self, span: &Range<LabTime>) {
        for times in self.source.empty_rows.values_mut() {
            times.retain(|time| span.contains(time));
        }
    }

    /// With `presence`, or if the models learned that, head counts are read as empty or occupied.
    pub fn run(mut self, renames: &[Rename], presence: bool) -> Result<Prediction> {
        self.source.rename(renames)?;
        if presence || self.models.reading.presence {
            ensure!(
                !self.models.gives_numbers(),
                "these models give numbers, and not presence. \
                 Leave out --presence, or train with it"
            );
            self.recall_empty_class();
            tacit_study::to_presence(&mut self.source.recording)?;
            self.answer_presence();
        }
        let mut prediction = predict(&self.models, &self.source)?;
        prediction.notes.extend(self.notes);
        Ok(prediction)
    }

    /// Gives training's `--empty` to each zone that has that class, or no word of its own for
    /// nobody.
    fn recall_empty_class(&mut self) {
        let Some(empty) = &self.models.reading.empty else {
            return;
        };
        for zone in &mut self.source.recording.zones {
            let mut classes = zone.spans.iter().map(|span| &*span.class);
            let has_it = classes.clone().any(|class| same_name(class, empty));
            if has_it || classes.all(|class| class_count(class) != Some(0)) {
                zone.empty.get_or_insert_with(|| empty.clone());
            }
        }
    }

    /// Has every model answer empty or occupied.
    fn answer_presence(&mut self) {
        let reading = &self.models.reading;
        let empty = reading.empty.as_deref().filter(|_| !reading.presence);
        for node in &mut self.models.nodes {
            rename_to_presence(&mut node.model.classes, &mut node.scores, empty);
        }
        for zone in &mut self.models.zones {
            if let Decision::Model(saved) = &mut zone.decision
                && rename_to_presence(&mut saved.model.classes, &mut saved.scores, empty)
            {
                for decider in &mut saved.model.deciders {
                    decider.macro_f1 = None;
                }
            }
        }
    }
}

/// Says whether the `classes` were counts. If so, training's `scores` were about those, and are
/// dropped.
fn rename_to_presence(classes: &mut [String], scores: &mut Value, empty: Option<&str>) -> bool {
    let are_counts = classes.iter().any(|class| class_count(class) > Some(1));
    if are_counts || empty.is_some() {
        for class in classes {
            *class = tacit_study::presence_of(class, empty)
                .unwrap_or(class)
                .to_owned();
        }
    }
    if are_counts {
        scores.take();
    }
    are_counts
}

fn copy_of(pipe: &Path) -> io::Result<NamedTempFile> {
    let mut copy = NamedTempFile::with_prefix("piped-")?;
    io::copy(&mut File::open(pipe)?, &mut copy)?;
    Ok(copy)
}

/// A column that training was told of may be absent here, as labels often are.
fn read_as_trained(
    models: &ModelFile,
    files: &[PathBuf],
    given: &ReadOptions,
) -> Result<(Recording, Findings)> {
    let mut reading = models.reading.clone();
    let may_choose_features = given.features.is_empty() && !reading.features.is_empty();
    loop {
        let mut options = reading.fill(given.clone());
        options.assumed_period = models.period();
        match tacit_recording::read(files, &options) {
            Err(ReadError {
                problem: Problem::UnknownColumn { option, name, .. },
                ..
            }) if reading.forget_column(option, &name) => {}
            Ok(read) if may_choose_features && lacks_an_input(models, &read.0) => {
                // Only --features makes a channel of a column that looks like labels or a counter.
                options.features = reading.features;
                return Ok(tacit_recording::read(files, &options).unwrap_or(read));
            }
            outcome => return Ok(outcome?),
        }
    }
}

fn lacks_an_input(models: &ModelFile, recording: &Recording) -> bool {
    let is_there = |name| {
        recording
            .nodes
            .iter()
            .any(|log| log.channel_called(name).is_some())
    };
    inputs(models).any(|input| !is_there(&input.name))
}

fn inputs(models: &ModelFile) -> impl Iterator<Item = &Input> {
    let members = models
        .zone_models()
        .flat_map(|(_, saved)| &saved.model.members);
    let programs = models.nodes.iter().map(|node| &node.model);
    let programs = programs.chain(members.map(|member| &member.program));
    programs.flat_map(|program| &program.inputs)
}

/// A file does not say whether it is calibrated.
fn calibration_note(models: &ModelFile) -> Option<String> {
    let input = inputs(models).find(|input| !input.encoding.calibration.is_none())?;
    Some(format!(
        "The models learned calibrated values ({} as {}), and the files' are taken to be \
         calibrated too.",
        input.name, input.encoding.calibration
    ))
}
