//! Ground truth coming in: from people, from clusters, from files and from stand-ins.

use std::collections::VecDeque;

use color_eyre::eyre::{Result, bail, eyre};
use tacit_lab::{Action, Lab, LabelEvent, Labels, Zone, names};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, Origin, Span};

use super::label_events::{Moment, events_of};
use super::{Done, LabelEdit, Labelling};
use crate::giver;

pub struct Labeller {
    labels: Labels,
    /// Nobody is there to repeat a label from a link, so it waits here if the disk refuses it.
    waiting: VecDeque<WaitingEdit>,
}

struct WaitingEdit {
    given: LabTime,
    events: Vec<LabelEvent>,
}

impl Labeller {
    pub fn new(labels: Labels) -> Self {
        Self {
            labels,
            waiting: VecDeque::new(),
        }
    }

    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    pub fn take_in_hand_edits(&mut self, lab: &Lab) {
        self.labels.refresh(lab);
    }

    pub fn label(&mut self, lab: &mut Lab, labelling: &Labelling, moment: Moment) -> Result<Done> {
        let events = events_of(lab, &self.labels, labelling, moment)?;
        let start = events.first().map_or(moment.now, |event| event.start);
        self.record(lab, moment.now, events.clone())?;
        Ok(Done::Labelled(LabelEdit {
            events,
            backdated: moment.now - start,
            time_zone: lab.config.time_zone.clone(),
        }))
    }

    /// Queues a label from a link. If it may have been given at any time after `given_after`, the
    /// zone's class is unknown from then until the label starts.
    pub fn queue_label(
        &mut self,
        lab: &mut Lab,
        labelling: &Labelling,
        moment: Moment,
        given_after: Option<LabTime>,
    ) -> Result<()> {
        let mut events = Vec::new();
        for event in events_of(lab, &self.labels, labelling, moment)? {
            events.extend(
                given_after.map(|time| LabelEvent::new(Action::Unwatch, &event.zone, time)),
            );
            events.push(event);
        }
        self.waiting.push_back(WaitingEdit {
            given: moment.now,
            events,
        });
        Ok(())
    }

    pub fn accept_spans(
        &mut self,
        lab: &Lab,
        zone: &str,
        proposed: &[Span],
        by: &str,
        now: LabTime,
    ) -> Result<Done> {
        let zone = lab.config.zone(zone)?;
        let mut spans = proposed.to_vec();
        for span in &mut spans {
            span.origin = Origin::Cluster;
        }
        let events = self.events_filling(zone, &spans, by, |mark, _| *mark == Mark::Unknown)?;
        let done = Done::AcceptedSpans {
            zone: zone.name.clone(),
            spans: events.len(),
        };
        self.record(lab, now, events)?;
        Ok(done)
    }

    pub fn undo(&mut self, lab: &Lab, now: LabTime) -> Result<Done> {
        let Some(last) = self.labels.undoable().cloned() else {
            bail!("there is no label to undo")
        };
        let undo = LabelEvent {
            undoes: Some(last.edit),
            ..LabelEvent::new(Action::Undo, "", now)
        };
        self.record(lab, now, vec![undo])?;
        Ok(Done::Undid(LabelEdit {
            events: vec![last],
            backdated: Length::ZERO,
            time_zone: lab.config.time_zone.clone(),
        }))
    }

    /// The events that put `spans` wherever the zone's present mark `gives_way` to their label.
    pub fn events_filling(
        &self,
        zone: &Zone,
        spans: &[Span],
        by: &str,
        gives_way: impl Fn(&Mark, &str) -> bool,
    ) -> Result<Vec<LabelEvent>> {
        let timeline = self.labels.timeline(&zone.name);
        let mut events = Vec::new();
        for span in spans {
            let label = zone.label(&span.class)?;
            for piece in timeline.pieces(span.start..span.end) {
                if gives_way(timeline.at(piece.start), &label) {
                    events.push(LabelEvent {
                        end: Some(piece.end),
                        class: label.clone(),
                        origin: span.origin,
                        by: by.to_owned(),
                        ..LabelEvent::new(Action::Label, &zone.name, piece.start)
                    });
                }
            }
        }
        Ok(events)
    }

    /// Makes `events` one edit, after any that were waiting.
    pub fn record(&mut self, lab: &Lab, now: LabTime, events: Vec<LabelEvent>) -> Result<()> {
        self.save_waiting(lab)?;
        self.labels.record(lab, now, events).map_err(|error| {
            eyre!(
                "the label was NOT saved ({:#}). \
                 Free some space or mend the permissions, then give it again",
                eyre!(error)
            )
        })
    }

    /// Queues a zone's class from `now` on, or that it has none. Gives whether that is news.
    pub fn queue_truth(
        &mut self,
        zone: &str,
        class: Option<String>,
        origin: Origin,
        now: LabTime,
    ) -> bool {
        let action = if class.is_some() {
            Action::Label
        } else {
            Action::Unwatch
        };
        let event = LabelEvent {
            class: class.unwrap_or_default(),
            origin,
            by: giver::STAND_IN.to_owned(),
            ..LabelEvent::new(action, zone, now)
        };
        let mut queued = self.waiting.iter().flat_map(|edit| &edit.events);
        let latest = queued.rfind(|event| names::same(&event.zone, zone));
        let present = latest
            .or(self.labels.open_event(zone))
            .map_or(Mark::Unknown, LabelEvent::mark);
        let is_news = present != event.mark();
        if is_news {
            self.queue_event(event);
        }
        is_news
    }

    pub fn end_open_labels(&mut self, time: LabTime) {
        if self.labels.has_open_events() || !self.waiting.is_empty() {
            self.queue_event(LabelEvent::new(Action::Stop, "", time));
        }
    }

    fn queue_event(&mut self, event: LabelEvent) {
        self.waiting.push_back(WaitingEdit {
            given: event.start,
            events: vec![event],
        });
    }

    pub fn save_waiting(&mut self, lab: &Lab) -> Result<()> {
        while let Some(edit) = self.waiting.front() {
            self.labels.record(lab, edit.given, edit.events.clone())?;
            self.waiting.pop_front();
        }
        Ok(())
    }

    /// Makes sure that a zone exists and takes this label. Gives the zone's spelling of it.
    pub fn learn_label(&self, lab: &mut Lab, name: &str, label: &str) -> Result<String> {
        if let Ok(known) = lab.config.zone(name).and_then(|zone| zone.label(label)) {
            return Ok(known);
        }
        lab.refresh_config();
        let zone = self.zone_with_labels(lab, name, &[label], false)?;
        let learned = zone.label(label)?;
        lab.edit_config(|config| config.set_zone(zone))?;
        Ok(learned)
    }

    /// The zone as it must be to take these labels. One that was never labelled drops the default
    /// classes.
    pub fn zone_with_labels(
        &self,
        lab: &Lab,
        name: &str,
        labels: &[&str],
        are_numbers: bool,
    ) -> Result<Zone> {
        let has_all = |zone: &Zone| labels.iter().all(|class| zone.position(class).is_some());
        let fresh = Zone::new(name);
        let mut zone = lab.config.zone(name).unwrap_or(&fresh).clone();
        let was_labelled = self.labels.was_labelled(name);
        if !was_labelled && zone.classes == fresh.classes && !has_all(&zone) {
            zone.classes.clear();
        }
        zone.learn_labels(labels, are_numbers)?;
        Ok(zone)
    }
}
