//! Laying out the Clusters screen, and its time line.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Span, Text};
use tacit_recording::time::Length;
use tacit_sink::NodeView;

use super::newer_samples::{self, NewerSample};
use super::scatter::Scatter;
use super::{Clusters, side_panels};
use crate::ui::results::NodeClusters;
use crate::ui::screens::node_panels::{self, place_in_list, truth_strip};
use crate::ui::shared::Shared;
use crate::ui::theme;
use crate::ui::widgets::chart::{self, NamedStrip};
use crate::ui::widgets::layout::{is_tall, is_wide, split_bottom, split_right};
use crate::ui::widgets::panel::{self, BORDER_ROWS, Panel};
use crate::ui::widgets::text::{self, faint};
use crate::ui::widgets::time_axis::TimeAxis;
use crate::ui::widgets::{strip, table};

/// Two strips and their axis.
const TIME_LINE_HEIGHT: u16 = 3 + BORDER_ROWS;

const WIDE_SIDE: u16 = 56;
const NARROW_SIDE: u16 = 34;

impl Clusters {
    pub fn draw(&self, frame: &mut Frame, area: Rect, shared: &Shared) {
        let Some(node) = shared.selected_node() else {
            node_panels::draw_no_match(frame, area, shared);
            return;
        };
        let Some(clusters) = shared.clusters() else {
            self.draw_no_clusters(frame, area, node, shared);
            return;
        };
        let newer = match shared.tails.of_node(node) {
            Some(tail) => newer_samples::find(&tail.samples, clusters),
            None => Vec::new(),
        };

        let [top, time_line] = split_bottom(area, TIME_LINE_HEIGHT);
        let side_width = if is_wide(area) {
            WIDE_SIDE
        } else {
            NARROW_SIDE
        };
        let [plot, side] = split_right(top, side_width);
        let scatter = Scatter {
            node,
            clusters,
            newer: &newer,
            axes: self.axes(clusters),
            selected: self.selected,
        };
        scatter.draw(frame, plot, shared);
        self.draw_side(frame, side, area, node, clusters);
        draw_time_line(frame, time_line, node, clusters, &newer, shared);
    }

    fn draw_no_clusters(&self, frame: &mut Frame, area: Rect, node: &NodeView, shared: &Shared) {
        let inside = Panel::titled(&node.entry.name)
            .remark(place_in_list(shared))
            .draw(frame, area);
        match shared.clustering_failure() {
            Some(why) if self.task.is_none() => {
                let paragraphs = [&why, "`o` changes the settings."];
                text::draw_placeholder(frame, inside, "No clusters", &paragraphs);
            }
            _ => text::draw_placeholder(frame, inside, "Clustering", &[]),
        }
    }

    fn draw_side(
        &self,
        frame: &mut Frame,
        area: Rect,
        screen: Rect,
        node: &NodeView,
        clusters: &NodeClusters,
    ) {
        let clustered = &clusters.clustered;
        let mut facts = side_panels::cost_facts(clustered, node.entry.clustering_board());
        let mut suggestion_height = 0;
        if is_tall(screen) {
            facts.extend(side_panels::traffic_facts(&clustered.clustering));
            suggestion_height = table::panel_height(clustered.suggestion.candidates.len());
        } else {
            let k = clustered.suggestion.k;
            facts.push(text::with_keys(&format!("`s` takes the suggested k = {k}")));
        }
        let width = panel::inside(area).width;
        let facts: Text = facts
            .iter()
            .flat_map(|fact| text::wrap(fact, width))
            .collect();

        let [centres, method, suggestion] = area.layout(&Layout::vertical([
            Constraint::Fill(1),
            Constraint::Length(facts.height() as u16 + BORDER_ROWS),
            Constraint::Length(suggestion_height),
        ]));
        side_panels::draw_centres(frame, centres, clusters, self.axes(clusters), self.selected);
        side_panels::draw_suggestion(frame, suggestion, &clustered.suggestion);

        let options = &clustered.clustering.options;
        let mut panel = Panel::titled(format!("{} method, k = {}", options.method, options.k));
        if self.task.is_some() {
            panel = panel.remark(Span::styled("working…", theme::WARNING));
        }
        let inside = panel.draw(frame, method);
        frame.render_widget(facts, inside);
    }
}

fn draw_time_line(
    frame: &mut Frame,
    area: Rect,
    node: &NodeView,
    clusters: &NodeClusters,
    newer: &[NewerSample],
    shared: &Shared,
) {
    let tail = shared.tails.of_node(node);
    let longest_step = tail.map_or(Length::ZERO, |tail| tail.period).longest_step();
    let mut stays = clusters.stays.clone();
    for sample in newer {
        stays.paint(
            sample.time..sample.time + longest_step,
            Some(sample.cluster),
        );
    }
    let end = newer.last().map_or(clusters.span.end, |last| last.time);
    let length = end - clusters.span.start;

    let inside = Panel::titled("Along time")
        .remark(faint(length.to_string()))
        .draw(frame, area);
    let axis = TimeAxis::showing(end, length, chart::time_area(inside).width);
    let strips = [
        NamedStrip::new("ground truth", truth_strip(node, shared, axis, end)),
        NamedStrip::new("clusters", strip::of_clusters(&stays, axis, end)),
        NamedStrip::new("", axis.ticks(shared.time_zone())),
    ];
    chart::draw_strips(frame, inside, strips);
}
