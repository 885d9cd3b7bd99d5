//! Collect: every node's state, and its latest samples over the ground truth.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use tacit_recording::time::Length;
use tacit_sink::{NodeState, NodeView};

use super::{is_tall, is_wide, status};
use crate::review::Tail;
use crate::ui::app::App;
use crate::ui::theme;
use crate::ui::widgets::chart::{self, Chart};
use crate::ui::widgets::time_axis::TimeAxis;
use crate::ui::widgets::{self, faint, strip, table, text, title};

const LINKS_WIDTH: u16 = 42;

pub fn draw(frame: &mut Frame, area: Rect, app: &App) {
    if app.snapshot.nodes.is_empty() {
        return draw_empty_lab(frame, area, app);
    }
    let rows = app
        .nodes
        .listed
        .len()
        .clamp(1, usize::from(area.height / 4)) as u16;
    let [mut top, charts] = area.layout(&Layout::vertical([
        Constraint::Length(rows + 3),
        Constraint::Fill(1),
    ]));
    if area.width >= 150 {
        let links;
        [top, links] = top.layout(&Layout::horizontal([
            Constraint::Fill(1),
            Constraint::Length(LINKS_WIDTH),
        ]));
        draw_links(frame, links, app);
    }
    draw_nodes(frame, top, app);
    if app.nodes.listed.is_empty() {
        return status::draw_no_match(frame, charts);
    }

    let count = app.nodes.listed.len();
    let down = if is_tall(area) && count > 1 { 2 } else { 1 };
    let across = if is_wide(area) && count > down { 2 } else { 1 };
    let places = charts.layout_vec(&Layout::vertical(vec![Constraint::Fill(1); down]));
    let places = places
        .iter()
        .flat_map(|row| row.layout_vec(&Layout::horizontal(vec![Constraint::Fill(1); across])));
    for (&node, place) in app.nodes.page(down * across).iter().zip(places) {
        let stands_out = down * across > 1 && Some(node) == app.nodes.position();
        draw_chart(frame, place, app, &app.snapshot.nodes[node], stands_out);
    }
}

pub fn draw_empty_lab(frame: &mut Frame, area: Rect, app: &App) {
    let inside = widgets::panel(frame, area, "", "");
    let links = tacit_lab::names::listed(app.snapshot.links.iter().map(|link| link.name.as_str()));
    let (heading, first) = match app.snapshot.links.is_empty() {
        true => (
            "This lab has no node yet",
            "Plug in a board and press `p` in Collect. It appears by itself.".to_owned(),
        ),
        false => (
            "Waiting for a node to speak",
            format!("Listening on {links}. A board takes a few seconds to start."),
        ),
    };
    let others = [
        &first,
        "`tacit flash` writes Tacit's firmware to a board. A sketch that prints numbers works as it is.",
        "No hardware? `tacit demo` simulates a room, and `tacit import` takes a log that you have.",
    ];
    widgets::placard(frame, inside, heading, &others);
}

fn draw_nodes(frame: &mut Frame, area: Rect, app: &App) {
    let inside = widgets::panel(frame, area, title("Nodes"), status::place_in_list(app));
    let any_note = app
        .nodes
        .listed
        .iter()
        .any(|&node| status::note(&app.snapshot.nodes[node], app).width() > 0);
    let columns = [
        ("node", 0),
        ("zone", 2),
        ("state      ", 0),
        (">   heard", 0),
        (">every", 5),
        (">samples", 4),
        ("model", 3),
        (if any_note { "note" } else { "" }, 0),
    ];
    table::draw(
        frame,
        inside,
        &columns,
        (app.nodes.listed.len(), Some(app.nodes.selected)),
        |row| {
            let node = &app.snapshot.nodes[app.nodes.listed[row]];
            vec![
                node.entry.name.clone().into(),
                node.entry
                    .zone
                    .clone()
                    .map_or(faint("none"), Span::raw)
                    .into(),
                theme::state(node.state).into(),
                text::ago(node.last_heard, app.snapshot.now).into(),
                node.entry
                    .settings()
                    .map(|settings| settings.period.to_string())
                    .unwrap_or_default()
                    .into(),
                text::count(node.traffic.sampled).into(),
                status::model(node),
                status::note(node, app),
            ]
        },
    );
}

fn draw_links(frame: &mut Frame, area: Rect, app: &App) {
    let inside = widgets::panel(frame, area, title("Links"), "");
    let links = &app.snapshot.links;
    table::draw(
        frame,
        inside,
        &[("link", 0), ("state", 0), (">received", 1)],
        (links.len(), None),
        |row| {
            let link = &links[row];
            let state = if link.is_up {
                Span::styled("● up", theme::GOOD)
            } else {
                Span::styled("! down", theme::BAD)
            };
            vec![
                text::clip(&link.name, 20).into(),
                state.into(),
                text::count(link.received).into(),
            ]
        },
    );
}

fn draw_chart(frame: &mut Frame, area: Rect, app: &App, node: &NodeView, stands_out: bool) {
    let (nothing, window) = (Tail::default(), app.window());
    let tail = app.readings.tail(node).unwrap_or(&nothing);
    let last_sample = tail.samples.times.last().copied();
    let is_past = matches!(node.state, NodeState::Imported | NodeState::Retired);
    let end = last_sample.filter(|_| is_past).unwrap_or(app.snapshot.now);

    let heading = Line::from_iter([
        title(&node.entry.name),
        Span::raw("  "),
        theme::state(node.state),
    ]);
    let remark = match is_past {
        true => format!(
            "{} up to {}",
            window,
            end.format(app.time_zone(), "%-d %b %Y")
        ),
        false => format!("last {}", window),
    };
    let border = if stands_out {
        theme::ACCENT
    } else {
        theme::FAINT
    };
    let inside = widgets::framed(frame, area, border, heading, faint(remark).into());
    let axis = TimeAxis::showing(end, window, chart::time_area(inside).width);
    let truth = match &node.entry.zone {
        Some(_) => strip::classes(
            app.readings.truth(&node.entry),
            app.classes_of(node),
            axis,
            end,
        ),
        None => text::with_keys("In no zone. `enter` puts it in one."),
    };
    let if_empty = match node.state {
        _ if tail.length == Length::ZERO => "",
        NodeState::Quiet => {
            "A quiet node sends no samples. `a` audits it, and `f` makes it stream."
        }
        _ => "No samples in this time.",
    };
    let period = node
        .entry
        .settings()
        .map_or(Length::ZERO, |settings| settings.period)
        .max(tail.period);
    let chart = Chart {
        samples: &tail.samples,
        longest_step: period.longest_step(),
        axis,
        read_at: end,
        strips: vec![(Line::from("ground truth"), truth)],
        time_zone: app.time_zone(),
        if_empty: app.readings.failure(node).unwrap_or(if_empty),
    };
    chart.draw(frame, inside);
}
