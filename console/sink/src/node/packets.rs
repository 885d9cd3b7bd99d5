//! Every packet from a node: whether it is new, who takes it, and its acknowledgement.

use tacit_lab::names;
use tacit_protocol::NO_TIME;
use tacit_protocol::packet::Sender;
use tacit_protocol::uplink::{PartialScores, PartialScoresWithVitals, ReportWithVitals, Uplink};
use tacit_recording::time::LabTime;

use super::NodeContext;
use crate::effect::{Effect, Route};
use crate::order::Arrival;

impl NodeContext<'_> {
    pub fn hear(&mut self, route: Route, sender: Sender, message: Uplink, arrived: LabTime) {
        let is_sample = matches!(message, Uplink::Sample(_) | Uplink::SampleWithTime(_));
        let is_latest = self.peer.latest_packet.admit(sender, self.now.real);
        if is_latest && !self.peer.is_in_boot(sender.boot) {
            self.peer.begin_boot(sender.boot);
        }
        if !self.peer.is_in_boot(sender.boot) {
            // From an earlier boot, only samples are still worth having.
            if is_sample {
                self.dispatch(sender, message, arrived);
            }
            return;
        }

        let wants_ack = message.wants_ack();
        let report = match message.clone().split_vitals().0 {
            Uplink::Report(report) | Uplink::PartialScores(PartialScores { report, .. }) => {
                Some(report)
            }
            _ => None,
        };
        self.note_heard(route.clone(), arrived);

        self.count_sequence(sender.sequence, wants_ack);
        self.dispatch(sender, message, arrived);
        // A sample that waits for its channels is in no file, so the node must keep it.
        let is_held = is_sample && !self.peer.held_samples.is_empty();
        if wants_ack && !is_held {
            let ack = self.acknowledgement(sender, report.as_ref(), arrived);
            self.effects.push(Effect::Acknowledge(route, ack));
        }
        self.send_command_while_awake();
    }

    fn dispatch(&mut self, sender: Sender, message: Uplink, arrived: LabTime) {
        match message {
            Uplink::Sample(sample) => self.hear_sample(sender.boot, sample, NO_TIME, arrived),
            Uplink::SampleWithTime(with_time) => {
                let (sample, minute) = with_time.split();
                self.hear_sample(sender.boot, sample, minute, arrived);
            }
            Uplink::Report(report) => self.hear_report(sender, &report, None, None, arrived),
            Uplink::PartialScores(PartialScores { report, part }) => {
                self.hear_report(sender, &report, Some(&part), None, arrived)
            }
            Uplink::ReportWithVitals(ReportWithVitals { report, vitals }) => {
                self.hear_report(sender, &report, None, Some(vitals), arrived)
            }
            Uplink::PartialScoresWithVitals(PartialScoresWithVitals { scores, vitals }) => {
                let PartialScores { report, part } = scores;
                self.hear_report(sender, &report, Some(&part), Some(vitals), arrived)
            }
            Uplink::Status(status) => self.hear_status(sender, status),
            Uplink::Description(description) => self.hear_description(&description),
            Uplink::Progress(progress) => self.hear_progress(sender, &progress),
            Uplink::Scores(scores) => self.hear_scores(&scores),
            Uplink::Centre(centre) => self.hear_centre(&centre, arrived),
            Uplink::Fed(fed) => self.hear_fed(fed.number),
            Uplink::Truth(truth) => self.effects.push(Effect::Truth {
                node: self.position,
                class: Some(names::sanitise(&truth.class)).filter(|class| !class.is_empty()),
            }),
            Uplink::StandIn(_) => self.peer.is_stand_in = true,
            Uplink::Clock(_)
            | Uplink::History(_)
            | Uplink::BriefReport(_)
            | Uplink::Recording(_) => {}
        }
    }

    fn count_sequence(&mut self, sequence: u16, is_retried_by_node: bool) {
        let traffic = &mut self.peer.traffic;
        let newly_lost = match self.peer.sequences.note(sequence.into(), u16::BITS) {
            Arrival::Next { skipped } => skipped.cast_signed(),
            Arrival::Late if traffic.lost > 0 => -1,
            Arrival::Late => 0,
            Arrival::Repeat => {
                traffic.repeats += u64::from(is_retried_by_node);
                0
            }
        };
        traffic.lost = traffic.lost.saturating_add_signed(newly_lost);
        self.peer.unlogged.lost += newly_lost;
    }
}
