//! A real Mosquitto on a free loopback port.

use std::fs::{self, File};
use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use tacit_link::IfDown;
use tacit_link::mqtt::{Broker, Connection, Heard};
use tempfile::TempDir;

use super::{DEADLINE, wait_for};

pub struct Mosquitto {
    folder: TempDir,
    pub port: u16,
    child: Option<Child>,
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
            broker.port = TcpListener::bind("127.0.0.1:0")
                .unwrap()
                .local_addr()
                .unwrap()
                .port();
            // Run as root, it would otherwise become a user who cannot read its folder.
            let config = format!(
                "user root\nlistener {} 127.0.0.1\n{settings}\n",
                broker.port
            );
            fs::write(broker.path("mosquitto.conf"), config).unwrap();
            broker.launch()
        });
        broker
    }

    fn launch(&mut self) -> Option<()> {
        // Debian keeps it off an ordinary user's path.
        let path = std::env::var("PATH").unwrap() + ":/usr/sbin";
        let mut command = Command::new("mosquitto");
        command
            .env("PATH", path)
            .args(["-c", "mosquitto.conf"])
            .current_dir(self.folder.path());
        let log = self.path("log");
        let child = command
            .stderr(File::create(&log).unwrap())
            .spawn()
            .expect("scripts/test installs Mosquitto");
        let child = self.child.insert(child);
        wait_for("Mosquitto to listen", || {
            let has_ended = child.try_wait().unwrap().is_some();
            let log = fs::read_to_string(&log).unwrap();
            assert!(!has_ended || log.contains("in use"), "{log}");
            let listens =
                log.contains("running") && TcpStream::connect(("127.0.0.1", self.port)).is_ok();
            (has_ended || listens).then_some(listens.then_some(()))
        })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn url(&self) -> String {
        format!("mqtt://127.0.0.1:{}", self.port)
    }

    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }

    pub fn restart(&mut self) {
        self.kill();
        wait_for("the port to be free", || self.launch());
    }

    /// Runs `mosquitto_pub` on `input`. `options` has `-s` for one message, or `-l` for one a line.
    pub fn publish_with(&self, topic: &str, options: &[&str], input: &[u8]) {
        let mut command = Command::new("mosquitto_pub");
        command
            .args([
                "-h",
                "127.0.0.1",
                "-p",
                &self.port.to_string(),
                "-q",
                "1",
                "-t",
                topic,
            ])
            .args(options);
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        assert!(child.wait().unwrap().success());
    }

    pub fn publish(&self, topic: &str, payload: impl AsRef<[u8]>) {
        self.publish_with(topic, &["-s"], payload.as_ref());
    }

    /// Returns once it is subscribed.
    pub fn listen(&self, filter: &str) -> Eavesdropper {
        let (sender, heard) = mpsc::sync_channel(100_000);
        let broker = Broker::anonymous(self.url().parse().unwrap());
        let connection =
            Connection::open(broker, &[filter.to_owned()], IfDown::Fail, sender).unwrap();
        while !matches!(heard.recv_timeout(DEADLINE).unwrap(), Heard::Up) {}
        Eavesdropper { connection, heard }
    }
}

impl Drop for Mosquitto {
    fn drop(&mut self) {
        self.kill();
    }
}

pub struct Eavesdropper {
    pub connection: Connection,
    heard: Receiver<Heard>,
}

impl Eavesdropper {
    /// What has come since the last call.
    pub fn messages(&self) -> impl Iterator<Item = rumqttc::Publish> {
        self.heard.try_iter().filter_map(|heard| {
            if let Heard::Message(message) = heard {
                Some(message)
            } else {
                None
            }
        })
    }

    #[track_caller]
    pub fn wait_for(
        &self,
        what: &str,
        is_it: impl Fn(&rumqttc::Publish) -> bool,
    ) -> rumqttc::Publish {
        wait_for(what, || self.messages().find(&is_it))
    }
}
