//! Packets added up along time: a line that climbs while nodes stream, and lies flat once they are quiet.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::text::Span;
use tacit_sink::NodeView;

use super::lanes::packets_per_cell;
use crate::ui::app::App;
use crate::ui::theme;
use crate::ui::widgets::plot::{Bounds, Dots};
use crate::ui::widgets::time_axis::TimeAxis;
use crate::ui::widgets::{chart, faint, row, text, title};

pub fn draw(frame: &mut Frame, area: Rect, app: &App, nodes: &[&NodeView], axis: TimeAxis) {
    let (mut sent, mut streamed) = (vec![0.0; axis.cells.into()], vec![0.0; axis.cells.into()]);
    for node in nodes {
        let period = node.entry.settings().map(|settings| settings.period);
        let said = app
            .readings
            .heard
            .node(node.entry.number)
            .map(|heard| &heard.classes);
        for ((column, cell), packets) in axis
            .spans()
            .enumerate()
            .zip(packets_per_cell(node, app, axis))
        {
            // A node is known to have sampled only while it had an answer.
            let has_answer = said.is_some_and(|said| said.at(cell.start).class().is_some());
            let passed = cell.end.min(app.snapshot.now) - cell.start;
            sent[column] += packets as f64;
            streamed[column] += period
                .filter(|_| has_answer)
                .map_or(packets as f64, |period| passed.share_of(period));
        }
    }
    for totals in [&mut sent, &mut streamed] {
        (1..totals.len()).for_each(|column| totals[column] += totals[column - 1]);
    }
    let [Some(&all_sent), Some(&all_streamed)] = [sent.last(), streamed.last()] else {
        return;
    };
    let bounds = Bounds {
        low: 0.0,
        high: all_sent.max(all_streamed).max(1.0),
    };
    let height = 4 * usize::from(area.height);
    let line = |totals: &[f64], colour, step| {
        let ends = [0.0]
            .into_iter()
            .chain(totals.iter().copied())
            .zip(totals.iter().copied());
        let values = ends.flat_map(|(before, after): (f64, f64)| [before.midpoint(after), after]);
        let dots = values
            .enumerate()
            .step_by(step)
            .map(|(x, value)| (x, height - 1 - bounds.place(value, height), colour));
        dots.collect::<Vec<_>>()
    };
    Dots(
        [
            line(&streamed, Color::Magenta, 3),
            line(&sent, Color::Cyan, 1),
        ]
        .concat(),
    )
    .show(frame, chart::time_area(area));

    let total = |total: f64| format!("    {}", text::count(total.round() as u64));
    let legend = [
        title("  Packets so far"),
        faint(""),
        Span::styled("  ⠂⠂ if streaming", Color::Magenta),
        Span::raw(total(all_streamed)),
        Span::styled("  ⠒⠒ received", theme::ACCENT),
        title(total(all_sent)),
    ];
    (0..)
        .zip(legend)
        .for_each(|(line, span)| frame.render_widget(span, row(area, line)));
}
