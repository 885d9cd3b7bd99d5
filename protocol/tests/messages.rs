//! The format, pinned by literal bytes. A round trip alone would let it drift.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tacit_protocol::downlink::*;
use tacit_protocol::frame::{self, Deframer};
use tacit_protocol::history::{BLOCK_BYTES, BYTES_BESIDE_REPORT, Block, Grid, Plan, RoughMs};
use tacit_protocol::packet::{self, DecodeError, MAX_PACKET, Message, Recipient, Sender};
use tacit_protocol::program::{self, ProgramKind};
use tacit_protocol::uplink::*;
use tacit_protocol::wire::{List, Rest, clipped};
use tacit_protocol::{
    BoardId, Channel, Label, MAX_CHANNELS, MAX_CLASSES, MISSING, Packet, ProgramId, Radio, Scale,
    Settings, TimeOfWeek, Vitals,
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
    let byte_at = |start| u8::from_str_radix(&digits[start..start + 2], 16).unwrap();
    (0..digits.len()).step_by(2).map(byte_at).collect()
}

fn list<T: Clone, const N: usize>(items: &[T]) -> List<T, N> {
    List::from_slice(items).unwrap()
}

fn sealed(hex: &str) -> Packet {
    let mut packet = list(&bytes(hex));
    packet::seal(&mut packet);
    packet
}

/// `hex` is the packet's kind, a `|`, and its fields.
#[track_caller]
fn pin_uplink<M: Message>(message: M, wrap: fn(M) -> Uplink, hex: &str) {
    let expected = sealed(&format!("01 {}", hex.replace('|', "01020304 0506 0708")));
    assert_eq!(packet::encode(&SENDER, &message), expected);
    assert_eq!(packet::decode(&expected), Ok((SENDER, wrap(message))));
}

#[track_caller]
fn pin_downlink<M: Message>(message: M, wrap: fn(M) -> Downlink, hex: &str) {
    let expected = sealed(&format!("01 {}", hex.replace('|', "01020304")));
    assert_eq!(packet::encode(&RECIPIENT, &message), expected);
    assert_eq!(packet::decode(&expected), Ok((RECIPIENT, wrap(message))));
}

#[track_caller]
fn assert_uplink_fits(message: impl Message) {
    let packet = packet::encode(&SENDER, &message);
    assert_eq!(packet::decode::<Sender, Uplink>(&packet).err(), None);
}

#[track_caller]
fn assert_downlink_fits(message: impl Message) {
    let packet = packet::encode(&RECIPIENT, &message);
    assert_eq!(refusal(&packet), None);
}

fn refusal(downlink: &[u8]) -> Option<DecodeError> {
    packet::decode::<Recipient, Downlink>(downlink).err()
}

fn chunk_of(bytes: &[u8]) -> Chunk {
    Chunk {
        program: ProgramId(6),
        total: 42,
        offset: 40,
        bytes: list(bytes),
    }
}

#[test]
fn checksums_have_their_catalogue_values() {
    assert_eq!(packet::checksum(b"123456789"), 0x29B1);
    assert_eq!(ProgramId::of(b"123456789"), ProgramId(0xCBF4_3926));
}

#[test]
fn samples_and_reports_keep_their_bytes() {
    let sample = Sample {
        stamp: STAMP,
        layout: 0xBEEF,
        label: Label(2),
        readings: list(&[-2, MISSING]),
    };
    let hex = "01 | 01 09000000 e8030000 efbe 02 02 feff 0080";
    pin_uplink(sample, Uplink::Sample, hex);

    let sample = SampleWithTime {
        index: 9,
        layout: 0xBEEF,
        label: Label(2),
        minute: 10_079,
        readings: list(&[-2]),
    };
    let hex = "09 | 09000000 efbe 02 5f27 01 feff";
    pin_uplink(sample, Uplink::SampleWithTime, hex);

    let report = Report {
        stamp: STAMP,
        answer: Answer {
            label: Label(1),
            failed_channel: 4,
            anomaly: false,
            drift: true,
        },
        program: ProgramId(0xA1B2_C3D4),
        settings: 0x1122,
        layout: 0x3344,
    };
    let hex = "02 | 01 09000000 e8030000 01 04 00 01 d4c3b2a1 2211 4433";
    pin_uplink(report.clone(), Uplink::Report, hex);

    let part = list(&[-2, i16::MAX]);
    let hex = "0a | 01 09000000 e8030000 01 04 00 01 d4c3b2a1 2211 4433 02 feff ff7f";
    let scores = PartialScores {
        report: report.clone(),
        part,
    };
    pin_uplink(scores.clone(), Uplink::PartialScores, hex);

    let vitals = Vitals::of_own_supply(3_300);
    let hex = "0b | 01 09000000 e8030000 01 04 00 01 d4c3b2a1 2211 4433 e40c 00";
    pin_uplink(
        ReportWithVitals { report, vitals },
        Uplink::ReportWithVitals,
        hex,
    );

    let vitals = Vitals {
        signal: -70,
        ..Vitals::of_battery_pin(3_300)
    };
    let hex = "0c | 01 09000000 e8030000 01 04 00 01 d4c3b2a1 2211 4433 02 feff ff7f e48c ba";
    pin_uplink(
        PartialScoresWithVitals { scores, vitals },
        Uplink::PartialScoresWithVitals,
        hex,
    );

    let centre = Centre {
        program: ProgramId(6),
        cluster: 4,
        readings: list(&[1]),
    };
    pin_uplink(centre, Uplink::Centre, "07 | 06000000 04 01 0100");
}

fn history_of(bits: &[u8]) -> History {
    History {
        age: RoughMs::of(30_000),
        block: Block {
            plan: 0x11,
            number: 0x22,
            samples: 5,
            span: RoughMs::of(1_000),
            bits: Rest(list(bits)),
        },
    }
}

fn brief_report(part: &[i16], bits: &[u8]) -> BriefReport {
    BriefReport {
        reason: Reason::Change,
        label: Label(1),
        state: 0x3344,
        vitals: Vitals::of_own_supply(3_300),
        part: list(part),
        history: history_of(bits),
    }
}

#[test]
fn history_keeps_its_bytes() {
    let history = "a626 11 22 0500 e803 abcd";
    let bits = [0xAB, 0xCD];
    pin_uplink(
        history_of(&bits),
        Uplink::History,
        &format!("0d | {history}"),
    );
    pin_uplink(
        brief_report(&[-2], &bits),
        Uplink::BriefReport,
        &format!("0e | 01 01 4433 e40c 00 01 feff {history}"),
    );
    pin_uplink(Recording { plan: 0x11 }, Uplink::Recording, "0f | 11");

    let plan = Plan {
        id: 0x11,
        layout: 0x5566,
        grids: list(&[Grid::sampled(15), Grid::resting(2)]),
    };
    pin_downlink(
        Record { plan },
        Downlink::Record,
        "8a | 11 6655 02 0f00 0280",
    );
}

#[test]
fn a_block_keeps_its_bits() {
    let plan = Plan {
        grids: list(&[Grid::sampled(8_192), Grid::resting(16_384)]),
        ..Plan::OFF
    };
    let digits = [
        "1110",           // The first channel starts on level -2.
        "00 1 1 1 1 010", // At once a survey, which finds the second on level 2.
        "00 0 010 0 011", // One sample later the first rises by 3,
        "1 1 1",          // in the next it falls by 1,
        "00 1 011 0 010", // and two samples on, two periods have gone by without one.
    ];
    let digits = format!("{:0<40}", digits.concat().replace(' ', ""));
    let byte = |index: usize| u8::from_str_radix(&digits[index * 8..][..8], 2).unwrap();
    let block = history_of(&[0, 1, 2, 3, 4].map(byte)).block;

    let mut rows = Vec::new();
    let read = block.read(&plan, |row| {
        rows.push((row.periods, row.levels[0], row.levels[1]))
    });
    assert_eq!(read, Some(()));
    let expected = [
        (1, -2, 2),
        (2, 1, MISSING),
        (3, 0, MISSING),
        (4, 0, MISSING),
        (7, 0, MISSING),
    ];
    assert_eq!(rows, expected);

    let too_short = Block {
        samples: 4,
        ..block
    };
    assert_eq!(too_short.read(&plan, |_| {}), None);
}

#[test]
fn the_largest_blocks_fill_their_packets() {
    let alone = packet::encode(&SENDER, &history_of(&[1; BLOCK_BYTES]));
    let beside = packet::encode(&SENDER, &brief_report(&[], &[1; BYTES_BESIDE_REPORT]));
    for packet in [alone, beside] {
        assert_eq!(packet.len(), MAX_PACKET);
        assert!(packet::decode::<Sender, Uplink>(&packet).is_ok());
    }
    let grids = list(&[Grid::sampled(1); MAX_CHANNELS]);
    assert_downlink_fits(Record {
        plan: Plan { grids, ..Plan::OFF },
    });
}

#[test]
fn a_signal_is_filled_into_a_sound_packet_with_vitals_and_no_other() {
    let report = "01020304 0506 0708 01 09000000 e8030000 01 04 00 01 d4c3b2a1 2211 4433";
    for (kind, part) in [("0b", ""), ("0c", "01 feff")] {
        let with_signal = |signal| sealed(&format!("01 {kind} {report} {part} e40c {signal}"));
        let mut packet = with_signal("00");
        assert_eq!(
            Vitals::fill_in_signal(&packet, -70),
            Some(with_signal("ba"))
        );
        packet[12] ^= 1;
        assert_eq!(Vitals::fill_in_signal(&packet, -70), None);
    }
    let plain = sealed(&format!("01 02 {report}"));
    assert_eq!(Vitals::fill_in_signal(&plain, -70), None);
}

#[test]
fn programs_keep_their_headers_and_their_bits() {
    let kinds = [
        (ProgramKind::Full, 0, 0x01),
        (ProgramKind::Shewhart, 1, 0x02),
        (ProgramKind::Classifier, 2, 0x04),
        (ProgramKind::Clusters, 3, 0x08),
        (ProgramKind::Part, 4, 0x10),
        (ProgramKind::Idle, 5, 0x20),
    ];
    for (kind, code, bit) in kinds {
        assert_eq!(kind.header_2(), [2, code]);
        assert_eq!(ProgramKind::from_header([2, code]), Some(kind));
        assert_eq!(kind.bit(), bit);
    }
    assert_eq!(program::FULL, [1, 0]);
    assert_eq!(program::IDLE, [2, 5]);
}

#[test]
fn replies_keep_their_bytes() {
    let status = Status {
        board: BoardKind::Atmega328p,
        reset: ResetCause::Hang,
        limits: Limits {
            schemes: 7,
            program_bytes: 478,
            cluster_bytes: 768,
        },
        channels: 3,
        layout: 5,
        program: ProgramId(6),
        settings: SETTINGS,
    };
    let hex = format!("03 | 01 03 07 de01 0003 03 0500 06000000 {SETTINGS_HEX}");
    pin_uplink(status, Uplink::Status, &hex);

    let channel = Channel {
        id: 1,
        scale: Scale {
            step: 625,
            exponent: -4,
            offset: -1,
        },
        name: clipped("t"),
        unit: clipped("°C"),
    };
    let description = Description {
        layout: 5,
        position: 2,
        channel,
    };
    let hex = "04 | 0500 02 01 7102 fc ffffffff 01 74 03 c2b043";
    pin_uplink(description, Uplink::Description, hex);

    let progress = Progress {
        program: ProgramId(6),
        received: 40,
        outcome: Outcome::Corrupt,
    };
    pin_uplink(progress, Uplink::Progress, "05 | 06000000 2800 03");

    let scores = Scores {
        nonce: 9,
        label: Label(1),
        total: 1,
        scores: list(&[-3]),
    };
    pin_uplink(scores, Uplink::Scores, "06 | 09 01 01 01 fdffffff");

    pin_uplink(Fed { number: 258 }, Uplink::Fed, "08 | 0201");
}

#[test]
fn a_stand_ins_messages_keep_their_bytes() {
    let clock = Clock { unix_ms: 1 << 40 };
    pin_uplink(clock, Uplink::Clock, "40 | 0000000000010000");

    let stand_in = StandIn {
        name: clipped("a"),
        zone: clipped("b"),
        simulated: true,
    };
    pin_uplink(stand_in, Uplink::StandIn, "41 | 0161 0162 01");

    let class = clipped("1");
    pin_uplink(Truth { class }, Uplink::Truth, "42 | 0131");
}

#[test]
fn downlinks_keep_their_bytes() {
    let ack = Ack {
        boot: 1,
        sequence: 2,
        more: true,
    };
    pin_downlink(ack.clone(), Downlink::Ack, "81 | 0100 0200 01");

    let sampled_at = TimeOfWeek {
        minute: 10_079,
        ms_into_minute: 59_999,
    };
    let hex = "89 | 0100 0200 01 5f27 5fea";
    pin_downlink(AckWithTime { ack, sampled_at }, Downlink::AckWithTime, hex);

    pin_downlink(Query { report: true }, Downlink::Query, "82 | 01");
    pin_downlink(Describe { position: 3 }, Downlink::Describe, "83 | 03");

    let hex = format!("84 | {SETTINGS_HEX}");
    pin_downlink(Configure { settings: SETTINGS }, Downlink::Configure, &hex);

    let chunk = chunk_of(&[0xAA, 0xBB]);
    pin_downlink(chunk, Downlink::Chunk, "85 | 06000000 2a00 2800 02 aabb");

    let probe = Probe {
        nonce: 9,
        first: 8,
        readings: list(&[1]),
    };
    pin_downlink(probe, Downlink::Probe, "86 | 09 08 01 0100");
    pin_downlink(Blink {}, Downlink::Blink, "87 |");

    let feed = Feed {
        number: 2,
        readings: list(&[1]),
    };
    pin_downlink(feed, Downlink::Feed, "88 | 0200 01 0100");
}

#[test]
fn the_longest_uplinks_fit_one_packet() {
    let long = "x".repeat(64);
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
    assert_uplink_fits(Description {
        layout: 0,
        position: 0,
        channel,
    });
    assert_uplink_fits(Sample {
        stamp: STAMP,
        layout: 0,
        label: Label(0),
        readings: list(&[1; MAX_CHANNELS]),
    });
    assert_uplink_fits(SampleWithTime {
        index: 0,
        layout: 0,
        label: Label(0),
        minute: 0,
        readings: list(&[1; MAX_CHANNELS]),
    });
    let scores = PartialScores {
        report: Report {
            stamp: STAMP,
            answer: Answer::of(Label::NONE),
            program: ProgramId(0),
            settings: 0,
            layout: 0,
        },
        part: list(&[1; MAX_CLASSES - 1]),
    };
    let vitals = Vitals::of_own_supply(1);
    assert_uplink_fits(PartialScoresWithVitals { scores, vitals });
    assert_uplink_fits(Scores {
        nonce: 0,
        label: Label(0),
        total: 0,
        scores: list(&[1; SCORES_PER_PACKET]),
    });
    assert_uplink_fits(Centre {
        program: ProgramId(0),
        cluster: 0,
        readings: list(&[1; MAX_CHANNELS]),
    });
    assert_uplink_fits(StandIn {
        name: clipped(&long),
        zone: clipped(&long),
        simulated: true,
    });
    assert_uplink_fits(Truth {
        class: clipped(&long),
    });
}

#[test]
fn the_longest_downlinks_fit_one_packet() {
    assert_downlink_fits(chunk_of(&[1; CHUNK_BYTES]));
    assert_downlink_fits(Probe {
        nonce: 0,
        first: 0,
        readings: list(&[1; MAX_CHANNELS]),
    });
    assert_downlink_fits(Feed {
        number: 0,
        readings: list(&[1; MAX_CHANNELS]),
    });
}

#[test]
fn a_sound_packet_that_cannot_be_used_says_why() {
    let error = |hex| refusal(&sealed(hex)).unwrap();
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
    let mut packets = Vec::new();
    for &byte in stream {
        if let Some(Ok(packet)) = deframer.push(byte)
            && refusal(packet).is_none()
        {
            packets.push(packet.to_vec());
        }
    }
    packets
}

#[test]
fn a_frame_keeps_its_bytes() {
    let everyone = Recipient {
        node: BoardId::UNNAMED,
    };
    let roll_call = packet::encode(&everyone, &Query { report: true });
    let expected = bytes("00 03 0182 01 01 01 04 01 ee06 00");
    assert_eq!(framed(&roll_call), expected);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn noise_and_a_cut_frame_cost_only_themselves(
        noise in prop::collection::vec(any::<u8>(), 0..400),
        payload in prop::collection::vec(any::<u8>(), 0..=CHUNK_BYTES),
        cut in 0..16usize,
    ) {
        let chunk = Chunk { program: ProgramId(0), total: 0, offset: 0, bytes: list(&payload) };
        let packet = packet::encode(&RECIPIENT, &chunk);
        let frame = framed(&packet);
        prop_assert!(frame.len() <= MAX_PACKET + 3);

        let stream = [&noise[..], &frame, &frame[..cut], &frame, &noise].concat();
        prop_assert_eq!(sound_packets(&stream), [packet.to_vec(), packet.to_vec()]);
    }

    #[test]
    fn any_damaged_byte_is_noticed(place in 0..25usize, flips in 1..=255u8) {
        let mut packet = packet::encode(&RECIPIENT, &Configure { settings: SETTINGS });
        packet[place] ^= flips;
        prop_assert_eq!(refusal(&packet), Some(DecodeError::Checksum));
    }
}
