//! One line for a glance: the nodes' states, whether the beliefs are right, and whether anything
//! needs a person.

use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Line;

use crate::ui::shared::Shared;
use crate::ui::verdict::Verdict;
use crate::ui::widgets::text;
use crate::ui::{alerts, format, node_status};

const GAP: &str = "   ";

/// In line with the text in the panels below.
const MARGIN: Margin = Margin::new(2, 0);

pub fn draw(frame: &mut Frame, area: Rect, shared: &Shared) {
    let area = text::draw_at_right(frame, area.inner(MARGIN), alerts::in_short(shared));
    let verdict = Verdict::of(shared);
    let states = states(shared) + GAP;
    let room = area.width.saturating_sub(text::width(&states) as u16);

    // The table below has the states too, so they are the first to go.
    let mut line = Line::default();
    if verdict.conclusion.width() <= room.into() {
        line.push_span(states);
    }
    line.extend(verdict.line(area.width - line.width() as u16));
    frame.render_widget(line, area);
}

/// As in `3 quiet, 1 stale`.
fn states(shared: &Shared) -> String {
    let states = shared
        .snapshot
        .unretired_nodes()
        .map(node_status::state_name);
    let counts = states.sorted().dedup_with_count();
    counts
        .map(|(count, state)| format!("{} {state}", format::count(count as u64)))
        .join(", ")
}
