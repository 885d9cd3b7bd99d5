//! Ground truth coming in: from people, from clusters, from files and from stand-ins.

use std::collections::VecDeque;

use color_eyre::eyre::{Result, bail, ensure, eyre};
use tacit_lab::{Action, Lab, LabelEvent, Labels, Zone, names};
use tacit_protocol::MAX_CLASSES;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, Origin, Span};

use super::roster_editor::add_missing_zones;
use super::{Done, LabelEdit, Labelling, When};

pub struct Labeller {
    labels: Labels,
    /// Nobody is there to repeat a label from a link, so it waits here if the disk refuses it.
    waiting: VecDeque<WaitingEdit>,
}

struct WaitingEdit {
    given: LabTime,
    events: Vec<LabelEvent>,
}

/// The time at which a label is given, which limits the times that it may cover.
#[derive(Clone, Copy)]
pub struct Moment {
    pub now: LabTime,
    pub is_wall_clock: bool,
    pub is_collecting: bool,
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
        let events = events_of(lab, labelling, moment)?;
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
        for event in events_of(lab, labelling, moment)? {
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
        now: LabTime,
    ) -> Result<Done> {
        let zone = lab.config.zone(zone)?;
        let mut spans = Vec::new();
        for span in proposed {
            spans.push(Span {
                class: zone.class(&span.class)?.into(),
                origin: Origin::Cluster,
                ..*span
            });
        }
        let events = self.events_filling(&zone.name, &spans, |mark, _| *mark == Mark::Unknown);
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

    /// The events that put `spans` wherever the zone's present mark `gives_way`.
    pub fn events_filling(
        &self,
        zone: &str,
        spans: &[Span],
        gives_way: impl Fn(&Mark, &Span) -> bool,
    ) -> Vec<LabelEvent> {
        let timeline = self.labels.timeline(zone);
        let mut events = Vec::new();
        for span in spans {
            for piece in timeline.pieces(span.start..span.end) {
                if gives_way(timeline.at(piece.start), span) {
                    events.push(LabelEvent {
                        end: Some(piece.end),
                        class: names::sanitise(&span.class),
                        origin: span.origin,
                        ..LabelEvent::new(Action::Label, zone, piece.start)
                    });
                }
            }
        }
        events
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

    /// Makes sure that a zone exists and has these classes. One that was never labelled drops
    /// the default ones.
    pub fn learn_classes(&self, lab: &mut Lab, name: &str, classes: &[&str]) -> Result<()> {
        let has_all = |zone: &Zone| classes.iter().all(|class| zone.position(class).is_some());
        if lab.config.zone(name).is_ok_and(has_all) {
            return Ok(());
        }
        lab.refresh_config();
        let zone = self.zone_with_classes(lab, name, classes)?;
        lab.edit_config(|config| config.set_zone(zone))?;
        Ok(())
    }

    /// The zone as [`Self::learn_classes`] would leave it.
    pub fn zone_with_classes(&self, lab: &Lab, name: &str, classes: &[&str]) -> Result<Zone> {
        let has_all = |zone: &Zone| classes.iter().all(|class| zone.position(class).is_some());
        let fresh = Zone::new(name);
        let mut zone = lab.config.zone(name).unwrap_or(&fresh).clone();
        let was_labelled = self.labels.was_labelled(name);
        if !was_labelled && zone.classes == fresh.classes && !has_all(&zone) {
            zone.classes.clear();
        }
        for class in classes {
            zone.learn_class(class);
        }
        ensure!(
            zone.classes.len() <= MAX_CLASSES,
            "zone `{name}` would have {} classes ({}), and the most is {MAX_CLASSES}. \
             Is that column really a label?",
            zone.classes.len(),
            names::listed(zone.classes.iter().map(String::as_str))
        );
        Ok(zone)
    }
}

impl Moment {
    /// The start of a label, and its end if it has one.
    fn resolve(self, when: When) -> Result<(LabTime, Option<LabTime>)> {
        // An imported recording may reach past the time of a replay.
        let latest = if self.is_wall_clock {
            self.now
        } else {
            LabTime::MAX
        };
        let (start, end) = match when {
            When::Now => (self.now, None),
            When::Ago(length) => (self.now - length, None),
            When::Since(start) => (start, None),
            When::Between(start, end) => (start, Some(end.min(latest))),
        };
        ensure!(
            start <= latest,
            "that time has not come yet. Label it when it has"
        );
        ensure!(
            end.is_none_or(|end| start < end),
            "the span ends before it starts"
        );
        ensure!(
            end.is_some() || self.is_collecting,
            "nothing is collecting, so no label can start now. \
             Run `tacit run`, or label a past span with --from and --to"
        );
        Ok((start, end))
    }
}

/// One for each zone that is meant.
fn events_of(lab: &mut Lab, labelling: &Labelling, moment: Moment) -> Result<Vec<LabelEvent>> {
    let (start, end) = moment.resolve(labelling.when)?;
    add_missing_zones(lab)?;
    let means_default_zone = labelling
        .zones
        .iter()
        .all(|zone| names::same(zone, Zone::DEFAULT_NAME));
    if lab.config.zones.is_empty() && means_default_zone {
        lab.edit_config(|config| config.add_zone_if_new(Zone::DEFAULT_NAME))?;
    }

    let mut events = Vec::new();
    for zone in zones_meant(lab, &labelling.zones)? {
        let class = class_meant(zone, labelling)?.to_owned();
        events.push(LabelEvent {
            end,
            class,
            ..LabelEvent::new(labelling.action, &zone.name, start)
        });
    }
    Ok(events)
}

fn zones_meant<'a>(lab: &'a Lab, names: &[String]) -> Result<Vec<&'a Zone>> {
    if names.is_empty() {
        return Ok(lab.config.zones.iter().collect());
    }
    names
        .iter()
        .map(|name| Ok(lab.config.zone(name)?))
        .collect()
}

/// In the zone's own spelling. Empty for an action that gives no class.
fn class_meant<'a>(zone: &'a Zone, labelling: &Labelling) -> Result<&'a str> {
    match (labelling.action, &labelling.class, zone.classes.first()) {
        (Action::Label, Some(class), _) => Ok(zone.class(class)?),
        (Action::Away, _, Some(nobody)) => Ok(nobody),
        (Action::Away, _, None) => bail!("zone `{}` has no classes yet", zone.name),
        (Action::Unwatch | Action::Exclude, ..) => Ok(""),
        _ => bail!("a label needs a class"),
    }
}
