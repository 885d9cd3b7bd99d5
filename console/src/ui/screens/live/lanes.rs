//! For each node along time: the ground truth, what it said, and its packets.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tacit_recording::Timeline;
use tacit_sink::NodeView;

use super::headline::Saving;
use super::{figures, totals};
use crate::ui::app::App;
use crate::ui::screens::status;
use crate::ui::theme;
use crate::ui::widgets::time_axis::TimeAxis;
use crate::ui::widgets::{self, chart, faint, row, strip, text, title};

/// A heading and three strips.
const FULL_LANE: u16 = 4;

/// Where there is no room for that, the node's name stands beside its belief and its packets.
const SHORT_LANE: u16 = 2;

/// Spare rows go to a chart of the packets, from this many on.
const SHORTEST_TOTALS: u16 = 7;

pub fn draw(frame: &mut Frame, area: Rect, app: &App) {
    let mut remark = status::place_in_list(app);
    remark.push_span(faint(format!(", last {}", app.window())));
    let inside = widgets::panel(frame, area, title("Nodes"), remark);
    let (room, count) = (
        inside.height.saturating_sub(1),
        app.nodes.listed.len().min(4) as u16,
    );
    let is_short = room < FULL_LANE * count;
    let fitting = (room / if is_short { SHORT_LANE } else { FULL_LANE }).max(1);
    let page = app.nodes.page(fitting.into());
    let lanes = fitting.min(app.nodes.listed.len() as u16);
    let pitch = (room / lanes).min(1 + if is_short { SHORT_LANE } else { FULL_LANE });
    let spare = Some(room - lanes * pitch)
        .filter(|&rows| rows >= SHORTEST_TOTALS)
        .unwrap_or(0);
    let axis = TimeAxis::showing(
        app.snapshot.now,
        app.window(),
        chart::time_area(inside).width,
    );

    if spare > 0 {
        let nodes: Vec<_> = page.iter().map(|&node| &app.snapshot.nodes[node]).collect();
        totals::draw(
            frame,
            Rect {
                height: spare,
                ..inside
            },
            app,
            &nodes,
            axis,
        );
    }
    let mut end = 0;
    for (lane, &position) in (0..).zip(page) {
        let node = &app.snapshot.nodes[position];
        let pointer = Span::styled(
            if Some(position) == app.nodes.position() {
                "▸ "
            } else {
                "  "
            },
            theme::KEY,
        );
        let first = spare + lane * pitch + u16::from(pitch > FULL_LANE);
        let (classes, now) = (app.classes_of(node), app.snapshot.now);
        let said = app
            .readings
            .heard
            .node(node.entry.number)
            .map_or(Timeline::EMPTY, |heard| &heard.classes);
        let (belief, packets) = (
            strip::classes(said, classes, axis, now),
            packets(node, app, axis),
        );
        let strips = if is_short {
            let name = title(format!("{:<10} ", text::clip(&node.entry.name, 10)));
            let note = Some(status::note(node, app)).filter(|note| note.width() > 0);
            let state = Line::from_iter([Span::raw("  "), theme::state(node.state)]);
            vec![
                (Line::from_iter([pointer, name, faint("belief")]), belief),
                (state, note.unwrap_or(packets)),
            ]
        } else {
            draw_heading(frame, row(inside, first), app, node, pointer);
            let truth = strip::classes(app.readings.truth(&node.entry), classes, axis, now);
            let named = [
                ("ground truth", truth),
                ("belief", belief),
                ("packets", packets),
            ];
            named
                .map(|(name, strip)| (faint(format!("    {name}")).into(), strip))
                .to_vec()
        };
        end = first + u16::from(!is_short);
        for (name, strip) in strips {
            chart::strip(frame, row(inside, end), name, strip);
            end += 1;
        }
    }
    chart::strip(frame, row(inside, end), "", axis.ticks(app.time_zone()));
}

fn draw_heading(frame: &mut Frame, area: Rect, app: &App, node: &NodeView, pointer: Span<'static>) {
    let mut about = Line::from_iter([theme::state(node.state), Span::raw("  ")]);
    let note = status::note(node, app);
    about.extend(if note.width() > 0 {
        note.spans
    } else {
        status::model(node).spans
    });
    let (saving, [_, f1]) = (Saving::of([node]), figures(node.score));
    let counts = format!(
        "{} of {}",
        text::count(saving.sent),
        text::count(saving.sampled)
    );
    let figures = Line::from_iter([Span::raw(counts), faint(" packets   F1 "), Span::raw(f1)]);
    if about.width() + figures.width() < chart::time_area(area).width.into() {
        frame.render_widget(figures.right_aligned(), area);
    }
    chart::strip(
        frame,
        area,
        Line::from_iter([pointer, title(text::clip(&node.entry.name, 17))]),
        about,
    );
}

/// A sample that came with a report is one packet, so a cell has as many as it has of either.
pub fn packets_per_cell<'a>(
    node: &NodeView,
    app: &'a App,
    axis: TimeAxis,
) -> impl Iterator<Item = usize> + use<'a> {
    let reports = app
        .readings
        .heard
        .node(node.entry.number)
        .map(|heard| &heard.packets);
    let samples = app
        .readings
        .tail(node)
        .map_or(&[][..], |tail| &tail.samples.times);
    axis.spans().map(move |cell| {
        let before = |end| samples.partition_point(|&time| time < end);
        (before(cell.end) - before(cell.start))
            .max(reports.map_or(0, |reports| reports.range(cell).count()))
    })
}

/// Streamed samples make a solid band, and a report a single stroke.
fn packets(node: &NodeView, app: &App, axis: TimeAxis) -> Line<'static> {
    let marks =
        packets_per_cell(node, app, axis).map(|packets| [" ", "│", "┃", "▒"][packets.min(3)]);
    Line::styled(String::from_iter(marks), theme::ACCENT)
}
