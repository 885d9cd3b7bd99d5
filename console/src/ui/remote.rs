//! The thread that talks to the collector. Requests are made in the order that they were given.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, eyre};
use tacit_lab::Clock;

use super::Message;
use super::app::App;
use crate::collector::{self, Client, Request};

const POLL: Duration = Duration::from_millis(500);

/// A replay's clock may run a hundred times as fast.
const REPLAY_POLL: Duration = Duration::from_millis(250);

/// A snapshot of a thousand nodes costs the collector time, so it rests this many times as long as one took.
const REST_FACTOR: u32 = 10;
const LONGEST_REST: Duration = Duration::from_secs(1);

/// How long leaving waits for labels that are still on their way.
const LAST_WAIT: Duration = Duration::from_secs(3);

/// Gets the collector's sentence, once the screen has a snapshot from after it.
pub type Then = Box<dyn FnOnce(&mut App, Result<String>) + Send>;

pub enum Order {
    Ask(Request, Then),
    Start(Then),
    Stop(Then),
    /// Its sender is dropped when the orders before it are done.
    Finish(Sender<()>),
}

pub struct Remote(pub Sender<Order>);

impl Remote {
    pub fn start(folder: &Path, client: Client, messages: Sender<Message>) -> Result<Self> {
        let (remote, orders) = mpsc::channel();
        let line = Line {
            folder: folder.to_owned(),
            client: Some(client),
            messages,
        };
        thread::Builder::new()
            .name("remote".into())
            .spawn(move || line.serve(&orders))?;
        Ok(Self(remote))
    }

    pub fn order(&self, order: Order) {
        // The thread ends early only by a panic, which ends the screen too.
        let _ = self.0.send(order);
    }

    pub fn finish(&self) {
        let (done, is_done) = mpsc::channel();
        self.order(Order::Finish(done));
        let _ = is_done.recv_timeout(LAST_WAIT);
    }
}

struct Line {
    folder: PathBuf,
    client: Option<Client>,
    messages: Sender<Message>,
}

impl Line {
    fn serve(mut self, orders: &Receiver<Order>) {
        let mut rest = Duration::ZERO;
        loop {
            let reply = match orders.recv_timeout(rest) {
                Ok(Order::Ask(request, then)) => Some((self.ask(request), then)),
                Ok(Order::Start(then)) => Some((self.launch(), then)),
                Ok(Order::Stop(then)) => Some((self.stop(), then)),
                Ok(Order::Finish(done)) => return drop(done),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            let start = Instant::now();
            let snapshot = self.client().and_then(Client::snapshot);
            if snapshot.is_err() {
                self.client = None;
            }
            let is_replay = snapshot
                .as_ref()
                .is_ok_and(|snapshot| snapshot.clock == Clock::Replay);
            rest = (start.elapsed() * REST_FACTOR)
                .clamp(if is_replay { REPLAY_POLL } else { POLL }, LONGEST_REST);
            let _ = self.messages.send(Message::Update(Box::new(|app| {
                app.see(snapshot);
                reply
                    .into_iter()
                    .for_each(|(sentence, then)| then(app, sentence));
            })));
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

    fn ask(&mut self, request: Request) -> Result<String> {
        self.client()
            .map_err(|error| eyre!("that was NOT done: {error:#}"))?
            .request(request)
            .map(|done| done.to_string())
    }

    fn launch(&mut self) -> Result<String> {
        self.client = Some(collector::launch(&self.folder)?);
        Ok(
            "Collecting again. Nobody knows what happened meanwhile, so give each zone its label."
                .to_owned(),
        )
    }

    fn stop(&mut self) -> Result<String> {
        self.client
            .take()
            .map_or(Ok(()), |client| client.stop(&self.folder))?;
        Ok("Stopped.".to_owned())
    }
}
