//! Serial bytes, and then every frame again with its checksum mended, so that the fields behind it are reached.

#![no_main]

use tacit_protocol::Packet;
use tacit_protocol::downlink::Downlink;
use tacit_protocol::frame::{self, Deframer};
use tacit_protocol::packet::{self, Recipient, Sender};
use tacit_protocol::uplink::Uplink;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut deframer = Deframer::new();
    for &byte in bytes {
        let Some(Ok(found)) = deframer.push(byte) else {
            continue;
        };
        let mut sealed = Packet::from_slice(found).expect("a frame holds at most a packet");
        packet::seal(&mut sealed);
        for packet in [found, &sealed] {
            let (up, down) = (
                packet::decode::<Sender, Uplink>(packet),
                packet::decode::<Recipient, Downlink>(packet),
            );
            assert!(up.is_err() || down.is_err(), "a packet has one direction");
        }
        let (mut framed, mut fresh) = (Vec::<u8>::new(), Deframer::new());
        frame::write(&sealed, |piece| framed.extend(piece));
        assert!(
            framed
                .iter()
                .any(|&byte| fresh.push(byte) == Some(Ok(&sealed)))
        );
    }
});
