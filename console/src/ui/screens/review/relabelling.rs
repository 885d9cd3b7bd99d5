//! Saying what a span really was.

use std::ops::Range;

use jiff::tz::TimeZone;
use tacit_recording::time::{LabTime, SECOND};
use tacit_sink::ZoneView;

use super::viewport::Viewport;
use crate::collector::When;
use crate::ui::action::GivenLabel;
use crate::ui::command::Command;
use crate::ui::dialogs::Menu;
use crate::ui::message::Purpose;
use crate::ui::prompts::labels::{add_classes, with_selected_zone};
use crate::ui::shared::Shared;

const DATE_AND_TIME: &str = "%a %-d %b %H:%M:%S";
const TIME: &str = "%H:%M:%S";

pub fn menu(viewport: &mut Viewport, shared: &Shared) -> Command {
    with_selected_zone(shared, |zone| {
        let span = span_to_relabel(viewport, zone, shared);
        let mut menu = Menu::new(format!("Relabel {}", zone.name))
            .question(describe_span(&span, shared.time_zone()));
        add_classes(&mut menu, zone, |class| {
            relabel(zone, &span, GivenLabel::Class(class))
        });
        let exclude = relabel(zone, &span, GivenLabel::Excluded);
        menu.add('x', "× excluded from training and scores", exclude);
        let unwatch = relabel(zone, &span, GivenLabel::Unwatched);
        menu.add('w', "· not watched", unwatch);
        Command::open(menu)
    })
}

pub fn exclude(viewport: &mut Viewport, shared: &Shared) -> Command {
    with_selected_zone(shared, |zone| {
        let span = span_to_relabel(viewport, zone, shared);
        relabel(zone, &span, GivenLabel::Excluded)
    })
}

/// Without a selection, it selects the stretch of one label that the cursor is in.
fn span_to_relabel(viewport: &mut Viewport, zone: &ZoneView, shared: &Shared) -> Range<LabTime> {
    let labels = shared.labels.of_zone(&zone.name);
    let cursor = viewport.cursor();
    let last_change = labels.since(cursor).unwrap_or(LabTime::MIN);
    let next_change = labels.changes(cursor.just_after()..LabTime::MAX).next();
    let start = last_change.max(viewport.extent.start);
    viewport.selection_or(start..next_change.unwrap_or(LabTime::MAX))
}

fn relabel(zone: &ZoneView, span: &Range<LabTime>, label: GivenLabel) -> Command {
    let when = When::Between(span.start, span.end);
    let request = label.request(vec![zone.name.clone()], when);
    Command::ask_for(Purpose::Relabel, request)
}

pub fn describe_span(span: &Range<LabTime>, zone: &TimeZone) -> String {
    let start = span.start.format(zone, DATE_AND_TIME);
    let end = if span.start.date(zone) == span.end.date(zone) {
        span.end.format(zone, TIME)
    } else {
        span.end.format(zone, DATE_AND_TIME)
    };
    let whole_seconds = ((span.end - span.start) / SECOND).max(1);
    format!("{start} to {end} ({})", whole_seconds * SECOND)
}
