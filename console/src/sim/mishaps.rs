//! What is made to go wrong with stand-ins: lost packets, and nodes that lose their power.

use std::str::FromStr;

use tacit_protocol::downlink::{Ack, AckWithTime};
use tacit_protocol::packet::Message;
use tacit_protocol::uplink::{
    Description, Fed, Progress, Recording, Scores, StandIn, Status, Truth,
};
use tacit_recording::time::{Length, LengthError};

const SEED: u64 = 1;

/// The kinds of packet that answer a command.
const REPLIES: [u8; 6] = [
    Status::KIND,
    Description::KIND,
    Progress::KIND,
    Scores::KIND,
    Fed::KIND,
    Recording::KIND,
];

/// A link that loses a share of its packets, each way.
pub struct Loss {
    share: f64,
    /// A replay loses no command or reply. The console repeats a command only after a second of
    /// real time, in which a replay does a week.
    spares_commands: bool,
    random: fastrand::Rng,
}

impl Loss {
    pub fn new(share: f64, is_live: bool) -> Self {
        Self {
            share,
            spares_commands: !is_live,
            random: fastrand::Rng::with_seed(SEED),
        }
    }

    pub fn loses_uplink(&mut self, packet: &[u8]) -> bool {
        match packet.get(1).copied().unwrap_or_default() {
            // Names and ground truth are no part of the simulated radio.
            StandIn::KIND | Truth::KIND => false,
            kind => self.loses(REPLIES.contains(&kind)),
        }
    }

    pub fn loses_downlink(&mut self, packet: &[u8]) -> bool {
        let is_ack = matches!(packet.get(1), Some(&(Ack::KIND | AckWithTime::KIND)));
        self.loses(!is_ack)
    }

    fn loses(&mut self, is_command_or_reply: bool) -> bool {
        !(is_command_or_reply && self.spares_commands) && self.random.f64() < self.share
    }
}

/// A node is without power from some time after the start, for ever or until a later one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outage {
    pub node: String,
    pub from: Length,
    pub until: Option<Length>,
}

#[derive(Debug, thiserror::Error)]
pub enum OutageError {
    #[error("give a node and a time since the start, as in door=2d or door=2d..3d")]
    Form,
    #[error(transparent)]
    Length(#[from] LengthError),
    #[error("it must come back later than it dies")]
    Backwards,
}

/// As `door=2d`, or `door=2d..3d`.
impl FromStr for Outage {
    type Err = OutageError;

    fn from_str(text: &str) -> Result<Self, OutageError> {
        let (node, times) = text.rsplit_once('=').ok_or(OutageError::Form)?;
        let (from, until) = match times.split_once("..") {
            Some((from, until)) => (from.parse()?, Some(until.parse()?)),
            None => (times.parse()?, None),
        };
        if until.is_some_and(|until| until <= from) {
            return Err(OutageError::Backwards);
        }
        Ok(Self {
            node: node.trim().to_owned(),
            from,
            until,
        })
    }
}
