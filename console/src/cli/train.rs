//! `tacit train`

use std::fmt::Display;
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, bail};
use serde_json::{Value, json};
use tacit_lab::Lab;
use tacit_learn::{Kind, Scheme};
use tacit_study::model_file::ModelFile;
use tacit_study::report::runs::tables_of;
use tacit_study::report::{candidate_grid, captions, choice_grid, confusion_grid, zone_grid};
use tacit_study::runs::Subject;
use tacit_study::{Cost, NodeTraining, Options, Score, Thresholds, Training, ZoneTraining, text};

use super::options::experiment::ExperimentArgs;
use super::output::{self, Format, with_progress_bar};
use super::retrain::print_contest;
use super::runs::{number_of, print_kept};
use crate::collector::Session;
use crate::joining;
use crate::workflow::runs;
use crate::workflow::train::{self, Trained};

/// Choose what each node and zone runs
///
/// It tests each model on days after those that it learned from, and takes the longest battery life
/// within a tolerance of the best F1. For a zone of several nodes it chooses among one node alone, a
/// vote, a fused model and one at the sink. In a lab it stores that for `tacit upload`, and --features
/// fixes the channels.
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
    /// Choose among these only: lda, qda, gnb, svm, logistic, tree, forest, boost, or svm-rbf at the sink.
    /// For a number: ridge, lasso, boost
    #[arg(long, alias = "models", value_name = "A,B", value_delimiter = ',')]
    model: Vec<Kind>,

    /// On each node: settled, on-change for the paper's rule, or debounced for that with a plain hold
    /// time. Over a zone: fused, or full or shewhart with a model at the sink [default: settled, and
    /// for a zone of several nodes also fused and shewhart]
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
    let source = &args.experiment.source;
    let lab = source.lab_folder(folder).unwrap_or(folder);
    if let Some(path) = &args.report {
        tacit_lab::check_destination(path, lab)?;
    }
    if let Some(path) = &args.save {
        output::check_replaceable(
            path,
            lab,
            &source.input_files(folder)?,
            "saved models",
            ModelFile::is_meant_by,
        )?;
    }
    let mut experiment = args.experiment.load(folder, &args.model)?;
    experiment.options.keep_channels = args.keep_channels;
    experiment.keep_named_channels();
    experiment.options.schemes = args.scheme;
    experiment.options.thresholds = args.thresholds;

    let trained = with_progress_bar("Training", |watch| train::run(&experiment, watch))?;
    let kept = runs::keep_training(&experiment, &trained.training);
    if let Ok(home) = &trained.home
        && let Some(request) = trained.note_request()
    {
        Session::open(home.lab.folder())?.request(request)?;
    }

    let saved = match &args.save {
        Some(path) => save(trained.model_file(&experiment), path)?,
        None => None,
    };

    let time_zone = &experiment.recording.time_zone;
    if args.format.json {
        let mut result = trained.provenance.added_to(&trained.training);
        result["run"] = number_of(&kept).into();
        result["stored"] = json!(trained.stored);
        let contests = trained
            .contests
            .iter()
            .map(|contest| contest.to_json(time_zone));
        result["against_running"] = contests.collect();
        if let Some(saved) = &saved {
            result["saved"] = saved.to_json();
        }
        output::print_json(&result)?;
    } else {
        print_training(&trained, &experiment.options);
        for contest in &trained.contests {
            print_contest(contest, time_zone);
        }
        if trained.home.is_ok() || saved.is_none() {
            print_stored(&trained)?;
        }
        if let Some(saved) = &saved {
            saved.print();
        }
    }

    print_kept(&kept);
    check_any_trained(&trained.training)?;
    if let Some(folder) = &args.report {
        write_tables(&trained.training, folder)?;
    }
    Ok(())
}

fn write_tables(training: &Training, folder: &Path) -> Result<()> {
    let tables = tables_of(
        "train-models",
        &Subject::all_of(training),
        training.simulated,
    );
    eprint_line!("Wrote {}, and its CSV", tables.write(folder)?.display());
    Ok(())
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

struct Saved<'a> {
    file: ModelFile,
    path: &'a Path,
}

/// Writes nothing if no node has a model.
fn save(file: ModelFile, path: &Path) -> Result<Option<Saved<'_>>> {
    if file.is_empty() {
        return Ok(None);
    }
    output::write_file(path, |out| out.write_all(file.to_text().as_bytes()))?;
    for (name, model, _) in saved_models(&file).filter(|&(.., is_poor)| is_poor) {
        eprint_line!(
            "The model saved for {name}, {model}, is poor: it is not recommended, and its answers should not be trusted."
        );
    }
    Ok(Some(Saved { file, path }))
}

/// The name of each node's or zone's model, its kind, and whether it is poor.
fn saved_models(file: &ModelFile) -> impl Iterator<Item = (&str, &str, bool)> {
    let of_nodes = file
        .nodes
        .iter()
        .map(|node| (&*node.name, &*node.model.model, node.poor));
    let of_zones = file
        .zone_models()
        .map(|(name, saved)| (name, &*saved.model.model, saved.poor));
    of_nodes.chain(of_zones)
}

impl Saved<'_> {
    fn to_json(&self) -> Value {
        let models = saved_models(&self.file);
        let mut nodes: Vec<_> = models
            .map(|(name, model, poor)| json!({ "name": name, "model": model, "poor": poor }))
            .collect();
        let zones = nodes.split_off(self.file.nodes.len());
        json!({ "file": self.path.to_string_lossy(), "nodes": nodes, "zones": zones })
    }

    fn print(&self) {
        let models = text::counted(saved_models(&self.file).count(), "model");
        let path = self.path.display();
        print_line!("Saved {models} in {path}. Run `tacit predict {path} SOURCE`.");
    }
}

fn print_training(trained: &Trained, options: &Options) {
    let nodes = &trained.training.nodes;
    for node in nodes {
        // Of nodes that work together, what each would do alone is only a line of the table below.
        if !trained.is_up_to_zone(&node.name) {
            print_node(node, trained.chosen(node));
        }
    }

    if trained.training.simulated {
        print_line!("The data are simulated. {}", options.conditions());
    } else {
        print_line!("{}", options.conditions());
    }
    if nodes.len() > 1 {
        let choices = nodes.iter().map(|node| (node, trained.chosen(node)));
        if trained.training.zones.is_empty() {
            print_line!("\n{}", choice_grid(choices));
        } else {
            print_line!(
                "\nEach node by itself (--json has all their models):\n{}",
                choice_grid(choices)
            );
        }
    }
    for zone in &trained.training.zones {
        print_zone(zone, trained.chosen_for_zone(zone));
    }
}

fn print_stored(trained: &Trained) -> Result<()> {
    for zone in &trained.held_back {
        print_line!("So {zone} keeps its model. Name a --model to store one all the same.");
    }
    match &trained.home {
        Err(reason) => print_line!("Nothing was stored: {reason}."),
        Ok(_) if trained.stored.is_empty() => print_line!("Nothing was stored."),
        Ok(home) => {
            let models = text::counted(trained.stored.len(), "model");
            print_line!("Stored {models}. Send with `tacit upload`.");
            if let Some(way) = joining::way_to_upload(&Lab::open(home.lab.folder())?.roster.nodes) {
                print_line!("{way}");
            }
        }
    }
    Ok(())
}

fn print_node(node: &NodeTraining, chosen_index: Option<usize>) {
    if !node.candidates.is_empty() {
        print_line!("{}: {} rows", node.name, text::count(node.rows));
        print_line!("{}", candidate_grid(node, chosen_index));
        print_line!("{}\n", captions::of_candidates(node).join("\n"));
    }
    let chosen = chosen_index.map(|index| &node.candidates[index]);
    if let Some(candidate) = chosen
        && let Some(score) = &candidate.score
    {
        print_details(&candidate.model, score, &candidate.cost, &node.classes);
    }

    for note in &node.notes {
        print_line!("{note}");
    }
    print_line!("{}", node.sentence);
    if let Some(behaviour) = chosen.and_then(|candidate| candidate.behaviour.as_ref()) {
        print_line!("{behaviour}");
    }
    print_line!();
}

fn print_zone(zone: &ZoneTraining, chosen_index: Option<usize>) {
    if !zone.candidates.is_empty() {
        let nodes = text::counted(zone.nodes.len(), "node");
        print_line!("{}: {nodes}, {} rows", zone.name, text::count(zone.rows));
        print_line!("{}", zone_grid(zone, chosen_index));
        print_line!("{}\n", captions::of_zone(zone).join("\n"));
    }
    let chosen = chosen_index.map(|index| &zone.candidates[index]);
    if let Some(candidate) = chosen
        && let Some(score) = &candidate.score
    {
        print_details(candidate, score, &candidate.cost, &zone.classes);
    }

    for note in &zone.notes {
        print_line!("{note}");
    }
    print_line!("{}", zone.sentence);
    if let Some(behaviour) = chosen.and_then(|candidate| candidate.behaviour.as_ref()) {
        print_line!("{behaviour}");
    }
    print_line!();
}

/// What the table of all models has no room for.
fn print_details(name: &dyn Display, score: &Score, cost: &Cost, classes: &[String]) {
    print_line!("Where {name} errs, {}:", captions::confusion(score));
    print_line!("{}", confusion_grid(&score.confusion, classes));
    print_line!(
        "Its accuracy is {}, its median delay {}, and with heartbeats it sends {}.",
        text::score(Some(score.deciding_accuracy())),
        text::delay(score.median_delay_s),
        text::counted(cost.packets_with_heartbeats, "packet")
    );
}
