//! Each zone's truth beside what the sink believes of it.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use tacit_learn::score::NumberScore;
use tacit_sink::{RoomView, Score, ZoneView};

use super::scores;
use crate::standing::Standing;
use crate::ui::shared::Shared;
use crate::ui::theme;
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::table::{Column, Table};
use crate::ui::widgets::text::{self, faint};

const CLASS_COLUMNS: [Column; 8] = columns("right", "F1");
const NUMBER_COLUMNS: [Column; 8] = columns("within 1", "error");

const fn columns(share_right: &'static str, main_score: &'static str) -> [Column<'static>; 8] {
    [
        Column::left("zone"),
        Column::left("truth").at_least(10),
        Column::left("belief").at_least(10),
        Column::left("").at_least(1),
        Column::right(share_right).optional(3),
        Column::right(main_score).at_least(5).optional(1),
        Column::right("constant").optional(2),
        Column::left("decided by").optional(4),
    ]
}

/// With one for the head count of the room, if it has several zones to add up.
pub fn row_count(shared: &Shared) -> usize {
    let snapshot = &shared.snapshot;
    let has_sum = snapshot.zones.len() > 1 && snapshot.room.score.is_some();
    snapshot.zones.len() + usize::from(has_sum)
}

pub fn draw(frame: &mut Frame, area: Rect, shared: &Shared) {
    let inside = Panel::titled("Zones").draw(frame, area);
    let room_for = usize::from(inside.height.saturating_sub(1).max(1));
    let zones = page(shared, room_for);
    let name_width = usize::from(inside.width / 4);
    let has_classes = zones.is_empty() || zones.iter().any(|zone| zone.number.is_none());
    let columns = if has_classes {
        &CLASS_COLUMNS
    } else {
        &NUMBER_COLUMNS
    };
    let rows = match row_count(shared) {
        all if all <= room_for => all,
        _ => zones.len(),
    };
    Table::new(columns, rows).draw(frame, inside, |row| match zones.get(row) {
        Some(zone) => cells(zone, name_width, has_classes),
        None => room_cells(&shared.snapshot.room, has_classes),
    });
}

/// The page of `size` zones that holds the selected node's.
pub fn page(shared: &Shared, size: usize) -> &[ZoneView] {
    let zones = &shared.snapshot.zones;
    let selected = shared.selected_zone();
    let position = selected.and_then(|zone| zones.element_offset(zone));
    let mut pages = zones.chunks(size);
    pages.nth(position.unwrap_or(0) / size).unwrap_or_default()
}

fn cells(zone: &ZoneView, name_width: usize, has_classes: bool) -> Vec<Line<'static>> {
    let truth = zone.truth.as_deref();
    let belief = zone.belief.as_deref();
    let mut cells = vec![
        name(zone, name_width).into(),
        theme::class_mark_and_name(truth, &zone.classes),
        theme::class_mark_and_name(belief, &zone.classes),
        scores::agreement_mark(scores::agrees(zone)).into(),
    ];
    let is_poor = Standing::of_zone(zone).is_some_and(Standing::is_poor);
    let style = if is_poor {
        theme::WARNING
    } else {
        theme::PLAIN
    };
    cells.extend(score_cells(
        zone.score,
        zone.number_score,
        has_classes,
        style,
    ));
    cells.push(decided_by(zone).into());
    cells
}

fn room_cells(room: &RoomView, has_classes: bool) -> Vec<Line<'static>> {
    let count = |count: Option<u32>| {
        theme::class_mark_and_name(count.map(|count| count.to_string()).as_deref(), &[])
    };
    let mut cells = vec![
        faint("in all").into(),
        count(room.truth),
        count(room.belief),
        scores::agreement_mark(scores::room_agrees(room)).into(),
    ];
    cells.extend(score_cells(
        room.score,
        room.number_score,
        has_classes,
        theme::PLAIN,
    ));
    cells.push(faint("the sum of the zones").into());
    cells
}

/// Under the headings of classes, a number's scores say what they are.
fn score_cells(
    of_classes: Option<Score>,
    of_number: Option<NumberScore>,
    has_classes: bool,
    style: Style,
) -> [Line<'static>; 3] {
    let [share_right, main, constant] = match of_number {
        Some(_) if has_classes => [
            format!("{} ±1", scores::within_one(of_number)),
            format!("±{}", scores::error(of_number)),
            format!("±{}", scores::constant_error(of_number)),
        ],
        Some(_) => [
            scores::within_one(of_number),
            scores::error(of_number),
            scores::constant_error(of_number),
        ],
        None => [
            scores::accuracy(of_classes),
            scores::macro_f1(of_classes),
            scores::constant_f1(of_classes),
        ],
    };
    [
        Span::raw(share_right),
        Span::styled(main, style),
        faint(constant),
    ]
    .map(Line::from)
}

/// Even the narrowest table shows that a zone is degraded.
pub fn name(zone: &ZoneView, width: usize) -> Span<'static> {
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
