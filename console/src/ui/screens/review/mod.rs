//! Review: the whole log of a node, to look through and to relabel.

mod days;
mod draw;
mod log;
mod proposals;
mod relabelling;
mod viewport;

use color_eyre::eyre::Result;
use tacit_lab::time;
use tacit_recording::time::LabTime;

use self::log::Log;
use self::proposals::Proposals;
use self::viewport::Viewport;
use crate::ui::action::{Action, ClustersAction, Move, ProposalAction, ReviewAction};
use crate::ui::command::Command;
use crate::ui::dialogs::{Field, Form, Submission};
use crate::ui::jobs::{SamplesRead, ScannedLog};
use crate::ui::movement::Direction;
use crate::ui::prompts::labels;
use crate::ui::screen::Screen;
use crate::ui::shared::Shared;
use crate::ui::widgets::{chart, panel};
use crate::workflow::cluster::while_in;

pub enum ReviewEvent {
    Asked(ReviewAction),
    Judged(ProposalAction),
    Scanned(Result<ScannedLog>),
    Read(SamplesRead),
    /// The collector has saved the selection's new label.
    Relabelled,
}

#[derive(Default)]
pub struct Review {
    log: Log,
    viewport: Viewport,
    proposals: Option<Proposals>,
    /// Whether the days are shown is the other way round from what the screen's size suggests.
    are_days_toggled: bool,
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
            ReviewEvent::Scanned(scanned) => {
                self.log.finish_scan(scanned);
                Vec::new()
            }
            ReviewEvent::Read(read) => Command::show_if_error(self.log.finish_reading(read)),
            ReviewEvent::Relabelled => {
                self.drop_selection();
                Vec::new()
            }
        }
    }

    pub fn refresh(&mut self, shared: &Shared) -> Vec<Command> {
        self.catch_up(shared);
        let Some(node) = shared.selected_node() else {
            return Vec::new();
        };
        let axis = self.viewport.axis();
        let log_end = self.viewport.extent.end;
        let mut commands = Vec::new();
        commands.extend(self.log.read_detail_if_needed(&node.entry, axis, log_end));
        commands.extend(self.log.scan_if_needed(&node.entry, shared.snapshot.now));
        commands
    }

    pub fn has_selection(&self) -> bool {
        self.viewport.selected_span().is_some()
    }

    pub fn drop_selection(&mut self) {
        self.viewport.drop_selection();
    }

    pub fn has_proposals(&self, shared: &Shared) -> bool {
        self.open_proposals(shared).is_some()
    }

    /// What to ask of the selected proposal.
    pub fn proposal_question(&self, shared: &Shared) -> Option<String> {
        self.open_proposals(shared).map(Proposals::question)
    }

    /// Proposals wait while another node is selected.
    fn open_proposals(&self, shared: &Shared) -> Option<&Proposals> {
        let proposals = self.proposals.as_ref()?;
        shared.is_selected(proposals.node).then_some(proposals)
    }

    /// With the selected node, its labels, the clock and the size of the screen.
    fn catch_up(&mut self, shared: &Shared) {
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
            ReviewAction::OpenGoTo => return vec![go_to_form(viewport.extent.end)],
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

    fn judge(&mut self, action: ProposalAction, shared: &Shared) -> Vec<Command> {
        let mut commands = Vec::new();
        match (action, &mut self.proposals) {
            (
                ProposalAction::Propose {
                    zone,
                    cluster,
                    class,
                },
                _,
            ) => {
                return self.propose(zone, cluster, &class, shared);
            }
            (_, None) => return commands,
            (ProposalAction::Select(way), Some(proposals)) => proposals.select(way),
            (ProposalAction::Accept, Some(proposals)) => commands.push(proposals.accept()),
            (ProposalAction::AcceptAll, Some(proposals)) => commands.push(proposals.accept_all()),
            (ProposalAction::Reject, Some(proposals)) => proposals.reject(),
            (ProposalAction::RejectAll, Some(_)) => self.proposals = None,
        }
        self.show_selected_proposal();
        commands
    }

    fn propose(&mut self, zone: String, cluster: u8, class: &str, shared: &Shared) -> Vec<Command> {
        let (Some(node), Some(clusters)) = (shared.selected_node(), shared.clusters()) else {
            return Vec::new();
        };
        let labels = shared.labels.of_zone(&zone);
        let placement = node.entry.placement();
        let spans = proposals::unlabelled_spans(clusters.clustering(), cluster, class, labels);
        match spans.map(|spans| while_in(&zone, &placement, spans)) {
            Ok(spans) if spans.is_empty() => vec![Command::say(format!(
                "All of cluster {cluster:x} in {zone} has labels already, so nothing is proposed."
            ))],
            Ok(spans) => {
                self.proposals = Some(Proposals::new(&node.entry, zone, spans));
                self.show_selected_proposal();
                vec![Command::show(Screen::Review)]
            }
            Err(error) => vec![Command::report(&error)],
        }
    }

    /// When none is left, the judging is over.
    fn show_selected_proposal(&mut self) {
        if let Some(span) = self.proposals.as_ref().and_then(Proposals::selected_span) {
            self.viewport.show_span(span);
        } else {
            self.proposals = None;
            self.drop_selection();
        }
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
