//! The thread that talks to the collector. Requests are made in the order that they were given.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, eyre};
use tacit_lab::Clock;

use super::message::{CollectorNews, Message, Purpose, Reply};
use crate::collector::{self, Client, Done, Request, Snapshot};

const POLL: Duration = Duration::from_millis(500);

/// A replay's clock may run a hundred times as fast.
const REPLAY_POLL: Duration = Duration::from_millis(250);

/// A snapshot of a thousand nodes costs the collector time, so it rests this many times as long as
/// one took.
const REST_FACTOR: u32 = 10;
const LONGEST_REST: Duration = Duration::from_secs(1);

/// How long leaving waits for labels that are still on their way.
const LAST_WAIT: Duration = Duration::from_secs(3);

pub enum Order {
    Ask(Box<Request>, Purpose),
    StartCollector,
    StopCollectorAndQuit,
    /// Ends the thread. The sender is dropped when the orders before it are done.
    Finish(Sender<()>),
}

pub struct Remote {
    pub orders: Sender<Order>,
}

impl Remote {
    pub fn start(folder: &Path, client: Client, messages: Sender<Message>) -> Result<Self> {
        let (orders, received) = mpsc::channel();
        let connection = Connection {
            folder: folder.to_owned(),
            client: Some(client),
        };
        thread::Builder::new()
            .name("remote".into())
            .spawn(move || connection.serve(&received, &messages))?;
        Ok(Self { orders })
    }

    pub fn send(&self, order: Order) {
        // The thread ends early only by a panic, which ends the screen too.
        let _ = self.orders.send(order);
    }

    /// Waits a while for the orders that are still on their way.
    pub fn finish(&self) {
        let (dropped_when_done, done) = mpsc::channel();
        self.send(Order::Finish(dropped_when_done));
        let _ = done.recv_timeout(LAST_WAIT);
    }
}

struct Connection {
    folder: PathBuf,
    client: Option<Client>,
}

impl Connection {
    /// Sends a snapshot after each order, and after each rest without one.
    fn serve(mut self, orders: &Receiver<Order>, messages: &Sender<Message>) {
        let mut rest = Duration::ZERO;
        loop {
            let reply = match orders.recv_timeout(rest) {
                Ok(Order::Ask(request, purpose)) => Some(Reply::Answered {
                    purpose,
                    answer: self.ask(*request),
                }),
                Ok(Order::StartCollector) => Some(Reply::Started(self.start_collector())),
                Ok(Order::StopCollectorAndQuit) => Some(Reply::Answered {
                    purpose: Purpose::Quit,
                    answer: self.stop_collector(),
                }),
                Ok(Order::Finish(_dropped)) => return,
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => return,
            };

            let start = Instant::now();
            let snapshot = self.snapshot();
            rest = (start.elapsed() * REST_FACTOR).clamp(shortest_rest(&snapshot), LONGEST_REST);

            // Orders are still carried out after the screen has stopped listening.
            let news = CollectorNews { snapshot, reply };
            let _ = messages.send(Message::Collector(Box::new(news)));
        }
    }

    /// Attaches again if there is a collector to attach to.
    fn client(&mut self) -> Result<&mut Client> {
        if self.client.is_none() {
            self.client = Client::attach(&self.folder)?;
        }
        self.client
            .as_mut()
            .ok_or_else(|| eyre!("the collector has stopped"))
    }

    fn snapshot(&mut self) -> Result<Snapshot> {
        let snapshot = self.client().and_then(Client::snapshot);
        match &snapshot {
            // The lab may have been moved.
            Ok(snapshot) => self.folder.clone_from(&snapshot.folder),
            Err(_) => self.client = None,
        }
        snapshot
    }

    fn ask(&mut self, request: Request) -> Result<Done> {
        self.client()
            .map_err(|error| eyre!("that was NOT done: {error:#}"))?
            .request(request)
    }

    fn start_collector(&mut self) -> Result<()> {
        self.client = Some(collector::launch(&self.folder)?);
        Ok(())
    }

    fn stop_collector(&mut self) -> Result<Done> {
        if let Some(client) = self.client.take() {
            client.stop(&self.folder)?;
        }
        Ok(Done::Stopped)
    }
}

fn shortest_rest(snapshot: &Result<Snapshot>) -> Duration {
    match snapshot {
        Ok(snapshot) if snapshot.clock == Clock::Replay => REPLAY_POLL,
        _ => POLL,
    }
}
