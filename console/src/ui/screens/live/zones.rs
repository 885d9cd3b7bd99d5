//! Each zone's truth beside what the sink believes of it.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tacit_sink::ZoneView;

use super::scores;
use crate::ui::shared::Shared;
use crate::ui::theme;
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::table::{Column, Table};
use crate::ui::widgets::text::{self, faint};

const CLASS_COLUMNS: [Column; 7] = columns("accuracy", "F1");
const NUMBER_COLUMNS: [Column; 7] = columns("within 1", "error");

const fn columns(share_right: &'static str, second_score: &'static str) -> [Column<'static>; 7] {
    [
        Column::left("zone"),
        Column::left("truth").at_least(10),
        Column::left("belief").at_least(10),
        Column::left("").at_least(1),
        Column::right(share_right).optional(1),
        Column::right(second_score).at_least(5).optional(2),
        Column::left("decided by").optional(3),
    ]
}

pub fn draw(frame: &mut Frame, area: Rect, shared: &Shared) {
    let inside = Panel::titled("Zones").draw(frame, area);
    let zones = page(shared, inside.height.saturating_sub(1).max(1).into());
    let name_width = usize::from(inside.width / 4);
    let has_classes = zones.is_empty() || zones.iter().any(|zone| zone.number.is_none());
    let columns = if has_classes {
        &CLASS_COLUMNS
    } else {
        &NUMBER_COLUMNS
    };
    Table::new(columns, zones.len()).draw(frame, inside, |row| {
        cells(&zones[row], name_width, has_classes)
    });
}

/// The page of `size` zones that holds the selected node's.
pub fn page(shared: &Shared, size: usize) -> &[ZoneView] {
    let zones = &shared.snapshot.zones;
    let selected = shared.selected_node().and_then(|node| shared.zone_of(node));
    let position = selected.and_then(|zone| zones.element_offset(zone));
    let mut pages = zones.chunks(size);
    pages.nth(position.unwrap_or(0) / size).unwrap_or_default()
}

fn cells(zone: &ZoneView, name_width: usize, is_mixed: bool) -> Vec<Line<'static>> {
    let truth = zone.truth.as_deref();
    let belief = zone.belief.as_deref();
    let [share_right, second_score] = match zone.number {
        // Under the headings of classes, it says what it is.
        Some(_) if is_mixed && zone.number_score.is_some() => [
            format!("{} ±1", scores::within_one(zone.number_score)),
            format!("±{}", scores::error(zone.number_score)),
        ],
        Some(_) => [
            scores::within_one(zone.number_score),
            scores::error(zone.number_score),
        ],
        None => [scores::accuracy(zone.score), scores::macro_f1(zone.score)],
    };
    vec![
        name(zone, name_width).into(),
        theme::class_mark_and_name(truth, &zone.classes),
        theme::class_mark_and_name(belief, &zone.classes),
        scores::agreement_mark(scores::agrees(zone)).into(),
        share_right.into(),
        second_score.into(),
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
        let words = match degraded.expected() {
            Some(score) => format!("degraded, expect {score}"),
            None => "degraded".to_owned(),
        };
        return Span::styled(words, theme::WARNING);
    }
    faint(match (&zone.model_title, zone.nodes) {
        (Some(title), _) => title.clone(),
        (None, 0) => "no node".to_owned(),
        (None, 1) => "its node".to_owned(),
        (None, nodes) if zone.number.is_some() => {
            format!("{} of {nodes} nodes", zone.rule.name_for_numbers())
        }
        (None, nodes) => format!("{} of {nodes} nodes", zone.rule.name()),
    })
}
