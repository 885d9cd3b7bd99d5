//! The labels that naming a cluster proposes, until each is accepted or rejected.

use std::ops::Range;
use std::sync::Arc;

use color_eyre::eyre::Result;
use tacit_lab::{NodeEntry, NodeNumber};
use tacit_learn::cluster::Clustering;
use tacit_recording::time::LabTime;
use tacit_recording::{Mark, Origin, Placement, Span, Timeline};

use crate::collector::Request;
use crate::ui::command::Command;
use crate::ui::movement::{Direction, stepped};

/// It is dropped as soon as it is empty.
pub struct Proposals {
    /// The node whose clusters they are.
    pub node: NodeNumber,
    placement: Placement,
    zone: String,
    /// In order, and all of one class.
    spans: Vec<Span>,
    selected: usize,
}

impl Proposals {
    pub fn new(node: &NodeEntry, zone: String, spans: Vec<Span>) -> Self {
        Self {
            node: node.number,
            placement: node.placement(),
            zone,
            spans,
            selected: 0,
        }
    }

    /// Whether their node has been placed anew, so that they may be of another zone.
    pub fn are_outdated_by(&self, node: &NodeEntry) -> bool {
        node.number == self.node && node.placement() != self.placement
    }

    pub fn class(&self) -> &str {
        &self.spans[0].class
    }

    pub fn spans(&self) -> Vec<Range<LabTime>> {
        self.spans.iter().map(|span| span.start..span.end).collect()
    }

    pub fn selected_span(&self) -> Option<Range<LabTime>> {
        let span = self.spans.get(self.selected)?;
        Some(span.start..span.end)
    }

    pub fn question(&self) -> String {
        let number = self.selected + 1;
        let count = self.spans.len();
        let class = self.class();
        format!(
            "Proposal {number} of {count}: was this {class}? `a` accepts, `r` rejects, `A` \
             accepts all."
        )
    }

    pub fn select(&mut self, direction: Direction) {
        self.selected = stepped(self.selected, direction.step(), self.spans.len());
    }

    pub fn accept(&mut self) -> Command {
        let span = self.take_selected();
        self.acceptance(vec![span])
    }

    pub fn accept_all(&mut self) -> Command {
        let spans = std::mem::take(&mut self.spans);
        self.acceptance(spans)
    }

    pub fn reject(&mut self) {
        self.take_selected();
    }

    /// The next is selected in its place.
    fn take_selected(&mut self) -> Span {
        let span = self.spans.remove(self.selected);
        self.selected = self.selected.min(self.spans.len().saturating_sub(1));
        span
    }

    fn acceptance(&self, spans: Vec<Span>) -> Command {
        let zone = self.zone.clone();
        Command::ask(Request::AcceptSpans {
            zone,
            spans,
            by: crate::giver::user(),
        })
    }
}

/// The spans of `cluster` that `labels` say nothing of, each as `class`.
pub fn unlabelled_spans(
    clustering: &Clustering,
    cluster: u8,
    class: &str,
    labels: &Timeline<Mark>,
) -> Result<Vec<Span>> {
    // The collector fills only time without any mark, so all that has one counts as labelled.
    let marked: Vec<_> = labels
        .stretches(LabTime::ALWAYS)
        .map(|(span, _mark)| Span {
            start: span.start,
            end: span.end,
            class: Arc::default(),
            origin: Origin::Person,
        })
        .collect();
    Ok(clustering.propose(cluster.into(), class, &marked)?)
}
