//! `tacit note`

use std::path::Path;

use clap::Subcommand;
use color_eyre::eyre::Result;
use tacit_lab::{Lab, names, time};
use tacit_recording::time::{LabTime, Length};
use tacit_study::report::note_grid;

use super::output::{self, Format};
use crate::collector::{Done, NoteOrder, Request, Session};
use crate::giver::Giver;
use crate::workflow::account;

/// Put a note on the time line, for Review and the reports. With no text, list the notes
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "Examples:
  tacit note \"moved the lamp\" --zone window
  tacit note \"new battery\" --node door --at \"2026-03-14 14:30\"
  tacit note remove 3"
)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,

    #[command(flatten)]
    note: NoteArgs,

    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Action {
    /// Add a note, as with no command
    Add(NoteArgs),
    /// List the notes, as with no text
    List(SubjectArgs),
    /// Remove the note of this number
    Remove { number: u32 },
}

#[derive(clap::Args)]
struct NoteArgs {
    /// What happened
    #[arg(value_name = "TEXT")]
    words: Vec<String>,

    /// It happened at this time, as in 14:30 or "2026-03-14 14:30" [default: now]
    #[arg(long, value_name = "TIME", requires = "words")]
    at: Option<String>,

    /// It happened this long ago, as in 10m
    #[arg(long, conflicts_with = "at", requires = "words")]
    ago: Option<Length>,

    #[command(flatten)]
    subject: SubjectArgs,

    #[command(flatten)]
    giver: Giver,
}

#[derive(clap::Args)]
struct SubjectArgs {
    /// The zone that it is about [default: the whole lab]
    #[arg(long)]
    zone: Option<String>,

    /// The node that it is about
    #[arg(long, conflicts_with = "zone")]
    node: Option<String>,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let lab = Lab::open(folder)?;
    let done = match args.action {
        None if args.note.words.is_empty() => return list(&lab, &args.note.subject, args.format),
        Some(Action::List(subject)) => return list(&lab, &subject, args.format),
        None => add(&lab, args.note)?,
        Some(Action::Add(note)) => add(&lab, note)?,
        Some(Action::Remove { number }) => {
            Session::open(folder)?.request(Request::RemoveNote(number))?
        }
    };
    args.format.print_done(&done)
}

fn add(lab: &Lab, note: NoteArgs) -> Result<Done> {
    let mut session = Session::open(lab.folder())?;
    let now = session.snapshot()?.now;
    let time = match &note.at {
        Some(text) => Some(time::parse(text, now, &lab.config.time_zone)?),
        None => note.ago.map(|length| now - length),
    };
    session.request(Request::AddNote(NoteOrder {
        text: note.words.join(" "),
        time,
        node: note.subject.node,
        zone: note.subject.zone,
        by: note.giver.name(),
    }))
}

fn list(lab: &Lab, subject: &SubjectArgs, format: Format) -> Result<()> {
    let mut notes = account::notes(lab, &LabTime::ALWAYS)?;
    if let Some(name) = &subject.zone {
        let zone = &lab.config.zone(name)?.name;
        notes.retain(|note| note.zone.as_ref().is_some_and(|own| names::same(own, zone)));
    }
    if let Some(name) = &subject.node {
        let node = &lab.roster.node(name)?.name;
        notes.retain(|note| note.node.as_ref() == Some(node));
    }
    if format.json {
        return output::print_json(&notes);
    }
    if notes.is_empty() {
        print_line!("There are no notes. Add one as in `tacit note \"moved the lamp\"`.");
    } else {
        print_line!("{}", note_grid(&notes).to_string().trim_end());
    }
    Ok(())
}
