use std::path::Path;

use color_eyre::eyre::{Result, bail, ensure};
use serde_json::json;
use tacit_lab::{self, Action, Lab, time};
use tacit_recording::Mark;
use tacit_recording::time::{LabTime, Length};

use super::output::{self, cell};
use crate::collector::{Labelling, Request, Session, When};

/// Say what is happening in a zone, or what was. With no arguments, list the labels
#[derive(clap::Args)]
#[command(
    override_usage = "tacit label [OPTIONS] [ZONE] [CLASS]",
    after_help = "Examples:
  tacit label window occupied
  tacit label window empty --ago 10m
  tacit label window occupied --from 09:00 --to 10:30
  tacit label --away                 every zone is empty until you return
  tacit label window --exclude --from 14:00 --to 14:20"
)]
pub struct Args {
    /// The zone and its class. Without a zone, all zones
    #[arg(value_name = "ZONE CLASS", num_args = 0..=2, allow_negative_numbers = true)]
    words: Vec<String>,
    /// Empty until you return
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
    #[arg(long)]
    json: bool,
}

pub fn run(mut args: Args, folder: &Path) -> Result<()> {
    let mut session = Session::open(folder)?;
    if args.undo {
        return output::done(&session.request(Request::Undo)?, args.json);
    }
    let (lab, now) = (Lab::open(folder)?, session.snapshot()?.now);
    let flags = [
        (args.away, Action::Away),
        (args.unwatch, Action::Unwatch),
        (args.exclude, Action::Exclude),
    ];
    let (action, class) = match flags.into_iter().find(|(is_set, _)| *is_set) {
        Some((_, action)) => (action, None),
        None if !args.words.is_empty() => (Action::Label, args.words.pop()),
        None if args.ago.is_some() || args.from.is_some() => {
            bail!("name the class, as in `tacit label window occupied --ago 10m`")
        }
        None => return list(&lab, now, args.json),
    };
    ensure!(
        args.words.len() <= 1,
        "that option takes a zone, and no class"
    );
    let (from, to) = time::parse_span(
        args.from.as_deref(),
        args.to.as_deref(),
        now,
        &lab.config.time_zone,
    )?;
    let when = match (args.ago, from, to) {
        (Some(ago), ..) => When::Ago(ago),
        (_, Some(from), Some(to)) => When::Between(from, to),
        (_, Some(from), None) => When::Since(from),
        _ => When::Now,
    };
    output::done(
        &session.request(Request::Label(Labelling {
            zones: args.words,
            action,
            class,
            when,
        }))?,
        args.json,
    )
}

fn list(lab: &Lab, now: LabTime, as_json: bool) -> Result<()> {
    let (labels, time_zone) = (lab.labels()?, &lab.config.time_zone);
    let stretches = lab.config.zones.iter().flat_map(|zone| {
        labels
            .timeline(&zone.name)
            .stretches(LabTime::ALWAYS)
            .map(|(span, mark)| {
                let (class, origin) = match mark {
                    Mark::Class(class, origin) => {
                        (Some(class.clone()), Some(tacit_lab::word(origin)))
                    }
                    _ => (None, None),
                };
                (
                    &zone.name,
                    span.start,
                    Some(span.end).filter(|&end| end != LabTime::MAX),
                    class,
                    origin,
                )
            })
    });
    if as_json {
        let time = |time: LabTime| time.rfc3339(time_zone).to_string();
        let rows = stretches.map(|(zone, start, end, class, origin)| {
            json!({ "zone": zone, "start": time(start), "end": end.map(time), "excluded": class.is_none(), "class": class, "origin": origin })
        });
        return output::json(&rows.collect::<Vec<_>>());
    }
    let rows = stretches.map(|(zone, start, end, class, origin)| {
        let (length, class) = (
            (end.unwrap_or(now) - start).roughly(),
            class.as_deref().unwrap_or("(excluded)").to_owned(),
        );
        vec![
            zone.clone(),
            start.readable(time_zone),
            cell(end.map(|end| end.readable(time_zone))),
            length,
            class,
            cell(origin),
        ]
    });
    output::table(&["zone", "from", "to", ">for", "class", "origin"], rows);
    Ok(())
}
