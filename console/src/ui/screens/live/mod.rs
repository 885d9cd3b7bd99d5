//! Live: what the sink believes beside the ground truth, and how few packets that takes.

mod days;
mod feed;
mod headline;
mod lane_layout;
mod lanes;
mod packets;
mod scores;
mod totals;
mod zones;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};

use self::lane_layout::LaneLayout;
use super::node_panels;
use crate::ui::command::Command;
use crate::ui::shared::Shared;
use crate::ui::widgets::layout::{is_large, is_wide, split_bottom, split_right, split_top};
use crate::ui::widgets::table;

/// The feed's share of the screen, beside all else or beside the zones alone.
const WIDE_FEED: u16 = 54;
const NARROW_FEED: Constraint = Constraint::Percentage(47);

pub fn refresh(shared: &Shared) -> Vec<Command> {
    let areas = Areas::new(shared.body, shared);
    let page_size = LaneLayout::new(areas.lanes, shared).page_size;
    let mut commands = vec![Command::FollowSamples { page_size }, Command::FollowReports];
    commands.extend(days::are_shown(shared).then_some(Command::FollowDays));
    commands
}

pub fn draw(frame: &mut Frame, area: Rect, shared: &Shared) {
    let areas = Areas::new(area, shared);
    let layout = LaneLayout::new(areas.lanes, shared);
    let nodes = shared.node_page(layout.page_size);

    headline::draw(frame, areas.headline, shared);
    if nodes.is_empty() {
        node_panels::draw_no_match(frame, areas.lanes);
    } else {
        lanes::draw(frame, areas.lanes, &layout, &nodes, shared);
    }
    days::draw(frame, areas.days, shared);
    zones::draw(frame, areas.zones, shared);
    feed::draw(frame, areas.feed, &nodes, shared);
}

struct Areas {
    headline: Rect,
    days: Rect,
    lanes: Rect,
    zones: Rect,
    feed: Rect,
}

impl Areas {
    fn new(area: Rect, shared: &Shared) -> Self {
        let headline_rows = if is_large(area) {
            headline::CARD_ROWS
        } else {
            headline::BRIEF_ROWS
        };
        let [headline, rest] = split_top(area, headline_rows);
        let zone_rows = shared
            .snapshot
            .zones
            .len()
            .min(usize::from(area.height / 5));
        let zones_height = table::panel_height(zone_rows.max(1));
        let [days, rest] = match (days::are_shown(shared), is_large(area)) {
            (false, _) => split_top(rest, 0),
            (true, false) => split_top(rest, days::BRIEF_ROWS),
            (true, true) => split_top(rest, zones_height),
        };

        let [lanes, zones, feed] = if is_wide(area) {
            let [left, feed] = split_right(rest, WIDE_FEED);
            let [lanes, zones] = split_bottom(left, zones_height);
            [lanes, zones, feed]
        } else {
            let [lanes, below] = split_bottom(rest, zones_height.max(rest.height / 3));
            let [zones, feed] =
                below.layout(&Layout::horizontal([Constraint::Fill(1), NARROW_FEED]));
            [lanes, zones, feed]
        };
        Self {
            headline,
            days,
            lanes,
            zones,
            feed,
        }
    }
}
