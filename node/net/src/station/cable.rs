//! Whether someone is at the other end of the USB cable, on a chip that may not be able to tell.

use tacit_protocol::LinkSpec;
use tacit_protocol::uplink::ResetCause;

use super::Start;

/// What a chip knows of its USB port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UsbPort {
    Plugged,
    Unplugged,
    /// It is a UART behind a bridge, which looks the same with and without a computer.
    Unknown,
}

/// How long a sign of a person counts for.
const SIGN_LASTS_MS: u32 = LinkSpec::ZIGBEE.attentive_ms;

/// The signs that stand in for [`UsbPort::Unknown`], in one wake.
pub struct Cable {
    last_sign_ms: Option<u32>,
}

impl Cable {
    /// A reset by hand is a sign. A brown-out is not, or a failing battery would drain faster.
    pub fn new(start: Start, now_ms: u32) -> Self {
        let is_by_hand = matches!(start, Start::Reset(ResetCause::PowerOn | ResetCause::Pin));
        Self {
            last_sign_ms: is_by_hand.then_some(now_ms),
        }
    }

    pub fn note_packet(&mut self, now_ms: u32) {
        self.last_sign_ms = Some(now_ms);
    }

    /// Without a provision, the cable is the only link that the node can have.
    pub fn is_in_use(&self, port: UsbPort, is_provisioned: bool, now_ms: u32) -> bool {
        let is_recent = |sign_ms| now_ms.wrapping_sub(sign_ms) < SIGN_LASTS_MS;
        match port {
            UsbPort::Plugged => true,
            UsbPort::Unplugged => false,
            UsbPort::Unknown => !is_provisioned || self.last_sign_ms.is_some_and(is_recent),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE_MS: u32 = 60_000;

    fn is_in_use_at(cable: &Cable, minute: u32) -> bool {
        cable.is_in_use(UsbPort::Unknown, true, minute * MINUTE_MS)
    }

    #[test]
    fn a_reset_by_hand_and_each_packet_count_for_three_minutes() {
        let mut cable = Cable::new(Start::Reset(ResetCause::PowerOn), 0);
        assert!(is_in_use_at(&cable, 2));
        assert!(!is_in_use_at(&cable, 3));

        cable.note_packet(2 * MINUTE_MS);
        assert!(is_in_use_at(&cable, 4));
        assert!(!is_in_use_at(&cable, 5));
    }

    #[test]
    fn other_starts_are_no_sign_of_a_person() {
        for start in [
            Start::Wake { after_ms: 0 },
            Start::Reset(ResetCause::BrownOut),
            Start::Reset(ResetCause::Hang),
        ] {
            assert!(!is_in_use_at(&Cable::new(start, 0), 0));
        }
    }
}
