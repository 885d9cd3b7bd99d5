//! How commands print. Results go to standard output, and all else to standard error.

/// Like `println!`, but text from files and nodes cannot act on the terminal, and a closed pipe
/// is no panic.
macro_rules! print_line {
    () => { print_line!("") };
    ($($format:tt)+) => {
        $crate::cli::output::write_line(std::io::stdout(), &format!($($format)+))
    };
}

/// Like `print_line!`, on standard error.
macro_rules! eprint_line {
    ($($format:tt)+) => {
        $crate::cli::output::write_line(std::io::stderr(), &format!($($format)+))
    };
}

mod file;
mod progress;
pub mod table;

use std::io::{self, IsTerminal, Write};

use color_eyre::eyre::{Result, ensure};
pub use file::{check_replaceable, write_file};
pub use progress::with_progress_bar;
use serde::Serialize;
use serde_json::json;
use tacit_lab::names::printable;

use crate::collector::Done;

/// Text for people, or JSON for scripts.
#[derive(Clone, Copy, clap::Args)]
pub struct Format {
    #[arg(long, global = true)]
    pub json: bool,
}

impl Format {
    /// Prints what the collector said that it did.
    pub fn print_done(self, done: &Done) -> Result<()> {
        if self.json {
            return print_json(&json!({ "done": done.to_string() }));
        }
        print_line!("{done}");
        Ok(())
    }
}

pub fn write_line(mut stream: impl Write, text: &str) {
    // The command carries on if nobody reads it any more.
    let _ = writeln!(stream, "{}", printable(text));
}

pub fn print_bytes(bytes: &[u8]) -> Result<()> {
    print_with(|out| out.write_all(bytes))
}

/// A reader that has had enough, as `head` does, is no error.
pub fn print_with<T: Default>(fill: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Result<T> {
    match fill(&mut io::stdout().lock()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(T::default()),
        written => Ok(written?),
    }
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value)? + "\n";
    print_bytes(text.as_bytes())
}

/// Without a terminal, the error suggests the command `alternative`.
pub fn require_terminal(alternative: &str) -> Result<()> {
    ensure!(
        io::stdout().is_terminal(),
        "the console needs a terminal. Without one, use `{alternative}`"
    );
    Ok(())
}
