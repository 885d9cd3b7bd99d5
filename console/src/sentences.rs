//! The collector's replies in words, the same on the screen and from a command.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use tacit_lab::names::{counted, listed};
use tacit_lab::{Action, EmptyClass, LabelEvent, Zone};
use tacit_recording::Origin;
use tacit_recording::time::Length;

use crate::collector::{
    Calibrated, Done, Joined, LabelEdit, ModelFate, NoteEdit, OutdatedModel, Placed, Removal,
    Shortfall,
};

impl Display for Done {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Stopped => write!(out, "Stopped."),
            Self::WroteFiles => write!(out, "The lab's files are up to date."),
            Self::TrustedClock => write!(out, "The lab follows the system's clock."),
            Self::Labelled(edit) => write!(out, "{edit}."),
            Self::Undid(edit) => write!(out, "Undid {edit}."),
            Self::Noted(edit) => write!(out, "Added {edit}"),
            Self::RemovedNote(edit) => write!(out, "Removed {edit}"),
            Self::AddedQuestions(count) => write!(out, "Drew {}.", counted(*count, "question")),
            Self::AcceptedSpans { zone, spans } => write!(
                out,
                "{zone}: {} labelled from clusters.",
                counted(*spans, "span")
            ),
            Self::SetZone(Zone {
                name,
                number: Some(scale),
                ..
            }) => {
                write!(out, "Zone {name} holds {scale}.")
            }
            Self::SetZone(zone) => {
                let classes = zone.classes.join(", ");
                write!(out, "Zone {} has the classes {classes}.", zone.name)?;
                match zone.nobody().filter(|_| zone.empty == EmptyClass::Stated) {
                    Some(class) => write!(out, " With nobody there, it is {class}."),
                    None => Ok(()),
                }
            }
            Self::RemovedZone(zone) => write!(
                out,
                "Removed the zone {zone}. Its labels stay, and return with a zone of that name."
            ),
            Self::EditedNodes(nodes) => write!(out, "Changed {}.", list_of(nodes)),
            Self::Placed(placed) => write!(out, "{placed}"),
            Self::Calibrated(calibrated) => write!(out, "{calibrated}"),
            Self::Blinking(node) => write!(out, "The LED of {node} blinks as soon as it hears."),
            Self::Replaced { old, new } => write!(out, "The board that was {new} is now {old}."),
            Self::Joined(joined) => write!(out, "{joined}"),
            Self::Retired(node) => write!(
                out,
                "Retired {node}. Its samples stay, and it returns if it speaks again."
            ),
            Self::Removed(removal) => write!(out, "{removal}"),
            Self::Restored(nodes) => write!(out, "Restored {}.", list_of(nodes)),
            Self::AcceptedNodes { via, nodes } => write!(
                out,
                "From now on, only {via} speaks for {}.",
                list_of(nodes)
            ),
            Self::NotedTrained => write!(out, "`tacit upload` sends what was trained."),
            Self::Uploading {
                title,
                nodes,
                is_collecting,
                outdated,
                shortfalls,
            } => {
                let what = title.as_deref().unwrap_or("their models");
                let when = if *is_collecting {
                    ""
                } else {
                    " when the collector next runs"
                };
                write!(out, "Uploading {what} to {}{when}.", list_of(nodes))?;
                write_outdated(out, outdated)?;
                shortfalls
                    .iter()
                    .try_for_each(|shortfall| write!(out, " {shortfall}"))
            }
            Self::HeldBack { outdated, .. } => {
                write!(out, "Nothing was uploaded.")?;
                write_outdated(out, outdated)
            }
            Self::Fed { node, samples } => write!(out, "{samples} samples wait for {node}."),
            Self::Listening(link) => write!(out, "Listening on {link}."),
            Self::AlreadyListening(link) => write!(out, "Already listening on {link}."),
            Self::StoppedListening(link) => write!(out, "No longer listening on {link}."),
            Self::Imported {
                samples: 0,
                spans: 0,
            } => write!(out, "The lab has all of this already."),
            Self::Imported { samples, spans } => write!(
                out,
                "Imported {} and {}.",
                counted(*samples, "sample"),
                counted(*spans, "labelled span")
            ),
        }
    }
}

/// As in `window, door: empty since 5m ago`.
impl Display for LabelEdit {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Some(first) = self.events.first() else {
            return write!(out, "Nothing");
        };
        // One request may mean different things to different zones.
        let is_alike = |one: &LabelEvent, other: &LabelEvent| {
            one.action == other.action && (one.action == Action::Away || one.class == other.class)
        };
        write!(
            out,
            "{}",
            self.events
                .chunk_by(is_alike)
                .map(describe_alike)
                .join("; ")
        )?;

        if first.origin == Origin::Answer {
            write!(
                out,
                " at {}",
                first.start.format(&self.time_zone, "%a %H:%M")
            )?;
        } else if let Some(end) = first.end {
            let start = first.start.readable(&self.time_zone);
            write!(out, " from {start} to {}", end.readable(&self.time_zone))?;
        } else if self.backdated > Length::ZERO {
            write!(out, " since {} ago", self.backdated.roughly())?;
        }
        Ok(())
    }
}

fn describe_alike(events: &[LabelEvent]) -> String {
    let zones = listed(events.iter().map(|event| event.zone.as_str()));
    let labels = listed(events.iter().map(|event| event.class.as_str()).dedup());
    match events[0].action {
        Action::Away => format!("{zones}: {labels} until you return"),
        Action::Unwatch => format!("{zones}: not watched"),
        Action::Exclude => format!("{zones}: excluded"),
        Action::Skip => format!("{zones}: skipped"),
        Action::Label | Action::Undo | Action::Stop => format!("{zones}: {labels}"),
    }
}

/// As in `note 3, on window at 2026-03-14 14:30:00: moved the lamp`.
impl Display for NoteEdit {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { note, time_zone } = self;
        let subject = note.subject.name().unwrap_or("the lab");
        let time = note.time.readable(time_zone);
        write!(
            out,
            "note {}, on {subject} at {time}: {}",
            note.number, note.text
        )
    }
}

/// As in `desk: in window from now. Earlier samples keep their labels.`
impl Display for Placed {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let zone = self.zone.as_deref().unwrap_or("no zone");
        let by_time = self.moves.iter().sorted_by_key(|moved| moved.since);
        let groups = by_time.chunk_by(|moved| (moved.since, moved.is_from_now));
        let mut sentences = groups.into_iter().map(|(when, moves)| {
            let when = match when {
                (None, _) => "for all its samples".to_owned(),
                (_, true) => "from now".to_owned(),
                (Some(time), _) => format!("since {}", time.readable(&self.time_zone)),
            };
            let nodes = listed(moves.map(|moved| moved.node.as_str()));
            format!("{nodes}: in {zone} {when}.")
        });
        write!(out, "{}", sentences.join(" "))?;
        if self.moves.iter().any(|moved| moved.since.is_some()) {
            write!(out, " Earlier samples keep their labels.")?;
        }
        let silent = self.moves.iter().filter(|moved| moved.is_silent);
        let silent = silent.map(|moved| &moved.node).join(" ");
        if !silent.is_empty() {
            write!(
                out,
                " To collect samples there, run `tacit upload {silent} --model full`."
            )?;
        }
        Ok(())
    }
}

/// As in `Temp of desk is raw - 0.4 for all its samples. Its model stays right.`
impl Display for Calibrated {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let stretches = self.entries.iter().map(|entry| match entry.since {
            Some(_) => {
                let since = entry.start().readable(&self.time_zone);
                format!("{} from {since}", entry.calibration())
            }
            None if self.entries.len() > 1 => format!("{} at first", entry.calibration()),
            None => format!("{} for all its samples", entry.calibration()),
        });
        let rule = match self.entries[..] {
            [] => "raw again".to_owned(),
            _ => stretches.format(", then ").to_string(),
        };
        write!(out, "{} of {} is {rule}.", self.channel, self.node)?;
        match &self.model {
            None => Ok(()),
            Some(ModelFate::StaysRight) => write!(out, " Its model stays right."),
            Some(ModelFate::GetsCalibratedValues) => {
                write!(out, " The console gives its model the calibrated values.")
            }
            Some(ModelFate::Outdated(why)) => write!(
                out,
                " Run `tacit train` and `tacit upload`: its model {why}."
            ),
        }
    }
}

impl Display for Joined {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let samples = counted(self.samples, "sample");
        write!(out, "{} is now {}, with its {samples}.", self.new, self.old)?;
        if !self.renamed.is_empty() {
            let pairs = self
                .renamed
                .iter()
                .map(|(theirs, own)| format!("{theirs} as {own}"));
            write!(out, " It logs {}.", list_of(&Vec::from_iter(pairs)))?;
        }
        if self.awaits_upload {
            write!(out, " `tacit upload` gives it its model.")?;
        }
        Ok(())
    }
}

/// The names come last, since the screen cuts a long line.
impl Display for Removal {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "Removed {}. ", counted(self.nodes.len(), "node"))?;
        if !self.wildcards.is_empty() {
            let topics: Vec<_> = self
                .wildcards
                .iter()
                .map(|topic| format!("`{topic}`"))
                .collect();
            write!(out, "New devices still join through {}. ", list_of(&topics))?;
        }
        write!(
            out,
            "Ignored until `tacit node restore`: {}.",
            list_of(&self.nodes)
        )
    }
}

/// A sentence for each reason.
impl Display for Shortfall {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self {
            zone,
            model,
            degraded,
        } = self;
        write!(
            out,
            "The model {model} of the zone {zone} will be degraded, {degraded}. \
             `tacit upload --model {model}` gives each of its nodes its program."
        )
    }
}

fn write_outdated(out: &mut Formatter, models: &[OutdatedModel]) -> fmt::Result {
    for why in models.iter().map(|model| &model.why).unique() {
        let concerned = models.iter().filter(|model| model.why == *why);
        let nodes = listed(concerned.map(|model| model.node.as_str()));
        write!(out, " The model for {nodes} {why}.")?;
    }
    Ok(())
}

fn list_of(names: &[String]) -> String {
    listed(names.iter().map(String::as_str))
}
