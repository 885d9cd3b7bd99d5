//! The console in a real terminal: a tmux server of its own, on a socket in a scratch folder of its own.

// Each test file uses its own part of this.
#![allow(dead_code)]

use std::fs;
use std::path::PathBuf;
use std::process::Command;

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
    socket: PathBuf,
    process_file: PathBuf,
    _folder: tempfile::TempDir,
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
        let folder = tempfile::tempdir().unwrap();
        let [socket, process_file] = ["socket", "process"].map(|name| folder.path().join(name));
        let tmux = Self {
            socket,
            process_file,
            _folder: folder,
        };
        let mut command = tmux.command(&[
            "new-session",
            "-d",
            "-x",
            &columns.to_string(),
            "-y",
            &rows.to_string(),
        ]);
        command
            .args(["sh", "-c", SCRIPT, "sh"])
            .arg(&tmux.process_file)
            .args(launcher)
            .arg(TACIT)
            .args(args);
        command
            .current_dir(scratch.path(""))
            .env("TACIT_LAB", scratch.folder())
            .env("TZ", "UTC");
        command
            .env("TMPDIR", scratch.path(""))
            .env_remove("NO_COLOR");
        assert!(
            command
                .status()
                .expect("scripts/test installs tmux")
                .success()
        );
        tmux
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("tmux");
        command
            .args(["-u", "-f", "/dev/null", "-S"])
            .arg(&self.socket)
            .args(args);
        command
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        let output = self.command(args).output().unwrap();
        assert!(
            output.status.success(),
            "tmux {args:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// Keys as tmux names them: `1`, `Enter`, `F4`, `C-c`.
    pub fn press(&self, keys: &[&str]) {
        self.run(&[&["send-keys"], keys].concat());
    }

    pub fn screen(&self) -> String {
        self.run(&["capture-pane", "-p"])
    }

    /// The first screen that shows `text`.
    #[track_caller]
    pub fn wait_to_show(&self, text: &str) -> String {
        wait_for(text, || {
            Some(self.screen()).filter(|screen| screen.contains(text))
        })
    }

    /// The id of the process that draws the screen.
    pub fn process(&self) -> u32 {
        wait_for("the screen's process", || {
            fs::read_to_string(&self.process_file)
                .ok()?
                .trim()
                .parse()
                .ok()
        })
    }

    /// Sends the screen's process a signal, such as `TERM`.
    pub fn signal(&self, name: &str) {
        assert!(self.kill(name), "the screen has ended already");
    }

    fn kill(&self, signal: &str) -> bool {
        let script = format!("kill -s {signal} {}", self.process());
        Command::new("sh")
            .args(["-c", &script])
            .output()
            .unwrap()
            .status
            .success()
    }

    /// An orphan that nobody reaps still takes signals, so this asks for the process's state.
    pub fn is_running(&self) -> bool {
        let state = Command::new("ps")
            .args(["-o", "stat=", "-p", &self.process().to_string()])
            .output()
            .unwrap();
        state.status.success() && !state.stdout.trim_ascii().starts_with(b"Z")
    }

    /// As when its window is closed, or an SSH connection drops.
    pub fn close(&self) {
        self.run(&["kill-server"]);
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        if std::thread::panicking()
            && let Ok(screen) = self.command(&["capture-pane", "-p"]).output()
        {
            eprintln!(
                "The terminal showed:\n{}",
                String::from_utf8_lossy(&screen.stdout)
            );
        }
        // It may be closed already.
        let _ = self.command(&["kill-server"]).output();
    }
}
