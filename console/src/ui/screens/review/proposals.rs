//! Naming a cluster, and judging the labels that this proposes.

use std::sync::Arc;

use tacit_lab::NodeNumber;
use tacit_recording::Span;
use tacit_recording::time::LabTime;

use super::Review;
use crate::collector::Request;
use crate::ui::actions::class_menu;
use crate::ui::app::{App, Tone};
use crate::ui::dialog::Menu;
use crate::ui::node_list::stepped;
use crate::ui::screens::Screen;

pub struct Proposals {
    zone: String,
    /// The number of the node whose clusters they are.
    node: NodeNumber,
    /// In order, and never empty.
    pub spans: Vec<Span>,
    selected: usize,
}

impl Review {
    pub fn proposals_hint(&self) -> String {
        self.proposals.as_ref().map_or(String::new(), |Proposals { spans, selected, .. }| {
            let class = &spans[*selected].class;
            format!(
                "Proposal {} of {}: was this {class}? `a` accepts, `r` rejects, `A` accepts all.",
                selected + 1,
                spans.len()
            )
        })
    }
}

impl App {
    pub fn is_judging_proposals(&self) -> bool {
        let node = self
            .review
            .proposals
            .as_ref()
            .map(|proposals| proposals.node);
        self.screen == Screen::Review
            && node.is_some()
            && node == self.node().map(|node| node.entry.number)
    }

    pub fn name_cluster_at_cursor(&mut self) {
        let Some(clustered) = self.clustered() else {
            self.fetch_clusters();
            let failure = self.clusters_failure().map(str::to_owned);
            return match failure {
                Some(why) => self.say(Tone::Refused, why),
                None => self.say(
                    Tone::Plain,
                    "Move the cursor into a cluster, and press `k` again to name it.",
                ),
            };
        };
        match *clustered.stays.at(self.cursor()) {
            Some(cluster) => self.name_cluster(cluster),
            None => self.say(
                Tone::Refused,
                "There is no cluster at the cursor. `← →` move it.",
            ),
        }
    }

    pub fn name_cluster(&mut self, cluster: u8) {
        let Some(zone) = self.need_zone() else { return };
        let question = "Its spans become proposed labels, wherever there is none yet. Those that you accept are \
                        trained on, and never tested on.";
        let (mut menu, name) = (
            Menu::new(format!("What is cluster {cluster:x}?"), question),
            zone.name.clone(),
        );
        class_menu(&mut menu, &zone, move |app, class| {
            app.propose(&name, cluster, &class)
        });
        menu.open(self);
    }

    fn propose(&mut self, zone: &str, cluster: u8, class: &str) {
        let Some((clustered, node)) = self.clustered().zip(self.node()) else {
            return;
        };
        // The collector fills only time without any mark, so all that has one counts as labelled.
        let marked = self
            .readings
            .labels
            .timeline(zone)
            .stretches(LabTime::ALWAYS)
            .map(|(span, _)| Span {
                start: span.start,
                end: span.end,
                class: Arc::default(),
                origin: tacit_recording::Origin::Person,
            });
        let (node, spans) = (
            node.entry.number,
            clustered
                .clustering
                .propose(cluster.into(), class, &Vec::from_iter(marked)),
        );
        match self.or_complain(spans.map_err(Into::into)) {
            Some(spans) if spans.is_empty() => {
                self.say(
                    Tone::Plain,
                    format!(
                        "All of cluster {cluster:x} has labels already, so nothing is proposed."
                    ),
                );
            }
            Some(spans) => {
                self.review.proposals = Some(Proposals {
                    zone: zone.to_owned(),
                    node,
                    spans,
                    selected: 0,
                });
                self.screen = Screen::Review;
                self.step_proposal(0);
            }
            None => {}
        }
    }

    pub fn step_proposal(&mut self, steps: isize) {
        let Some(Proposals {
            spans, selected, ..
        }) = &mut self.review.proposals
        else {
            return;
        };
        *selected = stepped(*selected, steps, spans.len());
        match spans.get(*selected).map(|span| span.start..span.end) {
            Some(span) => self.show_span(span),
            None => self.reject_proposals(),
        }
    }

    /// Takes the selected proposal out, and goes on to the next.
    fn take_proposal(&mut self) -> Option<Request> {
        let Proposals {
            zone,
            spans,
            selected,
            ..
        } = self.review.proposals.as_mut()?;
        let acceptance = Request::AcceptSpans {
            zone: zone.clone(),
            spans: vec![spans.remove(*selected)],
        };
        self.step_proposal(0);
        Some(acceptance)
    }

    pub fn accept_proposal(&mut self) {
        self.take_proposal()
            .into_iter()
            .for_each(|acceptance| self.ask(acceptance));
    }

    pub fn reject_proposal(&mut self) {
        self.take_proposal();
    }

    pub fn accept_proposals(&mut self) {
        let Some(Proposals { zone, spans, .. }) = self.review.proposals.take() else {
            return;
        };
        self.review.selection = None;
        self.ask(Request::AcceptSpans { zone, spans });
    }

    pub fn reject_proposals(&mut self) {
        (self.review.proposals, self.review.selection) = (None, None);
    }
}
