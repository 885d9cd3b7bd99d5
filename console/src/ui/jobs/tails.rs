//! Keeping up with a node's latest samples.

use std::sync::Arc;

use tacit_lab::{Calibrations, Lab, NodeEntry};
use tacit_recording::time::{LabTime, Length};

use crate::review::Tail;
use crate::ui::format;

/// A sample reaches the disk a moment after it was heard. One that has not by this many readings
/// never will.
const REREADS: u8 = 4;

#[derive(Clone, Default)]
pub struct FollowedTail {
    pub tail: Arc<Tail>,
    /// Why the tail could not be read.
    pub failure: Option<String>,
    /// The calibrations that the tail was read under.
    pub calibrations: Calibrations,
    last_heard: Option<LabTime>,
    rereads_left: u8,
}

impl FollowedTail {
    pub fn note_heard(&mut self, last_heard: Option<LabTime>) {
        if self.last_heard != last_heard {
            self.last_heard = last_heard;
            self.rereads_left = REREADS;
        }
    }

    pub fn may_lack_samples(&self) -> bool {
        self.rereads_left > 0
    }

    pub fn renewed(mut self, lab: &Lab, node: &NodeEntry, window: Length) -> Self {
        let read = self.tail.renewed(lab, node, window);
        self.calibrations.clone_from(&node.calibrations);
        self.failure = read.as_ref().err().map(format::error);
        // An empty tail of the full length is not read again until the node is heard.
        self.tail = Arc::new(read.unwrap_or(Tail {
            length: window,
            ..Tail::default()
        }));

        let last_sample = self.tail.samples.times.last().copied();
        if last_sample >= self.last_heard {
            self.rereads_left = 0;
        } else {
            self.rereads_left = self.rereads_left.saturating_sub(1);
        }
        self
    }
}
