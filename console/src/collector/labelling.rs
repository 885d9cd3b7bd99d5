//! Ground truth coming in: from people, from clusters and from stand-ins.

use color_eyre::eyre::{Result, bail, ensure, eyre};
use tacit_lab::{Action, LabelEvent, NodeEntry, Zone, names};
use tacit_protocol::MAX_CLASSES;
use tacit_recording::time::LabTime;
use tacit_recording::{Mark, Origin, Span};

use super::{Collector, Labelling, When};

impl Collector {
    pub(super) fn label(&mut self, labelling: &Labelling) -> Result<String> {
        let Labelling {
            zones,
            action,
            class,
            when,
        } = labelling;
        let now = self.clock.now().lab;
        let (start, end) = self.resolve(*when, now)?;
        self.add_missing_zones()?;
        if self.lab.config.zones.is_empty()
            && zones
                .iter()
                .all(|zone| names::same(zone, Zone::DEFAULT_NAME))
        {
            self.lab
                .edit_config(|config| config.add_zone_if_new(Zone::DEFAULT_NAME))?;
        }
        let config = &self.lab.config;
        let zones: Vec<_> = if zones.is_empty() {
            config.zones.iter().collect()
        } else {
            zones
                .iter()
                .map(|zone| config.zone(zone))
                .collect::<Result<_>>()?
        };
        let events = zones.iter().map(|zone| {
            let class = match (action, class) {
                (Action::Label, Some(class)) => zone.class(class)?,
                (Action::Away, _) => zone
                    .classes
                    .first()
                    .ok_or_else(|| eyre!("zone `{}` has no classes yet", zone.name))?,
                (Action::Unwatch | Action::Exclude, _) => "",
                _ => bail!("a label needs a class"),
            };
            Ok(LabelEvent {
                end,
                class: class.to_owned(),
                ..LabelEvent::new(*action, &zone.name, start)
            })
        });
        let events = events.collect::<Result<Vec<_>>>()?;
        let sentence = self.describe(&events, now);
        self.record_labels(now, events)?;
        Ok(sentence + ".")
    }

    fn resolve(&self, when: When, now: LabTime) -> Result<(LabTime, Option<LabTime>)> {
        // An imported recording may reach past the time of a replay.
        let latest = if self.clock.is_wall() {
            now
        } else {
            LabTime::MAX
        };
        let (start, end) = match when {
            When::Now => (now, None),
            When::Ago(length) => (now - length, None),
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
            end.is_some() || self.started.is_some(),
            "nothing is collecting, so no label can start now. Run `tacit run`, or label a past span with --from and --to"
        );
        Ok((start, end))
    }

    fn describe(&self, events: &[LabelEvent], now: LabTime) -> String {
        let Some(event) = events.first() else {
            return "Nothing".to_owned();
        };
        let mut classes: Vec<_> = events.iter().map(|event| event.class.as_str()).collect();
        classes.dedup();
        let what = match event.action {
            Action::Away => format!("{} until you return", names::listed(classes)),
            Action::Unwatch => "not watched".to_owned(),
            Action::Exclude => "excluded".to_owned(),
            _ => event.class.clone(),
        };
        let readable = |time: LabTime| time.readable(&self.lab.config.time_zone);
        let when = match event.end {
            Some(end) => format!(" from {} to {}", readable(event.start), readable(end)),
            None if event.start < now => {
                format!(" since {} ago", (now - event.start).roughly())
            }
            None => String::new(),
        };
        format!(
            "{}: {what}{when}",
            names::listed(events.iter().map(|event| event.zone.as_str()))
        )
    }

    pub(super) fn accept_spans(&mut self, zone: &str, spans: &[Span]) -> Result<String> {
        let zone = self.lab.config.zone(zone)?;
        let spans = spans.iter().map(|span| {
            Ok(Span {
                class: zone.class(&span.class)?.into(),
                origin: Origin::Cluster,
                ..*span
            })
        });
        let events = self.fill_in(
            &zone.name,
            &spans.collect::<Result<Vec<_>>>()?,
            |mark, _| *mark == Mark::Unknown,
        );
        let sentence = format!(
            "{}: {} labelled from clusters.",
            zone.name,
            names::counted(events.len(), "span")
        );
        let now = self.clock.now().lab;
        self.record_labels(now, events)?;
        Ok(sentence)
    }

    /// The events that put `spans` wherever the zone's present mark `gives_way`.
    pub(super) fn fill_in(
        &self,
        zone: &str,
        spans: &[Span],
        gives_way: impl Fn(&Mark, &Span) -> bool,
    ) -> Vec<LabelEvent> {
        let timeline = self.labels.timeline(zone);
        let pieces = spans.iter().flat_map(|span| {
            timeline
                .pieces(span.start..span.end)
                .map(move |piece| (piece, span))
        });
        let event = |(piece, span): (std::ops::Range<LabTime>, &Span)| LabelEvent {
            end: Some(piece.end),
            class: names::tidy(&span.class),
            origin: span.origin,
            ..LabelEvent::new(Action::Label, zone, piece.start)
        };
        pieces
            .filter(|(piece, span)| gives_way(timeline.at(piece.start), span))
            .map(event)
            .collect()
    }

    pub(super) fn undo(&mut self) -> Result<String> {
        let now = self.clock.now().lab;
        let last = self
            .labels
            .undoable()
            .ok_or_else(|| eyre!("there is no label to undo"))?;
        let sentence = format!(
            "Undid {}.",
            self.describe(std::slice::from_ref(last), LabTime::MIN)
        );
        self.record_labels(
            now,
            vec![LabelEvent {
                undoes: Some(last.edit),
                ..LabelEvent::new(Action::Undo, "", now)
            }],
        )?;
        Ok(sentence)
    }

    pub(super) fn record_labels(&mut self, now: LabTime, events: Vec<LabelEvent>) -> Result<()> {
        self.save_link_labels()?;
        self.labels.record(&self.lab, now, events).map_err(|error| {
            eyre!("the label was NOT saved ({error:#}). Free some space or mend the permissions, then give it again")
        })
    }

    /// Nobody is there to repeat a label from a link, so it waits if the disk refuses it.
    pub(super) fn save_link_labels(&mut self) -> Result<()> {
        let recorded = self
            .unsaved_labels
            .last()
            .map_or(LabTime(0), |event| event.start);
        self.labels
            .record(&self.lab, recorded, self.unsaved_labels.clone())?;
        self.unsaved_labels.clear();
        Ok(())
    }

    pub(super) fn take_truth(&mut self, node: usize, class: Option<String>) {
        let node = &self.lab.roster.nodes[node];
        let Some(name) = node.zone.clone() else {
            return;
        };
        let origin = if node.simulated {
            Origin::Simulated
        } else {
            Origin::Recording
        };
        if self.clock.is_wall() && self.is_real_zone(&name) {
            return self.warn(format!(
                "the zone `{name}` is a real one, so the stand-ins' labels for it are ignored"
            ));
        }
        if let Some(class) = &class
            && let Err(error) = self.learn_classes(&name, [class.as_str()])
        {
            return self.warn(format!("{error:#}"));
        }
        let action = if class.is_some() {
            Action::Label
        } else {
            Action::Unwatch
        };
        let now = self.clock.last();
        let event = LabelEvent {
            class: class.unwrap_or_default(),
            origin,
            ..LabelEvent::new(action, &name, now)
        };
        if self
            .labels
            .open_event(&name)
            .map_or(Mark::Unknown, LabelEvent::mark)
            != event.mark()
        {
            self.unsaved_labels.push(event);
            self.write_error = self
                .save_link_labels()
                .err()
                .map(|error| format!("{error:#}"));
        }
    }

    /// Whether a person labels it, or a board that is no stand-in stands in it.
    fn is_real_zone(&self, name: &str) -> bool {
        let is_real = |(position, node): (usize, &NodeEntry)| {
            let is_stand_in = node.simulated || self.sink.is_stand_in(position);
            let is_live = node.is_connected();
            is_live
                && !is_stand_in
                && node
                    .zone
                    .as_ref()
                    .is_some_and(|zone| names::same(zone, name))
        };
        self.labels.has_labels_by_a_person(name)
            || self.lab.roster.nodes.iter().enumerate().any(is_real)
    }

    /// Makes sure that a zone exists and has these classes. One that was never labelled drops those that it had.
    pub(super) fn learn_classes<'a>(
        &mut self,
        name: &str,
        classes: impl IntoIterator<Item = &'a str>,
    ) -> Result<()> {
        let classes: Vec<_> = classes.into_iter().collect();
        if self
            .lab
            .config
            .zone(name)
            .is_ok_and(|zone| classes.iter().all(|class| zone.position(class).is_some()))
        {
            return Ok(());
        }
        self.lab.refresh_config();
        let known = self.lab.config.zone(name).ok();
        let mut zone = known.cloned().unwrap_or_else(|| Zone::new(name));
        let is_unused = self.labels.timeline(name).last_change().is_none()
            && zone.classes == Zone::new(name).classes;
        if is_unused && classes.iter().any(|class| zone.position(class).is_none()) {
            zone.classes.clear();
        }
        classes.iter().for_each(|class| zone.learn_class(class));
        ensure!(
            zone.classes.len() <= MAX_CLASSES,
            "zone `{name}` would have {} classes ({}), and the most is {MAX_CLASSES}. Is that column really a label?",
            zone.classes.len(),
            names::listed(zone.classes.iter().map(String::as_str))
        );
        self.lab.edit_config(|config| config.set_zone(zone))
    }
}
