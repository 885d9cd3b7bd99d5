//! `tacit train`

mod saved;
mod summary;

use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, bail};
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use tacit_learn::{Kind, Scheme};
use tacit_study::model_file::ModelFile;
use tacit_study::runs::Subject;
use tacit_study::{Thresholds, Training};

use self::saved::SavedFile;
use super::options::experiment::ExperimentArgs;
use super::output::{self, Format, with_progress_bar};
use super::runs::{number_of, print_kept, write_tables};
use crate::collector::Session;
use crate::workflow::Experiment;
use crate::workflow::runs::{self, Kept};
use crate::workflow::train::{self, Trained};

/// Choose what each node and zone runs
///
/// It tests each model on days after those that it learned from, and takes the longest battery life
/// within a tolerance of the best F1. For a zone of several nodes it chooses among one node alone,
/// a vote, a fused model and one at the sink. In a lab it stores that for `tacit upload`, and
/// --features fixes the channels.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit train
  tacit train --node window --model svm --features light
  tacit train --scheme on-change --from 2026-03-14
  tacit train --model boost --inputs trends+time
  tacit train --scheme shewhart --model svm-rbf --thresholds Temp=0.5,Light=10
  tacit train office.csv --label Occupancy    only shows what it would choose
  tacit train office.csv --save office.json   for `tacit predict`")]
pub struct Args {
    /// Choose among these only: lda, qda, gnb, svm, logistic, tree, forest, boost, or svm-rbf at
    /// the sink. For a number: ridge, lasso, boost
    #[arg(long, alias = "models", value_name = "A,B", value_delimiter = ',')]
    model: Vec<Kind>,

    /// On each node: settled, on-change for the paper's rule, or debounced for that with a plain
    /// hold time. Over a zone: fused, or full or shewhart with a model at the sink [default:
    /// settled, and for a zone of several nodes also fused and shewhart]
    #[arg(long, alias = "schemes", value_name = "SCHEME", value_delimiter = ',')]
    scheme: Vec<Scheme>,

    /// One set for Shewhart, as 0.5,1 or Temp=0.5,Light=1. Repeat it for more [default: four from
    /// the data]
    #[arg(long, value_name = "SET")]
    thresholds: Vec<Thresholds>,

    /// Drop no channel, whatever it costs
    #[arg(long)]
    keep_channels: bool,

    /// Write the chosen models of all nodes as one file, for `tacit predict`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Write the table of all models into this folder, as CSV and as LaTeX
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,

    #[command(flatten)]
    format: Format,

    #[command(flatten)]
    experiment: ExperimentArgs,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    args.check_destinations(folder)?;
    let experiment = args.load_experiment(folder)?;
    let trained = with_progress_bar("Training", |watch| train::run(&experiment, watch))?;
    let training = &trained.training;

    let kept = runs::keep_training(&experiment, training);
    if let Ok(home) = &trained.home
        && let Some(request) = trained.note_request()
    {
        Session::open(home.lab.folder())?.request(request)?;
    }
    let saved = match &args.save {
        Some(path) => SavedFile::write(trained.model_file(&experiment), path)?,
        None => None,
    };

    if args.format.json {
        let time_zone = &experiment.recording.time_zone;
        output::print_json(&to_json(&trained, &kept, saved.as_ref(), time_zone))?;
    } else {
        summary::print(&trained, &experiment, saved.as_ref())?;
    }
    print_kept(&kept);
    check_any_trained(training)?;
    if let Some(folder) = &args.report {
        let subjects = Subject::all_of(training);
        write_tables("train-models", &subjects, training.simulated, folder)?;
    }
    Ok(())
}

impl Args {
    /// Comes first, so that no training is lost to a file that may not be written.
    fn check_destinations(&self, folder: &Path) -> Result<()> {
        let source = &self.experiment.source;
        let lab = source.protected_lab(folder);
        if let Some(path) = &self.report {
            tacit_lab::check_destination(path, lab)?;
        }
        if let Some(path) = &self.save {
            let inputs = source.input_files(folder)?;
            output::check_replaceable(path, lab, &inputs, "saved models", ModelFile::is_meant_by)?;
        }
        Ok(())
    }

    fn load_experiment(&self, folder: &Path) -> Result<Experiment> {
        let mut experiment = self.experiment.load(folder, &self.model)?;
        experiment.options.keep_channels = self.keep_channels;
        experiment.keep_named_channels();
        experiment.options.schemes = self.scheme.clone();
        experiment.options.thresholds = self.thresholds.clone();
        Ok(experiment)
    }
}

fn to_json(
    trained: &Trained,
    kept: &Kept,
    saved: Option<&SavedFile>,
    time_zone: &TimeZone,
) -> Value {
    let contests = trained.contests.iter();
    let mut result = trained.provenance.added_to(&trained.training);
    result["run"] = number_of(kept).into();
    result["stored"] = json!(trained.stored);
    result["against_running"] = contests.map(|contest| contest.to_json(time_zone)).collect();
    if let Some(saved) = saved {
        result["saved"] = json!(saved);
    }
    result
}

fn check_any_trained(Training { nodes, zones, .. }: &Training) -> Result<()> {
    if nodes.iter().any(|node| !node.candidates.is_empty())
        || zones.iter().any(|zone| !zone.candidates.is_empty())
    {
        return Ok(());
    }
    match nodes.first() {
        Some(node) => bail!("no node could be trained. {}", node.sentence),
        None => bail!("no zone could be trained. {}", zones[0].notes.join(" ")),
    }
}
