//! Live: what the sink believes beside the ground truth, and how few packets that takes.

mod cards;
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
use crate::ui::node_status::has_board;
use crate::ui::shared::Shared;
use crate::ui::widgets::layout::{is_large, is_wide, split_bottom, split_right, split_top};
use crate::ui::widgets::{table, text};

/// The feed's share of the screen, beside all else or beside the zones alone.
const WIDE_FEED: u16 = 54;
const NARROW_FEED: Constraint = Constraint::Percentage(47);

/// The lanes come first: on a smaller screen the feed goes below them, and the days take one line.
const WIDTH_WITH_WIDE_FEED: u16 = 140;
const HEIGHT_WITH_DAYS_PANEL: u16 = 40;

pub fn refresh(shared: &Shared) -> Vec<Command> {
    let areas = Areas::new(shared.body, shared);
    let page_size = LaneLayout::new(areas.lanes, shared).page_size;
    let mut commands = vec![Command::FollowSamples { page_size }, Command::FollowReports];
    commands.extend(days::are_shown(shared).then_some(Command::FollowUpkeep));
    commands
}

pub fn draw(frame: &mut Frame, area: Rect, shared: &Shared) {
    if !shared.snapshot.nodes.iter().any(has_board) {
        let advice = "No node has a board or a device. Review shows their logs, and `p` in Collect \
                      adds a port or a broker.";
        return text::draw_placeholder(frame, area, "Nothing is live", &[advice]);
    }
    let areas = Areas::new(area, shared);
    let layout = LaneLayout::new(areas.lanes, shared);
    let nodes = shared.node_page(layout.page_size);

    if is_large(area) {
        cards::draw(frame, areas.headline, shared);
    } else {
        headline::draw(frame, areas.headline, shared);
    }
    if nodes.is_empty() {
        node_panels::draw_no_match(frame, areas.lanes, shared);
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
            cards::ROWS
        } else {
            headline::ROWS
        };
        let [headline, rest] = split_top(area, headline_rows);
        let most_zone_rows = usize::from(area.height / 5);
        let panel_height = |rows: usize| table::panel_height(rows.min(most_zone_rows).max(1));
        let has_days_panel = is_wide(area) && area.height >= HEIGHT_WITH_DAYS_PANEL;
        let [days, rest] = match (days::are_shown(shared), has_days_panel) {
            (false, _) => split_top(rest, 0),
            (true, false) => split_top(rest, days::BRIEF_ROWS),
            (true, true) => {
                let [rest, days] = split_bottom(rest, panel_height(shared.snapshot.zones.len()));
                [days, rest]
            }
        };

        // On a small screen the lanes come first, since the headline has the zones in brief.
        let spare = rest.height.saturating_sub(LaneLayout::least_height(shared));
        let zones_height = match panel_height(zones::row_count(shared)) {
            height if height <= spare || is_large(area) => height,
            _ => 0,
        };
        let [lanes, zones, feed] = if area.width >= WIDTH_WITH_WIDE_FEED {
            let [left, feed] = split_right(rest, WIDE_FEED);
            let [zones, lanes] = split_top(left, zones_height);
            [lanes, zones, feed]
        } else if zones_height == 0 {
            [rest, Rect::ZERO, Rect::ZERO]
        } else {
            let below_height = (rest.height / 3).min(spare).max(zones_height);
            let [lanes, below] = split_bottom(rest, below_height);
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
