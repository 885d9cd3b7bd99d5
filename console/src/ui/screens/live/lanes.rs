//! For each node along time: the ground truth, what it said, and its packets.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tacit_recording::{Mark, Timeline};
use tacit_sink::{NodeView, Role};

use super::lane_layout::{LaneKind, LaneLayout};
use super::packets::{self, Saving};
use super::{scores, totals};
use crate::ui::screens::node_panels::place_in_list;
use crate::ui::shared::Shared;
use crate::ui::widgets::chart::{self, NamedStrip};
use crate::ui::widgets::layout::{row, split_top};
use crate::ui::widgets::number_plot::{NumberPlot, Series};
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::strip;
use crate::ui::widgets::text::{self, bold, faint};
use crate::ui::widgets::time_axis::TimeAxis;
use crate::ui::{format, node_status, theme};

/// What the gutter holds of a node's name.
const FULL_LANE_NAME_WIDTH: usize = 17;
const SHORT_LANE_NAME_WIDTH: usize = 11;

pub fn draw(
    frame: &mut Frame,
    area: Rect,
    layout: &LaneLayout,
    nodes: &[&NodeView],
    shared: &Shared,
) {
    let window = shared.chart_window();
    let mut remark = place_in_list(shared);
    remark.push_span(faint(format!(", last {window}")));
    let inside = Panel::titled("Nodes").remark(remark).draw(frame, area);
    let axis = TimeAxis::showing(shared.snapshot.now, window, chart::time_area(inside).width);

    if layout.totals_rows > 0 {
        let height = layout.totals_rows;
        totals::draw(frame, Rect { height, ..inside }, nodes, shared, axis);
    }
    let mut next_row = 0;
    for (position, node) in nodes.iter().enumerate() {
        let lane = Lane { node, shared, axis };
        let first_row = layout.first_row(position);
        let [_, rest] = split_top(inside, first_row);
        next_row = first_row
            + match layout.kind {
                LaneKind::Full => lane.draw_full(frame, rest, layout.extra_rows),
                LaneKind::Short => {
                    chart::draw_strips(frame, rest, lane.short_strips());
                    LaneKind::Short.rows()
                }
            };
    }
    NamedStrip::new("", axis.ticks(shared.time_zone())).draw(frame, row(inside, next_row));
}

struct Lane<'a> {
    node: &'a NodeView,
    shared: &'a Shared,
    axis: TimeAxis,
}

impl Lane<'_> {
    /// From the top of `area`. Gives the rows that it took.
    fn draw_full(&self, frame: &mut Frame, area: Rect, extra_rows: u16) -> u16 {
        let Self { node, shared, axis } = *self;
        let now = shared.snapshot.now;
        let name = bold(text::clip(&node.entry.name, FULL_LANE_NAME_WIDTH));
        self.draw_counts(frame, row(area, 0));
        NamedStrip::new(vec![self.pointer(), name], self.status()).draw(frame, row(area, 0));

        let mut rows = LaneKind::Full.rows();
        let [_, below] = split_top(area, 1);
        if let Some(scale) = shared.scale_of(node) {
            rows += extra_rows;
            let plot = NumberPlot {
                scale,
                truth: Series {
                    name: "  truth",
                    timeline: &shared.labels.of_node(node),
                },
                answers: Some(Series {
                    name: "  belief",
                    timeline: self.answers(),
                }),
                axis,
                read_at: now,
                now,
            };
            let [plot_area, _] = split_top(below, chart::FEWEST_PLOT_ROWS + extra_rows);
            plot.draw(frame, plot_area);
        } else {
            let [truth, belief] = self.truth_and_belief();
            let strips = [
                NamedStrip::new(faint("    ground truth"), truth),
                NamedStrip::new(faint(format!("    {}", self.whose_belief())), belief),
            ];
            chart::draw_strips(frame, below, strips);
        }
        NamedStrip::new(faint("    packets"), self.packets()).draw(frame, row(area, rows - 1));
        rows
    }

    /// A note takes the place of the packets.
    fn short_strips(&self) -> [NamedStrip<'static>; 3] {
        let name = bold(text::clip(&self.node.entry.name, SHORT_LANE_NAME_WIDTH));
        let state = vec![Span::raw("  "), node_status::state(self.node)];
        let [truth, belief] = self.truth_and_belief();
        let (packets_name, packets) = match self.note() {
            Some(note) => ("", note),
            None => ("sent", self.packets()),
        };
        [
            NamedStrip::new(vec![self.pointer(), name], truth).ending_in("truth"),
            NamedStrip::new("", belief).ending_in(self.whose_belief()),
            NamedStrip::new(state, packets).ending_in(packets_name),
        ]
    }

    /// At the right end of the heading, if the status leaves room.
    fn draw_counts(&self, frame: &mut Frame, area: Rect) {
        let saving = Saving::of([self.node]);
        if saving.sampled == 0 {
            return;
        }
        let sent = format::count(saving.sent);
        let sampled = format::count(saving.sampled);
        let (score_name, score) = match self.shared.scale_of(self.node) {
            Some(_) => ("error", scores::error(self.node.number_score)),
            None => ("F1", scores::macro_f1(self.node.score)),
        };
        let mut counts =
            Line::from_iter([Span::raw(format!("{sent} of {sampled}")), faint(" packets")]);
        if self.node.role.is_none() {
            counts.extend([faint(format!("   {score_name} ")), Span::raw(score)]);
        }
        if self.status().width() + counts.width() < chart::time_area(area).width.into() {
            frame.render_widget(counts.right_aligned(), area);
        }
    }

    fn pointer(&self) -> Span<'static> {
        theme::pointer(self.shared.is_selected(self.node.entry.number))
    }

    fn note(&self) -> Option<Line<'static>> {
        node_status::note(self.node, self.shared.snapshot.now).map(Line::from)
    }

    /// Its state, and its note or else its model.
    fn status(&self) -> Line<'static> {
        let mut line = Line::from_iter([node_status::state(self.node), Span::raw("  ")]);
        line.extend(self.note().unwrap_or_else(|| node_status::model(self.node)));
        if let Some(role @ (Role::Part | Role::Readings)) = self.node.role
            && self.note().is_none()
        {
            line.push_span(faint(format!("  {}", role.describe())));
        }
        line
    }

    fn answers(&self) -> &Timeline<Mark> {
        self.shared.reports.classes(self.node)
    }

    /// A member of a zone's model, or an idle node, has none of its own.
    fn whose_belief(&self) -> &'static str {
        self.node.role.map_or("belief", |_| "zone's belief")
    }

    fn truth_and_belief(&self) -> [Line<'static>; 2] {
        let Self { node, shared, axis } = *self;
        let now = shared.snapshot.now;
        let labels = shared.labels.of_node(node);
        let timelines = [&*labels, self.answers()];
        match shared.scale_of(node) {
            Some(_) => strip::of_numbers(timelines, axis, now),
            None => timelines.map(|own| strip::of_classes(own, shared.classes_of(node), axis, now)),
        }
    }

    /// Streamed samples make a solid band, and a report a single stroke.
    fn packets(&self) -> Line<'static> {
        let counts = packets::per_cell(self.node, self.shared, self.axis);
        let marks = counts.into_iter().map(|count| match count {
            0 => ' ',
            1 => '│',
            2 => '┃',
            _ => '▒',
        });
        Line::styled(String::from_iter(marks), theme::ACCENT)
    }
}
