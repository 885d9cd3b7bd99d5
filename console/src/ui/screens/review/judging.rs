//! Proposing labels from a cluster, and going through them with the view on each.

use super::Review;
use super::proposals::{self, Proposals};
use crate::ui::action::ProposalAction;
use crate::ui::command::Command;
use crate::ui::screen::Screen;
use crate::ui::shared::Shared;
use crate::workflow::cluster::while_in;

impl Review {
    pub fn has_proposals(&self, shared: &Shared) -> bool {
        self.open_proposals(shared).is_some()
    }

    /// What to ask of the selected proposal.
    pub fn proposal_question(&self, shared: &Shared) -> Option<String> {
        self.open_proposals(shared).map(Proposals::question)
    }

    /// Proposals wait while another node is selected.
    pub(super) fn open_proposals(&self, shared: &Shared) -> Option<&Proposals> {
        let proposals = self.proposals.as_ref()?;
        shared.is_selected(proposals.node).then_some(proposals)
    }

    pub(super) fn judge(&mut self, action: ProposalAction, shared: &Shared) -> Vec<Command> {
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
