//! `labels.csv`: every label as an event. Later events cover earlier ones, and nothing is overwritten.

use std::collections::{HashMap, HashSet};

use color_eyre::eyre::{Result, ensure, eyre};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tacit_recording::time::LabTime;
use tacit_recording::{Mark, Origin, Timeline};

use super::Lab;
use super::log::{self, LogFile, Row};
use crate::names;

const STEM: &str = "labels";

/// `action` comes last, so that a row cut short never reads as a whole one.
const HEADER: &[u8] = b"edit,recorded,zone,start,end,class,origin,undoes,action\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Label,
    /// A label until someone returns, which is never queried for its length.
    Away,
    /// Not watching.
    Unwatch,
    Exclude,
    Undo,
    /// The collector stopped, and all open labels end.
    Stop,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabelEvent {
    /// Events of one edit share this number, and are undone together.
    pub edit: u64,
    pub recorded: LabTime,
    pub zone: String,
    pub start: LabTime,
    /// Without one, the event holds until a later one covers it.
    pub end: Option<LabTime>,
    pub class: String,
    pub origin: Origin,
    pub undoes: Option<u64>,
    pub action: Action,
}

impl LabelEvent {
    /// An open event. [`Labels::record`] gives it its number and its time of recording.
    pub fn new(action: Action, zone: &str, start: LabTime) -> Self {
        let (zone, class, origin) = (zone.to_owned(), String::new(), Origin::Person);
        Self {
            edit: 0,
            recorded: LabTime(0),
            zone,
            start,
            end: None,
            class,
            origin,
            undoes: None,
            action,
        }
    }

    pub fn mark(&self) -> Mark {
        match self.action {
            Action::Label | Action::Away => Mark::Class(self.class.as_str().into(), self.origin),
            Action::Exclude => Mark::Excluded,
            Action::Unwatch | Action::Undo | Action::Stop => Mark::Unknown,
        }
    }

    fn parse(row: &Row) -> Result<Self> {
        let event = Self {
            edit: row
                .parse("edit")?
                .ok_or_else(|| eyre!("the edit has no number"))?,
            recorded: row.time("recorded")?,
            zone: names::tidy(row.get("zone")?),
            start: row.time("start")?,
            end: (!row.get("end")?.is_empty())
                .then(|| row.time("end"))
                .transpose()?,
            class: names::tidy(row.get("class")?),
            origin: row.word("origin")?,
            undoes: row.parse("undoes")?,
            action: row.word("action")?,
        };
        ensure!(
            event.mark().class().is_none_or(|class| !class.is_empty()),
            "the label has no class"
        );
        Ok(event)
    }

    fn line(&self, zone: &TimeZone) -> Vec<u8> {
        let time = |time: LabTime| time.rfc3339(zone).to_string();
        log::line([
            self.edit.to_string(),
            time(self.recorded),
            self.zone.clone(),
            time(self.start),
            self.end.map(time).unwrap_or_default(),
            self.class.clone(),
            log::word(self.origin),
            self.undoes.map(|edit| edit.to_string()).unwrap_or_default(),
            log::word(self.action),
        ])
    }
}

/// The events that stand, and the time lines that they give.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    events: Vec<LabelEvent>,
    timelines: HashMap<String, Timeline<Mark>>,
    last_edit: u64,
    last_recorded: Option<LabTime>,
}

impl Lab {
    pub fn labels(&self) -> Result<Labels> {
        let mut events = Vec::new();
        for (_, path) in log::files(self.folder())?
            .iter()
            .filter(|(stem, _)| stem == STEM)
        {
            LogFile::read(path)?
                .for_each_row(|row| LabelEvent::parse(row).map(|event| events.push(event)))?;
        }
        events.sort_by_key(|event| event.edit);
        let mut labels = Labels::default();
        labels.apply(events);
        Ok(labels)
    }
}

impl Labels {
    pub fn timeline(&self, zone: &str) -> &Timeline<Mark> {
        self.timelines
            .get(&zone.to_lowercase())
            .unwrap_or(Timeline::EMPTY)
    }

    /// Counts up with every edit, so a report can name the labels that it used.
    pub fn last_edit(&self) -> u64 {
        self.last_edit
    }

    pub fn last_recorded(&self) -> Option<LabTime> {
        self.last_recorded
    }

    /// The event that holds in `zone` from now on, unless the collector has stopped since.
    pub fn open_event(&self, zone: &str) -> Option<&LabelEvent> {
        let since_stop = self
            .events
            .iter()
            .rev()
            .take_while(|event| event.action != Action::Stop);
        since_stop
            .filter(|event| event.end.is_none())
            .find(|event| names::same(&event.zone, zone))
    }

    pub fn has_labels_by_a_person(&self, zone: &str) -> bool {
        self.events
            .iter()
            .any(|event| event.origin == Origin::Person && names::same(&event.zone, zone))
    }

    pub fn has_open_events(&self) -> bool {
        self.events
            .iter()
            .rev()
            .take_while(|event| event.action != Action::Stop)
            .any(|event| event.end.is_none())
    }

    /// The last event of a person's that still stands.
    pub fn undoable(&self) -> Option<&LabelEvent> {
        let is_persons =
            |event: &&LabelEvent| matches!(event.origin, Origin::Person | Origin::Cluster);
        self.events
            .iter()
            .rev()
            .filter(is_persons)
            .find(|event| event.action != Action::Stop)
    }

    /// Makes `events` one edit. They are on the disk before they take effect.
    pub fn record(&mut self, lab: &Lab, now: LabTime, mut events: Vec<LabelEvent>) -> Result<()> {
        let mut rows = Vec::new();
        for event in &mut events {
            (event.edit, event.recorded) = (self.last_edit + 1, now);
            rows.extend(event.line(&lab.config.time_zone));
        }
        if !rows.is_empty() {
            log::append(lab.folder(), STEM, HEADER, &rows, true)?;
        }
        self.apply(events);
        Ok(())
    }

    fn apply(&mut self, mut events: Vec<LabelEvent>) {
        self.last_edit = events.last().map_or(self.last_edit, |event| event.edit);
        self.last_recorded = self
            .last_recorded
            .max(events.iter().map(|event| event.recorded).max());
        let undone: HashSet<_> = events.iter().filter_map(|event| event.undoes).collect();
        if !undone.is_empty() {
            self.timelines.clear();
            events.splice(..0, self.events.drain(..));
            events.retain(|event| event.action != Action::Undo && !undone.contains(&event.edit));
        }
        for event in events {
            self.paint(&event);
            self.events.push(event);
        }
    }

    fn paint(&mut self, event: &LabelEvent) {
        if event.action == Action::Stop {
            for timeline in self.timelines.values_mut() {
                let open_since = timeline.last_change().unwrap_or(event.start);
                timeline.paint(event.start.max(open_since)..LabTime::MAX, Mark::Unknown);
            }
        } else {
            let timeline = self.timelines.entry(event.zone.to_lowercase()).or_default();
            timeline.paint(event.start..event.end.unwrap_or(LabTime::MAX), event.mark());
        }
    }
}
