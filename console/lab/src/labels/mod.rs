//! `labels.csv`: every label as an event. Later events cover earlier ones, and nothing is
//! overwritten.

mod event;

use std::collections::{HashMap, HashSet};

pub use event::{Action, LabelEvent};
use tacit_recording::time::LabTime;
use tacit_recording::{Mark, Origin, Timeline};

use crate::error::Result;
use crate::log::{self, Durability, LogFile};
use crate::{Lab, names};

const STEM: &str = "labels";

/// The events that stand, and the time lines that they give.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    events: Vec<LabelEvent>,
    /// By the zone's name in lower case.
    timelines: HashMap<String, Timeline<Mark>>,
    last_edit: u64,
    last_recorded: Option<LabTime>,
}

impl Lab {
    pub fn labels(&self) -> Result<Labels> {
        let mut events = Vec::new();
        for path in log::paths_of(&self.folder, STEM)? {
            events.extend(LogFile::read(&path)?.parse_rows(LabelEvent::parse)?);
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
        self.open_events()
            .find(|event| names::same(&event.zone, zone))
    }

    pub fn has_open_events(&self) -> bool {
        self.open_events().next().is_some()
    }

    /// Those without an end since the collector last stopped, newest first.
    fn open_events(&self) -> impl Iterator<Item = &LabelEvent> {
        self.events
            .iter()
            .rev()
            .take_while(|event| event.action != Action::Stop)
            .filter(|event| event.end.is_none())
    }

    pub fn has_labels_by_a_person(&self, zone: &str) -> bool {
        self.events
            .iter()
            .any(|event| event.origin == Origin::Person && names::same(&event.zone, zone))
    }

    /// The last event of a person's that still stands.
    pub fn undoable(&self) -> Option<&LabelEvent> {
        self.events
            .iter()
            .filter(|event| matches!(event.origin, Origin::Person | Origin::Cluster))
            .rfind(|event| event.action != Action::Stop)
    }

    /// Makes `events` one edit. They are on the disk before they take effect.
    pub fn record(&mut self, lab: &Lab, now: LabTime, mut events: Vec<LabelEvent>) -> Result<()> {
        if events.is_empty() {
            return Ok(());
        }
        let mut rows = Vec::new();
        for event in &mut events {
            event.edit = self.last_edit + 1;
            event.recorded = now;
            rows.extend(event.line(&lab.config.time_zone));
        }
        log::append(&lab.folder, STEM, event::HEADER, &rows, Durability::Synced)?;
        self.apply(events);
        Ok(())
    }

    fn apply(&mut self, mut events: Vec<LabelEvent>) {
        for event in &events {
            self.last_edit = event.edit;
            self.last_recorded = self.last_recorded.max(Some(event.recorded));
        }

        // What an undone edit covered shows again only if everything is painted anew.
        let undone: HashSet<_> = events.iter().filter_map(|event| event.undoes).collect();
        if !undone.is_empty() {
            self.timelines.clear();
            self.events.append(&mut events);
            events = std::mem::take(&mut self.events);
            events.retain(|event| event.action != Action::Undo && !undone.contains(&event.edit));
        }

        for event in events {
            match event.action {
                Action::Stop => self.end_open_labels(event.start),
                _ => self.paint(&event),
            }
            self.events.push(event);
        }
    }

    fn paint(&mut self, event: &LabelEvent) {
        let end = event.end.unwrap_or(LabTime::MAX);
        let timeline = self.timelines.entry(event.zone.to_lowercase()).or_default();
        timeline.paint(event.start..end, event.mark());
    }

    fn end_open_labels(&mut self, time: LabTime) {
        for timeline in self.timelines.values_mut() {
            let open_since = timeline.last_change().unwrap_or(time);
            timeline.paint(time.max(open_since)..LabTime::MAX, Mark::Unknown);
        }
    }
}
