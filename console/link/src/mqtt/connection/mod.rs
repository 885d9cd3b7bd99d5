//! A connection to a broker that mends itself, on a thread of its own.
//!
//! rumqttc reads and writes the packets. Its event loop is not used: that ends the connection at
//! every oversized message, for ever if one is retained. All is sent at QoS 0, since a broker's
//! acknowledgement says nothing of the console's disk, and ours go from end to end.

mod outbox;
mod task;

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

pub use outbox::Outbox;
use rumqttc::{LastWill, Publish};
use task::Task;

use super::broker::{Broker, new_runtime};
use super::error::BrokerError;
use super::filter;
use crate::IfDown;

/// Sensors send a few hundred bytes.
pub const MAX_MESSAGE: usize = 64 * 1_024;

const CLOSE_TIMEOUT: Duration = Duration::from_secs(10);
const KEEP_ALIVE: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub enum ConnectionEvent {
    /// Connected and subscribed.
    Up,
    /// With the cause and the next step.
    Down(String),
    Message(Publish),
    /// A message of this many bytes was passed over.
    Oversized(usize),
    /// All that has arrived so far has been handled. It also comes once a second.
    Idle,
}

/// It runs on the connection's thread, and holds the broker back for as long as it blocks.
pub trait ConnectionHandler: Send + 'static {
    /// Called before each attempt to connect.
    fn will(&mut self) -> Option<LastWill> {
        None
    }

    fn handle(&mut self, event: ConnectionEvent, outbox: &Outbox);
}

impl ConnectionHandler for mpsc::SyncSender<ConnectionEvent> {
    fn handle(&mut self, event: ConnectionEvent, _outbox: &Outbox) {
        // The receiver may have finished.
        let _ = self.send(event);
    }
}

/// Dropping it ends the connection, once what was published has been written.
pub struct Connection {
    outbox: Arc<Outbox>,
    /// Carries the outcome of the first attempt if that is awaited, and disconnects when the thread
    /// ends.
    from_thread: mpsc::Receiver<Result<(), BrokerError>>,
}

impl Connection {
    /// Subscribes to `filters`, and again after every reconnection.
    pub fn open(
        broker: Broker,
        filters: &[String],
        if_down: IfDown,
        handler: impl ConnectionHandler,
    ) -> Result<Self, BrokerError> {
        for wanted in filters {
            filter::check(wanted)?;
        }
        let outbox = Arc::new(Outbox::default());
        let task = Task::new(
            broker,
            filter::widest(filters),
            handler,
            Arc::clone(&outbox),
        )?;

        let (first_attempt, from_thread) = mpsc::channel();
        let runtime = new_runtime()?;
        thread::Builder::new()
            .name("mqtt".into())
            .spawn(move || runtime.block_on(task.run(if_down, first_attempt)))?;

        if if_down == IfDown::Fail {
            from_thread.recv()??;
        }
        Ok(Self {
            outbox,
            from_thread,
        })
    }

    /// Whether the broker can be reached, and takes the login.
    pub fn try_login(broker: &Broker) -> Result<(), BrokerError> {
        let (ignore_events, _) = mpsc::sync_channel(0);
        Self::open(broker.clone(), &[], IfDown::Fail, ignore_events)?.close();
        Ok(())
    }

    pub fn outbox(&self) -> &Outbox {
        &self.outbox
    }

    /// Ends the connection, and waits until the broker has all that was published.
    pub fn close(self) {
        self.outbox.close();
        let _ = self.from_thread.recv_timeout(CLOSE_TIMEOUT);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.outbox.close();
    }
}
