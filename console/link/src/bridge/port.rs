//! One of a bridge's ports: its nodes' addresses and acknowledgements, and what its user is told.

use tacit_net::envelope::MAX_ADDRESS;
use tacit_protocol::Packet;
use tacit_protocol::downlink::Ack;
use tacit_protocol::packet::{self, Recipient, Sender};

use crate::{Link, LinkEvent, roll_call};

const MAX_REFUSALS: usize = 32;

pub struct Port {
    name: String,
    pub link: Box<dyn Link>,
    last_message: String,
    /// Each is shown once, since they repeat.
    refusals: Vec<String>,
}

impl Port {
    pub fn new(name: String, link: Box<dyn Link>) -> Self {
        Self {
            name,
            link,
            last_message: String::new(),
            refusals: Vec::new(),
        }
    }

    /// Takes an event that is no packet. Gives a message for the user if it is news.
    pub fn handle(&mut self, event: LinkEvent) -> Option<&str> {
        let message = match event {
            LinkEvent::Up => {
                self.link.send("", &roll_call());
                format!("Listening on {}.", self.name)
            }
            LinkEvent::Down(reason) => format!("Trouble: {reason}."),
            LinkEvent::Refused(reason) => self.note_refusal(reason)?,
            _ => return None,
        };
        if message == self.last_message {
            return None;
        }
        self.last_message = message;
        Some(&self.last_message)
    }

    fn note_refusal(&mut self, reason: String) -> Option<String> {
        if self.refusals.len() >= MAX_REFUSALS || self.refusals.contains(&reason) {
            return None;
        }
        let message = format!("Trouble on {}: {reason}.", self.name);
        self.refusals.push(reason);
        Some(message)
    }
}

pub fn node_address(port_position: usize, on_port: &str) -> String {
    let mut address = match on_port {
        "" => port_position.to_string(),
        _ => format!("{port_position}/{on_port}"),
    };
    address.truncate(address.floor_char_boundary(MAX_ADDRESS));
    address
}

pub fn ack_for(sender: &Sender) -> Packet {
    let ack = Ack {
        boot: sender.boot,
        sequence: sender.sequence,
        more: false,
    };
    packet::encode(&Recipient { node: sender.node }, &ack)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Events, memory};

    fn port() -> Port {
        let (link, _) = memory::pair(Events::new(drop));
        Port::new("usb0".to_owned(), Box::new(link))
    }

    fn refusal(reason: &str) -> LinkEvent {
        LinkEvent::Refused(reason.to_owned())
    }

    #[test]
    fn each_thing_that_a_port_refuses_is_shown_once() {
        let mut port = port();
        assert_eq!(
            port.handle(refusal("noise")),
            Some("Trouble on usb0: noise.")
        );
        assert_eq!(
            port.handle(refusal("no key")),
            Some("Trouble on usb0: no key.")
        );
        assert_eq!(port.handle(refusal("noise")), None);
    }

    #[test]
    fn refusals_that_never_repeat_do_not_fill_the_screen() {
        let mut port = port();
        for number in 0..MAX_REFUSALS {
            assert!(port.handle(refusal(&number.to_string())).is_some());
        }
        assert_eq!(port.handle(refusal("one more")), None);
    }
}
