//! What `study` and `train` share: the data that they take, and the conditions on the nodes.

use std::path::Path;

use color_eyre::eyre::{Result, bail};
use tacit_learn::Kind;
use tacit_learn::features::Features;
use tacit_learn::history::Tolerances;
use tacit_protocol::program::MAX_BYTES;
use tacit_recording::time::{Length, SECOND};
use tacit_study::model_file::Reading;

use super::source::{SourceArgs, print_skipped};
use super::values::parse_share;
use crate::workflow::Experiment;
use crate::workflow::settings::RunSettings;

#[derive(clap::Args)]
pub struct ExperimentArgs {
    #[command(flatten)]
    settings: RunSettings,

    /// Read a head count as empty or occupied
    #[arg(long, conflicts_with = "number")]
    presence: bool,

    /// The class which means that nobody is there, where its name does not show that
    #[arg(long, value_name = "CLASS", conflicts_with = "number")]
    empty: Option<String>,

    /// What models are shown: readings, trends (how they rise and fall) or readings+trends. Add
    /// +time for the time of day, or +week for the weekday too [default: what does best on later
    /// days]
    #[arg(long, value_name = "SET")]
    inputs: Option<Features>,

    /// Keep an SVM's penalty at 1 and a tree's minimum split at 50
    #[arg(long)]
    no_tune: bool,

    /// The largest model [default: what each node holds]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MAX_BYTES as i64))]
    max_bytes: Option<u16>,

    /// How often a quiet node repeats its label [default: the lab's, or 1h]
    #[arg(long = "heartbeat", value_name = "LENGTH", value_parser = parse_heartbeat)]
    heartbeat_s: Option<u16>,

    /// How closely quiet nodes keep their samples: auto, off, or as in Light=10,Temp=0.1. It counts
    /// in packets and battery life [default: each node's, or auto]
    #[arg(long, value_name = "auto|off|TOLERANCES")]
    history: Option<Tolerances>,

    /// How much F1 the recommendation may give up for battery life [default: 0.01]
    #[arg(long, value_name = "F1", value_parser = parse_share)]
    tolerance: Option<f64>,

    #[command(flatten)]
    pub source: SourceArgs,
}

/// In seconds, of which a node holds 16 bits.
fn parse_heartbeat(text: &str) -> Result<u16> {
    let length: Length = text.parse()?;
    match u16::try_from(length / SECOND) {
        Ok(seconds) if seconds > 0 => Ok(seconds),
        _ => bail!("a heartbeat is from 1s to 18h"),
    }
}

impl ExperimentArgs {
    pub fn load(&self, default_lab: &Path, models: &[Kind]) -> Result<Experiment> {
        let settings = RunSettings {
            models: models.to_vec(),
            channels: self.source.features.clone(),
            ..self.settings.clone()
        };
        let mut experiment = settings.experiment(|| self.read_source(default_lab))?;
        if let Some(class) = &self.empty {
            experiment.recording.set_empty_class(class)?;
            experiment.reading.empty = Some(class.clone());
        }
        if self.presence {
            experiment.reduce_to_presence()?;
        }
        self.set_conditions(&mut experiment)?;
        Ok(experiment)
    }

    fn read_source(&self, default_lab: &Path) -> Result<Experiment> {
        if let Some(lab) = self.source.open_lab(default_lab)? {
            let (experiment, skipped) = Experiment::of_lab(lab, &self.source.selection())?;
            print_skipped(&skipped);
            return Ok(experiment);
        }
        let read_options = self.source.read_options();
        let (recording, findings) = self.source.read(default_lab, &read_options)?;
        print_skipped(&findings.skipped);
        let paths = self.source.sources.iter();
        let names = paths.map(|path| path.display().to_string()).collect();
        let mut experiment = Experiment::of_files(recording, names);
        experiment.reading = Reading::of(read_options);
        experiment.leave_out_misleading(&self.source.features);
        experiment.spellings = findings.spellings;
        Ok(experiment)
    }

    /// What is not given stays as the lab has it.
    fn set_conditions(&self, experiment: &mut Experiment) -> Result<()> {
        let options = &mut experiment.options;
        options.inputs = self.inputs;
        options.tune = !self.no_tune;
        if let Some(seconds) = self.heartbeat_s {
            options.heartbeat_s = seconds;
        }
        if let Some(tolerance) = self.tolerance {
            options.tolerance = tolerance;
        }
        if let Some(bytes) = self.max_bytes {
            options.max_bytes.clear();
            for node in &experiment.recording.nodes {
                options.max_bytes.insert(node.name.clone(), bytes.into());
            }
        }
        if let Some(tolerances) = &self.history {
            let nodes = &experiment.recording.nodes;
            let names = nodes.iter().map(|node| node.name.clone());
            options.history = names.zip(tolerances.share_among(nodes)?).collect();
        }
        Ok(())
    }
}
