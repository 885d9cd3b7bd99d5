//! What the sink remembers of a node in order to judge its health. `node::health` does the judging.

use tacit_learn::health::ModelWatch;
use tacit_recording::time::LabTime;
use tacit_recording::{Stillness, Timeline};

#[derive(Default)]
pub struct Health {
    /// When this sink first looked at the node.
    pub watched_since: Option<LabTime>,
    /// When the node was first seen to be overdue.
    pub noticed_silent: Option<LabTime>,
    /// Since when its answers have named a failed sensor.
    pub failing_since: Option<LabTime>,
    /// When an input of its model was dead or stuck. Its answers then are not scored.
    pub outages: Timeline<bool>,
    pub losses: Losses,
    /// By the channels' positions.
    pub channels: Vec<ChannelHealth>,
    pub model: Option<WatchedModel>,
}

pub struct WatchedModel {
    /// Of the stored model.
    pub id: String,
    pub watch: ModelWatch,
}

#[derive(Clone, Default)]
pub struct ChannelHealth {
    /// `None` until its name has been judged.
    pub is_link_detail: Option<bool>,
    pub stillness: Stillness,
    pub misses: Option<Misses>,
}

/// The samples in a row that had no reading of a channel.
#[derive(Clone, Copy)]
pub struct Misses {
    pub since: LabTime,
    pub count: u32,
}

/// Which of a node's last 64 packets were lost, or had to be sent again.
#[derive(Default)]
pub struct Losses {
    /// The lowest bit is the latest packet.
    lost: u64,
    packets: u32,
    /// When the present trouble began.
    pub since: LabTime,
}

impl Losses {
    /// Of the 64. A link that loses one packet in twenty hardly ever gets there.
    const MANY: u32 = 10;
    const FEW: u32 = 2;
    /// A longer run of losses is an outage, which has an alert of its own.
    const LONGEST_RUN: u64 = 3;

    /// Takes a packet that came after `skipped` that did not.
    pub fn note_arrival(&mut self, skipped: u64, time: LabTime) {
        for _ in 0..skipped.min(Self::LONGEST_RUN) {
            self.note_loss(time);
        }
        self.push(false);
    }

    pub fn note_loss(&mut self, time: LabTime) {
        if self.lost.count_ones() <= Self::FEW {
            self.since = time;
        }
        self.push(true);
    }

    /// The last packet that was taken for lost has come after all.
    pub fn note_late(&mut self) {
        self.lost &= self.lost.wrapping_sub(1);
    }

    fn push(&mut self, is_lost: bool) {
        self.lost = self.lost << 1 | u64::from(is_lost);
        self.packets = (self.packets + 1).min(u64::BITS);
    }

    /// The lost share in percent, if that is worth an alert.
    pub fn high_share(&self) -> Option<u32> {
        let lost = self.lost.count_ones();
        (lost >= Self::MANY).then(|| 100 * lost / self.packets)
    }

    pub fn are_rare(&self) -> bool {
        self.packets >= u64::BITS / 2 && self.lost.count_ones() <= Self::FEW
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(skips: impl IntoIterator<Item = u64>) -> Losses {
        let mut losses = Losses::default();
        for (time, skipped) in (0..).zip(skips) {
            losses.note_arrival(skipped, LabTime(time));
        }
        losses
    }

    #[test]
    fn one_outage_is_no_loss_and_one_packet_in_four_is() {
        assert_eq!(after([0, 0, 5_000, 0]).high_share(), None);
        assert_eq!(after([0, 0, 1].repeat(30)).high_share(), Some(25));
    }

    #[test]
    fn a_new_sink_needs_packets_to_know_that_losses_are_rare() {
        assert!(!after([0; 5]).are_rare());
        assert!(after([0; 40]).are_rare());
    }
}
