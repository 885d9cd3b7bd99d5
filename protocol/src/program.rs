//! What a node runs: `format u8 | kind u8 | body`. Scheme and model change together or not at all.
//!
//! | Kind | Body |
//! |---|---|
//! | `Full` | none |
//! | `Shewhart` | for each watched channel, `id u8 \| threshold u16`, in steps of its scale |
//! | `Classifier` | see `tacit_node::model`. Its rule makes it `on-change` or `settled` |
//! | `Clusters` | see `tacit_node::cluster` |
//! | `Part` | a classifier's. Its rule is a dead band, and the node sends scores for a label |
//! | `Idle` | none. The node sends only heartbeats, and reads sensors only for its history |

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};

/// Of every program that can do without [`FORMAT_2`], so that its bytes and its id stay the same.
pub const FORMAT: u8 = 1;

/// Of a program that the first firmware would misread: a part, `Idle`, or a classifier that reads
/// the clock or has a lasting trace. That firmware refuses it by this byte. The layout is the same.
pub const FORMAT_2: u8 = 2;

pub const HEADER_BYTES: usize = 2;

/// The largest program that is stored or run anywhere. A chip holds less: see
/// [`BoardSpec`](crate::BoardSpec).
pub const MAX_BYTES: usize = 4_000;

/// A program's id is this checksum of its bytes.
pub const CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

/// The program of a node that was never given one.
pub const FULL: [u8; HEADER_BYTES] = ProgramKind::Full.header();

/// The program of a node that its zone's model has no use for.
pub const IDLE: [u8; HEADER_BYTES] = ProgramKind::Idle.header_2();

crate::codes! {
    ProgramKind { Full = 0, Shewhart = 1, Classifier = 2, Clusters = 3, Part = 4, Idle = 5 }
}

impl ProgramKind {
    pub const fn header(self) -> [u8; HEADER_BYTES] {
        [FORMAT, self as u8]
    }

    pub const fn header_2(self) -> [u8; HEADER_BYTES] {
        [FORMAT_2, self as u8]
    }

    /// `None` for a format or a kind that this version does not know.
    pub const fn from_header(header: [u8; HEADER_BYTES]) -> Option<Self> {
        match header {
            [FORMAT | FORMAT_2, code] => Self::from_code(code),
            _ => None,
        }
    }

    /// Whether its body is a model of `tacit_node::model`.
    pub const fn has_kernel(self) -> bool {
        matches!(self, Self::Classifier | Self::Part)
    }

    /// Whether a node that runs it keeps its samples to itself, but for an audit and its history.
    pub const fn sends_only_answers(self) -> bool {
        !matches!(self, Self::Full | Self::Shewhart)
    }

    /// This kind's place in the set that a node announces.
    pub const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// A program's kind and its body, if this version knows its header.
pub fn split(program: &[u8]) -> Option<(ProgramKind, &[u8])> {
    let (&header, body) = program.split_first_chunk()?;
    Some((ProgramKind::from_header(header)?, body))
}
