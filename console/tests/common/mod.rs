//! The real `tacit` binary on a lab in a scratch folder.

// Each test file uses its own part of this.
#![allow(dead_code)]

pub mod broker;
pub mod walk;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use tacit::collector::{Client, Snapshot};
use tacit_lab::Lab;
use tacit_recording::Recording;
use tacit_recording::time::LabTime;
use tempfile::TempDir;

pub const TACIT: &str = env!("CARGO_BIN_EXE_tacit");

/// Far more than anything takes, so that a loaded machine fails no test.
const DEADLINE: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(15);

/// The folder of public recordings. A test that calls this is marked `#[ignore]`.
pub fn public_data() -> PathBuf {
    let folder = std::env::var_os("TACIT_DATA");
    PathBuf::from(folder.expect("TACIT_DATA names the folder of public recordings"))
}

/// The arguments in a command line that needs no quotes.
pub fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

/// Calls `look` until it finds something.
#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < DEADLINE, "gave up waiting for {what}");
        std::thread::sleep(POLL);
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
            let printed = self.printed();
            if printed.contains(text) {
                return Some(());
            }
            assert!(!has_ended, "it ended before `{text}`:\n{printed}");
            None
        });
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

/// How a command ended.
struct Outcome {
    is_success: bool,
    stdout: String,
    stderr: String,
}

/// Commands run in a scratch folder, on the lab inside it. A collector that is left is stopped.
pub struct Scratch {
    root: TempDir,
    processes_started: AtomicUsize,
}

impl Scratch {
    pub fn new() -> Self {
        Self {
            root: tempfile::tempdir().unwrap(),
            processes_started: AtomicUsize::new(0),
        }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.path().join(name)
    }

    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn write(&self, name: impl AsRef<Path>, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// The lab's folder.
    pub fn folder(&self) -> PathBuf {
        self.path("lab")
    }

    pub fn lab(&self) -> Lab {
        Lab::open(&self.folder()).unwrap()
    }

    /// All the samples and labels that the lab has on the disk.
    pub fn recording(&self) -> Recording {
        self.lab().recording(LabTime::ALWAYS).unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(TACIT);
        command
            .args(args)
            .current_dir(self.root.path())
            .env("TACIT_LAB", self.folder())
            .env("TZ", "UTC")
            .stdin(Stdio::null());
        command
    }

    #[track_caller]
    fn outcome(&self, args: &[&str]) -> Outcome {
        let output = self.command(args).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(!stderr.contains("panicked"), "{stderr}");
        Outcome {
            is_success: output.status.success(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr,
        }
    }

    #[track_caller]
    fn success(&self, args: &[&str]) -> Outcome {
        let outcome = self.outcome(args);
        let Outcome { stdout, stderr, .. } = &outcome;
        assert!(outcome.is_success, "{args:?} failed:\n{stdout}{stderr}");
        outcome
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        self.success(args).stdout
    }

    /// The standard error of a command that must succeed.
    #[track_caller]
    pub fn notes(&self, args: &[&str]) -> String {
        self.success(args).stderr
    }

    /// What a command prints with `--json`.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> serde_json::Value {
        let printed = self.run(&[args, &["--json"]].concat());
        serde_json::from_str(&printed).unwrap()
    }

    /// The class of each stretch that `tacit label` lists.
    pub fn labelled_classes(&self) -> Vec<String> {
        let listed = self.json(&["label"]);
        let stretches = listed.as_array().unwrap().iter();
        stretches
            .map(|stretch| stretch["class"].as_str().unwrap().to_owned())
            .collect()
    }

    /// The standard error of a command that must fail.
    #[track_caller]
    pub fn error(&self, args: &[&str]) -> String {
        let outcome = self.outcome(args);
        let Outcome { stdout, stderr, .. } = &outcome;
        assert!(!outcome.is_success, "{args:?} succeeded:\n{stdout}{stderr}");
        outcome.stderr
    }

    pub fn spawn(&self, args: &[&str]) -> Process {
        self.spawn_command(self.command(args))
    }

    pub fn spawn_command(&self, mut command: Command) -> Process {
        let number = self.processes_started.fetch_add(1, Ordering::Relaxed);
        let log = self.path(format!("process-{number}.log"));
        let file = File::create(&log).unwrap();
        command.stdout(file.try_clone().unwrap()).stderr(file);
        Process {
            child: command.spawn().unwrap(),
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
        let client = Client::attach(&self.folder()).unwrap();
        client.expect("a collector runs")
    }

    /// The running collector's state.
    #[track_caller]
    pub fn snapshot(&self) -> Snapshot {
        self.client().snapshot().unwrap()
    }

    /// The first snapshot that `is_ready`.
    #[track_caller]
    pub fn wait_until(&self, what: &str, is_ready: impl Fn(&Snapshot) -> bool) -> Snapshot {
        let mut client = self.client();
        let start = Instant::now();
        loop {
            let snapshot = client.snapshot().unwrap();
            if is_ready(&snapshot) {
                return snapshot;
            }
            assert!(
                start.elapsed() < DEADLINE,
                "gave up waiting for {what}:\n{}",
                self.run(&["status"])
            );
            std::thread::sleep(POLL);
        }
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
