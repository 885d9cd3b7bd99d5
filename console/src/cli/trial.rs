//! What `study` and `train` share: the data that they take, and the conditions on the nodes.

use std::ops::Range;
use std::path::Path;

use color_eyre::eyre::{Result, ensure, eyre};
use indicatif::{ProgressBar, ProgressStyle};
use jiff::tz::TimeZone;
use tacit_lab::{Lab, time};
use tacit_protocol::program::MAX_BYTES;
use tacit_recording::Recording;
use tacit_recording::time::{LabTime, Length, SECOND};
use tacit_study::{Profile, Watch};

use super::source::SourceArgs;
use crate::workflow::Experiment;

#[derive(clap::Args)]
pub struct TrialArgs {
    /// Use only the time from this on, as 2026-03-14 or "2026-03-14 14:30"
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// Use only the time before this
    #[arg(long, value_name = "TIME")]
    to: Option<String>,
    /// Read a head count as empty or occupied
    #[arg(long)]
    presence: bool,
    /// Keep an SVM's penalty at 1 and a tree's minimum split at 50
    #[arg(long)]
    no_tune: bool,
    /// The most delay that settling may add [default: 10min, or three samples]
    #[arg(long, value_name = "LENGTH")]
    max_delay: Option<Length>,
    /// The largest model [default: what each node holds]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_BYTES as i64))]
    max_bytes: Option<u16>,
    /// How often a quiet node repeats its label [default: the lab's, or 1h]
    #[arg(long, value_name = "LENGTH", value_parser = parse_heartbeat)]
    heartbeat: Option<u16>,
    /// How much F1 the recommendation may give up for battery life [default: 0.01]
    #[arg(long, value_name = "F1", value_parser = parse_share)]
    tolerance: Option<f64>,
    /// What a node draws: bare, pro-mini, uno, esp32-c3 or a TOML file [default: bare]
    #[arg(long, value_name = "NAME|FILE")]
    profile: Option<String>,
    #[command(flatten)]
    source: SourceArgs,
}

pub fn parse_share(text: &str) -> Result<f64, &'static str> {
    let share = match text.trim().strip_suffix('%') {
        Some(percent) => percent.trim().parse().map(|percent: f64| percent / 100.0),
        None => text.trim().parse(),
    };
    share
        .ok()
        .filter(|share| (0.0..1.0).contains(share))
        .ok_or("give a share below 1, such as 0.1 or 10%")
}

fn parse_heartbeat(text: &str) -> Result<u16, String> {
    let seconds =
        u16::try_from(text.parse::<Length>().map_err(|error| error.to_string())? / SECOND)
            .ok()
            .filter(|&seconds| seconds > 0);
    seconds.ok_or_else(|| "a heartbeat is from 1s to 18h".to_owned())
}

/// What `--from` and `--to` say.
pub fn span(
    from: Option<&str>,
    to: Option<&str>,
    now: LabTime,
    zone: &TimeZone,
) -> Result<Range<LabTime>> {
    let (start, end) = time::parse_span(from, to, now, zone)?;
    let span = start.unwrap_or(LabTime::MIN)..end.unwrap_or(LabTime::MAX);
    ensure!(
        !span.is_empty(),
        "--to must be later than --from. A date alone means the start of that day"
    );
    Ok(span)
}

/// Runs `work` under a progress bar, which shows only on a terminal.
pub fn with_progress<T>(verb: &'static str, work: impl FnOnce(Watch) -> T) -> T {
    let style = ProgressStyle::with_template("{msg} {bar:40} {percent}% {elapsed}")
        .expect("a valid template");
    let bar = ProgressBar::new(1).with_style(style).with_message(verb);
    let result = work(&|progress| {
        bar.set_length(progress.total as u64);
        bar.set_position(bar.position().max(progress.done as u64));
        true
    });
    bar.finish_and_clear();
    result
}

impl TrialArgs {
    pub fn load(&self, folder: &Path) -> Result<Experiment> {
        let profile = self.profile.as_deref().map(Profile::load).transpose()?;
        let mut experiment = match self.source.lab(folder) {
            Some(lab) => {
                Experiment::of_lab(
                    Lab::open(lab)?,
                    &super::source::selection(&self.source.options()),
                )?
                .0
            }
            None => Experiment::of_files(
                self.source.load(folder)?.0,
                self.source
                    .sources
                    .iter()
                    .map(|path| path.display().to_string())
                    .collect(),
            ),
        };
        if self.from.is_some() || self.to.is_some() {
            let kept = trim(
                &mut experiment.recording,
                self.from.as_deref(),
                self.to.as_deref(),
            )?;
            experiment.sources.push(kept);
        }
        if self.presence {
            experiment.reduce_to_presence()?;
        }
        let options = &mut experiment.options;
        if let Some(bytes) = self.max_bytes {
            options.max_bytes = experiment
                .recording
                .nodes
                .iter()
                .map(|node| (node.name.clone(), bytes.into()))
                .collect();
        }
        options.features.clone_from(&self.source.features);
        options.tune = !self.no_tune;
        options.max_delay = self.max_delay;
        options.heartbeat_s = self.heartbeat.unwrap_or(options.heartbeat_s);
        options.tolerance = self.tolerance.unwrap_or(options.tolerance);
        if let Some(profile) = profile {
            options.profile = profile;
        }
        Ok(experiment)
    }
}

/// Keeps the samples between `--from` and `--to`, and says which those are.
pub fn trim(recording: &mut Recording, from: Option<&str>, to: Option<&str>) -> Result<String> {
    let extent = |recording: &Recording| {
        let ends = || {
            recording
                .nodes
                .iter()
                .flat_map(|node| [node.times.first(), node.times.last()])
                .flatten()
        };
        Some((*ends().min()?, *ends().max()?))
    };
    let zone = recording.time_zone.clone();
    let described = |(first, last): (LabTime, LabTime)| {
        format!("{} to {}", first.readable(&zone), last.readable(&zone))
    };
    let whole = extent(recording).ok_or(tacit_study::Error::NoSamples)?;
    let span = span(from, to, whole.1, &zone)?;
    for node in &mut recording.nodes {
        let [start, end] =
            [span.start, span.end].map(|bound| node.times.partition_point(|&time| time < bound));
        node.times = node.times[start..end].to_vec();
        node.channels
            .iter_mut()
            .for_each(|channel| channel.values = channel.values[start..end].to_vec());
    }
    recording.nodes.retain(|node| !node.times.is_empty());
    let kept = extent(recording).ok_or_else(|| {
        eyre!(
            "there are no samples between --from and --to. They run from {}",
            described(whole)
        )
    })?;
    Ok(format!("only the samples from {}", described(kept)))
}
