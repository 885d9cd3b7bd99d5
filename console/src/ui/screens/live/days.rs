//! Each zone's score on the last days, and the estimate from its random questions.

use jiff::civil::Date;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tacit_recording::time::DAY;
use tacit_study::deployment::{DayScore, ZoneOutcome};

use super::{headline, zones};
use crate::ui::format;
use crate::ui::shared::Shared;
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::table::{Column, Table};
use crate::ui::widgets::text::{self, bold, faint};

/// As one line, for the selected node's zone.
pub const BRIEF_ROWS: u16 = 1;

const DAYS_IN_PANEL: i64 = 7;
const ZONE_NAME_WIDTH: usize = 14;

pub fn are_shown(shared: &Shared) -> bool {
    let mut nodes = shared.snapshot.unretired_nodes();
    nodes.any(|node| node.entry.assigned_model().is_some())
}

pub fn draw(frame: &mut Frame, area: Rect, shared: &Shared) {
    if area.height > BRIEF_ROWS {
        draw_panel(frame, area, shared);
    } else if let Some(zone) = shared.selected_zone()
        && let Some(outcome) = outcome_of(&zone.name, shared)
    {
        let area = headline::draw_topic(frame, area, "Days");
        frame.render_widget(brief(outcome, area.width.into()), area);
    }
}

fn outcome_of<'a>(zone: &str, shared: &'a Shared) -> Option<&'a ZoneOutcome> {
    let mut outcomes = shared.upkeep.zones().iter();
    outcomes.find(|outcome| outcome.name == zone)
}

/// With as many of the last days as fit.
fn brief(outcome: &ZoneOutcome, width: usize) -> Line<'static> {
    let mut line = Line::from(text::clip(&outcome.name, ZONE_NAME_WIDTH));
    if outcome.days.is_empty() {
        line.push_span(faint("  no label or answer yet"));
    }
    if let Some(estimate) = outcome.estimate {
        line.extend([faint("   estimate "), bold(estimate.to_string())]);
    }
    for day in outcome.days.iter().rev() {
        let spans = [
            faint(day.date.strftime("  %a ").to_string()),
            bold(score(day)),
        ];
        if line.width() + spans.iter().map(Span::width).sum::<usize>() > width {
            break;
        }
        line.spans.splice(1..1, spans);
    }
    line
}

fn draw_panel(frame: &mut Frame, area: Rect, shared: &Shared) {
    let inside = Panel::titled("Right by day")
        .remark(faint("of the labelled time, and of the random questions"))
        .draw(frame, area);
    let date = |ago: i64| (shared.snapshot.now - ago * DAY).date(shared.time_zone());
    let outcomes = shared.upkeep.zones();
    let scored = outcomes.iter().flat_map(|outcome| &outcome.days);
    let first = scored.map(|day| day.date).min().unwrap_or(date(0));
    let dates = (0..DAYS_IN_PANEL).rev().map(date);
    let dates = Vec::from_iter(dates.filter(|&date| date >= first));
    let headings = Vec::from_iter(dates.iter().map(|date| date.strftime("%a %-d").to_string()));
    let mut columns = vec![Column::left("zone")];
    columns.extend(
        headings
            .iter()
            .map(|heading| Column::right(heading).at_least(8)),
    );
    if outcomes.iter().any(|outcome| outcome.estimate.is_some()) {
        columns.extend([
            Column::right("estimate").at_least(20),
            Column::left("from").optional(1),
        ]);
    }

    let zones = zones::page(shared, inside.height.saturating_sub(1).max(1).into());
    Table::new(&columns, zones.len())
        .draw(frame, inside, |row| cells(&zones[row].name, &dates, shared));
}

/// The zone's name, its score on each of `dates`, its estimate, and what that rests on.
fn cells(zone: &str, dates: &[Date], shared: &Shared) -> Vec<Line<'static>> {
    let outcome = outcome_of(zone, shared);
    let days = outcome.map_or(&[][..], |outcome| &outcome.days);
    let estimate = outcome.and_then(|outcome| outcome.estimate);
    let or_dash = |figure: Option<String>| figure.map_or(faint("-").into(), Line::from);

    let mut cells = vec![Line::from(text::clip(zone, ZONE_NAME_WIDTH))];
    for &date in dates {
        cells.push(or_dash(days.iter().find(|day| day.date == date).map(score)));
    }
    cells.push(or_dash(estimate.map(|own| own.to_string())));
    cells.push(faint(estimate.map(|own| own.basis()).unwrap_or_default()).into());
    cells
}

/// As in `98.7%`, `1/2` or both.
fn score(day: &DayScore) -> String {
    let figures = [day.accuracy.map(format::percent), day.answers_text()];
    Vec::from_iter(figures.into_iter().flatten()).join(" ")
}
