//! `tacit questions`

mod list;

use std::path::Path;

use clap::Subcommand;
use color_eyre::eyre::Result;
use tacit_lab::{Lab, time};
use tacit_recording::time::LabTime;

use super::output::Format;
use crate::collector::{Request, Session};
use crate::giver::{self, Giver};
use crate::workflow::questions::{self, EXTRA_COUNT, Extra};

/// List today's few questions about the past, and answer them
///
/// The random ones estimate how often the models are right, and `tacit retrain` learns from all.
/// What a model said stays hidden until you have answered.
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "Examples:
  tacit questions
  tacit questions answer 12 yes
  tacit questions answer 13 4        a zone of numbers
  tacit questions skip 14
  tacit questions more window        its model seems to be failing"
)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,

    /// List the answered, skipped and lapsed ones too
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Action {
    /// Say what was so
    Answer {
        question: u32,
        /// A class or a number. In a zone of two classes, also yes or no
        #[arg(allow_negative_numbers = true)]
        answer: String,

        #[command(flatten)]
        giver: Giver,
    },
    /// Say that you do not know
    Skip { question: u32 },
    /// Take back the last answer or skip
    Undo,
    /// Draw more questions now
    More {
        /// The zones [default: those whose models are failing or have an alert, or else all]
        zones: Vec<String>,

        #[arg(long, default_value_t = EXTRA_COUNT)]
        #[arg(value_parser = clap::value_parser!(u8).range(1..))]
        count: u8,

        /// Ask about the time since then, as in 14:30 [default: the trouble began, or else a day
        /// ago]
        #[arg(long, value_name = "TIME")]
        since: Option<String>,
    },
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let mut session = Session::open(folder)?;
    session.request(Request::WriteFiles)?;
    let lab = Lab::open(folder)?;
    let now = session.snapshot()?.now;

    let request = match args.action {
        Some(Action::Answer {
            question,
            answer,
            giver,
        }) => Request::Answer {
            question,
            answer: Some(answer),
            by: giver.name(),
        },
        Some(Action::Skip { question }) => Request::Answer {
            question,
            answer: None,
            by: giver::user(),
        },
        Some(Action::Undo) => Request::UndoAnswer,
        Some(Action::More {
            zones,
            count,
            since,
        }) => {
            let extra = extra(&lab, now, count, zones, since.as_deref())?;
            let drawn = questions::draw_extra(&lab, now, &extra)?;
            session.request(Request::AddQuestions(drawn))?;
            return list::print(&lab, now, false, args.format);
        }
        None => {
            session.request(Request::AddQuestions(questions::draw_daily(&lab, now)?))?;
            return list::print(&lab, now, args.all, args.format);
        }
    };
    args.format.print_done(&session.request(request)?)
}

/// If neither zones nor a time are named, the questions go where a model is in trouble.
fn extra(
    lab: &Lab,
    now: LabTime,
    count: u8,
    zones: Vec<String>,
    since: Option<&str>,
) -> Result<Extra> {
    let (since, _) = time::parse_span(since, None, now, &lab.config.time_zone)?;
    if zones.is_empty() && since.is_none() {
        let needed = Extra::where_needed(&questions::standings(lab, now)?, now);
        return Ok(Extra { count, ..needed });
    }
    Ok(Extra {
        count,
        zones,
        since,
    })
}
