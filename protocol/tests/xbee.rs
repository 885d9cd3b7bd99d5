//! The literal frames were built by Digi's own library, digi-xbee 1.5.0.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tacit_protocol::packet::MAX_PACKET;
use tacit_protocol::xbee::{Address, Deframer, Frame, Mode, UNKNOWN_NETWORK_ADDRESS};

/// It holds all four bytes that are escaped.
const ADDRESS: Address = [0x00, 0x13, 0xA2, 0x00, 0x40, 0x7E, 0x7D, 0x11];

fn transmit(payload: &[u8]) -> Frame<'_> {
    Frame::Transmit {
        id: 1,
        to: ADDRESS,
        network_address: UNKNOWN_NETWORK_ADDRESS,
        payload,
    }
}

fn receive(payload: &[u8]) -> Frame<'_> {
    Frame::Receive {
        from: ADDRESS,
        network_address: 0x7D84,
        options: 1,
        payload,
    }
}

fn written(frame: Frame, mode: Mode) -> Vec<u8> {
    let mut bytes = Vec::new();
    frame.write(mode, |byte| bytes.push(byte));
    bytes
}

/// Whether the last of `bytes` completes `frame`.
fn ends_with(bytes: &[u8], mode: Mode, frame: Frame) -> bool {
    let (&last, earlier) = bytes.split_last().unwrap();
    let mut deframer = Deframer::new();
    for &byte in earlier {
        deframer.push(mode, byte);
    }
    deframer.push(mode, last).and_then(Frame::parse) == Some(frame)
}

#[track_caller]
fn pin(frame: Frame, plain_hex: &str, escaped_hex: &str) {
    for (mode, hex) in [(Mode::Plain, plain_hex), (Mode::Escaped, escaped_hex)] {
        let parse_byte = |digits| u8::from_str_radix(digits, 16).unwrap();
        let bytes: Vec<u8> = hex.split(' ').map(parse_byte).collect();
        assert_eq!(written(frame, mode), bytes, "{mode:?}");
        assert!(ends_with(&bytes, mode, frame), "{mode:?}");
    }
}

#[test]
fn packets_match_digis_in_both_modes() {
    pin(
        transmit(b"Hi"),
        "7E 00 10 10 01 00 13 A2 00 40 7E 7D 11 FF FE 00 00 48 69 3F",
        "7E 00 10 10 01 00 7D 33 A2 00 40 7D 5E 7D 5D 7D 31 FF FE 00 00 48 69 3F",
    );
    pin(
        receive(b"Hi"),
        "7E 00 0E 90 00 13 A2 00 40 7E 7D 11 7D 84 01 48 69 BB",
        "7E 00 0E 90 00 7D 33 A2 00 40 7D 5E 7D 5D 7D 31 7D 5D 84 01 48 69 BB",
    );
    pin(
        Frame::Delivery {
            id: 1,
            network_address: 0x7D84,
            retries: 0,
            status: 0,
            discovery: 0,
        },
        "7E 00 07 8B 01 7D 84 00 00 00 72",
        "7E 00 07 8B 01 7D 5D 84 00 00 00 72",
    );
}

#[test]
fn the_local_radios_frames_match_digis_in_both_modes() {
    pin(
        Frame::Command {
            id: 1,
            name: *b"AP",
            value: &[],
        },
        "7E 00 04 08 01 41 50 65",
        "7E 00 04 08 01 41 50 65",
    );
    pin(
        Frame::Response {
            id: 1,
            name: *b"AP",
            status: 0,
            value: &[2],
        },
        "7E 00 06 88 01 41 50 00 02 E3",
        "7E 00 06 88 01 41 50 00 02 E3",
    );
    pin(
        Frame::ModemStatus(6),
        "7E 00 02 8A 06 6F",
        "7E 00 02 8A 06 6F",
    );
}

#[test]
fn lengths_and_checksums_are_escaped_too() {
    pin(
        transmit(b"abc"),
        "7E 00 11 10 01 00 13 A2 00 40 7E 7D 11 FF FE 00 00 61 62 63 CA",
        "7E 00 7D 31 10 01 00 7D 33 A2 00 40 7D 5E 7D 5D 7D 31 FF FE 00 00 61 62 63 CA",
    );
    pin(
        receive(&[0xEE]),
        "7E 00 0D 90 00 13 A2 00 40 7E 7D 11 7D 84 01 EE 7E",
        "7E 00 0D 90 00 7D 33 A2 00 40 7D 5E 7D 5D 7D 31 7D 5D 84 01 EE 7D 5E",
    );
}

#[test]
fn a_spoilt_byte_spoils_the_frame() {
    for mode in [Mode::Plain, Mode::Escaped] {
        for place in 0..written(receive(b"Hi"), mode).len() {
            let mut bytes = written(receive(b"Hi"), mode);
            bytes[place] ^= 4;
            let mut deframer = Deframer::new();
            for byte in bytes {
                assert_eq!(deframer.push(mode, byte), None, "{mode:?} at {place}");
            }
        }
    }
}

#[test]
fn a_frame_inside_a_payload_does_not_hide_the_outer_one() {
    let inner = written(Frame::ModemStatus(6), Mode::Plain);
    let outer = receive(&inner);
    assert!(ends_with(&written(outer, Mode::Plain), Mode::Plain, outer));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_frame_survives_noise_and_a_cut_frame_before_it(
        mode in prop_oneof![Just(Mode::Plain), Just(Mode::Escaped)],
        noise in vec(prop_oneof![Just(0x7E), Just(0x7D), Just(0), any::<u8>()], 0..200),
        cut in 0..70_usize,
        payload in vec(any::<u8>(), 0..=MAX_PACKET),
    ) {
        let long = written(transmit(&[0x7E; MAX_PACKET]), mode);
        let stream = [&noise, &long[..cut], &written(transmit(&payload), mode)].concat();
        prop_assert!(ends_with(&stream, mode, transmit(&payload)));
    }
}
