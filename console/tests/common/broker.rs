//! A real Mosquitto on a free loopback port.

use std::fs::{self, File};
use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use rumqttc::Publish;
use tacit_link::IfDown;
use tacit_link::mqtt::{Broker, Connection, ConnectionEvent};
use tempfile::TempDir;

use super::{DEADLINE, wait_for};

const HOST: &str = "127.0.0.1";

/// More messages than any test leaves unread.
const SUBSCRIBER_QUEUE: usize = 100_000;

pub struct Mosquitto {
    folder: TempDir,
    pub port: u16,
    child: Option<Child>,
}

#[derive(PartialEq)]
enum Launch {
    Listening,
    PortInUse,
}

impl Mosquitto {
    /// Open to anyone.
    pub fn start() -> Self {
        Self::start_with(|_| "allow_anonymous true".to_owned())
    }

    /// `settings` gives the lines of the configuration, and may make files for it.
    pub fn start_with(settings: impl FnOnce(&Self) -> String) -> Self {
        let mut broker = Self {
            folder: tempfile::tempdir().unwrap(),
            port: 0,
            child: None,
        };
        let settings = settings(&broker);

        // Another test may take the port first.
        wait_for("Mosquitto to start", || {
            broker.configure(free_port(), &settings);
            (broker.launch() == Launch::Listening).then_some(())
        });
        broker
    }

    fn configure(&mut self, port: u16, settings: &str) {
        // Run as root, it would otherwise become a user who cannot read its folder.
        let config = format!("user root\nlistener {port} {HOST}\n{settings}\n");
        fs::write(self.path("mosquitto.conf"), config).unwrap();
        self.port = port;
    }

    fn launch(&mut self) -> Launch {
        // Debian keeps it off an ordinary user's path.
        let search_path = std::env::var("PATH").unwrap() + ":/usr/sbin";
        let log_path = self.path("log");
        let child = Command::new("mosquitto")
            .env("PATH", search_path)
            .args(["-c", "mosquitto.conf"])
            .current_dir(self.folder.path())
            .stderr(File::create(&log_path).unwrap())
            .spawn()
            .expect("scripts/test installs Mosquitto");
        let child = self.child.insert(child);

        wait_for("Mosquitto to listen", || {
            let has_ended = child.try_wait().unwrap().is_some();
            let log = fs::read_to_string(&log_path).unwrap();
            if has_ended {
                assert!(log.contains("in use"), "{log}");
                return Some(Launch::PortInUse);
            }
            let listens = log.contains("running") && TcpStream::connect((HOST, self.port)).is_ok();
            listens.then_some(Launch::Listening)
        })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn url(&self) -> String {
        format!("mqtt://{HOST}:{}", self.port)
    }

    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }

    pub fn restart(&mut self) {
        self.kill();
        wait_for("the port to be free", || {
            (self.launch() == Launch::Listening).then_some(())
        });
    }

    /// Runs `mosquitto_pub` on `input`. `options` has `-s` for one message, or `-l` for one a line.
    pub fn publish_with(&self, topic: &str, options: &[&str], input: &[u8]) {
        let mut child = Command::new("mosquitto_pub")
            .args(["-h", HOST])
            .args(["-p", &self.port.to_string()])
            .args(["-q", "1"])
            .args(["-t", topic])
            .args(options)
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        assert!(child.wait().unwrap().success());
    }

    pub fn publish(&self, topic: &str, payload: impl AsRef<[u8]>) {
        self.publish_with(topic, &["-s"], payload.as_ref());
    }

    pub fn publish_retained(&self, topic: &str, payload: impl AsRef<[u8]>) {
        self.publish_with(topic, &["-s", "-r"], payload.as_ref());
    }

    /// Returns once it is subscribed.
    pub fn listen(&self, filter: &str) -> Subscriber {
        let (sender, events) = mpsc::sync_channel(SUBSCRIBER_QUEUE);
        let broker = Broker::anonymous(self.url().parse().unwrap());
        let filters = [filter.to_owned()];
        let connection = Connection::open(broker, &filters, IfDown::Fail, sender).unwrap();

        while !matches!(events.recv_timeout(DEADLINE).unwrap(), ConnectionEvent::Up) {}
        Subscriber { connection, events }
    }
}

impl Drop for Mosquitto {
    fn drop(&mut self) {
        self.kill();
    }
}

fn free_port() -> u16 {
    let listener = TcpListener::bind((HOST, 0)).unwrap();
    listener.local_addr().unwrap().port()
}

/// Someone else on the broker.
pub struct Subscriber {
    connection: Connection,
    events: Receiver<ConnectionEvent>,
}

impl Subscriber {
    /// What has come since the last call.
    pub fn messages(&self) -> impl Iterator<Item = Publish> {
        self.events.try_iter().filter_map(|event| match event {
            ConnectionEvent::Message(message) => Some(message),
            _ => None,
        })
    }

    #[track_caller]
    pub fn wait_for(&self, what: &str, is_wanted: impl Fn(&Publish) -> bool) -> Publish {
        wait_for(what, || self.messages().find(&is_wanted))
    }

    pub fn publish(&self, topic: &str, payload: &[u8]) {
        self.connection.outbox().publish(topic, payload);
    }

    /// Publishes messages again, each on its own topic.
    pub fn replay(&self, messages: &[Publish]) {
        for message in messages {
            self.publish(&message.topic, &message.payload);
        }
    }
}
