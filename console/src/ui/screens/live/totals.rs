//! Packets added up along time: a line that climbs while nodes stream, and lies flat once they are
//! quiet.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::text::Span;
use tacit_sink::NodeView;

use super::packets;
use crate::ui::shared::Shared;
use crate::ui::widgets::bounds::Bounds;
use crate::ui::widgets::chart;
use crate::ui::widgets::dots::{DOTS_DOWN, Dot, Dots};
use crate::ui::widgets::layout::row;
use crate::ui::widgets::text::bold;
use crate::ui::widgets::time_axis::TimeAxis;
use crate::ui::{format, theme};

const STREAMING_COLOUR: Color = theme::PURPLE;
const RECEIVED_COLOUR: Color = theme::BLUE;

/// The line of what streaming would send has only every so many dots.
const DOTTED_STEP: usize = 3;

pub fn draw(frame: &mut Frame, area: Rect, nodes: &[&NodeView], shared: &Shared, axis: TimeAxis) {
    let Counts { received, streamed } = Counts::of(nodes, shared, axis);
    let received = running_totals(&received);
    let streamed = running_totals(&streamed);
    let all_received = received.last().copied().unwrap_or(0.0);
    let all_streamed = streamed.last().copied().unwrap_or(0.0);

    let bounds = Bounds {
        low: 0.0,
        high: all_received.max(all_streamed).max(1.0),
    };
    let height = DOTS_DOWN * usize::from(area.height);
    let dot = |(x, total)| Dot {
        x,
        y: height - 1 - bounds.place(total, height),
    };
    let mut dots = Dots::default();
    for point in streamed.into_iter().enumerate().step_by(DOTTED_STEP) {
        dots.add(dot(point), STREAMING_COLOUR);
    }
    for point in received.into_iter().enumerate() {
        dots.add(dot(point), RECEIVED_COLOUR);
    }
    dots.draw(frame, chart::time_area(area));

    let legend = [
        bold("  Packets so far"),
        Span::default(),
        Span::styled("  ⠂⠂ if streaming", STREAMING_COLOUR),
        Span::raw(indented_count(all_streamed)),
        Span::styled("  ⠒⠒ received", RECEIVED_COLOUR),
        bold(indented_count(all_received)),
    ];
    for (line, span) in (0..).zip(legend) {
        frame.render_widget(span, row(area, line));
    }
}

/// The packets in each cell of an axis.
struct Counts {
    received: Vec<f64>,
    /// What streaming would have sent.
    streamed: Vec<f64>,
}

impl Counts {
    fn of(nodes: &[&NodeView], shared: &Shared, axis: TimeAxis) -> Self {
        let mut received = vec![0.0; axis.cells.into()];
        let mut streamed = vec![0.0; axis.cells.into()];
        for node in nodes {
            let packets = packets::per_cell(node, shared, axis);
            let classes = shared.reports.classes(node);
            for (column, cell) in axis.cell_spans().enumerate() {
                let packets = packets[column] as f64;
                received[column] += packets;

                // A node is known to have sampled only while it had an answer.
                let answer = classes.at(cell.start).class();
                let passed = cell.end.min(shared.snapshot.now) - cell.start;
                streamed[column] += match node.entry.settings() {
                    Some(settings) if answer.is_some() => passed.share_of(settings.period),
                    // A sketch names no period, so each packet stands for its share of the samples.
                    None if node.runs_own_model => {
                        packets * node.traffic.sampled as f64
                            / node.traffic.scheme_packets().max(1) as f64
                    }
                    _ => packets,
                };
            }
        }
        Self { received, streamed }
    }
}

/// One for each column of dots: halfway through each cell, and at its end.
fn running_totals(counts: &[f64]) -> Vec<f64> {
    let mut totals = Vec::new();
    let mut before = 0.0_f64;
    for count in counts {
        let after = before + count;
        totals.extend([before.midpoint(after), after]);
        before = after;
    }
    totals
}

fn indented_count(total: f64) -> String {
    format!("    {}", format::count(total.round() as u64))
}
