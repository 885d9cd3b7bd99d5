//! Acknowledging a packet, with the time for a node whose model reads the clock.

use tacit_protocol::downlink::{Ack, AckWithTime};
use tacit_protocol::packet::Sender;
use tacit_protocol::uplink::Report;
use tacit_protocol::{Packet, TimeOfWeek};
use tacit_recording::time::{LabTime, Length, MINUTE, WEEK};

use super::NodeContext;

impl NodeContext<'_> {
    /// `report` is the packet's content, if it is a report.
    pub(super) fn acknowledgement(
        &self,
        sender: Sender,
        report: Option<&Report>,
        arrived: LabTime,
    ) -> Packet {
        let ack = Ack {
            boot: sender.boot,
            sequence: sender.sequence,
            more: self.next_command().is_some(),
        };
        match report.filter(|report| self.should_tell_time(report)) {
            Some(report) => {
                let sampled_at = self.time_of_week(arrived - Length(report.stamp.age_ms.into()));
                self.addressed(&AckWithTime { ack, sampled_at })
            }
            None => self.addressed(&ack),
        }
    }

    /// Only a firmware that runs such a model knows the message.
    fn should_tell_time(&self, report: &Report) -> bool {
        let running = self
            .running()
            .filter(|program| program.id == report.program);
        self.is_clock_trusted
            && !self.is_untimed
            && running.is_some_and(|program| program.reads_clock)
    }

    /// Counted back from now. The node counts on from it, and would miss a change of daylight saving in between.
    fn time_of_week(&self, time: LabTime) -> TimeOfWeek {
        let now = self.now.lab;
        let Length(ms) = now.time_of_week(&self.config.time_zone) - (now - time);
        let ms = ms.rem_euclid(WEEK.0);
        TimeOfWeek {
            minute: (ms / MINUTE.0) as i16,
            ms_into_minute: (ms % MINUTE.0) as u16,
        }
    }
}
