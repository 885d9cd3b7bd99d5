//! The real `tacit` binary on a lab in a scratch folder.

// Each test file uses its own part of this.
#![allow(dead_code)]

pub mod broker;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use tacit::collector::{Client, Snapshot};
use tacit_lab::Lab;
use tempfile::TempDir;

pub const TACIT: &str = env!("CARGO_BIN_EXE_tacit");

/// Far more than anything takes, so that a loaded machine fails no test.
const DEADLINE: Duration = Duration::from_secs(120);

/// The folder of public recordings, or `None` after saying that the test is skipped.
pub fn public_data() -> Option<PathBuf> {
    let folder = std::env::var_os("TACIT_DATA").map(PathBuf::from);
    if folder.is_none() {
        // Straight to the stream, which the test harness does not capture.
        let name = std::thread::current().name().unwrap_or_default().to_owned();
        std::io::Write::write_all(
            &mut std::io::stderr(),
            format!("skipped {name}: TACIT_DATA is not set\n").as_bytes(),
        )
        .unwrap();
    }
    folder
}

#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < DEADLINE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(15));
    }
}

/// A process that is killed when this is dropped.
pub struct Process {
    pub child: Child,
    log: PathBuf,
}

impl Process {
    /// All that it has printed, on either stream.
    pub fn printed(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    #[track_caller]
    pub fn wait_to_print(&mut self, text: &str) {
        wait_for(text, || {
            let has_ended = self.child.try_wait().unwrap().is_some();
            let has_printed = self.printed().contains(text);
            assert!(
                has_printed || !has_ended,
                "it ended before `{text}`:\n{}",
                self.printed()
            );
            has_printed.then_some(())
        });
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

/// Commands run in a scratch folder, on the lab inside it. A collector that is left is stopped.
pub struct Scratch {
    root: TempDir,
    processes: AtomicUsize,
}

impl Scratch {
    pub fn new() -> Self {
        Self {
            root: tempfile::tempdir().unwrap(),
            processes: AtomicUsize::new(0),
        }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn folder(&self) -> PathBuf {
        self.path("lab")
    }

    pub fn lab(&self) -> Lab {
        Lab::open(&self.folder()).unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(TACIT);
        command
            .args(args)
            .current_dir(self.root.path())
            .env("TACIT_LAB", self.folder())
            .env("TZ", "UTC");
        command.stdin(Stdio::null());
        command
    }

    #[track_caller]
    fn outcome(&self, args: &[&str], should_succeed: bool) -> [String; 2] {
        let Output {
            status,
            stdout,
            stderr,
        } = self.command(args).output().unwrap();
        let printed = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(
            status.success(),
            should_succeed,
            "tacit {args:?}:\n{}",
            printed.concat()
        );
        assert!(!printed[1].contains("panicked"), "{}", printed[1]);
        printed
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        let [output, _] = self.outcome(args, true);
        output
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> serde_json::Value {
        serde_json::from_str(&self.run(&[args, &["--json"]].concat())).unwrap()
    }

    /// The error of a command that must fail.
    #[track_caller]
    pub fn error(&self, args: &[&str]) -> String {
        let [_, error] = self.outcome(args, false);
        error
    }

    pub fn spawn(&self, args: &[&str]) -> Process {
        self.spawn_command(self.command(args))
    }

    pub fn spawn_command(&self, mut command: Command) -> Process {
        let log = self.path(format!(
            "process-{}.log",
            self.processes.fetch_add(1, Ordering::Relaxed)
        ));
        let file = File::create(&log).unwrap();
        Process {
            child: command
                .stdout(file.try_clone().unwrap())
                .stderr(file)
                .spawn()
                .unwrap(),
            log,
        }
    }

    /// Starts `tacit run --headless` with these links, and waits until it can be attached to.
    #[track_caller]
    pub fn collect(&self, links: &[&str]) -> Process {
        let mut collector = self.spawn(&[&["run", "--headless"], links].concat());
        collector.wait_to_print("Collecting");
        collector
    }

    /// Starts `tacit sim` on a pseudo-terminal called `port`.
    #[track_caller]
    pub fn sim(&self, port: &str, args: &[&str]) -> Process {
        let mut sim = self.spawn(&[&["sim", "--port", port], args].concat());
        sim.wait_to_print("tacit run");
        sim
    }

    #[track_caller]
    pub fn client(&self) -> Client {
        Client::attach(&self.folder())
            .unwrap()
            .expect("a collector runs")
    }

    /// The first snapshot that `is_ready`.
    #[track_caller]
    pub fn wait_until(&self, what: &str, is_ready: impl Fn(&Snapshot) -> bool) -> Snapshot {
        let (mut client, start) = (self.client(), Instant::now());
        wait_for(what, || {
            let snapshot = client.snapshot().unwrap();
            assert!(
                start.elapsed() < DEADLINE,
                "gave up waiting for {what}:\n{}",
                self.run(&["status"])
            );
            is_ready(&snapshot).then_some(snapshot)
        })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Ok(Some(client)) = Client::attach(&self.folder()) {
            // A test that failed has said why already.
            let _ = client.stop(&self.folder());
        }
    }
}
