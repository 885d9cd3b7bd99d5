//! Follows a walk of the manual: runs each `$ ` line of its `console` blocks, and compares what
//! that prints with the lines below it. There, `...` stands for any lines, or for a line's end.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use tempfile::TempDir;

const ANYTHING: &str = "...";

/// A reader takes a moment between commands, so this one is run until it shows what the page does.
const LOOKS_AGAIN: &str = "tacit status";
/// Far more than anything takes, so that a loaded machine fails no test.
const DEADLINE: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq)]
pub enum Figures {
    Exact,
    /// They depend on timing, so any word with a digit matches any other.
    Live,
}

struct Step {
    command: String,
    printed: Vec<String>,
}

pub struct Walk {
    steps: VecDeque<Step>,
    figures: Figures,
    folder: TempDir,
    programs: PathBuf,
    in_background: Vec<Child>,
}

impl Walk {
    /// Starts in a folder that has only the walks' log. `own_words` are what a reader would type
    /// otherwise than the page, such as a port.
    pub fn start(page: &Path, tacit: &Path, figures: Figures, own_words: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let log = "office.csv";
        fs::copy(page.with_file_name(log), folder.path().join(log)).unwrap();

        let mut text = fs::read_to_string(page).unwrap().replace("\\\n", "");
        for (written, own) in own_words {
            text = text.replace(written, own);
        }
        Self {
            steps: steps_in(&text),
            figures,
            folder,
            programs: tacit.parent().unwrap().to_owned(),
            in_background: Vec::new(),
        }
    }

    /// Runs the steps before the next whose command starts with `text`.
    pub fn go_up_to(&mut self, text: &str) {
        let is_there = |step: &Step| step.command.starts_with(text);
        let count = self.steps.iter().position(is_there).expect(text);
        self.take_steps(count);
    }

    pub fn finish(mut self) {
        assert!(!self.steps.is_empty(), "no step is left");
        self.take_steps(self.steps.len());
    }

    /// What a command prints on either stream. It must succeed.
    pub fn run(&self, command: &str) -> String {
        let output = self.shell(&format!("{command} 2>&1")).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success(), "`{command}` failed:\n{printed}");
        printed
    }

    fn take_steps(&mut self, count: usize) {
        for step in Vec::from_iter(self.steps.drain(..count)) {
            match step.command.strip_suffix('&') {
                Some(command) => {
                    let child = self.shell(command).spawn().unwrap();
                    self.in_background.push(child);
                }
                None => self.check(&step),
            }
        }
    }

    fn check(&self, step: &Step) {
        let start = Instant::now();
        loop {
            let printed = self.run(&step.command);
            if self.agree(&step.printed, &Vec::from_iter(printed.lines())) {
                return;
            }
            assert!(
                step.command == LOOKS_AGAIN && start.elapsed() < DEADLINE,
                "`{}` printed:\n{printed}\nThe manual has:\n{}",
                step.command,
                step.printed.join("\n")
            );
            thread::sleep(POLL);
        }
    }

    fn agree(&self, expected: &[String], printed: &[&str]) -> bool {
        match (expected, printed) {
            ([], _) => printed.is_empty(),
            ([first, rest @ ..], _) if first == ANYTHING => {
                (0..=printed.len()).any(|skipped| self.agree(rest, &printed[skipped..]))
            }
            ([first, rest @ ..], [line, others @ ..]) => {
                self.lines_agree(first, line) && self.agree(rest, others)
            }
            (_, []) => false,
        }
    }

    fn lines_agree(&self, expected: &str, printed: &str) -> bool {
        let printed = self.words(printed);
        match expected.strip_suffix(ANYTHING) {
            Some(start) => printed.starts_with(&self.words(start)),
            None => printed == self.words(expected),
        }
    }

    fn words<'a>(&self, line: &'a str) -> Vec<&'a str> {
        let varies = |word: &str| self.figures == Figures::Live && word.contains(char::is_numeric);
        let words = line.split_whitespace();
        Vec::from_iter(words.map(|word| if varies(word) { "#" } else { word }))
    }

    fn shell(&self, command: &str) -> Command {
        let search_path = format!("{}:{}", self.programs.display(), env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!("exec {command}")])
            .current_dir(self.folder.path())
            .env("PATH", search_path)
            .env("TZ", "UTC")
            .env_remove("TACIT_LAB")
            .stdin(Stdio::null());
        shell
    }
}

impl Drop for Walk {
    fn drop(&mut self) {
        // These fail if all has ended already.
        let _ = self.shell("tacit stop").output();
        for child in &mut self.in_background {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

fn steps_in(page: &str) -> VecDeque<Step> {
    let mut steps = VecDeque::new();
    for block in page.split("```console\n").skip(1) {
        for line in block.lines().take_while(|&line| line != "```") {
            match line.strip_prefix("$ ") {
                Some(command) => steps.push_back(Step {
                    command: command.to_owned(),
                    printed: Vec::new(),
                }),
                None => steps.back_mut().unwrap().printed.push(line.to_owned()),
            }
        }
    }
    steps
}
