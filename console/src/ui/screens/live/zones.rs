//! Each zone's truth beside what the sink believes of it.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tacit_lab::names;
use tacit_sink::ZoneView;

use super::scores;
use crate::ui::shared::Shared;
use crate::ui::theme;
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::table::{Column, Table};
use crate::ui::widgets::text::{self, faint};

const COLUMNS: [Column; 7] = [
    Column::left("zone"),
    Column::left("truth").at_least(10),
    Column::left("belief").at_least(10),
    Column::left("").at_least(1),
    Column::right("accuracy").optional(1),
    Column::right("F1").at_least(5).optional(2),
    Column::left("decided by").optional(3),
];

pub fn draw(frame: &mut Frame, area: Rect, shared: &Shared) {
    let inside = Panel::titled("Zones").draw(frame, area);
    let zones = page(shared, inside.height.saturating_sub(1).max(1).into());
    let name_width = usize::from(inside.width / 4);
    Table::new(&COLUMNS, zones.len()).draw(frame, inside, |row| cells(&zones[row], name_width));
}

/// The page of `size` zones that holds the selected node's.
fn page(shared: &Shared, size: usize) -> &[ZoneView] {
    let zones = &shared.snapshot.zones;
    let selected = shared.selected_node().and_then(|node| shared.zone_of(node));
    let position = selected.and_then(|zone| zones.element_offset(zone));
    let mut pages = zones.chunks(size);
    pages.nth(position.unwrap_or(0) / size).unwrap_or_default()
}

fn cells(zone: &ZoneView, name_width: usize) -> Vec<Line<'static>> {
    let truth = zone.truth.as_deref();
    let belief = zone.belief.as_deref();
    let agrees = truth
        .zip(belief)
        .map(|(truth, belief)| names::same(truth, belief));
    vec![
        name(zone, name_width).into(),
        theme::class_mark_and_name(truth, &zone.classes),
        theme::class_mark_and_name(belief, &zone.classes),
        scores::agreement_mark(agrees).into(),
        scores::accuracy(zone.score).into(),
        scores::macro_f1(zone.score).into(),
        decided_by(zone).into(),
    ]
}

/// Even the narrowest table shows that a zone is degraded.
fn name(zone: &ZoneView, width: usize) -> Span<'static> {
    match zone.degraded {
        Some(_) => Span::styled(
            text::clip(&format!("!{}", zone.name), width),
            theme::WARNING,
        ),
        None => Span::raw(text::clip(&zone.name, width)),
    }
}

fn decided_by(zone: &ZoneView) -> Span<'static> {
    if let Some(degraded) = &zone.degraded {
        let missing = names::counted(degraded.missing.len(), "node");
        let mut words = format!("degraded: {missing} missing");
        if let Some(f1) = degraded.expected_f1 {
            words += &format!(", expect F1 {f1:.2}");
        }
        return Span::styled(words, theme::WARNING);
    }
    faint(match (&zone.model_title, zone.nodes) {
        (Some(title), _) => title.clone(),
        (None, 0) => "no node".to_owned(),
        (None, 1) => "its node".to_owned(),
        (None, nodes) => format!("{} of {nodes} nodes", zone.rule.name()),
    })
}
