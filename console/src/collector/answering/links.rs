//! Adding a link, and what its choice of nodes and channels means for those that the lab has.

use color_eyre::eyre::Result;
use tacit_lab::NodeEntry;
use tacit_lab::links::{LinkConfig, Speaker, TextConfig};
use tacit_link::choice::leaves_out;

use crate::collector::{Collector, Done};

impl Collector {
    pub(super) fn add_link(&mut self, link: &LinkConfig) -> Result<Done> {
        let name = link.name();
        let saved = self.lab.config.links.iter().find(|own| own.name() == name);
        let before = self.links.config(&name).or(saved).cloned();
        if let LinkConfig::Text(port) = link {
            self.take_new_header(port, before.as_ref());
        }
        let done = self.links.add(&mut self.lab, link)?;

        let mut roster = self.lab.roster.clone();
        for node in &mut roster.nodes {
            // Its silence then raises no alert.
            let was_left_out = before.as_ref().is_some_and(|old| leaves_out(old, node));
            if leaves_out(link, node) != was_left_out {
                node.retired = !was_left_out;
            }
            end_alerts_of_skipped_channels(node, link);
        }
        if roster.nodes != self.lab.roster.nodes {
            self.adopt_roster(roster)?;
        }
        Ok(done)
    }

    /// A header that a survey has just seen is newer than the one that the port's nodes have.
    fn take_new_header(&mut self, port: &TextConfig, before: Option<&LinkConfig>) {
        let is_known = matches!(before, Some(LinkConfig::Text(old)) if old.columns == port.columns);
        if is_known || port.columns.is_empty() {
            return;
        }
        for node in &mut self.lab.roster.nodes {
            let is_on_port = node.source.as_ref().is_some_and(|own| port.has_source(own));
            if is_on_port && !node.columns.is_empty() {
                node.columns = port.columns.clone();
                self.is_roster_unsaved = true;
            }
        }
    }
}

/// No reading of such a channel will come to end its alerts.
fn end_alerts_of_skipped_channels(node: &mut NodeEntry, link: &LinkConfig) {
    let (Some(choice), Some(source)) = (link.choice(), &node.source) else {
        return;
    };
    let speaker = Speaker::new(source, &node.name);
    for channel in &node.channels {
        if choice.skips_channel(&speaker, channel.sent_name()) {
            let name = Some(&channel.name);
            node.alerts.retain(|alert| alert.channel.as_ref() != name);
        }
    }
}
