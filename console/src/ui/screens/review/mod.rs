//! Review: the whole logs of a node and its zone, to look through and to relabel.

mod days;
mod draw;
mod judging;
mod log;
mod neighbours;
mod proposals;
mod relabelling;
mod scanner;
mod side_by_side;
mod viewport;

use color_eyre::eyre::Result;
use tacit_lab::{NodeNumber, time};
use tacit_recording::time::LabTime;
use tacit_sink::NodeView;

use self::log::Log;
use self::neighbours::Neighbours;
use self::proposals::Proposals;
use self::viewport::Viewport;
use crate::ui::action::{Action, ClustersAction, Move, ProposalAction, ReviewAction};
use crate::ui::command::Command;
use crate::ui::dialogs::{Field, Form, Submission};
use crate::ui::jobs::{SamplesRead, ScannedLog};
use crate::ui::movement::Direction;
use crate::ui::prompts::{labels, notes};
use crate::ui::shared::Shared;
use crate::ui::widgets::{chart, panel};

pub enum ReviewEvent {
    Asked(ReviewAction),
    Judged(ProposalAction),
    Scanned(NodeNumber, Result<ScannedLog>),
    Read(SamplesRead),
    /// The collector has saved the selection's new label.
    Relabelled,
}

#[derive(Default)]
pub struct Review {
    /// The selected node's log.
    log: Log,
    neighbours: Neighbours,
    viewport: Viewport,
    proposals: Option<Proposals>,
    /// Whether the days are shown is the other way round from what the screen's size suggests.
    are_days_toggled: bool,
    is_node_alone: bool,
    /// Counts through the channels, where a node has no room for all.
    channel_page: usize,
}

impl Review {
    pub fn handle(&mut self, event: ReviewEvent, shared: &Shared) -> Vec<Command> {
        match event {
            ReviewEvent::Asked(action) => {
                self.catch_up(shared);
                self.perform(action, shared)
            }
            ReviewEvent::Judged(action) => {
                self.catch_up(shared);
                self.judge(action, shared)
            }
            ReviewEvent::Scanned(node, scanned) => {
                if let Some(log) = self.log_mut(node) {
                    log.finish_scan(scanned);
                }
                Vec::new()
            }
            ReviewEvent::Read(read) => match self.log_mut(read.node) {
                Some(log) => Command::show_if_error(log.finish_reading(read)),
                None => Vec::new(),
            },
            ReviewEvent::Relabelled => {
                self.drop_selection();
                Vec::new()
            }
        }
    }

    pub fn refresh(&mut self, shared: &Shared) -> Vec<Command> {
        self.catch_up(shared);
        let axis = self.viewport.axis();
        let log_end = self.viewport.extent.end;
        let zone = self.side_by_side(shared);
        // The selected node's log has the processor to itself at first.
        let nodes = match neighbours::page(&zone, shared) {
            page if !page.is_empty() && self.log.is_read() => page.to_vec(),
            _ => Vec::from_iter(shared.selected_node()),
        };
        let mut commands = Vec::new();
        for NodeView { entry, .. } in nodes {
            if let Some(log) = self.log_mut(entry.number) {
                commands.extend(log.read_detail_if_needed(entry, axis, log_end));
                commands.extend(log.scan_if_needed(entry, shared));
            }
        }
        commands
    }

    fn log_mut(&mut self, node: NodeNumber) -> Option<&mut Log> {
        let own = (self.log.node == Some(node)).then_some(&mut self.log);
        own.or(self.neighbours.get_mut(node))
    }

    /// The nodes that are shown together. Proposals are judged on all channels of their one node.
    fn side_by_side<'a>(&self, shared: &'a Shared) -> Vec<&'a NodeView> {
        if self.is_node_alone || self.has_proposals(shared) {
            return Vec::new();
        }
        neighbours::of_zone(shared)
    }

    pub fn has_selection(&self) -> bool {
        self.viewport.selected_span().is_some()
    }

    pub fn drop_selection(&mut self) {
        self.viewport.drop_selection();
    }

    /// Catches up with the selected node, its labels, the clock and the size of the screen.
    fn catch_up(&mut self, shared: &Shared) {
        let zone = neighbours::of_zone(shared);
        let page = neighbours::page(&zone, shared);
        self.neighbours.follow(page, &mut self.log, shared);
        self.log.follow_selected_node(shared);
        if let Some(node) = shared.selected_node() {
            self.proposals
                .take_if(|proposals| proposals.are_outdated_by(&node.entry));
        }
        self.viewport.extent = self.log.extent(shared);
        self.viewport.cells = chart::time_area(panel::inside(shared.body)).width;
    }

    fn perform(&mut self, action: ReviewAction, shared: &Shared) -> Vec<Command> {
        let viewport = &mut self.viewport;
        match action {
            ReviewAction::Move(movement) => viewport.move_cursor(movement),
            ReviewAction::Zoom(zoom) => viewport.zoom(zoom),
            ReviewAction::FitLog => viewport.fit_log(),
            ReviewAction::ToggleSelection => viewport.toggle_selection(),
            ReviewAction::ToggleDays => self.are_days_toggled = !self.are_days_toggled,
            ReviewAction::ToggleSideBySide if neighbours::of_zone(shared).is_empty() => {
                return vec![Command::say("No other node stands in this node's zone.")];
            }
            ReviewAction::ToggleSideBySide => self.is_node_alone = !self.is_node_alone,
            ReviewAction::NextChannels => self.channel_page += 1,
            ReviewAction::OpenGoTo => return vec![go_to_form(viewport.extent.end)],
            ReviewAction::OpenNote => {
                return vec![notes::at_cursor(viewport.cursor(), viewport.axis(), shared)];
            }
            ReviewAction::OpenNoteMenu => return vec![notes::menu(shared)],
            ReviewAction::OpenRelabel => return vec![relabelling::menu(viewport, shared)],
            ReviewAction::Exclude => return vec![relabelling::exclude(viewport, shared)],
            ReviewAction::FindDisagreement(way) => return vec![self.find_disagreement(way)],
            ReviewAction::NameCluster => return name_cluster_at(viewport.cursor(), shared),
        }
        Vec::new()
    }

    /// Past the last comes the first again.
    fn find_disagreement(&mut self, direction: Direction) -> Command {
        let found = self.log.disagreements();
        if found.is_empty() && self.log.has_answers() {
            return Command::say("Model and labels agree wherever there are both.");
        } else if found.is_empty() {
            return Command::say("There is no model yet. `t` trains.");
        }

        let count = found.len();
        let cursor = self.viewport.cursor();
        let position = match direction {
            Direction::Back => found.partition_point(|span| span.start < cursor) + count - 1,
            Direction::Forward => found.partition_point(|span| span.start <= cursor),
        } % count;
        let span = &found[position];
        self.viewport.show_span(span.clone());

        let number = position + 1;
        let length = span.end - span.start;
        Command::say(format!(
            "Disagreement {number} of {count}, for {length}. `enter` relabels it, and `x` \
             excludes it."
        ))
    }
}

/// A time of day is taken to be the last such in the log.
fn go_to_form(log_end: LabTime) -> Command {
    let field = Field::text("time", "").help("As in 14:30, 2026-03-14 or 2026-03-14 14:30.");
    Command::open(Form::new("Go to", vec![field], move |answers, shared| {
        let time = time::parse(answers.text("time"), log_end, shared.time_zone())?;
        let go = ReviewAction::Move(Move::To(time));
        Ok(Submission::Do(Action::Review(go)))
    }))
}

/// The first press has the clusters found and shown.
fn name_cluster_at(cursor: LabTime, shared: &Shared) -> Vec<Command> {
    let Some(clusters) = shared.clusters() else {
        let notice = match shared.clustering_failure() {
            Some(why) => Command::refuse(why),
            None => Command::say("Move the cursor into a cluster, and press `k` again to name it."),
        };
        return vec![Command::Do(Action::Clusters(ClustersAction::Find)), notice];
    };
    match *clusters.stays.at(cursor) {
        Some(cluster) => vec![labels::cluster_menu(cluster, shared)],
        None => vec![Command::refuse(
            "There is no cluster at the cursor. `← →` move it.",
        )],
    }
}
