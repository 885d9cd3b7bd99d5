//! How much a link carries, and how patient each end of it must be.

/// The size and pace that both ends of a link keep to.
///
/// ```
/// use tacit_protocol::LinkSpec;
///
/// // A sleeping node stays awake through several of the console's retries.
/// let link = LinkSpec::ZIGBEE;
/// assert_eq!(link.conversation_ms / link.command_retry_ms, 3);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkSpec {
    pub packet_bytes: usize,
    /// How long a sleeping node listens after it has sent.
    pub reply_ms: u32,
    /// How long it listens after a command, for the next.
    pub conversation_ms: u32,
    /// For this long after power-on or an upload, someone is probably setting it up.
    pub attentive_ms: u32,
    /// How often it then listens unasked.
    pub listen_poll_ms: u32,
    /// How long the console waits before it repeats a command.
    pub command_retry_ms: u32,
    /// The longest that the network may hold a packet back.
    pub longest_hold_ms: u32,
}

impl LinkSpec {
    /// The tightest link. Serial lines and brokers keep to it too, since a bridge may hide a radio
    /// behind them.
    pub const ZIGBEE: Self = Self {
        // One unfragmented packet with APS encryption.
        packet_bytes: 57,
        // A sleeping child polls its parent every 100 ms, so this is three chances.
        reply_ms: 300,
        conversation_ms: 3_000,
        attentive_ms: 180_000,
        listen_poll_ms: 3_000,
        // Longer than a chunk takes to cross the network and go into an EEPROM.
        command_retry_ms: 800,
        // A parent keeps a packet for a sleeping child for this long.
        longest_hold_ms: 30_000,
    };
}
