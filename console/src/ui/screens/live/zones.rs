//! Each zone's truth beside what the sink believes of it.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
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
    let decided_by = match zone.nodes {
        0 => "no node".to_owned(),
        1 => "its node".to_owned(),
        nodes => format!("{} of {nodes} nodes", zone.rule.name()),
    };
    vec![
        text::clip(&zone.name, name_width).into(),
        theme::class_mark_and_name(truth, &zone.classes),
        theme::class_mark_and_name(belief, &zone.classes),
        scores::agreement_mark(agrees).into(),
        scores::accuracy(zone.score).into(),
        scores::macro_f1(zone.score).into(),
        faint(decided_by).into(),
    ]
}
