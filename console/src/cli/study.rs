//! `tacit study`

use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use color_eyre::eyre::{OptionExt, Result};
use tacit_learn::fusion::Rule;
use tacit_learn::{Kind, Scheme};
use tacit_study::report::captions;
use tacit_study::{Profile, Study, Thresholds, report};

use super::options::experiment::ExperimentArgs;
use super::options::values::parse_share;
use super::output::{self, Format, with_progress_bar};
use super::runs::{number_of, print_kept};
use crate::workflow::study::{self, Studied};
use crate::workflow::{Experiment, runs};

/// Compare schemes and models by F1, packets and battery life
///
/// The recommendation goes by a test on days after those that each model learned from. The paper's
/// ten folds follow, as its reproduction.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit study room.csv --label Occupancy --report out
  tacit study room.csv --features Temp,Light --thresholds 0.5,1 --thresholds 0.5,10 --no-tune
  tacit study room.csv --one-node                  every column on one board
  tacit study room.csv --features S1 --presence    is anyone there, from one node?
  tacit study room.csv --inputs trends             without levels that drift, or the clock
  tacit study room.csv --questions 4               what four answers a day would keep up
  tacit study --schemes settled --loss 20%         this lab, on a poor link")]
pub struct Args {
    /// Of lda, qda, gnb, svm, logistic, tree, forest, boost and svm-rbf [default: all]
    #[arg(long, alias = "model", value_name = "A,B", value_delimiter = ',')]
    models: Vec<Kind>,

    /// Of full, shewhart, on-change, debounced (on-change with a hold time) and settled
    /// [default: all]
    #[arg(long, alias = "scheme", value_name = "A,B", value_delimiter = ',')]
    schemes: Vec<Scheme>,

    /// One set for Shewhart, as 0.5,1 or Temp=0.5,Light=1. Repeat it for more [default: four from
    /// the data]
    #[arg(long, value_name = "SET")]
    thresholds: Vec<Thresholds>,

    /// How nodes that share a zone agree: any, all or majority [default: the lab's rule, or
    /// majority]
    #[arg(long, value_name = "RULE")]
    combine: Option<Rule>,

    /// Replay with this share of packets lost each way, as 10% or 0.1
    #[arg(long, value_name = "SHARE", value_parser = parse_share, default_value = "0")]
    loss: f64,

    /// Also simulate upkeep: four labelled days, and then so many questions a day
    #[arg(long, value_name = "N")]
    questions: Option<u8>,

    /// Write a page, its figures, and its tables as CSV and LaTeX into this folder
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,

    /// Write every row's label in the paper's folds under every result, as CSV
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,

    /// Print the cost of every result, and not only of the best
    #[arg(long)]
    all: bool,

    /// Print a built-in energy profile, to edit for your own board
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(Profile::names()))]
    show_profile: Option<String>,

    #[command(flatten)]
    format: Format,

    #[command(flatten)]
    experiment: ExperimentArgs,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let lab = args.experiment.source.protected_lab(folder);
    for path in args.report.iter().chain(&args.predictions) {
        tacit_lab::check_destination(path, lab)?;
    }
    if let Some(name) = &args.show_profile {
        let text = Profile::built_in_text(name).ok_or_eyre("there is no such profile")?;
        return output::print_bytes(text.as_bytes());
    }
    if let Some(path) = &args.predictions {
        let is_own = |start: &str| report::holds_predictions(start.as_bytes());
        output::check_replaceable(path, lab, &[], "predictions", is_own)?;
    }

    let experiment = args.load_experiment(folder)?;
    let simulate = |count: u8| {
        with_progress_bar("Asking", |watch| {
            study::upkeep(&experiment, count.into(), watch)
        })
    };
    let upkeep = args.questions.map(simulate).transpose()?;
    let mut studied = with_progress_bar("Studying", |watch| study::run(&experiment, watch))?;
    studied.study.upkeep = upkeep;
    let kept = runs::keep_study(&experiment, &studied.study);

    // The result is printed first, so that a folder that cannot be written does not lose it.
    if args.format.json {
        let mut result = studied.provenance.added_to(&studied.study);
        result["run"] = number_of(&kept).into();
        output::print_json(&result)?;
    } else {
        print_study(&studied, &args.results_to_cost(&studied.study));
    }
    print_kept(&kept);
    if let Some(folder) = &args.report {
        let page = report::of_study(&studied.study, &studied.options, &studied.provenance)?;
        eprint_line!("Wrote {}", page.write(folder)?.display());
    }
    if let Some(path) = &args.predictions {
        write_predictions(&studied.study, path)?;
    }
    Ok(())
}

impl Args {
    fn load_experiment(&self, folder: &Path) -> Result<Experiment> {
        let mut experiment = self.experiment.load(folder, &self.models)?;
        let options = &mut experiment.options;
        options.schemes = self.schemes.clone();
        options.thresholds = self.thresholds.clone();
        options.loss = self.loss;
        if let Some(rule) = self.combine {
            let zones = experiment.recording.zones.iter();
            options.rules = zones.map(|zone| (zone.name.clone(), rule)).collect();
        }
        Ok(experiment)
    }

    /// The indices of the results whose costs are printed.
    fn results_to_cost(&self, study: &Study) -> Vec<usize> {
        if self.all {
            (0..study.results.len()).collect()
        } else {
            report::highlights(study)
        }
    }
}

fn write_predictions(study: &Study, path: &Path) -> Result<()> {
    output::write_file(path, |out| report::write_predictions(study, out))?;
    eprint_line!("Wrote {}", path.display());
    Ok(())
}

fn print_study(studied: &Studied, results_to_cost: &[usize]) {
    let study = &studied.study;
    print_line!("{}\n", study.summary());
    print_deciding_scores(study);
    print_costs(study, results_to_cost);
    print_reproduction(study, results_to_cost);
    if let Some(upkeep) = &study.upkeep {
        print_heading("Upkeep");
        print_line!("{}\n", upkeep.method());
        print_line!("{}", report::upkeep_grid(upkeep));
    }

    print_line!("{}", studied.options.conditions());
    for note in &study.notes {
        print_line!("{note}");
    }
    print_line!("\n{}", study.sentence);
}

fn print_deciding_scores(study: &Study) {
    let score = study.any_score();
    let (heading, caption) = captions::first_test(study);
    print_heading(heading);
    print_line!("{caption}");
    for line in captions::shown_by_scheme(study) {
        print_line!("{line}");
    }
    print_line!("\nMacro F1 {}", score.deciding_test());
    let scores = report::score_grid(study, |score| Some(score.deciding_f1()));
    print_line!("{scores}");
    if !study.baselines.is_empty() {
        print_line!("{}", report::baseline_grid(study));
    }

    let thresholds = report::threshold_grid(study);
    if !thresholds.rows.is_empty() {
        print_line!("{thresholds}");
    }
}

fn print_costs(study: &Study, results_to_cost: &[usize]) {
    for costs in report::cost_grids(study, results_to_cost) {
        print_line!("{costs}");
    }
    let result_count = study.results.len();
    if results_to_cost.len() < result_count {
        print_line!("{} --all lists all {result_count}.", captions::MARKS);
    } else {
        print_line!("{}", captions::MARKS);
    }
    if let Some(line) = captions::unusual_days(study.any_score()) {
        print_line!("{line}");
    }
    print_line!();
}

fn print_reproduction(study: &Study, results_to_cost: &[usize]) {
    print_heading("The reproduction of the paper");
    print_line!("{}\n", captions::PAPER);
    print_line!("Macro F1 on ten stratified folds");
    print_line!(
        "{}",
        report::score_grid(study, |score| Some(score.macro_f1))
    );
    print_line!("{}", report::paper_grid(study, results_to_cost));
}

fn print_heading(heading: &str) {
    print_line!("{heading}\n{}", "-".repeat(heading.len()));
}
