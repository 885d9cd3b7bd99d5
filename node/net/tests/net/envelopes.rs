//! The format of an envelope, what it hides, and what its tag covers.

use std::collections::HashSet;

use tacit_net::cipher::{Cipher, Envelope};
use tacit_net::envelope::{
    BacklogPosition, Body, Contents, Direction, Header, MAX_ADDRESS, Refusal,
};
use tacit_net::identity::{Id, Key};
use tacit_protocol::packet::MAX_PACKET;

use crate::{LAB_KEY, REPORT, identity, nonce_of};

/// A report as Tacit 0.1.0 sent it.
const SIGNED_REPORT: &[u8] =
    b"\x01\x11\0\0\0\0\0\0\0\x22\0\0\0\0\0\0\0\x03\x03\0\x06report\xac\x02\0\
    \xf8\xc1\x9b\xf0\x97\xea\x81\x2e\xc8\xc0\x8f\x36\x07\x2f\xd1\x30";

fn seal(direction: Direction, body: Body) -> Envelope {
    let header = Header {
        nonce: 0x11,
        ticket: 0x22,
        counter: 3,
    };
    Cipher::new(&identity().key).seal(direction, header, body)
}

fn sealed_report() -> Envelope {
    seal(Direction::Up, REPORT)
}

fn refusal(key: &Key, direction: Direction, envelope: &[u8]) -> Option<Refusal> {
    let mut contents = Contents::EMPTY;
    Cipher::new(key)
        .open(direction, envelope, &mut contents)
        .err()
}

#[track_caller]
fn assert_forged(key: &Key, direction: Direction, envelope: &[u8]) {
    assert_eq!(refusal(key, direction, envelope), Some(Refusal::Forged));
}

/// The bytes are from Python's `hmac` and libsodium. The tag stands for the contents.
#[test]
fn the_format_is_pinned() {
    assert_eq!(identity().up_topic(), "tacit/842c7258b0a8/up/010203040506");

    let envelope = sealed_report();
    assert_eq!(envelope.len(), 202);
    assert_eq!(envelope[0], 2);
    assert_eq!(
        nonce_of(&envelope)[..16],
        0xae347b97113a9746bccb33f02a65ed65_u128.to_be_bytes()
    );
    assert_eq!(
        envelope[186..],
        0x15138cb5fc38a6a1e4afd9465156d3bc_u128.to_be_bytes()
    );
}

#[test]
fn an_envelope_shows_nothing_of_its_message() {
    assert!(!sealed_report().windows(6).any(|bytes| bytes == b"report"));
    assert_eq!(
        seal(Direction::Up, Body::Hello).len(),
        sealed_report().len()
    );
}

/// As after a restart that has neither a boot count nor random numbers to go by.
#[test]
fn messages_that_share_a_header_share_no_nonce() {
    let mut nonces = HashSet::new();
    for direction in [Direction::Up, Direction::Down] {
        for body in [Body::Hello, Body::Welcome, Body::Will, REPORT] {
            assert!(nonces.insert(nonce_of(&seal(direction, body))));
        }
    }
}

#[test]
fn only_the_device_itself_can_be_taken_for_an_older_version() {
    let refused = refusal(&identity().key, Direction::Up, SIGNED_REPORT);
    assert_eq!(refused, Some(Refusal::Version(1)));
    assert_forged(&LAB_KEY, Direction::Up, SIGNED_REPORT);
}

#[test]
fn the_longest_message_fits() {
    let header = Header {
        counter: u64::MAX,
        ..Header::default()
    };
    let body = Body::Uplink {
        address: &"x".repeat(MAX_ADDRESS),
        packet: &[0; MAX_PACKET],
        age_ms: Some(u64::MAX),
        position: Some(BacklogPosition {
            backlog: u32::MAX,
            index: u64::MAX,
        }),
    };

    let cipher = Cipher::new(&LAB_KEY);
    let envelope = cipher.seal(Direction::Up, header, body);
    let mut contents = Contents::EMPTY;
    let opened = cipher.open(Direction::Up, &envelope, &mut contents);
    assert_eq!(opened, Ok((header, body)));
}

#[test]
fn any_flipped_bit_is_refused() {
    let envelope = sealed_report();
    for bit in 0..envelope.len() * 8 {
        let mut altered = envelope.clone();
        altered[bit / 8] ^= 1 << (bit % 8);
        assert_forged(&identity().key, Direction::Up, &altered);
    }
}

#[test]
fn any_shortened_envelope_is_refused() {
    let envelope = sealed_report();
    for length in 0..envelope.len() {
        assert_forged(&identity().key, Direction::Up, &envelope[..length]);
    }
}

#[test]
fn a_tag_holds_for_one_direction() {
    assert_forged(&identity().key, Direction::Down, &sealed_report());
}

#[test]
fn a_tag_holds_for_one_device() {
    let other_device = LAB_KEY.identity_of(Id([0; 6]));
    assert_forged(&other_device.key, Direction::Up, &sealed_report());
}

#[test]
fn another_lab_shares_neither_topics_nor_tags() {
    let in_other_lab = Key([8; 32]).identity_of(identity().device);
    assert_ne!(in_other_lab.up_topic(), identity().up_topic());
    assert_forged(&in_other_lab.key, Direction::Up, &sealed_report());
}
