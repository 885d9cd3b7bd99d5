//! The format, pinned by literal bytes. A round trip alone would let it drift.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tacit_protocol::downlink::{self, Downlink};
use tacit_protocol::frame::{self, Deframer};
use tacit_protocol::packet::{self, DecodeError, MAX_PACKET, Message, Recipient, Sender};
use tacit_protocol::uplink::{self, Reason, Stamp, Uplink};
use tacit_protocol::wire::{List, clipped};
use tacit_protocol::{
    BoardId, Channel, Label, MISSING, Packet, ProgramId, Radio, Readings, Scale, Settings,
};

const SENDER: Sender = Sender {
    node: BoardId(0x0403_0201),
    boot: 0x0605,
    sequence: 0x0807,
};
const RECIPIENT: Recipient = Recipient {
    node: BoardId(0x0403_0201),
};
const STAMP: Stamp = Stamp {
    reason: Reason::Change,
    index: 9,
    age_ms: 1_000,
};
const SETTINGS: Settings = Settings {
    node: BoardId(7),
    audit: true,
    radio: Radio::XbeeEscaped,
    analog_pins: 3,
    digital_pins: 0x1004,
    ..Settings::FACTORY
};
const SETTINGS_HEX: &str = "07000000 30750000 100e 01 00 00 02 03 0410";

fn bytes(hex: &str) -> Vec<u8> {
    let digits = hex.replace(' ', "");
    (0..digits.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap())
        .collect()
}

fn list<T: Clone, const N: usize>(items: &[T]) -> List<T, N> {
    List::from_slice(items).unwrap()
}

fn sealed(hex: &str) -> Packet {
    let mut packet = list(&bytes(hex));
    packet::seal(&mut packet);
    packet
}

#[track_caller]
fn pin_up<M: Message>(message: M, wrap: fn(M) -> Uplink, kind: &str, fields: &str) {
    let expected = sealed(&format!("01 {kind} 01020304 0506 0708 {fields}"));
    assert_eq!(packet::encode(&SENDER, &message), expected);
    assert_eq!(packet::decode(&expected), Ok((SENDER, wrap(message))));
}

#[track_caller]
fn pin_down<M: Message>(message: M, wrap: fn(M) -> Downlink, kind: &str, fields: &str) {
    let expected = sealed(&format!("01 {kind} 01020304 {fields}"));
    assert_eq!(packet::encode(&RECIPIENT, &message), expected);
    assert_eq!(packet::decode(&expected), Ok((RECIPIENT, wrap(message))));
}

#[test]
fn checksums_have_their_catalogue_values() {
    assert_eq!(packet::checksum(b"123456789"), 0x29B1);
    assert_eq!(ProgramId::of(b"123456789"), ProgramId(0xCBF4_3926));
}

#[test]
fn uplinks_keep_their_bytes() {
    use uplink::*;
    let sample = Sample {
        stamp: STAMP,
        layout: 0xBEEF,
        label: Label(2),
        readings: list(&[-2, MISSING]),
    };
    pin_up(
        sample,
        Uplink::Sample,
        "01",
        "01 09000000 e8030000 efbe 02 02 feff 0080",
    );
    let answer = Answer {
        label: Label(1),
        failed_channel: 4,
        anomaly: false,
        drift: true,
    };
    let report = Report {
        stamp: STAMP,
        answer,
        program: ProgramId(0xA1B2_C3D4),
        settings: 0x1122,
        layout: 0x3344,
    };
    pin_up(
        report,
        Uplink::Report,
        "02",
        "01 09000000 e8030000 01 04 00 01 d4c3b2a1 2211 4433",
    );
    let limits = Limits {
        schemes: 7,
        program_bytes: 478,
        cluster_bytes: 768,
    };
    let (board, reset) = (BoardKind::Atmega328p, ResetCause::Hang);
    let status = Status {
        board,
        reset,
        limits,
        channels: 3,
        layout: 5,
        program: ProgramId(6),
        settings: SETTINGS,
    };
    pin_up(
        status,
        Uplink::Status,
        "03",
        &format!("01 03 07 de01 0003 03 0500 06000000 {SETTINGS_HEX}"),
    );
    let scale = Scale {
        step: 625,
        exponent: -4,
        offset: -1,
    };
    let channel = Channel {
        id: 1,
        scale,
        name: clipped("t"),
        unit: clipped("°C"),
    };
    let description = Description {
        layout: 5,
        position: 2,
        channel,
    };
    pin_up(
        description,
        Uplink::Description,
        "04",
        "0500 02 01 7102 fc ffffffff 01 74 03 c2b043",
    );
    pin_up(
        Progress {
            program: ProgramId(6),
            received: 40,
            outcome: Outcome::Corrupt,
        },
        Uplink::Progress,
        "05",
        "06000000 2800 03",
    );
    pin_up(
        Scores {
            nonce: 9,
            label: Label(1),
            total: 1,
            scores: list(&[-3]),
        },
        Uplink::Scores,
        "06",
        "09 01 01 01 fdffffff",
    );
    pin_up(
        Centre {
            program: ProgramId(6),
            cluster: 4,
            readings: list(&[1]),
        },
        Uplink::Centre,
        "07",
        "06000000 04 01 0100",
    );
    pin_up(Fed { number: 258 }, Uplink::Fed, "08", "0201");
    pin_up(
        Clock { unix_ms: 1 << 40 },
        Uplink::Clock,
        "40",
        "0000000000010000",
    );
    pin_up(
        StandIn {
            name: clipped("a"),
            zone: clipped("b"),
            simulated: true,
        },
        Uplink::StandIn,
        "41",
        "0161 0162 01",
    );
    pin_up(
        Truth {
            class: clipped("1"),
        },
        Uplink::Truth,
        "42",
        "0131",
    );
}

#[test]
fn downlinks_keep_their_bytes() {
    use downlink::*;
    pin_down(
        Ack {
            boot: 1,
            sequence: 2,
            more: true,
        },
        Downlink::Ack,
        "81",
        "0100 0200 01",
    );
    pin_down(Query { report: true }, Downlink::Query, "82", "01");
    pin_down(Describe { position: 3 }, Downlink::Describe, "83", "03");
    pin_down(
        Configure { settings: SETTINGS },
        Downlink::Configure,
        "84",
        SETTINGS_HEX,
    );
    let chunk = Chunk {
        program: ProgramId(6),
        total: 42,
        offset: 40,
        bytes: list(&[0xAA, 0xBB]),
    };
    pin_down(chunk, Downlink::Chunk, "85", "06000000 2a00 2800 02 aabb");
    pin_down(
        Probe {
            nonce: 9,
            first: 8,
            readings: list(&[1]),
        },
        Downlink::Probe,
        "86",
        "09 08 01 0100",
    );
    pin_down(Blink {}, Downlink::Blink, "87", "");
    pin_down(
        Feed {
            number: 2,
            readings: list(&[1]),
        },
        Downlink::Feed,
        "88",
        "0200 01 0100",
    );
}

#[test]
fn the_longest_messages_fit_one_packet() {
    let (readings, long): (Readings, _) = (list(&[1; 16]), "x".repeat(64));
    let channel = Channel {
        id: 1,
        scale: Scale {
            step: 1,
            exponent: 0,
            offset: 0,
        },
        name: clipped(&long),
        unit: clipped(&long),
    };
    let uplinks = [
        packet::encode(
            &SENDER,
            &uplink::Sample {
                stamp: STAMP,
                layout: 0,
                label: Label(0),
                readings: readings.clone(),
            },
        ),
        packet::encode(
            &SENDER,
            &uplink::Description {
                layout: 0,
                position: 0,
                channel,
            },
        ),
        packet::encode(
            &SENDER,
            &uplink::Scores {
                nonce: 0,
                label: Label(0),
                total: 0,
                scores: list(&[1; 8]),
            },
        ),
        packet::encode(
            &SENDER,
            &uplink::Centre {
                program: ProgramId(0),
                cluster: 0,
                readings: readings.clone(),
            },
        ),
        packet::encode(
            &SENDER,
            &uplink::StandIn {
                name: clipped(&long),
                zone: clipped(&long),
                simulated: true,
            },
        ),
        packet::encode(
            &SENDER,
            &uplink::Truth {
                class: clipped(&long),
            },
        ),
    ];
    for packet in uplinks {
        assert_eq!(packet::decode::<Sender, Uplink>(&packet).err(), None);
    }
    let bytes = list(&[1; downlink::CHUNK_BYTES]);
    let downlinks = [
        packet::encode(
            &RECIPIENT,
            &downlink::Chunk {
                program: ProgramId(0),
                total: 0,
                offset: 0,
                bytes,
            },
        ),
        packet::encode(
            &RECIPIENT,
            &downlink::Probe {
                nonce: 0,
                first: 0,
                readings: readings.clone(),
            },
        ),
        packet::encode(
            &RECIPIENT,
            &downlink::Feed {
                number: 0,
                readings,
            },
        ),
    ];
    for packet in downlinks {
        assert_eq!(packet::decode::<Recipient, Downlink>(&packet).err(), None);
    }
}

#[test]
fn a_sound_packet_that_cannot_be_used_says_why() {
    let error = |hex| packet::decode::<Recipient, Downlink>(&sealed(hex)).unwrap_err();
    assert_eq!(error("02 82 01020304 01"), DecodeError::Version(2));
    assert_eq!(error("01 7f 01020304"), DecodeError::Kind(0x7F));
    assert_eq!(error("01 82 01020304"), DecodeError::Malformed);
    assert_eq!(error("01 82 01020304 01 00"), DecodeError::Malformed);
}

fn framed(packet: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    frame::write(packet, |frame| bytes.extend(frame));
    bytes
}

fn sound_packets(stream: &[u8]) -> Vec<Vec<u8>> {
    let mut deframer = Deframer::new();
    let packets = stream
        .iter()
        .filter_map(|&byte| Some(deframer.push(byte)?.ok()?.to_vec()));
    packets
        .filter(|packet| packet::decode::<Recipient, Downlink>(packet).is_ok())
        .collect()
}

#[test]
fn a_frame_keeps_its_bytes() {
    let roll_call = packet::encode(
        &Recipient { node: BoardId(0) },
        &downlink::Query { report: true },
    );
    assert_eq!(
        framed(&roll_call),
        bytes("00 03 0182 01 01 01 04 01 ee06 00")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn noise_and_a_cut_frame_cost_only_themselves(
        noise in prop::collection::vec(any::<u8>(), 0..400),
        payload in prop::collection::vec(any::<u8>(), 0..=downlink::CHUNK_BYTES),
        cut in 0..16usize,
    ) {
        let packet = packet::encode(&RECIPIENT, &downlink::Chunk { program: ProgramId(0), total: 0, offset: 0, bytes: list(&payload) });
        let frame = framed(&packet);
        prop_assert!(frame.len() <= MAX_PACKET + 3);
        let stream = [&noise[..], &frame, &frame[..cut], &frame, &noise].concat();
        prop_assert_eq!(sound_packets(&stream), [packet.to_vec(), packet.to_vec()]);
    }

    #[test]
    fn any_damaged_byte_is_noticed(place in 0..25usize, flips in 1..=255u8) {
        let mut packet = packet::encode(&RECIPIENT, &downlink::Configure { settings: SETTINGS });
        packet[place] ^= flips;
        prop_assert_eq!(packet::decode::<Recipient, Downlink>(&packet).err(), Some(DecodeError::Checksum));
    }
}
