//! The strength with which the coordinator heard a report.
//!
//! A Zigbee frame does not tell it. The setting `DB` does, for the last hop of the last packet or
//! acknowledgement that the radio received. So a report waits for that answer, and goes on without
//! it if anything else comes first.

use std::time::{Duration, Instant};

use tacit_protocol::packet::{self, Sender};
use tacit_protocol::uplink::Uplink;
use tacit_protocol::{Packet, Vitals};

use crate::LinkEvent;

pub const STRENGTH: [u8; 2] = *b"DB";

/// A radio answers within milliseconds, and a USB adapter may add 16.
const ANSWER_WITHIN: Duration = Duration::from_millis(100);

struct WaitingReport {
    address: String,
    packet: Packet,
    asked_at: Option<Instant>,
}

#[derive(Default)]
pub struct SignalQuery(Option<WaitingReport>);

impl SignalQuery {
    /// Passes the packet on, unless it has a place for the signal.
    pub fn receive(&mut self, address: String, packet: Packet, events: &mut Vec<LinkEvent>) {
        self.give_up(events);
        let decoded = packet::decode::<Sender, Uplink>(&packet);
        if decoded.is_ok_and(|(_, message)| message.split_vitals().1.is_some()) {
            self.0 = Some(WaitingReport {
                address,
                packet,
                asked_at: None,
            });
        } else {
            events.push(LinkEvent::fresh_packet(&address, packet));
        }
    }

    /// Whether to ask the radio now. It gives up on an answer that is overdue.
    pub fn should_ask(&mut self, now: Instant, events: &mut Vec<LinkEvent>) -> bool {
        let Some(report) = &mut self.0 else {
            return false;
        };
        let Some(asked_at) = report.asked_at else {
            report.asked_at = Some(now);
            return true;
        };
        if now - asked_at > ANSWER_WITHIN {
            self.give_up(events);
        }
        false
    }

    /// `value` is in -dBm, and is empty if the radio refused.
    pub fn answer(&mut self, value: &[u8], events: &mut Vec<LinkEvent>) {
        // Otherwise it answers the question about an earlier report.
        let Some(report) = self.0.take_if(|report| report.asked_at.is_some()) else {
            return;
        };
        let dbm = value
            .last()
            .and_then(|&below| 0_i8.checked_sub_unsigned(below));
        let with_signal = dbm.and_then(|dbm| Vitals::fill_in_signal(&report.packet, dbm));
        let packet = with_signal.unwrap_or(report.packet);
        events.push(LinkEvent::fresh_packet(&report.address, packet));
    }

    pub fn give_up(&mut self, events: &mut Vec<LinkEvent>) {
        if let Some(report) = self.0.take() {
            events.push(LinkEvent::fresh_packet(&report.address, report.packet));
        }
    }
}

#[cfg(test)]
mod tests {
    use tacit_protocol::uplink::{Answer, Report, ReportWithVitals, Stamp};
    use tacit_protocol::{BoardId, Label, ProgramId};

    use super::*;

    fn report(signal: i8) -> Packet {
        let sender = Sender {
            node: BoardId(7),
            boot: 1,
            sequence: 1,
        };
        let report = Report {
            stamp: Stamp::default(),
            answer: Answer::of(Label::NONE),
            program: ProgramId::FULL,
            settings: 0,
            layout: 0,
        };
        let vitals = Vitals {
            signal,
            ..Vitals::of_own_supply(3_000)
        };
        packet::encode(&sender, &ReportWithVitals { report, vitals })
    }

    fn heard(address: &str, signal: i8) -> LinkEvent {
        LinkEvent::fresh_packet(address, report(signal))
    }

    #[test]
    fn a_strength_goes_only_to_the_report_that_was_heard_last() {
        let mut query = SignalQuery::default();
        let mut events = Vec::new();
        for address in ["door", "window"] {
            query.receive(address.to_owned(), report(0), &mut events);
            assert!(query.should_ask(Instant::now(), &mut events));
        }
        query.answer(&[0x50], &mut events);
        query.answer(&[0x50], &mut events);
        assert_eq!(events, [heard("door", 0), heard("window", -80)]);
    }

    #[test]
    fn a_radio_that_refuses_or_never_answers_loses_no_report() {
        let mut query = SignalQuery::default();
        let mut events = Vec::new();
        let start = Instant::now();
        query.receive("door".to_owned(), report(0), &mut events);
        query.should_ask(start, &mut events);
        query.answer(&[], &mut events);

        query.receive("window".to_owned(), report(0), &mut events);
        query.should_ask(start, &mut events);
        assert!(!query.should_ask(start + ANSWER_WITHIN, &mut events));
        assert_eq!(events, [heard("door", 0)]);
        query.should_ask(start + 2 * ANSWER_WITHIN, &mut events);
        assert_eq!(events, [heard("door", 0), heard("window", 0)]);
    }
}
