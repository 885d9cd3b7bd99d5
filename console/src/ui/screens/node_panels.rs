//! What the screens that go through the list of nodes have in common.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tacit_recording::time::LabTime;
use tacit_sink::NodeView;

use crate::ui::shared::Shared;
use crate::ui::widgets::strip;
use crate::ui::widgets::text::{self, faint};
use crate::ui::widgets::time_axis::TimeAxis;
use crate::ui::{format, theme};

/// As in `2 of 4`, with the search if there is one.
pub fn place_in_list(shared: &Shared) -> Line<'static> {
    let count = shared.listed_count();
    let place = count.min(shared.node_list.selected_row() + 1);
    let mut line = Line::from(faint(format!("{place} of {}", format::count(count as u64))));
    let search = shared.node_list.search();
    if !search.is_empty() {
        line.push_span(Span::styled(format!(" matching {search}"), theme::WARNING));
    }
    line
}

/// The labels of the node's zone, up to `end`.
pub fn truth_strip(
    node: &NodeView,
    shared: &Shared,
    axis: TimeAxis,
    end: LabTime,
) -> Line<'static> {
    strip::of_classes(
        &shared.labels.of_node(node),
        shared.classes_of(node),
        axis,
        end,
    )
}

pub fn draw_no_match(frame: &mut Frame, area: Rect, shared: &Shared) {
    let (heading, advice) = match shared.node_list.search() {
        "" => (
            "Every node is retired",
            "Search with `/` for retired, to see their samples.",
        ),
        _ => (
            "No node matches the search",
            "`/` changes it, and `esc` ends it.",
        ),
    };
    text::draw_placeholder(frame, area, heading, &[advice]);
}
