//! Selecting a span, and saying what it really was.

use std::ops::Range;

use tacit_lab::Action;
use tacit_recording::time::{LabTime, Length, SECOND};
use tacit_sink::ZoneView;

use super::Selection;
use crate::collector::{Labelling, Request, When};
use crate::ui::actions::class_menu;
use crate::ui::app::{App, Tone};
use crate::ui::dialog::Menu;

impl App {
    fn cursor_cell(&self) -> Range<LabTime> {
        let cell = self.review_axis().cell;
        let start = self.cursor().rounded_down(cell);
        start..start + cell
    }

    pub fn toggle_selection(&mut self) {
        self.hold_still();
        if !matches!(self.review.selection.take(), Some(Selection::From(_))) {
            self.review.selection = Some(Selection::From(self.cursor_cell()));
        }
    }

    /// It never reaches past the log's end.
    pub(super) fn selected_span(&self) -> Option<Range<LabTime>> {
        let span = match self.review.selection.clone()? {
            Selection::From(anchor) => {
                anchor.start.min(self.cursor_cell().start)..anchor.end.max(self.cursor_cell().end)
            }
            Selection::Exactly(span) => span,
        };
        Some(span.start..span.end.min(self.log_end() + Length::MILLISECOND))
    }

    pub(super) fn describe_span(&self, span: &Range<LabTime>) -> String {
        let clock = |time: LabTime, format| time.format(self.time_zone(), format);
        let is_one_day = clock(span.start, "%F") == clock(span.end, "%F");
        let end = clock(
            span.end,
            if is_one_day {
                "%H:%M:%S"
            } else {
                "%a %-d %b %H:%M:%S"
            },
        );
        format!(
            "{} to {end} ({})",
            clock(span.start, "%a %-d %b %H:%M:%S"),
            (span.end - span.start).max(SECOND) / SECOND * SECOND
        )
    }

    /// The selected node's zone, or a complaint that it has none.
    pub(super) fn need_zone(&mut self) -> Option<ZoneView> {
        let node = self.need_node()?;
        let zone = self.zone_of(&node).cloned();
        if zone.is_none() {
            self.say(
                Tone::Refused,
                format!(
                    "{} is in no zone. `enter` in Collect puts it in one.",
                    node.entry.name
                ),
            );
        }
        zone
    }

    /// Without a selection, it selects the stretch of one label that the cursor is in.
    fn need_span(&mut self, zone: &str) -> Range<LabTime> {
        self.hold_still();
        let (labels, cursor) = (self.readings.labels.timeline(zone), self.cursor());
        let start = labels
            .since(cursor)
            .unwrap_or(LabTime::MIN)
            .max(self.log_start());
        let stretch = start
            ..labels
                .changes(cursor + Length::MILLISECOND..LabTime::MAX)
                .next()
                .unwrap_or(LabTime::MAX);
        self.review
            .selection
            .get_or_insert(Selection::Exactly(stretch.clone()));
        self.selected_span().unwrap_or(stretch)
    }

    fn relabel(
        &mut self,
        zone: &str,
        span: &Range<LabTime>,
        action: Action,
        class: Option<String>,
    ) {
        let when = When::Between(span.start, span.end);
        self.ask_then(
            Request::Label(Labelling {
                zones: vec![zone.to_owned()],
                action,
                class,
                when,
            }),
            |app, is_done| {
                app.review.selection.take_if(|_| is_done);
            },
        );
    }

    pub fn open_relabel(&mut self) {
        let Some(zone) = self.need_zone() else { return };
        let (span, name) = (self.need_span(&zone.name), zone.name.clone());
        let mut menu = Menu::new(format!("Relabel {name}"), self.describe_span(&span));
        let relabel = move |app: &mut Self, action, class| app.relabel(&name, &span, action, class);
        let [label, exclude, unwatch] = [relabel.clone(), relabel.clone(), relabel];
        class_menu(&mut menu, &zone, move |app, class| {
            label(app, Action::Label, Some(class))
        });
        menu.add(
            Some('x'),
            "× excluded from training and scores",
            move |app| exclude(app, Action::Exclude, None),
        );
        menu.add(Some('w'), "· not watched", move |app| {
            unwatch(app, Action::Unwatch, None)
        });
        menu.open(self);
    }

    pub fn exclude_selection(&mut self) {
        let Some(zone) = self.need_zone() else { return };
        let span = self.need_span(&zone.name);
        self.relabel(&zone.name, &span, Action::Exclude, None);
    }
}
