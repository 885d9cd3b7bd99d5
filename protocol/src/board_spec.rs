//! What each board holds.

use crate::program::{self, HEADER_BYTES};
use crate::uplink::BoardKind;

/// One chip. Its firmware sizes its buffers from this, and the console trains to it.
///
/// ```
/// use tacit_protocol::BoardSpec;
///
/// let holding = |bytes| Vec::from_iter(BoardSpec::holding(bytes).map(|board| board.name));
/// assert_eq!(holding(400), ["ATmega328P", "ESP32-C3"]);
/// assert_eq!(holding(2_000), ["ESP32-C3"]);
/// assert!(holding(3_000).is_empty());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoardSpec {
    pub kind: BoardKind,
    /// As its maker writes it.
    pub name: &'static str,
    /// The slowest clock that its boards have.
    pub clock_hz: u32,
    /// The largest program, header included.
    pub program_bytes: usize,
    /// All the working memory of a clustering.
    pub cluster_bytes: usize,
    /// The blocks of history that it keeps through an outage, besides the two in its memory.
    pub shelved_blocks: usize,
}

impl BoardSpec {
    pub const ATMEGA328P: Self = Self {
        kind: BoardKind::Atmega328p,
        name: "ATmega328P",
        clock_hz: 8_000_000,
        // One of the two slots in its 1 KB of EEPROM.
        program_bytes: 478,
        cluster_bytes: 768,
        shelved_blocks: 0,
    };

    pub const ESP32_C3: Self = Self {
        kind: BoardKind::Esp32c3,
        name: "ESP32-C3",
        clock_hz: 160_000_000,
        // Both stay in its 8 KB of RTC memory through deep sleep.
        program_bytes: 2_048,
        cluster_bytes: 2_560,
        // 72 hours at the usual 30 s, even if each sample should fill a block.
        shelved_blocks: 72 * 120,
    };

    /// The original, as in the WROOM-32. It has as much RTC memory as the C3.
    pub const ESP32: Self = Self {
        kind: BoardKind::Esp32,
        name: "ESP32",
        ..Self::ESP32_C3
    };

    /// A simulated node: an ATmega's models, and an ESP32's clustering and history.
    pub const STAND_IN: Self = Self {
        kind: BoardKind::StandIn,
        name: "stand-in",
        program_bytes: Self::ATMEGA328P.program_bytes,
        ..Self::ESP32_C3
    };

    /// The console, in the place of each device without our firmware.
    pub const CONSOLE: Self = Self {
        name: "console",
        program_bytes: program::MAX_BYTES,
        cluster_bytes: 16_384,
        ..Self::STAND_IN
    };

    /// The console on one recording or stream of points. Rows are found by 16-bit offsets, which
    /// limits it.
    pub const LARGEST: Self = Self {
        cluster_bytes: 65_000,
        ..Self::CONSOLE
    };

    /// One chip of each size that has a firmware, the smallest first. The C3 stands for the ESP32 too.
    pub const CHIPS: [Self; 2] = [Self::ATMEGA328P, Self::ESP32_C3];

    pub const fn of(kind: BoardKind) -> Self {
        match kind {
            BoardKind::StandIn => Self::STAND_IN,
            BoardKind::Atmega328p => Self::ATMEGA328P,
            BoardKind::Esp32c3 => Self::ESP32_C3,
            BoardKind::Esp32 => Self::ESP32,
        }
    }

    /// The chips that hold a program of this length.
    pub fn holding(program_bytes: usize) -> impl Iterator<Item = Self> {
        Self::CHIPS
            .into_iter()
            .filter(move |chip| program_bytes <= chip.program_bytes)
    }

    /// The largest program without its header.
    pub const fn body_bytes(self) -> usize {
        self.program_bytes - HEADER_BYTES
    }
}
