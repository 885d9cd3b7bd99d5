//! The centres, what the method costs a node, and how many clusters suit the samples.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tacit_learn::cluster::{Candidate, ClusterOptions, Clustering, Method, Suggestion};
use tacit_protocol::BoardSpec;
use tacit_recording::time::Length;
use tacit_study::text::{count, counted};

use super::axes::Axes;
use crate::ui::results::NodeClusters;
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::table::{Column, Table};
use crate::ui::widgets::text::{self, faint};
use crate::ui::{format, theme};
use crate::workflow::cluster::Clustered;

/// Channels' names are long in a table that is wider than this.
const WIDTH_FOR_SHORT_NAMES: u16 = 40;
const SHORT_NAME: usize = 6;
const LONG_NAME: usize = 11;

const SILHOUETTE_BAR_WIDTH: usize = 20;

pub fn draw_centres(
    frame: &mut Frame,
    area: Rect,
    clusters: &NodeClusters,
    axes: Axes,
    selected: usize,
) {
    let inside = Panel::titled("Centres").draw(frame, area);
    let name_width = if inside.width > WIDTH_FOR_SHORT_NAMES {
        LONG_NAME
    } else {
        SHORT_NAME
    };
    let names: Vec<_> = clusters
        .channels
        .iter()
        .map(|channel| text::clip(&channel.name, name_width))
        .collect();
    let mut columns = vec![Column::left(""), Column::right("share").optional(1)];
    for (channel, name) in names.iter().enumerate() {
        if axes.shows(channel) {
            columns.push(Column::right(name));
        } else {
            columns.push(Column::right(name).optional(2));
        }
    }

    let centres = &clusters.clustering().centres;
    let table = Table::new(&columns, centres.len()).selected(selected);
    table.draw(frame, inside, |row| {
        let mark = theme::cluster_mark(centres[row].cluster).patch_style(theme::PLAIN.reversed());
        let mut cells = vec![mark.into(), format::percent(clusters.shares[row]).into()];
        for &value in &centres[row].values {
            cells.push(format::number(value).into());
        }
        cells
    });
}

pub fn cost_facts(clustered: &Clustered, board: BoardSpec) -> Vec<Line<'static>> {
    let bytes = clustered.clustering.bytes();
    let ratio = clustered.quality.ratio;
    vec![
        timing_fact(&clustered.clustering, board),
        format!("{bytes} bytes, {ratio:.2} × batch error").into(),
    ]
}

fn timing_fact(clustering: &Clustering, board: BoardSpec) -> Line<'static> {
    let timing = match clustering.timing(board) {
        Ok(timing) => timing,
        Err(error) => return Line::styled(format!("! {error}"), theme::BAD),
    };
    let round = whole_milliseconds(timing.round_seconds);
    let period = whole_milliseconds(timing.period_seconds);
    let times = format!("{round} a round; period {period}");
    if timing.keeps_up {
        Line::raw(format!("~{times}"))
    } else {
        let warning = format!("! {times}: the {} cannot keep up", board.name);
        Line::styled(warning, theme::BAD)
    }
}

/// Rounded up, so that no time reads as none.
fn whole_milliseconds(seconds: f64) -> Length {
    (seconds * 1e3).ceil() as i64 * Length::MILLISECOND
}

pub fn traffic_facts(clustering: &Clustering) -> Vec<Line<'static>> {
    let traffic = &clustering.activity;
    let reports = counted(traffic.reports, "report");
    let centres = counted(traffic.centres, "centre");
    let samples = count(clustering.membership.len());
    let anomalies = traffic.anomalies.len();
    let drifts = traffic.drifts.len();
    let mut facts = vec![
        format!("{reports} and {centres} for {samples} samples").into(),
        format!("anomalies: {anomalies}, drifts: {drifts}").into(),
    ];
    if clustering.options.method == Method::Window {
        let ClusterOptions {
            window,
            evict,
            seeding,
            ..
        } = &clustering.options;
        facts.push(format!("W = {window}, p = {evict}, {seeding}").into());
    }
    facts
}

pub fn draw_suggestion(frame: &mut Frame, area: Rect, suggestion: &Suggestion) {
    let verdict = if suggestion.is_clear {
        "they stand apart"
    } else {
        "no clear groups"
    };
    let inside = Panel::titled(format!("Suggested k = {}", suggestion.k))
        .remark(faint(verdict))
        .draw(frame, area);
    let columns = [
        Column::right("k").at_least(2),
        Column::right("silhouette"),
        Column::left("").optional(2),
        Column::right("explained").optional(1),
    ];
    let candidates = &suggestion.candidates;
    Table::new(&columns, candidates.len()).draw(frame, inside, |row| {
        candidate_cells(&candidates[row], suggestion.k)
    });
}

fn candidate_cells(candidate: &Candidate, suggested_k: usize) -> Vec<Line<'static>> {
    let mark = if candidate.k == suggested_k {
        Span::styled("★ ", theme::GOOD)
    } else {
        Span::styled("", theme::ACCENT)
    };
    let bar = text::bar(candidate.silhouette, SILHOUETTE_BAR_WIDTH, mark.style);
    vec![
        Line::from_iter([mark, candidate.k.to_string().into()]),
        format!("{:.2}", candidate.silhouette).into(),
        bar,
        format::percent(candidate.explained).into(),
    ]
}
