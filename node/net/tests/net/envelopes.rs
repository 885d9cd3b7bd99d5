//! The format of an envelope, and what its tag covers.

use tacit_net::envelope::{
    BacklogPosition, Body, Direction, Envelope, Header, MAX_ADDRESS, Refusal, Signer,
};
use tacit_net::identity::{Id, Key};
use tacit_protocol::packet::MAX_PACKET;

use crate::{LAB_KEY, REPORT, identity};

fn signed_report() -> Envelope {
    Signer::new(&identity().key).sign(Direction::Up, Header::default(), REPORT)
}

#[track_caller]
fn assert_forged(key: &Key, direction: Direction, envelope: &[u8]) {
    let verified = Signer::new(key).verify(direction, envelope);
    assert_eq!(verified, Err(Refusal::Forged));
}

/// The digests are from Python's `hmac`.
#[test]
fn the_format_is_pinned() {
    let identity = identity();
    assert_eq!(identity.up_topic(), "tacit/842c7258b0a8/up/010203040506");

    let header = Header {
        nonce: 0x11,
        ticket: 0x22,
        counter: 3,
    };
    let envelope = Signer::new(&identity.key).sign(Direction::Up, header, REPORT);
    let (signed, tag) = envelope.split_at(envelope.len() - 16);
    assert_eq!(
        signed,
        b"\x01\x11\0\0\0\0\0\0\0\x22\0\0\0\0\0\0\0\x03\x03\0\x06report\xac\x02\0"
    );
    assert_eq!(tag, 0xf8c19bf097ea812ec8c08f36072fd130_u128.to_be_bytes());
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
        age_ms: u64::MAX,
        position: Some(BacklogPosition {
            backlog: u32::MAX,
            index: u64::MAX,
        }),
    };

    let signer = Signer::new(&LAB_KEY);
    let envelope = signer.sign(Direction::Up, header, body);
    assert_eq!(signer.verify(Direction::Up, &envelope), Ok((header, body)));
}

#[test]
fn any_flipped_bit_is_refused() {
    let envelope = signed_report();
    for bit in 0..envelope.len() * 8 {
        let mut altered = envelope.clone();
        altered[bit / 8] ^= 1 << (bit % 8);
        assert_forged(&identity().key, Direction::Up, &altered);
    }
}

#[test]
fn any_shortened_envelope_is_refused() {
    let envelope = signed_report();
    for length in 0..envelope.len() {
        assert_forged(&identity().key, Direction::Up, &envelope[..length]);
    }
}

#[test]
fn a_tag_holds_for_one_direction() {
    assert_forged(&identity().key, Direction::Down, &signed_report());
}

#[test]
fn a_tag_holds_for_one_device() {
    let other_device = LAB_KEY.identity_of(Id([0; 6]));
    assert_forged(&other_device.key, Direction::Up, &signed_report());
}

#[test]
fn another_lab_shares_neither_topics_nor_tags() {
    let in_other_lab = Key([8; 32]).identity_of(identity().device);
    assert_ne!(in_other_lab.up_topic(), identity().up_topic());
    assert_forged(&in_other_lab.key, Direction::Up, &signed_report());
}
