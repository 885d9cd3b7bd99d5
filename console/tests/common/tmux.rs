//! The console in a real terminal: a tmux server of its own, on a socket in a folder of its own.

// Each test file uses its own part of this.
#![allow(dead_code)]

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::common::{Scratch, TACIT, wait_for};

/// Runs its arguments in a process whose id it notes, and then says how they left the terminal.
const SCRIPT: &str = r#"
before=$(stty -g)
sh -c 'echo $$ > "$0"; exec "$@"' "$@"
status=$?
[ "$(stty -g)" = "$before" ] && modes=restored || modes=changed
echo "ended with $status, modes $modes"
exec cat
"#;

pub struct Tmux {
    folder: TempDir,
}

impl Tmux {
    /// Runs `tacit ARGS` on the scratch folder's lab, in a terminal of so many columns and rows.
    pub fn start(scratch: &Scratch, size: (u16, u16), args: &[&str]) -> Self {
        Self::start_under(scratch, size, &[], args)
    }

    /// The same, behind a `launcher` such as `env NO_COLOR=1`.
    pub fn start_under(
        scratch: &Scratch,
        (columns, rows): (u16, u16),
        launcher: &[&str],
        args: &[&str],
    ) -> Self {
        let tmux = Self {
            folder: tempfile::tempdir().unwrap(),
        };
        let status = tmux
            .command(&["new-session", "-d"])
            .args(["-x", &columns.to_string()])
            .args(["-y", &rows.to_string()])
            .args(["sh", "-c", SCRIPT, "sh"])
            .arg(tmux.process_file())
            .args(launcher)
            .arg(TACIT)
            .args(args)
            .current_dir(scratch.path(""))
            .env("TACIT_LAB", scratch.folder())
            .env("TZ", "UTC")
            .env("TMPDIR", scratch.path(""))
            .env_remove("NO_COLOR")
            .status()
            .expect("scripts/test installs tmux");
        assert!(status.success());
        tmux
    }

    fn process_file(&self) -> PathBuf {
        self.folder.path().join("process")
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("tmux");
        command
            .args(["-u", "-f", "/dev/null", "-S"])
            .arg(self.folder.path().join("socket"))
            .args(args);
        command
    }

    /// Gives what tmux printed.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        let output = self.command(args).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "tmux {args:?}: {errors}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// One of tmux's variables, such as `cursor_flag`.
    pub fn variable(&self, name: &str) -> String {
        let value = self.run(&["display", "-p", &format!("#{{{name}}}")]);
        value.trim().to_owned()
    }

    /// Keys as tmux names them: `1`, `Enter`, `F4`, `C-c`.
    pub fn press(&self, keys: &[&str]) {
        self.run(&[&["send-keys"], keys].concat());
    }

    /// Marked as pasted, if the program has asked for that.
    pub fn paste(&self, text: &str) {
        self.run(&["set-buffer", text, ";", "paste-buffer", "-p"]);
    }

    /// Writes to the terminal, as another program on it might.
    pub fn print(&self, text: &str) {
        let device = self.variable("pane_tty");
        let mut terminal = OpenOptions::new().write(true).open(device).unwrap();
        terminal.write_all(text.as_bytes()).unwrap();
    }

    pub fn screen(&self) -> String {
        self.run(&["capture-pane", "-p"])
    }

    /// With the escape sequences of its colours and styles.
    pub fn styled_screen(&self) -> String {
        self.run(&["capture-pane", "-e", "-p"])
    }

    /// The first screen that shows `text`.
    #[track_caller]
    pub fn wait_to_show(&self, text: &str) -> String {
        self.wait_until(text, |screen| screen.contains(text))
    }

    /// The first screen that passes `is_ready`.
    #[track_caller]
    pub fn wait_until(&self, what: &str, is_ready: impl Fn(&str) -> bool) -> String {
        wait_for(what, || {
            Some(self.screen()).filter(|screen| is_ready(screen))
        })
    }

    /// The id of the process that draws the screen.
    pub fn process(&self) -> u32 {
        wait_for("the screen's process", || {
            let noted = fs::read_to_string(self.process_file()).ok()?;
            noted.trim().parse().ok()
        })
    }

    /// Sends the screen's process a signal, such as `TERM`.
    pub fn signal(&self, name: &str) {
        let script = format!("kill -s {name} {}", self.process());
        let output = Command::new("sh").args(["-c", &script]).output().unwrap();
        assert!(output.status.success(), "the screen has ended already");
    }

    /// An orphan that nobody reaps still takes signals, so this asks for the process's state.
    pub fn is_running(&self) -> bool {
        let state = Command::new("ps")
            .args(["-o", "stat=", "-p", &self.process().to_string()])
            .output()
            .unwrap();
        let is_zombie = state.stdout.trim_ascii().starts_with(b"Z");
        state.status.success() && !is_zombie
    }

    /// As when its window is closed, or an SSH connection drops.
    pub fn close(&self) {
        self.run(&["kill-server"]);
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        if std::thread::panicking()
            && let Ok(capture) = self.command(&["capture-pane", "-p"]).output()
        {
            let screen = String::from_utf8_lossy(&capture.stdout);
            eprintln!("The terminal showed:\n{screen}");
        }
        // It may be closed already.
        let _ = self.command(&["kill-server"]).output();
    }
}
