//! `tacit retrain`

use std::path::Path;

use color_eyre::eyre::Result;
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use tacit_study::text;

use super::output::{self, Format, with_progress_bar};
use crate::collector::{Session, open_up_to_date};
use crate::workflow::retrain::{self, Contest};

/// Train the running models again on new answers and labels, and keep those that are better
///
/// Both are tested on the labels that came since the running model was trained, and the new one
/// learns only from what came before each. A better one is stored for `tacit upload`.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit retrain
  tacit retrain window && tacit upload")]
pub struct Args {
    /// The zones [default: all that run a model]
    zones: Vec<String>,

    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let lab = open_up_to_date(folder)?;
    let time_zone = &lab.config.time_zone;
    let retrained =
        with_progress_bar("Retraining", |watch| retrain::run(&lab, &args.zones, watch))?;
    if let Some(request) = retrained.note_request() {
        Session::open(folder)?.request(request)?;
    }

    if args.format.json {
        let zones = retrained
            .contests
            .iter()
            .map(|contest| contest.to_json(time_zone));
        return output::print_json(
            &json!({ "zones": Value::from_iter(zones), "stored": retrained.stored }),
        );
    }
    for contest in &retrained.contests {
        print_contest(contest, time_zone);
    }
    match retrained.stored.len() {
        0 => print_line!("Nothing was stored. `tacit questions more` gives it more to go by."),
        count => print_line!(
            "Stored {}. Send with `tacit upload`.",
            text::counted(count, "model")
        ),
    }
    Ok(())
}

pub fn print_contest(contest: &Contest, time_zone: &TimeZone) {
    print_line!("{}", contest.zone);
    for (side, title, scores) in contest.sides() {
        print_line!("  {side:<8} {scores}  ({title})");
    }
    print_line!("{}\n", contest.sentence(time_zone));
}
