use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span, Text};
use tacit_lab::names;
use tacit_learn::cluster::Method;
use tacit_recording::time::{LabTime, Length};
use tacit_sink::NodeView;

use super::Clustered;
use crate::ui::app::App;
use crate::ui::screens::{is_tall, is_wide, status};
use crate::ui::theme;
use crate::ui::widgets::plot::{Dots, Plot};
use crate::ui::widgets::time_axis::TimeAxis;
use crate::ui::widgets::{self, chart, faint, row, strip, table, text, title};

pub fn draw(frame: &mut Frame, area: Rect, app: &App) {
    let Some(node) = app.node() else {
        return status::draw_no_match(frame, area);
    };
    app.nodes.page(1);
    let Some(clustered) = app.clustered() else {
        let inside = widgets::panel(
            frame,
            area,
            title(&node.entry.name),
            status::place_in_list(app),
        );
        return match app
            .clusters_failure()
            .filter(|_| app.clusters.task.is_none())
        {
            Some(why) => widgets::placard(
                frame,
                inside,
                "No clusters",
                &[why, "`o` changes the settings."],
            ),
            None => widgets::placard(frame, inside, "Clustering", &[]),
        };
    };
    let [top, below] = area.layout(&Layout::vertical([
        Constraint::Fill(1),
        Constraint::Length(5),
    ]));
    let side_width = if is_wide(area) { 56 } else { 34 };
    let [scatter, side] = top.layout(&Layout::horizontal([
        Constraint::Fill(1),
        Constraint::Length(side_width),
    ]));
    draw_scatter(frame, scatter, app, node, clustered);
    draw_time_line(frame, below, app, node, clustered);

    let facts = facts(node, clustered, side_width - 4, is_tall(area));
    let silhouettes = if is_tall(area) {
        clustered.suggestion.candidates.len() as u16 + 3
    } else {
        0
    };
    let heights = [
        Constraint::Fill(1),
        Constraint::Length(facts.len() as u16 + 2),
        Constraint::Length(silhouettes),
    ];
    let [centres, method, suggestion] = side.layout(&Layout::vertical(heights));
    draw_centres(frame, centres, app, clustered);
    let config = &clustered.clustering.config;
    let remark = if app.clusters.task.is_some() {
        Span::styled("working…", theme::WARNING)
    } else {
        faint("")
    };
    let inside = widgets::panel(
        frame,
        method,
        title(format!("{}, k = {}", config.method, config.k)),
        remark,
    );
    frame.render_widget(Text::from(facts), inside);
    draw_suggestion(frame, suggestion, clustered);
}

/// The samples that have come since the clustering, with their times.
fn newer<'a>(
    app: &'a App,
    node: &NodeView,
    clustered: &'a Clustered,
) -> impl Iterator<Item = (LabTime, Vec<f64>)> + use<'a> {
    app.readings.tail(node).into_iter().flat_map(|tail| {
        let samples = &tail.samples;
        let column = |name: &String| {
            samples
                .channels
                .iter()
                .find(|channel| names::same(&channel.name, name))
        };
        let columns: Vec<_> = clustered
            .channels
            .iter()
            .filter_map(|(name, ..)| column(name))
            .collect();
        let first = samples
            .times
            .partition_point(|&time| time < clustered.span.end);
        let rows = (first..samples.times.len())
            .step_by((samples.times.len() - first) / super::MOST_POINTS + 1);
        rows.map(move |row| {
            (
                samples.times[row],
                Vec::from_iter(columns.iter().map(|column| column.values[row])),
            )
        })
        .filter(|(_, values)| {
            values.len() == clustered.channels.len() && values.iter().all(|it| it.is_finite())
        })
    })
}

fn draw_scatter(frame: &mut Frame, area: Rect, app: &App, node: &NodeView, clustered: &Clustered) {
    let axes = app.clusters.axes(clustered.channels.len());
    let [across, up] = axes.map(|axis| &clustered.channels[axis]);
    let heading = [
        title(&node.entry.name),
        Span::raw(format!("  {} against {}", up.0, across.0)),
    ];
    let inside = widgets::panel(
        frame,
        area,
        Line::from_iter(heading),
        status::place_in_list(app),
    );
    let ticks = [
        across.2.ticks(inside.width / 10),
        up.2.ticks(inside.height / 3),
    ];
    let plot = Plot::new(frame, inside, [across.2, up.2], ticks);
    let project = |values: &[f64]| axes.map(|axis| values[axis]);
    let dot = |values: &[f64], cluster: u8| {
        let (x, y) = plot.dot(project(values));
        (x, y, theme::series(cluster.into()))
    };
    let (clustering, live) = (
        &clustered.clustering,
        Vec::from_iter(newer(app, node, clustered)),
    );
    let old = clustered
        .points
        .iter()
        .map(|(values, cluster)| dot(values, *cluster));
    let new = live
        .iter()
        .map(|(_, values)| dot(values, clustering.nearest(values)));
    Dots(old.chain(new).collect()).show(frame, plot.area);

    for (position, centre) in clustering.centres.iter().enumerate() {
        let Span { content, style } = theme::cluster(centre.cluster);
        let mark = if position == app.clusters.selected {
            format!("[{content}]")
        } else {
            format!(" {content} ")
        };
        plot.mark(
            frame,
            project(&centre.values),
            Span::styled(mark, style.reversed().bold()),
            None,
        );
    }
    // A node that runs this clustering reports its own centres as they move.
    for centre in node
        .centres
        .iter()
        .filter(|centre| centre.len() == clustered.channels.len())
    {
        plot.mark(
            frame,
            project(centre),
            Span::styled("◇", theme::STRONG),
            None,
        );
    }
    if let Some((time, values)) = live.last() {
        let age = faint(format!(" {} ", text::ago(Some(*time), app.snapshot.now)));
        plot.mark(
            frame,
            project(values),
            Span::styled("◉", theme::STRONG),
            Some(age),
        );
    }
}

fn draw_centres(frame: &mut Frame, area: Rect, app: &App, clustered: &Clustered) {
    let inside = widgets::panel(frame, area, title("Centres"), "");
    let width = if inside.width > 40 { 11 } else { 6 };
    let titles: Vec<_> = clustered
        .channels
        .iter()
        .map(|(name, ..)| format!(">{}", text::clip(name, width)))
        .collect();
    let axes = app.clusters.axes(titles.len());
    let channels = titles
        .iter()
        .enumerate()
        .map(|(axis, title)| (title.as_str(), if axes.contains(&axis) { 0 } else { 2 }));
    let columns: Vec<_> = [("", 0), (">share", 1)]
        .into_iter()
        .chain(channels)
        .collect();
    let centres = &clustered.clustering.centres;
    table::draw(
        frame,
        inside,
        &columns,
        (centres.len(), Some(app.clusters.selected)),
        |row| {
            let number = theme::cluster(centres[row].cluster);
            let start = [
                number.clone().style(number.style.reversed()).into(),
                text::percent(clustered.shares[row]).into(),
            ];
            start
                .into_iter()
                .chain(
                    centres[row]
                        .values
                        .iter()
                        .map(|&value| text::number(value).into()),
                )
                .collect()
        },
    );
}

fn facts(node: &NodeView, clustered: &Clustered, width: u16, has_room: bool) -> Vec<Line<'static>> {
    let (clustering, target, suggestion) = (
        &clustered.clustering,
        node.entry.clustering_board(),
        &clustered.suggestion,
    );
    let (config, traffic) = (&clustering.config, &clustering.traffic);
    let length = |seconds: f64| Length((seconds * 1e3).ceil() as i64);
    let timing = match clustering.timing(target) {
        Ok(timing) => {
            let times = format!(
                "{} a round; period {}",
                length(timing.round_seconds),
                length(timing.period_seconds)
            );
            match timing.keeps_up {
                true => Line::raw(format!("~{times}")),
                false => Line::styled(
                    format!("! {times}: the {} cannot keep up", target.name),
                    theme::BAD,
                ),
            }
        }
        Err(error) => Line::styled(format!("! {error}"), theme::BAD),
    };
    let mut facts = vec![
        timing,
        format!(
            "{} bytes, {:.2} × batch error",
            clustering.bytes(),
            clustered.ratio
        )
        .into(),
    ];
    if has_room {
        let counts = [(traffic.reports, "report"), (traffic.centres, "centre")]
            .map(|(count, thing)| tacit_study::text::counted(count, thing));
        facts.push(
            format!(
                "{} and {} for {} samples",
                counts[0],
                counts[1],
                text::count(clustering.membership.len() as u64)
            )
            .into(),
        );
        facts.push(
            format!(
                "anomalies: {}, drifts: {}",
                traffic.anomalies.len(),
                traffic.drifts.len()
            )
            .into(),
        );
        facts.extend((config.method == Method::Window).then(|| {
            format!(
                "W = {}, p = {}, {}",
                config.window, config.evict, config.seeding
            )
            .into()
        }));
    } else {
        facts.push(text::with_keys(&format!(
            "`s` takes the suggested k = {}",
            suggestion.k
        )));
    }
    facts
        .iter()
        .flat_map(|fact| text::wrap(fact, width))
        .collect()
}

fn draw_suggestion(frame: &mut Frame, area: Rect, clustered: &Clustered) {
    let suggestion = &clustered.suggestion;
    let remark = faint(if suggestion.is_clear {
        "they stand apart"
    } else {
        "no clear groups"
    });
    let inside = widgets::panel(
        frame,
        area,
        title(format!("Suggested k = {}", suggestion.k)),
        remark,
    );
    let columns = [("> k", 0), (">silhouette", 0), ("", 2), (">explained", 1)];
    table::draw(
        frame,
        inside,
        &columns,
        (suggestion.candidates.len(), None),
        |row| {
            let candidate = &suggestion.candidates[row];
            let (mark, style) = if candidate.k == suggestion.k {
                ("★ ", theme::GOOD)
            } else {
                ("", theme::ACCENT)
            };
            vec![
                Line::from_iter([Span::styled(mark, style), candidate.k.to_string().into()]),
                format!("{:.2}", candidate.silhouette).into(),
                Line::from_iter(widgets::bar(candidate.silhouette, 20, style)),
                text::percent(candidate.explained).into(),
            ]
        },
    );
}

fn draw_time_line(
    frame: &mut Frame,
    area: Rect,
    app: &App,
    node: &NodeView,
    clustered: &Clustered,
) {
    let (mut stays, mut end) = (clustered.stays.clone(), clustered.span.end);
    let step = app
        .readings
        .tail(node)
        .map_or(Length::ZERO, |tail| tail.period)
        .longest_step();
    for (time, values) in newer(app, node, clustered) {
        stays.paint(
            time..time + step,
            Some(clustered.clustering.nearest(&values)),
        );
        end = time;
    }
    let length = end - clustered.span.start;
    let inside = widgets::panel(frame, area, title("Along time"), faint(length.to_string()));
    let axis = TimeAxis::showing(end, length, chart::time_area(inside).width);
    let labels = strip::classes(
        app.readings.truth(&node.entry),
        app.classes_of(node),
        axis,
        end,
    );
    chart::strip(frame, row(inside, 0), "ground truth", labels);
    chart::strip(
        frame,
        row(inside, 1),
        "clusters",
        strip::clusters(&stays, axis, end),
    );
    chart::strip(frame, row(inside, 2), "", axis.ticks(app.time_zone()));
}
