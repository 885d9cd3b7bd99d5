//! Acknowledging a packet, with the time for a node whose model reads the clock.

use tacit_protocol::downlink::{Ack, AckWithTime};
use tacit_protocol::packet::Sender;
use tacit_protocol::{Packet, TimeOfWeek};
use tacit_recording::time::{LabTime, Length, MINUTE, WEEK};

use super::NodeContext;

impl NodeContext<'_> {
    /// `age` is that of the packet's sample, if the node can set its clock by that.
    pub(super) fn acknowledgement(
        &self,
        sender: Sender,
        age: Option<Length>,
        arrived: LabTime,
    ) -> Packet {
        let ack = Ack {
            boot: sender.boot,
            sequence: sender.sequence,
            more: self.next_command().is_some(),
        };
        match age.filter(|_| self.should_tell_time()) {
            Some(age) => {
                let sampled_at = self.time_of_week(arrived - age);
                self.addressed(&AckWithTime { ack, sampled_at })
            }
            None => self.addressed(&ack),
        }
    }

    /// Only a firmware that can run a model with a clock knows [`AckWithTime`].
    fn should_tell_time(&self) -> bool {
        self.is_clock_trusted
            && !self.is_untimed
            && self.running().is_some_and(|program| program.reads_clock)
    }

    /// The node counts on from this, and would miss a change of daylight saving since `time`. So it
    /// is counted back from now.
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
