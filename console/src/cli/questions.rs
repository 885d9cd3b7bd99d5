//! `tacit questions`

use std::path::Path;

use clap::Subcommand;
use color_eyre::eyre::Result;
use serde_json::{Value, json};
use tacit_lab::{Lab, Question, Response, Zone, names, time};
use tacit_recording::time::LabTime;

use super::output::table::{Table, left, right};
use super::output::{self, Format};
use crate::collector::{Request, Session};
use crate::giver::{self, Giver};
use crate::workflow::questions::{self, EXTRA_COUNT, Extra, Standing};

/// List today's few questions about the past, and answer them
///
/// The random ones estimate how often the models are right, and `tacit retrain` learns from all. What a
/// model said stays hidden until you have answered.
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

        #[arg(long, default_value_t = EXTRA_COUNT, value_parser = clap::value_parser!(u8).range(1..))]
        count: u8,

        /// Ask about the time since then, as in 14:30 [default: the trouble began, or else a day ago]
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
            let (since, _) = time::parse_span(since.as_deref(), None, now, &lab.config.time_zone)?;
            let mut extra = Extra {
                count,
                zones,
                since,
            };
            if extra.zones.is_empty() && since.is_none() {
                extra = Extra {
                    count,
                    ..Extra::where_needed(&questions::standings(&lab, now)?, now)
                };
            }
            let drawn = questions::draw_extra(&lab, now, &extra)?;
            session.request(Request::AddQuestions(drawn))?;
            return list(&lab, now, false, args.format);
        }
        None => {
            session.request(Request::AddQuestions(questions::draw_daily(&lab, now)?))?;
            return list(&lab, now, args.all, args.format);
        }
    };
    args.format.print_done(&session.request(request)?)
}

fn list(lab: &Lab, now: LabTime, wants_all: bool, format: Format) -> Result<()> {
    let time_zone = &lab.config.time_zone;
    let mut listed = Vec::new();
    for (question, response) in questions::list(lab, now)? {
        if wants_all || response == Response::Open {
            let zone = lab.config.zone(&question.zone)?;
            listed.push(Listed {
                text: questions::sentence(&question, zone, now, time_zone),
                question,
                response,
                zone,
            });
        }
    }
    let standings = questions::standings(lab, now)?;
    if format.json {
        let listed = Value::from_iter(listed.iter().map(|listed| listed.to_json(lab)));
        let zones = Value::from_iter(standings.iter().map(|zone| standing_json(zone, lab)));
        return output::print_json(&json!({ "questions": listed, "zones": zones }));
    }

    if !listed.is_empty() {
        let mut table = Table::new([right("number"), left("question"), left("answer")]);
        for listed in &listed {
            table.add_row([
                listed.question.number.to_string(),
                listed.text.clone(),
                listed.answer_cell(),
            ]);
        }
        table.print();
        print_line!();
    }
    match listed
        .iter()
        .find(|listed| listed.response == Response::Open)
    {
        Some(Listed { question, .. }) => {
            let number = question.number;
            print_line!(
                "Use `tacit questions answer {number} ANSWER`, or `tacit questions skip {number}`."
            );
        }
        None => print_line!("{}", questions::why_none_is_open(lab, now)?),
    }
    for standing in &standings {
        if let Some(estimate) = standing.outcome.estimate_sentence() {
            print_line!("{estimate}");
        }
        if let Some(warning) = standing.warning(now, time_zone) {
            print_line!(
                "{warning} Run `tacit questions more`, answer them, and then `tacit retrain`."
            );
        }
    }
    Ok(())
}

struct Listed<'a> {
    question: Question,
    response: Response,
    zone: &'a Zone,
    text: String,
}

impl Listed<'_> {
    /// What may be answered, or else what was.
    fn answer_cell(&self) -> String {
        match (&self.response, &self.zone.number) {
            (Response::Answered(answer), _) => {
                let Question {
                    believed, drawn, ..
                } = &self.question;
                format!(
                    "{answer}; the sink said {believed} ({})",
                    names::of_variant(drawn)
                )
            }
            (Response::Open, Some(scale)) => scale.to_string(),
            (Response::Open, None) if questions::meaning_of_yes(self.zone).is_some() => {
                "yes or no".to_owned()
            }
            (Response::Open, None) => self.zone.classes.join(", "),
            _ => self.state().to_owned(),
        }
    }

    fn state(&self) -> &'static str {
        match self.response {
            Response::Open => "open",
            Response::Answered(_) => "answered",
            Response::Skipped => "skipped",
            Response::Lapsed => "lapsed",
        }
    }

    fn to_json(&self, lab: &Lab) -> Value {
        let question = &self.question;
        let mut fields = json!({
            "number": question.number,
            "zone": self.zone.name,
            "time": question.start.rfc3339(&lab.config.time_zone).to_string(),
            "text": self.text,
            "classes": self.zone.classes,
            "state": self.state(),
        });
        if let Response::Answered(answer) = &self.response {
            fields["answer"] = json!(answer);
            fields["believed"] = json!(question.believed);
            fields["drawn"] = json!(question.drawn);
        }
        fields
    }
}

fn standing_json(standing: &Standing, lab: &Lab) -> Value {
    let failing_since = standing
        .failing_since
        .map(|time| time.rfc3339(&lab.config.time_zone).to_string());
    json!({
        "name": standing.outcome.name,
        "estimate": standing.outcome.estimate,
        "failing_since": failing_since,
    })
}
