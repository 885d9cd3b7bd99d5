//! Sessions, with someone in between who has heard everything.

use tacit_net::envelope::{Body, Envelope, Refusal};
use tacit_net::session::{Arrival, ConsoleSession, DeviceSession, Tickets};

use crate::{REPORT, identity};

const COMMAND: Body = Body::Downlink {
    address: "",
    packet: b"command",
};

fn connect_device(last_nonce: u64) -> DeviceSession {
    DeviceSession::new(&identity().key, last_nonce)
}

struct Console {
    session: ConsoleSession,
    tickets: Tickets,
}

impl Console {
    fn start(random: u64) -> Self {
        Self {
            session: ConsoleSession::new(&identity().key),
            tickets: Tickets::new(random),
        }
    }

    fn hear<'a>(&mut self, envelope: &'a [u8]) -> Result<Arrival<'a>, Refusal> {
        self.session.receive(envelope, &mut self.tickets)
    }

    fn takes(&mut self, envelope: &[u8]) -> bool {
        matches!(self.hear(envelope), Ok(Arrival::Taken(_)))
    }

    /// Starts a session and talks in it. Gives all that was said, in both directions.
    fn welcome(&mut self, device: &mut DeviceSession) -> Vec<Envelope> {
        let hello = device.sign(Body::Hello);
        let Ok(Arrival::Outside(welcome)) = self.hear(&hello) else {
            panic!("no welcome")
        };
        assert_eq!(device.receive(&welcome), Ok(Some(Body::Welcome)));

        let mut said = vec![hello, welcome];
        said.extend(self.talk(device));
        said
    }

    /// Passes one message each way, and gives both.
    fn talk(&mut self, device: &mut DeviceSession) -> [Envelope; 2] {
        let report = device.sign(REPORT);
        assert_eq!(self.hear(&report), Ok(Arrival::Taken(REPORT)));

        let command = self.session.sign(COMMAND).unwrap();
        assert_eq!(device.receive(&command), Ok(Some(COMMAND)));
        [report, command]
    }

    /// Plays `said` to both sides, and the console's answers to the device.
    fn assert_replay_is_ignored(&mut self, device: &mut DeviceSession, said: &[Envelope]) {
        for envelope in said {
            match self.hear(envelope) {
                Ok(Arrival::Taken(body)) => panic!("the console took {body:?} again"),
                Ok(Arrival::Outside(welcome)) => assert_eq!(device.receive(&welcome), Ok(None)),
                Err(_) => {}
            }
            assert!(!matches!(device.receive(envelope), Ok(Some(_))));
        }
    }
}

#[test]
fn nothing_is_taken_twice_across_restarts_of_either_side() {
    let mut console = Console::start(1 << 40);
    let mut device = connect_device(u64::MAX);
    let mut said = console.welcome(&mut device);

    // In turn, the console restarts, then the device, and then both.
    for round in 0..9 {
        console.assert_replay_is_ignored(&mut device, &said);
        said.extend(console.talk(&mut device));
        if round % 3 != 0 {
            said.push(device.will());
            device = connect_device(device.nonce());
        }
        if round % 3 != 1 {
            console = Console::start(round << 20);
            for envelope in &said {
                assert!(!console.takes(envelope));
            }
        }
        said.extend(console.welcome(&mut device));
    }
}

#[test]
fn a_will_counts_once_and_for_its_own_connection() {
    let mut device = connect_device(0);
    let will = device.will();
    Console::start(1).welcome(&mut device);
    let mut console = Console::start(1 << 30);
    console.welcome(&mut device);

    assert!(console.takes(&will));
    assert!(!console.takes(&will));
    assert_eq!(console.session.sign(COMMAND), None);

    console.welcome(&mut connect_device(device.nonce()));
    assert!(!console.takes(&will));
}

#[test]
fn a_lost_message_starts_a_new_session() {
    let mut console = Console::start(1);
    let mut device = connect_device(0);
    console.welcome(&mut device);

    let lost = device.sign(REPORT);
    console.welcome(&mut device);
    assert!(!console.takes(&lost));
}
