use std::path::Path;

use color_eyre::eyre::{Result, ensure};
use serde_json::json;
use tacit_learn::{Kind, Scheme};
use tacit_study::report::{candidate_grid, choice_grid, confusion_grid};
use tacit_study::{NodeTraining, text};

use super::output;
use super::trial::{TrialArgs, with_progress};
use crate::collector::Session;
use crate::workflow;

/// Choose each node's model and channels
///
/// It takes the longest battery life within a tolerance of the best F1. In a lab it stores that for
/// `tacit upload`, and --features fixes the channels.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit train
  tacit train --node window --model svm --features light
  tacit train --scheme on-change --from 2026-03-14
  tacit train office.csv --label Occupancy    only shows what it would choose")]
pub struct Args {
    /// Choose among these only: lda, qda, gnb, svm, logistic, tree, forest
    #[arg(long, alias = "models", value_name = "A,B", value_delimiter = ',')]
    model: Vec<Kind>,
    /// settled, or on-change for the paper's rule [default: settled]
    #[arg(long, alias = "schemes", value_name = "SCHEME", value_delimiter = ',')]
    scheme: Vec<Scheme>,
    /// Drop no channel, whatever it costs
    #[arg(long)]
    keep_channels: bool,
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    trial: TrialArgs,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let mut trial = args.trial.load(folder)?;
    (trial.options.models, trial.options.schemes) = (args.model, args.scheme);
    trial.options.keep_channels =
        args.keep_channels || trial.home().is_ok() && !trial.options.features.is_empty();
    let options = &trial.options;
    let outcome = with_progress("Training", |watch| workflow::train::run(&trial, watch))?;
    if let (Ok(lab), Some(request)) = (&outcome.home, outcome.note_request()) {
        Session::open(lab.folder())?.request(request)?;
    }
    let workflow::train::Trained {
        training: trained,
        provenance,
        stored,
        ..
    } = &outcome;
    let chosen = |node: &NodeTraining| outcome.chosen(node);
    if args.json {
        let mut result = provenance.beside(&trained);
        result["stored"] = stored.iter().map(|choice| json!(choice)).collect();
        output::json(&result)?;
    } else {
        trained
            .nodes
            .iter()
            .for_each(|node| print(node, chosen(node)));
        say!(
            "{}{}",
            if trained.simulated {
                "The data are simulated. "
            } else {
                ""
            },
            options.conditions()
        );
        if trained.nodes.len() > 1 {
            say!(
                "\n{}",
                choice_grid(trained.nodes.iter().map(|node| (node, chosen(node))))
            );
        }
        match &outcome.home {
            Ok(_) if stored.is_empty() => say!("Nothing was stored."),
            Ok(_) => say!(
                "Stored {}. Send with `tacit upload`.",
                text::counted(stored.len(), "model")
            ),
            Err(why) => say!("Nothing was stored: {why}."),
        }
    }
    let has_result = |node: &NodeTraining| !node.candidates.is_empty();
    ensure!(
        trained.nodes.iter().any(has_result),
        "no node could be trained. {}",
        trained.nodes[0].sentence
    );
    Ok(())
}

fn print(node: &NodeTraining, chosen: Option<usize>) {
    if !node.candidates.is_empty() {
        say!(
            "{}: {} rows\n{}",
            node.name,
            text::count(node.rows),
            candidate_grid(node, chosen)
        );
    }
    let candidate = chosen.map(|at| &node.candidates[at]);
    if let Some(score) = candidate.and_then(|candidate| candidate.score.as_ref()) {
        say!("{}", confusion_grid(&score.confusion, &node.classes));
    }
    let behaviour = candidate.and_then(|candidate| candidate.behaviour.as_ref());
    for sentence in node.notes.iter().chain([&node.sentence]).chain(behaviour) {
        say!("{sentence}");
    }
    say!("");
}
