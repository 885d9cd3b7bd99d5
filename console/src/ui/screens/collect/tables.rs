//! The nodes and the links, one to a row.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tacit_recording::time::LabTime;
use tacit_sink::NodeView;

use crate::collector::LinkView;
use crate::ui::screens::node_panels::place_in_list;
use crate::ui::shared::Shared;
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::table::{Column, Table};
use crate::ui::widgets::text::{self, faint};
use crate::ui::{format, node_status, theme};

const LONGEST_LINK_NAME: usize = 20;

pub fn draw_nodes(frame: &mut Frame, area: Rect, shared: &Shared) {
    let now = shared.snapshot.now;
    let mut nodes = shared.listed_nodes();
    let any_note = nodes.any(|node| node_status::note(node, now).is_some());
    let columns = [
        Column::left("node"),
        Column::left("zone").optional(2),
        Column::left("state").at_least(11),
        Column::right("heard").at_least(8),
        Column::right("every").optional(5),
        Column::right("samples").optional(4),
        Column::left("model").optional(3),
        Column::left(if any_note { "note" } else { "" }),
    ];
    let inside = Panel::titled("Nodes")
        .remark(place_in_list(shared))
        .draw(frame, area);
    Table::new(&columns, shared.listed_count())
        .selected(shared.node_list.selected_row())
        .draw(frame, inside, |row| {
            node_cells(shared.listed_node(row), now)
        });
}

fn node_cells(node: &NodeView, now: LabTime) -> Vec<Line<'static>> {
    let entry = &node.entry;
    let zone = entry.zone.clone().map_or(faint("none"), Span::raw);
    let period = entry.settings().map(|settings| settings.period.to_string());
    let heard = node_status::has_board(node).then(|| format::ago(node.last_heard, now));
    vec![
        entry.name.clone().into(),
        zone.into(),
        node_status::state(node).into(),
        heard.unwrap_or_default().into(),
        period.unwrap_or_default().into(),
        node.samples()
            .map_or(faint("-"), |count| format::count(count).into())
            .into(),
        node_status::model(node),
        node_status::note(node, now).unwrap_or_default().into(),
    ]
}

pub fn draw_links(frame: &mut Frame, area: Rect, links: &[LinkView]) {
    let columns = [
        Column::left("link"),
        Column::left("state"),
        Column::right("received").optional(1),
    ];
    let inside = Panel::titled("Links").draw(frame, area);
    Table::new(&columns, links.len()).draw(frame, inside, |row| link_cells(&links[row]));
}

fn link_cells(link: &LinkView) -> Vec<Line<'static>> {
    let state = if link.is_up {
        Span::styled("● up", theme::GOOD)
    } else {
        Span::styled("! down", theme::BAD)
    };
    vec![
        text::clip(&link.name, LONGEST_LINK_NAME).into(),
        state.into(),
        format::count(link.received).into(),
    ]
}
