//! Saying what a span really was.

use std::ops::Range;

use jiff::tz::TimeZone;
use tacit_recording::Timeline;
use tacit_recording::time::{LabTime, SECOND};
use tacit_sink::ZoneView;

use super::viewport::Viewport;
use crate::collector::When;
use crate::ui::action::GivenLabel;
use crate::ui::command::Command;
use crate::ui::dialogs::OtherChoice;
use crate::ui::message::Purpose;
use crate::ui::prompts::labels::LabelQuestion;
use crate::ui::prompts::nodes::no_node_selected;
use crate::ui::shared::Shared;

const DATE_AND_TIME: &str = "%a %-d %b %H:%M:%S";
const TIME: &str = "%H:%M:%S";

pub fn menu(viewport: &mut Viewport, shared: &Shared) -> Command {
    with_span_to_relabel(viewport, shared, |zone, span| {
        let name = zone.name.clone();
        let exclude = relabel(&name, &span, GivenLabel::Excluded);
        let unwatch = relabel(&name, &span, GivenLabel::Unwatched);
        let present = shared.labels.of_zone(&name).at(span.start).class();
        let question = LabelQuestion {
            title: format!("Relabel {name}"),
            about: Some(describe_span(&span, shared.time_zone())),
            present: present.map(AsRef::as_ref),
            others: vec![
                OtherChoice::new('x', "× excluded from training and scores", exclude),
                OtherChoice::new('w', "· not watched", unwatch),
            ],
        };
        question.ask(zone, move |class| {
            relabel(&name, &span, GivenLabel::Class(class))
        })
    })
}

pub fn exclude(viewport: &mut Viewport, shared: &Shared) -> Command {
    with_span_to_relabel(viewport, shared, |zone, span| {
        relabel(&zone.name, &span, GivenLabel::Excluded)
    })
}

/// What `command` makes of the selection, and of the zone that the node stood in at that time.
fn with_span_to_relabel(
    viewport: &mut Viewport,
    shared: &Shared,
    command: impl FnOnce(&ZoneView, Range<LabTime>) -> Command,
) -> Command {
    let Some(node) = shared.selected_node() else {
        return no_node_selected();
    };
    let name = &node.entry.name;
    let placement = node.entry.placement();
    let start = viewport
        .selected_span()
        .map_or(viewport.cursor(), |span| span.start);
    let zone_name = placement.at(start).as_ref();
    let Some(zone) = zone_name.and_then(|name| shared.zone(name)) else {
        return Command::refuse(format!(
            "{name} is in no zone here. `enter` in Collect puts it in one."
        ));
    };

    // Without a selection, it selects the stretch of one label that the cursor is in.
    let stretch = stretch_at(shared.labels.of_zone(&zone.name), start);
    let stay = stretch_at(&placement, start);
    let first = stretch.start.max(stay.start).max(viewport.extent.start);
    let span = viewport.selection_or(first..stretch.end.min(stay.end));
    if span.end > stay.end {
        let moved = stay.end.readable(shared.time_zone());
        return Command::refuse(format!(
            "{name} left {} at {moved}. Select one side of that time.",
            zone.name
        ));
    }
    command(zone, span)
}

fn stretch_at<T: Clone + PartialEq>(timeline: &Timeline<T>, time: LabTime) -> Range<LabTime> {
    let next_change = timeline.changes(time.just_after()..LabTime::MAX).next();
    timeline.since(time).unwrap_or(LabTime::MIN)..next_change.unwrap_or(LabTime::MAX)
}

fn relabel(zone: &str, span: &Range<LabTime>, label: GivenLabel) -> Command {
    let when = When::Between(span.start, span.end);
    let request = label.request(vec![zone.to_owned()], when);
    Command::ask_for(Purpose::Relabel, request)
}

pub fn describe_span(span: &Range<LabTime>, zone: &TimeZone) -> String {
    let start = span.start.unambiguous(zone, DATE_AND_TIME);
    let end = if span.start.date(zone) == span.end.date(zone) {
        span.end.unambiguous(zone, TIME)
    } else {
        span.end.unambiguous(zone, DATE_AND_TIME)
    };
    let whole_seconds = ((span.end - span.start) / SECOND).max(1);
    format!("{start} to {end} ({})", whole_seconds * SECOND)
}
