//! Live: what the sink believes beside the ground truth, and how few packets that takes.

mod feed;
mod headline;
mod lanes;
mod totals;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use tacit_lab::names;
use tacit_sink::Score;

use super::{is_tall, is_wide, status};
use crate::ui::app::App;
use crate::ui::theme;
use crate::ui::widgets::{self, faint, table, text, title};

const FEED_WIDTH: u16 = 54;

pub fn draw(frame: &mut Frame, area: Rect, app: &App) {
    let is_large = is_wide(area) && is_tall(area);
    let heights = [
        Constraint::Length(if is_large { 7 } else { 2 }),
        Constraint::Fill(1),
    ];
    let [top, rest] = area.layout(&Layout::vertical(heights));
    headline::draw(frame, top, app);

    let zone_rows = app
        .snapshot
        .zones
        .len()
        .clamp(1, usize::from(area.height / 5)) as u16;
    let halves = |area: Rect, right| area.layout(&Layout::horizontal([Constraint::Fill(1), right]));
    let stacked = |area: Rect, rows| {
        area.layout(&Layout::vertical([
            Constraint::Fill(1),
            Constraint::Length(rows),
        ]))
    };
    let (lanes, zones, feed) = if is_wide(area) {
        let [left, feed] = halves(rest, Constraint::Length(FEED_WIDTH));
        let [lanes, zones] = stacked(left, zone_rows + 3);
        (lanes, zones, feed)
    } else {
        let [lanes, below] = stacked(rest, (zone_rows + 3).max(rest.height / 3));
        let [zones, feed] = halves(below, Constraint::Percentage(47));
        (lanes, zones, feed)
    };
    match app.nodes.listed.is_empty() {
        true => status::draw_no_match(frame, lanes),
        false => lanes::draw(frame, lanes, app),
    }
    draw_zones(frame, zones, app);
    feed::draw(frame, feed, app);
}

fn draw_zones(frame: &mut Frame, area: Rect, app: &App) {
    let (inside, zones) = (
        widgets::panel(frame, area, title("Zones"), ""),
        &app.snapshot.zones,
    );
    let columns = [
        ("zone", 0),
        ("truth     ", 0),
        ("belief    ", 0),
        (" ", 0),
        (">accuracy", 1),
        (">   F1", 2),
        ("decided by", 3),
    ];
    // The selected node's zone stays in view.
    let own = app
        .node()
        .and_then(|node| app.zone_of(node))
        .and_then(|own| zones.element_offset(own));
    let height = usize::from(inside.height.saturating_sub(1)).max(1);
    let zones = zones
        .chunks(height)
        .nth(own.unwrap_or(0) / height)
        .unwrap_or_default();
    table::draw(frame, inside, &columns, (zones.len(), None), |row| {
        let zone = &zones[row];
        let named = |class: &Option<String>| {
            Line::from_iter(theme::named_class(class.as_deref(), &zone.classes))
        };
        let [accuracy, f1] = figures(zone.score);
        let rule = match zone.nodes {
            0 => "no node".to_owned(),
            1 => "its node".to_owned(),
            nodes => format!("{} of {nodes} nodes", zone.rule.name()),
        };
        vec![
            text::clip(&zone.name, usize::from(inside.width / 4)).into(),
            named(&zone.truth),
            named(&zone.belief),
            agreement(
                zone.truth
                    .as_deref()
                    .zip(zone.belief.as_deref())
                    .map(|(a, b)| names::same(a, b)),
            )
            .into(),
            accuracy.into(),
            f1.into(),
            faint(rule).into(),
        ]
    });
}

fn agreement(agrees: Option<bool>) -> Span<'static> {
    match agrees {
        Some(true) => Span::styled("✓", theme::GOOD),
        Some(false) => Span::styled("✗", theme::BAD),
        None => Span::raw(" "),
    }
}

/// Accuracy and macro F1.
fn figures(score: Option<Score>) -> [String; 2] {
    let accuracy = score.map_or("-".to_owned(), |score| text::percent(score.accuracy));
    [
        accuracy,
        tacit_study::text::score(score.map(|score| score.macro_f1)),
    ]
}
