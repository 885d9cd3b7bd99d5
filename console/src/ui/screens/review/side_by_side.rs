//! A zone's nodes one above the other, on one time axis.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use tacit_sink::NodeView;
use tacit_study::text::counted;

use super::log::Log;
use super::{Review, neighbours};
use crate::ui::shared::Shared;
use crate::ui::theme;
use crate::ui::widgets::chart::{self, NamedStrip};
use crate::ui::widgets::layout::{split_evenly, split_top};
use crate::ui::widgets::strip;
use crate::ui::widgets::text::{self, bold, faint};

/// For a channel's name and its reading.
const CHANNEL_ROWS: u16 = 2;

/// Its heading, and one channel.
const FEWEST_NODE_ROWS: u16 = 1 + CHANNEL_ROWS;

/// What the gutter holds of a node's name.
const NODE_NAME_WIDTH: usize = 11;

impl Review {
    /// As many of the zone's `nodes` as fit, and as many channels of each. Gives what was left out.
    pub(super) fn draw_side_by_side(
        &self,
        frame: &mut Frame,
        area: Rect,
        nodes: &[&NodeView],
        shared: &Shared,
    ) -> Line<'static> {
        let fitting = usize::from(area.height / FEWEST_NODE_ROWS).max(1);
        let shown = neighbours::around_selected(neighbours::page(nodes, shared), fitting, shared);
        let rows_each = area.height / shown.len() as u16;
        let channels_each = usize::from(rows_each.saturating_sub(1) / CHANNEL_ROWS).max(1);

        let mut lacks_channels = false;
        for (node, place) in shown.iter().zip(split_evenly(area, shown.len())) {
            let log = self.neighbours.get(node.entry.number).unwrap_or(&self.log);
            let [heading, charts] = split_top(place, 1);
            self.heading(node, log, shared).draw(frame, heading);
            lacks_channels |= node.entry.channels.len() > channels_each;
            self.draw_some_channels(frame, charts, log, channels_each, shared);
        }

        let more_nodes = nodes.len() - shown.len();
        text::with_keys(&match (more_nodes, lacks_channels) {
            (0, false) => "`v` one node".to_owned(),
            (0, true) => "`y` more channels".to_owned(),
            (_, false) => format!("`↑↓` +{}", counted(more_nodes, "node")),
            (_, true) => format!("`↑↓` +{more_nodes}  `y` channels"),
        })
    }

    /// Its name, and what a model of its own answers, or else a rule.
    fn heading(&self, node: &NodeView, log: &Log, shared: &Shared) -> NamedStrip<'static> {
        let pointer = theme::pointer(shared.is_selected(node.entry.number));
        let name = bold(text::clip(&node.entry.name, NODE_NAME_WIDTH));
        let name = vec![pointer, name];
        let axis = self.viewport.axis();
        let own = log.overview.as_ref().filter(|own| !own.is_of_zone);
        let Some(own) = own.filter(|_| log.has_answers() && shared.scale_of(node).is_none()) else {
            return NamedStrip::new(name, faint("─".repeat(axis.cells.into())));
        };
        let end = self.viewport.extent.end;
        let answers = strip::of_classes(&own.answers, shared.classes_of(node), axis, end);
        NamedStrip::new(name, answers).ending_in("says")
    }

    fn draw_some_channels(
        &self,
        frame: &mut Frame,
        area: Rect,
        log: &Log,
        count: usize,
        shared: &Shared,
    ) {
        let Some(chart) = self.chart(log, shared) else {
            let why = log.failure.as_deref().unwrap_or(super::draw::READING);
            return frame.render_widget(faint(why), chart::time_area(area));
        };
        let all = chart.samples.channels.len();
        let first = self.channel_page % all.div_ceil(count).max(1) * count;
        chart.draw_channels(frame, area, first..all.min(first + count));
    }
}
