//! `labels.csv`: every label as an event. Later events cover earlier ones, and nothing is
//! overwritten.

mod event;
mod file;
mod stretches;

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

pub(crate) use event::class_in;
pub use event::{Action, HEADER, LabelEvent};
pub use stretches::LabelStretch;
use tacit_recording::time::LabTime;
use tacit_recording::{Mark, Origin, Timeline, ZoneLog};

use self::file::Stamp;
use crate::{NodeEntry, Zone, names};

pub const STEM: &str = "labels";

/// The events that stand, and the time lines that they give.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    events: Vec<LabelEvent>,
    /// By the zone's name in lower case.
    timelines: HashMap<String, Timeline<Mark>>,
    last_edit: u64,
    last_recorded: Option<LabTime>,
    /// Of the files that all this was read from.
    stamp: Stamp,
    mistake: Option<String>,
}

impl Labels {
    pub fn timeline(&self, zone: &str) -> &Timeline<Mark> {
        self.timelines
            .get(&zone.to_lowercase())
            .unwrap_or(Timeline::EMPTY)
    }

    /// The labels of `zone` in `span`. A word that was put among its numbers by hand is none.
    pub fn log(&self, zone: &Zone, span: Range<LabTime>) -> ZoneLog {
        let mut spans = self.timeline(&zone.name).spans(span);
        if let Some(scale) = &zone.number {
            spans.retain(|span| scale.number(&span.class).is_ok());
        }
        ZoneLog {
            name: zone.name.clone(),
            spans,
            holds_numbers: zone.number.is_some(),
            empty: zone.stated_nobody().map(str::to_owned),
        }
    }

    pub fn was_labelled(&self, zone: &str) -> bool {
        self.timeline(zone).last_change().is_some()
    }

    /// At each time, the labels of the zone that the node stood in.
    pub fn of_node(&self, node: &NodeEntry) -> Cow<'_, Timeline<Mark>> {
        match &node.zone {
            Some(zone) if node.earlier_zones.is_empty() => Cow::Borrowed(self.timeline(zone)),
            _ => Cow::Owned(node.placement().follow(|zone| Some(self.timeline(zone)))),
        }
    }

    /// Each zone that has a class at some time, in the spelling of its rows.
    pub fn labelled_zones(&self) -> BTreeSet<&str> {
        let mut zones: BTreeSet<_> = self.events.iter().map(|event| &*event.zone).collect();
        zones.retain(|zone| !self.timeline(zone).spans(LabTime::ALWAYS).is_empty());
        zones
    }

    /// The zone of each event that was given after `time`, and reaches back before it.
    pub(crate) fn zones_relabelled_after(&self, time: LabTime) -> impl Iterator<Item = &str> {
        let events = self.events.iter();
        events
            .filter(move |event| event.start < time && time < event.recorded)
            .map(|event| event.zone.as_str())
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

    /// The events without an end since the collector last stopped, newest first.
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

    /// Whether someone skipped the question about `zone` at `time`.
    pub(crate) fn was_skipped(&self, zone: &str, time: LabTime) -> bool {
        self.events.iter().any(|event| {
            event.action == Action::Skip && event.start == time && names::same(&event.zone, zone)
        })
    }

    /// The last event of a person's that still stands.
    pub fn undoable(&self) -> Option<&LabelEvent> {
        self.events
            .iter()
            .filter(|event| {
                matches!(
                    event.origin,
                    Origin::Person | Origin::Cluster | Origin::Answer
                )
            })
            .rfind(|event| event.action != Action::Stop)
    }

    fn apply(&mut self, events: Vec<LabelEvent>) {
        let mut painted = self.events.len();
        for event in events {
            self.last_edit = self.last_edit.max(event.edit);
            self.last_recorded = self.last_recorded.max(Some(event.recorded));
            if let Some(edit) = event.undoes {
                self.take_back(edit, event.recorded);
                // What it covered shows again only if everything is painted anew.
                self.timelines.clear();
                painted = 0;
            }
            if event.action != Action::Undo {
                self.events.push(event);
            }
        }

        let events = std::mem::take(&mut self.events);
        for event in &events[painted..] {
            match event.action {
                Action::Stop => self.end_open_labels(event.start),
                Action::Skip => {}
                _ => self.paint(event),
            }
        }
        self.events = events;
    }

    /// A row added by hand may have the number of another edit. Of the two, an undo means the one
    /// that was given last before it.
    fn take_back(&mut self, edit: u64, undone_at: LabTime) {
        let start = self.events.partition_point(|event| event.edit < edit);
        let end = self.events.partition_point(|event| event.edit <= edit);
        let times = self.events[start..end].iter().map(|event| event.recorded);
        let meant = times.max_by_key(|&recorded| (recorded <= undone_at, recorded));
        let is_meant = |event: &mut LabelEvent| Some(event.recorded) == meant;
        self.events.extract_if(start..end, is_meant).for_each(drop);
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
