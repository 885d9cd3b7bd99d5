//! The latest samples of up to four nodes.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use tacit_recording::time::{LabTime, Length};
use tacit_sink::{NodeState, NodeView};

use crate::history;
use crate::review::Tail;
use crate::ui::screens::node_panels::truth_strip;
use crate::ui::shared::Shared;
use crate::ui::widgets::chart::{self, Chart, NamedStrip};
use crate::ui::widgets::layout::{is_tall, is_wide};
use crate::ui::widgets::number_plot::{NumberPlot, Series};
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::text::{self, bold, faint};
use crate::ui::widgets::time_axis::TimeAxis;
use crate::ui::{node_status, theme};

/// How many charts stand above and beside each other.
#[derive(Clone, Copy)]
pub struct Grid {
    rows: usize,
    columns: usize,
}

impl Grid {
    pub fn new(screen: Rect, nodes: usize) -> Self {
        let rows = if is_tall(screen) && nodes > 1 { 2 } else { 1 };
        let columns = if is_wide(screen) && nodes > rows {
            2
        } else {
            1
        };
        Self { rows, columns }
    }

    pub fn size(self) -> usize {
        self.rows * self.columns
    }

    /// Row by row.
    fn places(self, area: Rect) -> Vec<Rect> {
        let down = Layout::vertical(vec![Constraint::Fill(1); self.rows]);
        let across = Layout::horizontal(vec![Constraint::Fill(1); self.columns]);
        let rows = area.layout_vec(&down);
        rows.iter()
            .flat_map(|row| row.layout_vec(&across))
            .collect()
    }
}

pub fn draw(frame: &mut Frame, area: Rect, grid: Grid, shared: &Shared) {
    let nodes = shared.node_page(grid.size());
    for (node, place) in nodes.into_iter().zip(grid.places(area)) {
        let stands_out = grid.size() > 1 && shared.is_selected(node.entry.number);
        let border = if stands_out {
            theme::ACCENT
        } else {
            theme::FAINT
        };
        draw_chart(frame, place, border, node, shared);
    }
}

fn draw_chart(frame: &mut Frame, area: Rect, border: Style, node: &NodeView, shared: &Shared) {
    let unread = Tail::default();
    let tail = shared.tails.of_node(node).unwrap_or(&unread);
    let window = shared.chart_window();
    let end = match tail.samples.times.last() {
        Some(&last_sample) if !node_status::has_board(node) => last_sample,
        _ => shared.snapshot.now,
    };

    let inside = Panel::new(heading(node))
        .remark(faint(describe_window(node, window, end, shared)))
        .border(border)
        .draw(frame, area);

    let axis = TimeAxis::showing(end, window, chart::time_area(inside).width);
    let settings = node.entry.settings();
    let set_period = settings.map_or(Length::ZERO, |settings| settings.period);
    let chart = Chart {
        samples: &tail.samples,
        longest_step: set_period.max(tail.period).longest_step(),
        axis,
        read_at: end,
        time_zone: shared.time_zone(),
        if_empty: why_empty(node, shared),
    };
    if let Some(scale) = shared.scale_of(node) {
        let spaces = chart.draw_above_plot(frame, inside, Vec::new());
        let plot = NumberPlot {
            scale,
            truth: Series {
                name: "truth",
                timeline: &shared.labels.of_node(node),
            },
            answers: None,
            axis,
            read_at: end,
            now: end,
        };
        return plot.draw(frame, spaces.plot);
    }
    let truth = match node.entry.zone {
        Some(_) => truth_strip(node, shared, axis, end),
        None => text::with_keys("In no zone. `enter` puts it in one."),
    };
    chart.draw(frame, inside, vec![NamedStrip::new("ground truth", truth)]);
}

fn heading(node: &NodeView) -> Line<'static> {
    let name = bold(&node.entry.name);
    let mut heading = Line::from_iter([name, Span::raw("  "), node_status::state(node)]);
    heading.extend(node_status::supply_and_signal(node));
    heading
}

fn describe_window(node: &NodeView, window: Length, end: LabTime, shared: &Shared) -> String {
    if sends_history(node) {
        format!("history, last {window}")
    } else if node_status::has_board(node) {
        format!("last {window}")
    } else {
        let date = end.format(shared.time_zone(), "%-d %b %Y");
        format!("{window} up to {date}")
    }
}

/// Whether it is quiet, and keeps its samples to send with its next packet.
fn sends_history(node: &NodeView) -> bool {
    node.state == NodeState::Quiet && history::tolerances(&node.entry).is_some()
}

fn why_empty<'a>(node: &NodeView, shared: &'a Shared) -> &'a str {
    if let Some(failure) = shared.tails.failure(node) {
        failure
    } else if shared.tails.of_node(node).is_none() {
        // Its samples are still being read.
        ""
    } else if node.runs_own_model {
        "Its sketch sends only labels. Live shows them."
    } else if node.state == NodeState::Idle {
        "An idle node adds nothing to its zone, and can be moved. `f` makes it stream."
    } else if sends_history(node) {
        "Its samples come with its next change or heartbeat. `a` audits it, and `f` makes it stream."
    } else if node.state == NodeState::Quiet {
        "A quiet node sends no samples. `a` audits it, and `f` makes it stream."
    } else {
        "No samples in this time."
    }
}
