//! The samples and the centres, on two of their channels.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Span;
use tacit_recording::time::LabTime;
use tacit_sink::NodeView;

use super::axes::Axes;
use super::newer_samples::NewerSample;
use crate::ui::results::NodeClusters;
use crate::ui::screens::node_panels::place_in_list;
use crate::ui::shared::Shared;
use crate::ui::widgets::dots::Dots;
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::plot::{Axis, Plot};
use crate::ui::widgets::text::{self, bold, faint};
use crate::ui::{format, theme};

const COLUMNS_PER_TICK: u16 = 10;
const ROWS_PER_TICK: u16 = 3;

/// The cells that the heading takes beside its three names, with the corners of the panel.
const HEADING_WORDS: usize = 17;

pub struct Scatter<'a> {
    pub node: &'a NodeView,
    pub clusters: &'a NodeClusters,
    pub newer: &'a [NewerSample],
    pub axes: Axes,
    /// A position among the centres.
    pub selected: usize,
}

impl Scatter<'_> {
    pub fn draw(&self, frame: &mut Frame, area: Rect, shared: &Shared) {
        let across = &self.clusters.channels[self.axes.across];
        let up = &self.clusters.channels[self.axes.up];
        let taken = text::width(&self.node.entry.name) + HEADING_WORDS;
        let room = usize::from(area.width).saturating_sub(taken);
        let up_name = text::clip(
            &up.name,
            (room / 2).max(room.saturating_sub(text::width(&across.name))),
        );
        let across_name = text::clip(&across.name, room.saturating_sub(text::width(&up_name)));
        let heading = vec![
            bold(&self.node.entry.name),
            Span::raw(format!("  {up_name} against {across_name}")),
        ];
        let inside = Panel::new(heading)
            .remark(place_in_list(shared))
            .draw(frame, area);

        let across = Axis {
            bounds: across.bounds,
            ticks: across.bounds.ticks(inside.width / COLUMNS_PER_TICK),
        };
        let up = Axis {
            bounds: up.bounds,
            ticks: up.bounds.ticks(inside.height / ROWS_PER_TICK),
        };
        let plot = Plot::draw_axes(frame, inside, &across, &up);
        self.draw_samples(frame, &plot);
        self.draw_centres(frame, &plot);
        self.draw_reported_centres(frame, &plot);
        self.draw_latest(frame, &plot, shared.snapshot.now);
    }

    fn draw_samples(&self, frame: &mut Frame, plot: &Plot) {
        let mut dots = Dots::default();
        for point in &self.clusters.points {
            let dot = plot.dot(self.axes.project(&point.values));
            dots.add(dot, theme::cluster_colour(point.cluster));
        }
        for sample in self.newer {
            let dot = plot.dot(self.axes.project(&sample.values));
            dots.add(dot, theme::cluster_colour(sample.cluster));
        }
        dots.draw(frame, plot.area);
    }

    fn draw_centres(&self, frame: &mut Frame, plot: &Plot) {
        for (position, centre) in self.clusters.clustering().centres.iter().enumerate() {
            let Span { content, style } = theme::cluster_mark(centre.cluster);
            let text = if position == self.selected {
                format!("[{content}]")
            } else {
                format!(" {content} ")
            };
            let mark = Span::styled(text, style.reversed().bold());
            plot.draw_mark(frame, self.axes.project(&centre.values), mark);
        }
    }

    /// A node that runs this clustering reports its own centres as they move.
    fn draw_reported_centres(&self, frame: &mut Frame, plot: &Plot) {
        for centre in &self.node.centres {
            if centre.len() == self.clusters.channels.len() {
                plot.draw_mark(frame, self.axes.project(centre), bold("◇"));
            }
        }
    }

    fn draw_latest(&self, frame: &mut Frame, plot: &Plot, now: LabTime) {
        if let Some(latest) = self.newer.last() {
            let point = self.axes.project(&latest.values);
            let age = format::ago(Some(latest.time), now);
            plot.draw_label(frame, point, faint(format!(" {age} ")));
            plot.draw_mark(frame, point, bold("◉"));
        }
    }
}
