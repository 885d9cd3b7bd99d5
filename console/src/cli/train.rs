//! `tacit train`

use std::path::Path;

use color_eyre::eyre::{Result, ensure};
use serde_json::json;
use tacit_learn::{Kind, Scheme};
use tacit_study::report::{candidate_grid, choice_grid, confusion_grid};
use tacit_study::{NodeTraining, Options, text};

use super::options::experiment::ExperimentArgs;
use super::output::{self, Format, with_progress_bar};
use crate::collector::Session;
use crate::workflow::train::{self, Trained};

/// Choose each node's model and channels
///
/// It takes the longest battery life within a tolerance of the best F1. In a lab it stores that
/// for `tacit upload`, and --features fixes the channels.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit train
  tacit train --node window --model svm --features light
  tacit train --scheme on-change --from 2026-03-14
  tacit train office.csv --label Occupancy    only shows what it would choose")]
pub struct Args {
    /// Choose among these only: lda, qda, gnb, svm, logistic, tree, forest, boost
    #[arg(long, alias = "models", value_name = "A,B", value_delimiter = ',')]
    model: Vec<Kind>,

    /// settled, or on-change for the paper's rule [default: settled]
    #[arg(long, alias = "schemes", value_name = "SCHEME", value_delimiter = ',')]
    scheme: Vec<Scheme>,

    /// Drop no channel, whatever it costs
    #[arg(long)]
    keep_channels: bool,

    #[command(flatten)]
    format: Format,

    #[command(flatten)]
    experiment: ExperimentArgs,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let mut experiment = args.experiment.load(folder)?;
    let are_channels_fixed = experiment.is_storable() && !experiment.options.features.is_empty();
    experiment.options.keep_channels = args.keep_channels || are_channels_fixed;
    experiment.options.models = args.model;
    experiment.options.schemes = args.scheme;

    let trained = with_progress_bar("Training", |watch| train::run(&experiment, watch))?;
    if let Ok(home) = &trained.home
        && let Some(request) = trained.note_request()
    {
        Session::open(home.lab.folder())?.request(request)?;
    }

    if args.format.json {
        let mut result = trained.provenance.added_to(&trained.training);
        result["stored"] = json!(trained.stored);
        output::print_json(&result)?;
    } else {
        print_training(&trained, &experiment.options);
    }

    let nodes = &trained.training.nodes;
    ensure!(
        nodes.iter().any(|node| !node.candidates.is_empty()),
        "no node could be trained. {}",
        nodes[0].sentence
    );
    Ok(())
}

fn print_training(trained: &Trained, options: &Options) {
    let nodes = &trained.training.nodes;
    for node in nodes {
        print_node(node, trained.chosen(node));
    }

    if trained.training.simulated {
        print_line!("The data are simulated. {}", options.conditions());
    } else {
        print_line!("{}", options.conditions());
    }
    if nodes.len() > 1 {
        let choices = nodes.iter().map(|node| (node, trained.chosen(node)));
        print_line!("\n{}", choice_grid(choices));
    }

    match &trained.home {
        Err(reason) => print_line!("Nothing was stored: {reason}."),
        Ok(_) if trained.stored.is_empty() => print_line!("Nothing was stored."),
        Ok(_) => {
            let models = text::counted(trained.stored.len(), "model");
            print_line!("Stored {models}. Send with `tacit upload`.");
        }
    }
}

fn print_node(node: &NodeTraining, chosen_index: Option<usize>) {
    if !node.candidates.is_empty() {
        print_line!("{}: {} rows", node.name, text::count(node.rows));
        print_line!("{}", candidate_grid(node, chosen_index));
    }
    let chosen = chosen_index.map(|index| &node.candidates[index]);
    if let Some(score) = chosen.and_then(|candidate| candidate.score.as_ref()) {
        print_line!("{}", confusion_grid(&score.confusion, &node.classes));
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
