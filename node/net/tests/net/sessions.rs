//! Sessions, with someone in between who has heard everything.

use std::collections::HashSet;

use tacit_net::cipher::Envelope;
use tacit_net::envelope::{Body, Contents, Refusal};
use tacit_net::session::{Arrival, ConsoleSession, DeviceSession, Tickets};

use crate::{REPORT, identity, nonce_of};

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
    contents: Contents,
}

impl Console {
    fn start(random: u64) -> Self {
        Self {
            session: ConsoleSession::new(&identity().key),
            tickets: Tickets::new(random),
            contents: Contents::EMPTY,
        }
    }

    fn hear(&mut self, envelope: &[u8]) -> Result<Arrival<'_>, Refusal> {
        self.session
            .receive(envelope, &mut self.contents, &mut self.tickets)
    }

    fn takes(&mut self, envelope: &[u8]) -> bool {
        matches!(self.hear(envelope), Ok(Arrival::Taken(_)))
    }

    /// Starts a session and talks in it. Gives all that was said, in both directions.
    fn welcome(&mut self, device: &mut DeviceSession) -> Vec<Envelope> {
        let hello = device.seal(Body::Hello);
        let Ok(Arrival::Outside(welcome)) = self.hear(&hello) else {
            panic!("no welcome")
        };
        assert_eq!(
            device.receive(&welcome, &mut self.contents),
            Ok(Some(Body::Welcome))
        );

        let mut said = vec![hello, welcome];
        said.extend(self.talk(device));
        said
    }

    /// Passes one message each way, and gives both.
    fn talk(&mut self, device: &mut DeviceSession) -> [Envelope; 2] {
        let report = device.seal(REPORT);
        assert_eq!(self.hear(&report), Ok(Arrival::Taken(REPORT)));

        let command = self.session.seal(COMMAND).unwrap();
        assert_eq!(
            device.receive(&command, &mut self.contents),
            Ok(Some(COMMAND))
        );
        [report, command]
    }

    /// Plays `said` to both sides, and the console's answers to the device. Gives those answers.
    fn replay(&mut self, device: &mut DeviceSession, said: &[Envelope]) -> Vec<Envelope> {
        let mut contents = Contents::EMPTY;
        let mut welcomes = Vec::new();
        for envelope in said {
            match self.hear(envelope) {
                Ok(Arrival::Taken(body)) => panic!("the console took {body:?} again"),
                Ok(Arrival::Outside(welcome)) => {
                    assert_eq!(device.receive(&welcome, &mut contents), Ok(None));
                    welcomes.push(welcome);
                }
                Err(_) => {}
            }
            let received = device.receive(envelope, &mut contents);
            assert!(!matches!(received, Ok(Some(_))));
        }
        welcomes
    }
}

#[test]
fn nothing_is_taken_twice_and_no_nonce_repeats_across_restarts_of_either_side() {
    let mut console = Console::start(1 << 40);
    let mut device = connect_device(u64::MAX);
    let mut said = console.welcome(&mut device);

    // In turn, the console restarts, then the device, and then both.
    for round in 0..9 {
        let welcomes = console.replay(&mut device, &said);
        said.extend(welcomes);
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

    let nonces: HashSet<_> = said.iter().map(|envelope| nonce_of(envelope)).collect();
    assert_eq!(nonces.len(), said.len());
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
    assert_eq!(console.session.seal(COMMAND), None);

    console.welcome(&mut connect_device(device.nonce()));
    assert!(!console.takes(&will));
}

#[test]
fn a_lost_message_starts_a_new_session() {
    let mut console = Console::start(1);
    let mut device = connect_device(0);
    console.welcome(&mut device);

    let lost = device.seal(REPORT);
    console.welcome(&mut device);
    assert!(!console.takes(&lost));
}
