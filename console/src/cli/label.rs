//! `tacit label`

use std::path::Path;

use color_eyre::eyre::{Result, bail, ensure};
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use tacit_lab::{Action, Lab, LabelStretch, time};
use tacit_recording::time::{LabTime, Length};

use super::output::table::{Table, left, or_dash, right};
use super::output::{self, Format};
use crate::collector::{Labelling, Request, Session, When};
use crate::giver::Giver;

/// Say what is happening in a zone, or what was. With no arguments, list the labels
#[derive(clap::Args)]
#[command(override_usage = "tacit label [OPTIONS] [ZONE] [CLASS]")]
#[command(after_help = "Examples:
  tacit label window occupied
  tacit label window empty --ago 10m
  tacit label window occupied --from 09:00 --to 10:30
  tacit label hall 23                a zone of numbers
  tacit label hall +                 one step more, or with - one fewer
  tacit label --away                 every zone is empty until you return
  tacit label window --exclude --from 14:00 --to 14:20")]
pub struct Args {
    /// The zone and its class or number. Without a zone, all zones
    #[arg(value_name = "ZONE CLASS", num_args = 0..=2, allow_negative_numbers = true)]
    words: Vec<String>,

    /// Empty until you return: a count is 0, and any other number is unknown
    #[arg(long, group = "action")]
    away: bool,

    /// Not watching: the class is unknown
    #[arg(long, group = "action")]
    unwatch: bool,

    /// Keep this time out of training and scores
    #[arg(long, group = "action")]
    exclude: bool,

    /// Take back the last label
    #[arg(long, group = "action", conflicts_with_all = ["words", "ago", "from"])]
    undo: bool,

    /// It began this long ago, as in 10m
    #[arg(long, conflicts_with = "from")]
    ago: Option<Length>,

    /// It began at this time, as in 14:30 or "2026-03-14 14:30"
    #[arg(long, value_name = "TIME")]
    from: Option<String>,

    /// It ended at this time
    #[arg(long, value_name = "TIME", requires = "from")]
    to: Option<String>,

    #[command(flatten)]
    giver: Giver,

    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let mut session = Session::open(folder)?;
    if args.undo {
        return args.format.print_done(&session.request(Request::Undo)?);
    }

    let lab = Lab::open(folder)?;
    let now = session.snapshot()?.now;
    let Some(action) = args.action()? else {
        return list(&lab, now, args.format);
    };
    let request = Request::Label(args.labelling(action, now, &lab.config.time_zone)?);
    args.format.print_done(&session.request(request)?)
}

impl Args {
    /// None if the labels are only to be listed.
    fn action(&self) -> Result<Option<Action>> {
        if self.away {
            Ok(Some(Action::Away))
        } else if self.unwatch {
            Ok(Some(Action::Unwatch))
        } else if self.exclude {
            Ok(Some(Action::Exclude))
        } else if !self.words.is_empty() {
            Ok(Some(Action::Label))
        } else if self.ago.is_some() || self.from.is_some() {
            bail!("name the class, as in `tacit label window occupied --ago 10m`")
        } else {
            Ok(None)
        }
    }

    fn labelling(&self, action: Action, now: LabTime, time_zone: &TimeZone) -> Result<Labelling> {
        let mut zones = self.words.clone();
        let class = match action {
            Action::Label => zones.pop(),
            _ => None,
        };
        ensure!(zones.len() <= 1, "that option takes a zone, and no class");
        Ok(Labelling {
            zones,
            action,
            class,
            when: self.when(now, time_zone)?,
            by: self.giver.name(),
        })
    }

    fn when(&self, now: LabTime, time_zone: &TimeZone) -> Result<When> {
        if let Some(ago) = self.ago {
            return Ok(When::Ago(ago));
        }
        let span = time::parse_span(self.from.as_deref(), self.to.as_deref(), now, time_zone)?;
        Ok(match span {
            (Some(start), Some(end)) => When::Between(start, end),
            (Some(start), None) => When::Since(start),
            (None, _) => When::Now,
        })
    }
}

fn list(lab: &Lab, now: LabTime, format: Format) -> Result<()> {
    let time_zone = &lab.config.time_zone;
    let labels = lab.labels()?;
    let stretches = lab.config.zones.iter().flat_map(|zone| {
        let of_zone = labels.stretches(&zone.name).into_iter();
        of_zone.map(|stretch| (&zone.name, stretch))
    });
    if format.json {
        let rows = stretches.map(|(zone, stretch)| to_json(zone, &stretch, time_zone));
        return output::print_json(&Value::from_iter(rows));
    }

    let mut table = Table::new([
        left("zone"),
        left("from"),
        left("to"),
        right("for"),
        left("class"),
        left("origin"),
        left("by"),
    ]);
    for (zone, stretch) in stretches {
        let end = end_of(&stretch);
        table.add_row([
            zone.clone(),
            stretch.span.start.readable(time_zone),
            or_dash(end.map(|end| end.readable(time_zone))),
            (end.unwrap_or(now) - stretch.span.start).roughly(),
            stretch.class.unwrap_or("(excluded)").to_owned(),
            or_dash(stretch.origin.map(tacit_lab::names::of_variant)),
            or_dash(stretch.by),
        ]);
    }
    table.print();
    Ok(())
}

/// `None` while it lasts.
fn end_of(stretch: &LabelStretch) -> Option<LabTime> {
    Some(stretch.span.end).filter(|&end| end != LabTime::MAX)
}

fn to_json(zone: &str, stretch: &LabelStretch, time_zone: &TimeZone) -> Value {
    json!({
        "zone": zone,
        "start": stretch.span.start.rfc3339(time_zone).to_string(),
        "end": end_of(stretch).map(|end| end.rfc3339(time_zone).to_string()),
        "excluded": stretch.class.is_none(),
        "class": stretch.class,
        "origin": stretch.origin,
        "by": stretch.by,
    })
}
