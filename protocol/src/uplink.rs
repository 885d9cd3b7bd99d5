//! What nodes say, behind a [`Sender`](crate::packet::Sender) header.
//!
//! A node that runs a [`Part`] has no label, and sends [`PartialScores`] for a [`Report`]:
//!
//! | When | It sends |
//! |---|---|
//! | It takes its first sample, or the first after a fault or a gap | That sample's part |
//! | The part has been outside its dead band for longer than the patience | The latest part |
//! | A heartbeat is due, or a `Query` asks for a report | The part as it last sent it |
//! | A sensor has failed | A report without a part, which names the channel |
//! | Its model has started afresh, and has had no sample since | An empty list, which is no part |
//!
//! The program's id comes with each part, so that the sink keeps different models' parts apart.

use crate::history::{Block, RoughMs};
use crate::packet;
use crate::wire::{List, Text};
use crate::{Channel, Label, MAX_CLASSES, ProgramId, Readings, Settings, Vitals};

pub const SCORES_PER_PACKET: usize = 8;

/// One node's share of a model's scores: each later class's lead over the first, or one number.
pub type Part = List<i16, { MAX_CLASSES - 1 }>;

crate::messages! {
    Uplink;

    /// All channels at one time. Unless streamed, it is repeated until acknowledged.
    0x01 => Sample {
        stamp: Stamp,
        /// The digest of the channels that the readings belong to.
        layout: u16,
        /// The model's label for this sample, in audit mode.
        label: Label,
        readings: Readings,
    }

    /// The node's answer, and digests of all that it runs. Repeated until acknowledged.
    0x02 => Report {
        stamp: Stamp,
        answer: Answer,
        program: ProgramId,
        /// The digest of the settings.
        settings: u16,
        layout: u16,
    }

    /// The reply to `Query`, `Configure` and `Blink`. An unnamed node sends it unasked.
    0x03 => Status {
        board: BoardKind,
        reset: ResetCause,
        limits: Limits,
        channels: u8,
        layout: u16,
        program: ProgramId,
        settings: Settings,
    }

    /// The reply to `Describe`.
    0x04 => Description { layout: u16, position: u8, channel: Channel }

    /// The reply to `Chunk`. `received` is where the next chunk must start.
    0x05 => Progress { program: ProgramId, received: u16, outcome: Outcome }

    /// The reply to `Probe`: the scores from the one asked for, out of `total`.
    0x06 => Scores { nonce: u8, label: Label, total: u8, scores: List<i32, SCORES_PER_PACKET> }

    /// A cluster's centre, in the order of the program's channels. Repeated until acknowledged.
    0x07 => Centre { program: ProgramId, cluster: u8, readings: Readings }

    /// The reply to `Feed`.
    0x08 => Fed { number: u16 }

    /// In place of a streamed `Sample`, if the program reads the clock. The audit needs the
    /// `minute` that the model saw. It is sent as it is taken, so it needs no age.
    0x09 => SampleWithTime { index: u32, layout: u16, label: Label, minute: i16, readings: Readings }

    /// In place of a `Report`, if the program is a part and no sensor has failed. A heartbeat
    /// repeats the part as it was when it last moved.
    0x0A => PartialScores { report: Report, part: Part }

    /// In place of a `Report`, from a board that measures its supply. Changes have them too, since
    /// each puts the heartbeat off.
    0x0B => ReportWithVitals { report: Report, vitals: Vitals }

    /// The same in place of `PartialScores`.
    0x0C => PartialScoresWithVitals { scores: PartialScores, vitals: Vitals }

    /// A block whose last sample is `age` old, and that no report had room for. It is sent only
    /// once the last report is acknowledged, so it also says that the answer stands.
    0x0D => History { age: RoughMs, block: Block }

    /// In place of a change or a heartbeat, with the samples up to the one that it is about. `state`
    /// is [`state_digest`]. The part is empty unless the program is one.
    0x0E => BriefReport {
        reason: Reason,
        label: Label,
        state: u16,
        vitals: Vitals,
        part: Part,
        history: History,
    }

    /// The reply to `Record`: the id of the plan that the node has now.
    0x0F => Recording { plan: u8 }

    /// From stand-ins only: the virtual time of the packets that follow.
    0x40 => Clock { unix_ms: i64 }

    /// From stand-ins only: what to call the sender, and where it stands.
    0x41 => StandIn { name: Text<22>, zone: Text<20>, simulated: bool }

    /// From stand-ins only: the class of the sender's zone from now on. Empty if unknown.
    0x42 => Truth { class: Text<40> }
}

impl Uplink {
    /// Whether the node repeats it until it is acknowledged.
    pub fn wants_ack(&self) -> bool {
        match self {
            Self::Sample(sample) => sample.stamp.reason != Reason::Stream,
            Self::Report(_)
            | Self::PartialScores(_)
            | Self::ReportWithVitals(_)
            | Self::PartialScoresWithVitals(_)
            | Self::History(_)
            | Self::BriefReport(_)
            | Self::Centre(_) => true,
            _ => false,
        }
    }
}

/// Stands for the three fields of a `Report` that say what a node runs.
pub fn state_digest(program: ProgramId, settings: &Settings, layout: u16) -> u16 {
    packet::digest(&program) ^ packet::digest(settings) ^ layout
}

impl SampleWithTime {
    /// The sample that it stands for, and the clock's reading.
    pub fn split(self) -> (Sample, i16) {
        let sample = Sample {
            stamp: Stamp {
                reason: Reason::Stream,
                index: self.index,
                age_ms: 0,
            },
            layout: self.layout,
            label: self.label,
            readings: self.readings,
        };
        (sample, self.minute)
    }
}

crate::records! {
    /// Which sample a packet is about. A node does not know the date, so the receiver subtracts the
    /// age from its own time.
    #[derive(Copy, Default)]
    Stamp { reason: Reason, index: u32, age_ms: u32 }

    /// What a node makes of its last sample.
    #[derive(Copy)]
    Answer {
        label: Label,
        /// The id of the first needed channel that gives no reading, or 0.
        failed_channel: u8,
        /// The sample is far from every cluster.
        anomaly: bool,
        /// The stream has left its clusters for good.
        drift: bool,
    }

    /// What a node can hold.
    #[derive(Copy)]
    Limits {
        /// `ProgramKind::bit` of each kind of program that it runs, and `history::KEEPS_HISTORY`.
        schemes: u8,
        program_bytes: u16,
        /// Working memory for clustering.
        cluster_bytes: u16,
    }
}

impl Answer {
    /// A label without a fault, an anomaly or drift.
    pub const fn of(label: Label) -> Self {
        Self {
            label,
            failed_channel: 0,
            anomaly: false,
            drift: false,
        }
    }
}

crate::codes! {
    /// Why a packet was sent.
    Reason {
        /// The first since a reset, a new program or new settings.
        First = 0,
        Change = 1,
        Heartbeat = 2,
        /// One of every sample, under `full` or in audit mode.
        Stream = 3,
    }
}

crate::codes! {
    BoardKind { StandIn = 0, Atmega328p = 1, Esp32c3 = 2, Esp32 = 3 }
}

impl BoardKind {
    pub const fn has_wifi(self) -> bool {
        matches!(self, Self::Esp32c3 | Self::Esp32)
    }
}

crate::codes! {
    ResetCause {
        PowerOn = 0,
        /// The reset pin, which opening an Arduino's port also pulls.
        Pin = 1,
        BrownOut = 2,
        /// The watchdog, or a panic.
        Hang = 3,
    }
}

crate::codes! {
    /// Where an upload stands. After a refusal the node goes on with the program that it had.
    Outcome {
        Receiving = 0,
        Running = 1,
        TooLarge = 2,
        /// What the node read back from its memory does not match the program's id.
        Corrupt = 3,
        /// This firmware lacks the format or the scheme.
        Unsupported = 4,
        Invalid = 5,
    }
}
