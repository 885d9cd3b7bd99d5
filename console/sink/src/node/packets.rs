//! Every packet from a node: whether it is new, who takes it, and its acknowledgement.

use tacit_lab::names;
use tacit_protocol::packet::Sender;
use tacit_protocol::uplink::{BriefReport, Part, PartialScores, Report, Uplink};
use tacit_protocol::{NO_TIME, Vitals};
use tacit_recording::time::{LabTime, Length};

use super::NodeContext;
use super::reports::HeardReport;
use crate::block_times::age_of;
use crate::effect::{Effect, Route};
use crate::order::Arrival;

/// What a message that was taken means for its acknowledgement.
#[derive(Default)]
struct Taken {
    /// It could not be used yet, so the node must send it again.
    is_put_off: bool,
    /// The age of the message's sample, if the node sets its clock by that.
    age: Option<Length>,
}

impl NodeContext<'_> {
    pub fn hear(&mut self, route: Route, sender: Sender, message: Uplink, arrived: LabTime) {
        let is_latest = self.peer.latest_packet.admit(sender, self.now.real);
        if is_latest && !self.peer.is_in_boot(sender.boot) {
            self.peer.begin_boot(sender.boot);
        }
        if !self.peer.is_in_boot(sender.boot) {
            return self.hear_from_earlier_boot(sender, message, arrived);
        }

        let wants_ack = message.wants_ack();
        self.note_heard(route.clone(), arrived);

        self.count_sequence(sender.sequence, wants_ack);
        let taken = self.dispatch(sender, message, arrived);
        if wants_ack && !taken.is_put_off {
            let ack = self.acknowledgement(sender, taken.age, arrived);
            self.effects.push(Effect::Acknowledge(route, ack));
        }
        self.send_command_while_awake();
    }

    /// Only its samples are still worth having.
    fn hear_from_earlier_boot(&mut self, sender: Sender, message: Uplink, arrived: LabTime) {
        match message {
            Uplink::BriefReport(BriefReport { history, .. }) | Uplink::History(history) => {
                self.hear_block(sender.boot, &history, arrived);
            }
            Uplink::Sample(_) | Uplink::SampleWithTime(_) => {
                self.dispatch(sender, message, arrived);
            }
            _ => {}
        }
    }

    fn dispatch(&mut self, sender: Sender, message: Uplink, arrived: LabTime) -> Taken {
        let mut taken = Taken::default();
        let (message, vitals) = message.split_vitals();
        match message {
            Uplink::Sample(sample) => {
                self.hear_sample(sender.boot, sample, NO_TIME, arrived);
                // A sample that waits for its channels is in no file, so the node must keep it.
                taken.is_put_off = !self.peer.held_samples.is_empty();
            }
            Uplink::SampleWithTime(with_time) => {
                let (sample, minute) = with_time.split();
                self.hear_sample(sender.boot, sample, minute, arrived);
            }
            Uplink::Report(report) => {
                taken.age = self.hear_whole_report(sender, &report, None, vitals, arrived)
            }
            Uplink::PartialScores(PartialScores { report, part }) => {
                taken.age = self.hear_whole_report(sender, &report, Some(&part), vitals, arrived)
            }
            Uplink::BriefReport(brief) => {
                let program = self.hear_brief_report(sender, &brief, arrived);
                taken.is_put_off = program.is_none();
                taken.age = (program == self.peer.program).then(|| age_of(&brief.history));
            }
            Uplink::History(history) => {
                self.hear_history(sender, &history, arrived);
                taken.age = Some(age_of(&history));
            }
            Uplink::Recording(recording) => self.hear_plan_in_force(recording.plan),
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
            // The vitals have been split off.
            Uplink::Clock(_) | Uplink::ReportWithVitals(_) | Uplink::PartialScoresWithVitals(_) => {
            }
        }
        taken
    }

    /// Gives the age of its sample, unless it is of a program that the node has left.
    fn hear_whole_report(
        &mut self,
        sender: Sender,
        report: &Report,
        part: Option<&Part>,
        vitals: Option<Vitals>,
        arrived: LabTime,
    ) -> Option<Length> {
        let heard = HeardReport {
            report,
            part,
            vitals,
            sampled_at: None,
        };
        self.hear_report(sender, heard, arrived);
        (self.peer.program == Some(report.program)).then(|| Length(report.stamp.age_ms.into()))
    }

    fn count_sequence(&mut self, sequence: u16, is_retried_by_node: bool) {
        let traffic = &mut self.peer.traffic;
        let arrival = self.peer.sequences.note(sequence.into(), u16::BITS);
        let losses = &mut self.peer.health.losses;
        let newly_lost = match arrival {
            Arrival::Next { skipped } => {
                losses.note_arrival(skipped, self.now.lab);
                skipped.cast_signed()
            }
            Arrival::Late => {
                losses.note_late();
                if traffic.lost > 0 { -1 } else { 0 }
            }
            // Its acknowledgement was lost.
            Arrival::Repeat if is_retried_by_node => {
                losses.note_loss(self.now.lab);
                traffic.repeats += 1;
                0
            }
            Arrival::Repeat => 0,
        };
        traffic.lost = traffic.lost.saturating_add_signed(newly_lost);
        self.peer.unlogged.lost += newly_lost;
        self.peer.has_lost_packet_since_report |= newly_lost > 0;
    }
}
