//! Envelopes and sessions, with someone in between who has heard everything.

use tacit_net::envelope::{Body, Direction, Envelope, Header, MAX_ADDRESS, Place, Refusal, Seal};
use tacit_net::identity::{Id, Identity, Key};
use tacit_net::session::{Arrival, ConsoleSession, DeviceSession, Tickets};
use tacit_protocol::packet::MAX_PACKET;

const LAB_KEY: Key = Key([7; 32]);
const REPORT: Body = Body::Uplink {
    address: "",
    packet: b"report",
    age_ms: 300,
    place: None,
};
const COMMAND: Body = Body::Downlink {
    address: "",
    packet: b"command",
};

fn identity() -> Identity {
    LAB_KEY.identity_of(Id([1, 2, 3, 4, 5, 6]))
}

struct Console(ConsoleSession, Tickets);

impl Console {
    fn start(random: u64) -> Self {
        Self(ConsoleSession::new(&identity().key), Tickets::new(random))
    }

    fn takes(&mut self, envelope: &[u8]) -> bool {
        matches!(self.0.open(envelope, &mut self.1), Ok(Arrival::Taken(_)))
    }

    /// Gives all that was said, in both directions.
    fn welcome(&mut self, device: &mut DeviceSession) -> Vec<Envelope> {
        let hello = device.close(Body::Hello);
        let Ok(Arrival::Outside(welcome)) = self.0.open(&hello, &mut self.1) else {
            panic!("no welcome")
        };
        assert_eq!(device.open(&welcome), Ok(Some(Body::Welcome)));
        [vec![hello, welcome], self.talk(device)].concat()
    }

    fn talk(&mut self, device: &mut DeviceSession) -> Vec<Envelope> {
        let report = device.close(REPORT);
        assert_eq!(
            self.0.open(&report, &mut self.1),
            Ok(Arrival::Taken(REPORT))
        );
        let command = self.0.close(COMMAND).unwrap();
        assert_eq!(device.open(&command), Ok(Some(COMMAND)));
        vec![report, command]
    }

    /// Plays `said` to both sides, and the console's answers to the device.
    fn ignores(&mut self, device: &mut DeviceSession, said: &[Envelope]) {
        for envelope in said {
            match self.0.open(envelope, &mut self.1) {
                Ok(Arrival::Taken(body)) => panic!("the console took {body:?} again"),
                Ok(Arrival::Outside(welcome)) => assert_eq!(device.open(&welcome), Ok(None)),
                Err(_) => {}
            }
            assert!(!matches!(device.open(envelope), Ok(Some(_))));
        }
    }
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
    let envelope = Seal::new(&identity.key).close(Direction::Up, header, REPORT);
    let (signed, tag) = envelope.split_at(envelope.len() - 16);
    assert_eq!(
        signed,
        b"\x01\x11\0\0\0\0\0\0\0\x22\0\0\0\0\0\0\0\x03\x03\0\x06report\xac\x02\0"
    );
    assert_eq!(tag, 0xf8c19bf097ea812ec8c08f36072fd130_u128.to_be_bytes());
}

#[test]
fn the_longest_message_fits() {
    let (address, place) = (
        "x".repeat(MAX_ADDRESS),
        Some(Place {
            backlog: u32::MAX,
            index: u64::MAX,
        }),
    );
    let body = Body::Uplink {
        address: &address,
        packet: &[0; MAX_PACKET],
        age_ms: u64::MAX,
        place,
    };
    let (seal, header) = (
        Seal::new(&LAB_KEY),
        Header {
            counter: u64::MAX,
            ..Header::default()
        },
    );
    assert_eq!(
        seal.open(Direction::Up, &seal.close(Direction::Up, header, body)),
        Ok((header, body))
    );
}

#[test]
fn a_tag_holds_for_one_message_direction_device_and_lab() {
    let seal = Seal::new(&identity().key);
    let envelope = seal.close(Direction::Up, Header::default(), REPORT);
    for bit in 0..envelope.len() * 8 {
        let mut altered = envelope.clone();
        altered[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(seal.open(Direction::Up, &altered), Err(Refusal::Forged));
        assert_eq!(
            seal.open(Direction::Up, &envelope[..bit / 8]),
            Err(Refusal::Forged)
        );
    }
    assert_eq!(seal.open(Direction::Down, &envelope), Err(Refusal::Forged));
    let other_lab = Key([8; 32]).identity_of(identity().device);
    assert_ne!(other_lab.up_topic(), identity().up_topic());
    for other in [LAB_KEY.identity_of(Id([0; 6])), other_lab] {
        assert_eq!(
            Seal::new(&other.key).open(Direction::Up, &envelope),
            Err(Refusal::Forged)
        );
    }
}

#[test]
fn nothing_is_taken_twice_across_restarts_of_either_side() {
    let (mut console, mut device) = (
        Console::start(1 << 40),
        DeviceSession::new(&identity().key, u64::MAX),
    );
    let mut said = console.welcome(&mut device);
    for round in 0..9 {
        console.ignores(&mut device, &said);
        said.extend(console.talk(&mut device));
        if round % 3 != 0 {
            said.push(device.will());
            device = DeviceSession::new(&identity().key, device.nonce());
        }
        if round % 3 != 1 {
            console = Console::start(round << 20);
            assert!(!said.iter().any(|envelope| console.takes(envelope)));
        }
        said.extend(console.welcome(&mut device));
    }
}

#[test]
fn a_will_counts_once_and_for_its_own_connection() {
    let mut device = DeviceSession::new(&identity().key, 0);
    let will = device.will();
    Console::start(1).welcome(&mut device);
    let mut console = Console::start(1 << 30);
    console.welcome(&mut device);
    assert!(console.takes(&will));
    assert!(!console.takes(&will));
    assert_eq!(console.0.close(COMMAND), None);
    console.welcome(&mut DeviceSession::new(&identity().key, device.nonce()));
    assert!(!console.takes(&will));
}

#[test]
fn a_lost_message_starts_a_new_session() {
    let (mut console, mut device) = (Console::start(1), DeviceSession::new(&identity().key, 0));
    console.welcome(&mut device);
    let lost = device.close(REPORT);
    console.welcome(&mut device);
    assert!(!console.takes(&lost));
}
