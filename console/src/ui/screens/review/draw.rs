use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use tacit_recording::time::Length;
use tacit_recording::{Mark, Timeline};
use tacit_sink::NodeView;

use super::days;
use crate::ui::app::App;
use crate::ui::screens::{is_tall, status};
use crate::ui::theme;
use crate::ui::widgets::chart::{self, Chart};
use crate::ui::widgets::time_axis::TimeAxis;
use crate::ui::widgets::{self, faint, strip, title};

pub fn draw(frame: &mut Frame, area: Rect, app: &App) {
    let Some(node) = app.node() else {
        return status::draw_no_match(frame, area);
    };
    let shows_days = is_tall(area) != app.review.are_days_toggled;
    let day_rows = if shows_days {
        days::height(app).min(area.height * if is_tall(area) { 3 } else { 5 } / 10)
    } else {
        0
    };
    let [log, below] = area.layout(&Layout::vertical([
        Constraint::Fill(1),
        Constraint::Length(day_rows),
    ]));
    draw_log(frame, log, app, node);
    days::draw(frame, below, app, node);
}

fn draw_log(frame: &mut Frame, area: Rect, app: &App, node: &NodeView) {
    app.review
        .cells
        .set(chart::time_area(area).width.saturating_sub(4));
    let axis = app.review_axis();
    let place = match app.selected_span() {
        Some(span) => Span::styled(app.describe_span(&span), theme::KEY),
        None => Span::raw(
            app.cursor()
                .format(app.time_zone(), "%a %-d %b %Y %H:%M:%S"),
        ),
    };
    let heading = Line::from_iter([title(&node.entry.name), Span::raw("  "), place]);
    let mut remark = Line::from(faint(format!("{} a cell, node ", axis.cell)));
    remark.extend(status::place_in_list(app).spans);
    let inside = widgets::panel(frame, area, heading, remark);
    let Some((samples, longest_step)) = app
        .samples_in(axis)
        .filter(|_| app.review.log.failure.is_none())
    else {
        return match &app.review.log.failure {
            Some(why) => widgets::placard(frame, inside, "The log cannot be read", &[why]),
            None => widgets::placard(frame, inside, "Reading the log", &[]),
        };
    };

    let strips = strips(app, node, axis);
    let if_empty = match app.overview() {
        Some(_) => "No samples here. `f` fits the whole log, and `home` goes to its start.",
        None => "Reading the log",
    };
    let chart = Chart {
        samples,
        longest_step,
        axis,
        read_at: app.cursor(),
        strips,
        time_zone: app.time_zone(),
        if_empty,
    };
    let charts = chart.draw(frame, inside);
    draw_cursor(frame, chart::time_area(charts), app, axis);
}

/// The strips under the charts, each named with what it holds at the cursor.
fn strips(app: &App, node: &NodeView, axis: TimeAxis) -> Vec<(Line<'static>, Line<'static>)> {
    let (classes, end) = (app.classes_of(node), app.log_end());
    let of_classes = |name: &str, timeline: &Timeline<Mark>| {
        let mut heading = Line::from(faint(format!("{name:<7}")));
        match timeline.at(app.cursor()) {
            Mark::Excluded => heading.push_span("× excluded"),
            mark => heading.extend(theme::named_class(
                mark.class().map(|class| &**class),
                classes,
            )),
        }
        (heading, strip::classes(timeline, classes, axis, end))
    };
    let selected = Vec::from_iter(app.selected_span());
    let mut ruler = strip::touched(&selected, axis, &Span::styled("━", theme::KEY));
    if let Some(column) = axis.column(app.cursor()) {
        ruler.spans[usize::from(column)] = Span::styled("▼", theme::KEY);
    }
    let mut strips = vec![
        (Line::default(), ruler),
        of_classes("label", app.readings.truth(&node.entry)),
    ];
    if let Some(overview) = app
        .overview()
        .filter(|overview| overview.answers.since(end).is_some())
    {
        let found = app.disagreements();
        let count = faint(tacit_study::text::counted(found.len(), "disagreement"));
        strips.push(of_classes("model", &overview.answers));
        strips.push((
            count.into(),
            strip::touched(found, axis, &Span::styled("▲", theme::BAD)),
        ));
    }
    if let Some(clustered) = app.clustered() {
        let here = clustered.stays.at(app.cursor()).map(theme::cluster);
        let heading = Line::from_iter([faint("cluster ")].into_iter().chain(here));
        strips.push((heading, strip::clusters(&clustered.stays, axis, end)));
    }
    if let Some(proposals) = app
        .review
        .proposals
        .as_ref()
        .filter(|_| app.is_judging_proposals())
    {
        let spans: Vec<_> = proposals
            .spans
            .iter()
            .map(|span| span.start..span.end)
            .collect();
        let heading = Span::styled(format!("{}?", proposals.spans[0].class), theme::WARNING);
        strips.push((
            heading.into(),
            strip::touched(&spans, axis, &Span::styled("░", theme::WARNING)),
        ));
    }
    strips
}

/// The cursor, and the selection's ends, as lines behind the charts.
fn draw_cursor(frame: &mut Frame, area: Rect, app: &App, axis: TimeAxis) {
    let ends = app
        .selected_span()
        .into_iter()
        .flat_map(|span| [span.start, span.end - Length::MILLISECOND]);
    for (time, line) in [(app.cursor(), "│")]
        .into_iter()
        .chain(ends.map(|time| (time, "┊")))
    {
        let Some(column) = axis.column(time) else {
            continue;
        };
        for position in (Rect {
            x: area.x + column,
            width: 1,
            ..area
        })
        .intersection(area)
        .positions()
        {
            let cell = &mut frame.buffer_mut()[position];
            if cell.symbol() == " " {
                cell.set_symbol(line).set_style(theme::ACCENT);
            }
        }
    }
}
