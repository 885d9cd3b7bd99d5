use std::fs::File;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use color_eyre::eyre::{Result, WrapErr, ensure};
use tacit_learn::fusion::Rule;
use tacit_learn::{Kind, Scheme};
use tacit_study::report::{self, highlights};
use tacit_study::{Profile, Study, Thresholds};

use super::output;
use super::trial::{TrialArgs, parse_share, with_progress};
use crate::workflow::{self, Experiment};

/// Compare schemes and models by F1, packets and battery life
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit study room.csv --label Occupancy --report out
  tacit study room.csv --features Temp,Light --thresholds 0.5,1 --thresholds 0.5,10 --no-tune
  tacit study room.csv --one-node                  every column on one board
  tacit study room.csv --features S1 --presence    is anyone there, from one node?
  tacit study --schemes settled --loss 20%         this lab, on a poor link")]
pub struct Args {
    /// Of lda, qda, gnb, svm, logistic, tree, forest and svm-rbf [default: all]
    #[arg(long, alias = "model", value_name = "A,B", value_delimiter = ',')]
    models: Vec<Kind>,
    /// Of full, shewhart, on-change and settled [default: all]
    #[arg(long, alias = "scheme", value_name = "A,B", value_delimiter = ',')]
    schemes: Vec<Scheme>,
    /// One set for Shewhart, as 0.5,1 or Temp=0.5,Light=1. Repeat it for more [default: four from the data]
    #[arg(long, value_name = "SET")]
    thresholds: Vec<Thresholds>,
    /// How nodes that share a zone agree: any, all or majority [default: the lab's rule, or majority]
    #[arg(long, value_name = "RULE")]
    combine: Option<Rule>,
    /// Replay with this share of packets lost each way, as 10% or 0.1
    #[arg(long, value_name = "SHARE", value_parser = parse_share, default_value = "0")]
    loss: f64,
    /// Write a page, its figures and its tables into this folder
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Write every row's out-of-fold label under every result, as CSV
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    /// Print the cost of every result, and not only of the best
    #[arg(long)]
    all: bool,
    /// Print a built-in energy profile, to edit for your own board
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(Profile::names()).try_map(profile_text))]
    show_profile: Option<String>,
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    trial: TrialArgs,
}

fn profile_text(name: String) -> Result<String, &'static str> {
    Profile::text(&name).ok_or("there is no such profile")
}

pub fn run(args: Args, lab: &Path) -> Result<()> {
    if let Some(text) = &args.show_profile {
        return output::raw(text.as_bytes());
    }
    if let Some(path) = &args.predictions {
        check_replaceable(path)?;
    }
    let mut trial = args.trial.load(lab)?;
    let Experiment {
        recording, options, ..
    } = &mut trial;
    (options.models, options.schemes, options.thresholds) =
        (args.models, args.schemes, args.thresholds);
    options.loss = args.loss;
    if let Some(rule) = args.combine {
        options.rules = recording
            .zones
            .iter()
            .map(|zone| (zone.name.clone(), rule))
            .collect();
    }
    let study = with_progress("Studying", |watch| workflow::study::run(&trial, watch))?.study;

    // The result is printed first, so that a folder that cannot be written does not lose it.
    if args.json {
        output::json(&trial.provenance().beside(&study))?;
    } else {
        print(&study, &trial, args.all);
    }
    if let Some(folder) = &args.report {
        note!(
            "Wrote {}",
            report::of_study(&study, &trial.options, &trial.provenance())?
                .write(folder)?
                .display()
        );
    }
    if let Some(path) = &args.predictions {
        let written = File::create(path).and_then(|file| report::write_predictions(&study, file));
        written
            .wrap_err_with(|| format!("cannot write {}. Choose another place", path.display()))?;
        note!("Wrote {}", path.display());
    }
    Ok(())
}

/// `--predictions *.csv`, or the recording's own name, would otherwise overwrite data.
fn check_replaceable(path: &Path) -> Result<()> {
    let holds_data = path
        .metadata()
        .is_ok_and(|file| file.is_file() && file.len() > 0);
    ensure!(
        !holds_data || report::holds_predictions(File::open(path)?),
        "{} exists, and holds something other than predictions. Choose another name, or remove it",
        path.display()
    );
    Ok(())
}

fn print(study: &Study, trial: &Experiment, all: bool) {
    say!("{}\n", study.summary());
    say!(
        "Macro F1 on ten stratified folds\n{}",
        report::score_grid(study, |score| Some(score.macro_f1))
    );
    let thresholds = report::threshold_grid(study);
    if !thresholds.rows.is_empty() {
        say!("{thresholds}");
    }
    let shown = if all {
        (0..study.results.len()).collect()
    } else {
        highlights(study)
    };
    report::cost_grids(study, &shown)
        .iter()
        .for_each(|grid| say!("{grid}"));
    let rest = if shown.len() < study.results.len() {
        format!(" --all lists all {}.", study.results.len())
    } else {
        String::new()
    };
    say!("{}{rest}", report::MARKS);
    say!("{}", trial.options.conditions());
    for note in &study.notes {
        say!("{note}");
    }
    say!("\n{}", study.sentence);
}
