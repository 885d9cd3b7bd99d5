//! Serial bytes. Each frame is tried again with a sound checksum, so that its fields are reached.

#![no_main]

use tacit_protocol::Packet;
use tacit_protocol::downlink::Downlink;
use tacit_protocol::frame::{self, Deframer};
use tacit_protocol::packet::{self, Recipient, Sender};
use tacit_protocol::uplink::Uplink;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut deframer = Deframer::new();
    for &byte in bytes {
        if let Some(Ok(found)) = deframer.push(byte) {
            check_frame(found);
        }
    }
});

fn check_frame(found: &[u8]) {
    assert_has_one_direction(found);

    let mut sealed = Packet::from_slice(found).expect("a frame holds at most a packet");
    packet::seal(&mut sealed);
    assert_has_one_direction(&sealed);
    assert_survives_framing(&sealed);
}

fn assert_has_one_direction(packet: &[u8]) {
    let is_uplink = packet::decode::<Sender, Uplink>(packet).is_ok();
    let is_downlink = packet::decode::<Recipient, Downlink>(packet).is_ok();
    assert!(!(is_uplink && is_downlink), "a packet has one direction");
}

fn assert_survives_framing(packet: &[u8]) {
    let mut framed = Vec::new();
    frame::write(packet, |part| framed.extend_from_slice(part));

    let mut deframer = Deframer::new();
    for byte in framed {
        if deframer.push(byte) == Some(Ok(packet)) {
            return;
        }
    }
    panic!("the packet is not found in its own frame");
}
