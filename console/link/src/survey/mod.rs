//! What other people's devices say on a port or a broker, for a person to choose from.
//! Nothing is logged.

mod findings;
mod naming;
mod node;
mod picks;

use std::sync::mpsc;
use std::time::Duration;

pub use findings::{Arrival, Findings, RawMessage};
use naming::Naming;
pub use node::{SurveyedChannel, SurveyedNode, SurveyedTopic};
pub use picks::Picks;
use tacit_lab::Lab;
use tacit_lab::links::{MqttConfig, TextConfig};

use crate::mqtt::{self, Broker, Connection};
use crate::shared::Shared;
use crate::{Events, IfDown, Link, LinkError, LinkEvent, text};

/// A driver that hangs must not hold up its user for longer.
const LONGEST_CLOSING: Duration = Duration::from_secs(5);

/// Whatever does the listening.
pub trait Source: Send {
    fn findings(&self) -> Findings;
}

/// It listens until it is dropped. Dropping it waits until its port is free.
pub struct Survey {
    source: Box<dyn Source>,
    naming: Shared<Naming>,
}

impl Survey {
    /// `is_expected` picks, by source, the lab's nodes to list even while they are silent.
    pub fn new(
        source: impl Source + 'static,
        lab: Option<&Lab>,
        is_expected: impl Fn(&str) -> bool,
    ) -> Self {
        Self {
            source: Box::new(source),
            naming: Shared::new(Naming::new(lab, is_expected)),
        }
    }

    pub fn of_port(config: &TextConfig, lab: Option<&Lab>) -> Result<Self, LinkError> {
        let problem = Shared::new(None);
        let noted = problem.clone();
        let (still_open, closed) = mpsc::channel();
        let events = Events::new(move |event| {
            // The reading thread drops this closure as it ends, which disconnects `closed`.
            let _held = &still_open;
            match event {
                LinkEvent::Up => *noted.lock() = None,
                LinkEvent::Down(reason) => *noted.lock() = Some(reason),
                _ => {}
            }
        });
        let link = Some(text::start(config, lab, events, IfDown::Fail)?);
        let port = OpenPort {
            link,
            problem,
            closed,
        };
        Ok(Self::new(port, lab, |source| config.has_source(source)))
    }

    /// Listens to `filter`, whichever topics `config` has.
    pub fn of_broker(
        broker: Broker,
        config: &MqttConfig,
        filter: &str,
        lab: Option<&Lab>,
    ) -> Result<Self, LinkError> {
        let findings = Shared::new(Findings::default());
        let handler = mqtt::SurveyHandler::new(config, lab, findings.clone())?;
        let connection = Connection::open(broker, &[filter.to_owned()], IfDown::Fail, handler)?;
        let broker = OpenBroker {
            findings,
            _connection: connection,
        };
        Ok(Self::new(broker, lab, |source| {
            config.may_have_source(source)
        }))
    }

    /// Its nodes have the names that the lab gives them, and are in their order.
    pub fn findings(&self) -> Findings {
        let mut findings = self.source.findings();
        self.naming.lock().apply(&mut findings.nodes);
        findings
    }
}

struct OpenPort {
    /// `None` once it closes.
    link: Option<Box<dyn Link>>,
    problem: Shared<Option<String>>,
    /// Nothing is sent on it. It disconnects when the thread that reads the port has ended.
    closed: mpsc::Receiver<()>,
}

impl Source for OpenPort {
    fn findings(&self) -> Findings {
        let heard = self.link.as_ref().and_then(|link| link.findings());
        let mut findings = heard.unwrap_or_default();
        findings.problem = self.problem.lock().clone();
        findings
    }
}

impl Drop for OpenPort {
    fn drop(&mut self) {
        self.link = None;
        let _ = self.closed.recv_timeout(LONGEST_CLOSING);
    }
}

struct OpenBroker {
    findings: Shared<Findings>,
    _connection: Connection,
}

impl Source for OpenBroker {
    fn findings(&self) -> Findings {
        self.findings.lock().clone()
    }
}
