//! Collect: every node's state, and its latest samples over the ground truth.

mod charts;
mod summary;
mod tables;

use ratatui::Frame;
use ratatui::layout::Rect;

use self::charts::Grid;
use super::node_panels;
use crate::collector::Request;
use crate::ui::action::CollectAction;
use crate::ui::command::Command;
use crate::ui::jobs::Job;
use crate::ui::prompts::{calibrations, node_form, nodes, zones};
use crate::ui::shared::Shared;
use crate::ui::widgets::{layout, table};

/// From this width on, the links stand beside the nodes.
const WIDTH_WITH_LINKS: u16 = 150;
const LINKS_WIDTH: u16 = 42;

pub fn handle(action: CollectAction, shared: &Shared) -> Vec<Command> {
    let command = match (action, shared.selected_node()) {
        (CollectAction::OpenLinks, _) => Command::Run(Job::FindLinks),
        (CollectAction::OpenZones, _) => zones::menu(shared),
        (_, None) => nodes::no_node_selected(),
        (CollectAction::OpenNodeForm, Some(node)) => node_form::open(node, shared),
        (CollectAction::OpenCalibrations, Some(node)) => calibrations::open(&node.entry, shared),
        (CollectAction::Blink, Some(node)) => Command::ask(Request::Blink(node.entry.name.clone())),
        (CollectAction::OpenReplace, Some(node)) => nodes::replace_menu(&node.entry, shared),
        (CollectAction::OpenRetire, Some(node)) => nodes::retire_menu(&node.entry, shared),
    };
    vec![command]
}

pub fn refresh(shared: &Shared) -> Vec<Command> {
    let page_size = Grid::new(shared.body, shared.listed_count()).size();
    vec![Command::FollowSamples { page_size }]
}

pub fn draw(frame: &mut Frame, area: Rect, shared: &Shared) {
    let count = shared.listed_count();
    let rows = count.min(usize::from(area.height / 4)).max(1);
    let [line, rest] = layout::split_top(area, 1);
    summary::draw(frame, line, shared);
    let [top, below] = layout::split_top(rest, table::panel_height(rows));
    if area.width >= WIDTH_WITH_LINKS {
        let [nodes, links] = layout::split_right(top, LINKS_WIDTH);
        tables::draw_nodes(frame, nodes, shared);
        tables::draw_links(frame, links, &shared.snapshot.links);
    } else {
        tables::draw_nodes(frame, top, shared);
    }

    if count == 0 {
        node_panels::draw_no_match(frame, below, shared);
    } else {
        charts::draw(frame, below, Grid::new(area, count), shared);
    }
}
