//! The screens.
//!
//! One thread takes keys and draws the [`app::App`], and it never waits for anything else. The collector is
//! reached through [`remote`], and files are read and models trained through [`jobs`]; both send their results
//! back as [`Message`]s.

mod actions;
mod app;
mod dialog;
mod frame;
mod help;
mod hint;
mod jobs;
mod keys;
mod node_list;
mod readings;
mod remote;
mod screens;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;

use std::io::Write;
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use app::App;
use color_eyre::eyre::{Report, Result};
use crossterm::event::{Event, KeyCode, KeyModifiers};
use jobs::Jobs;
use remote::Remote;
use tacit_lab::Lab;
use terminal::Terminal;

use crate::collector::Client;

/// The screen is drawn at least this often, which is also how a signal or a closed terminal is noticed.
const LONGEST_WAIT: Duration = Duration::from_millis(600);

/// Messages that are taken between two drawings, so that a held key never queues up.
const MESSAGES_PER_FRAME: usize = 64;

type Update = Box<dyn FnOnce(&mut App) + Send>;

enum Message {
    Input(Event),
    Update(Update),
    Failed(Report),
}

/// Shows the lab in `folder` until the user leaves.
pub fn run(folder: &Path, mut client: Client, is_demo: bool) -> Result<()> {
    let (lab, snapshot) = (Lab::open(folder)?, client.snapshot()?);
    let (sender, messages) = mpsc::channel();
    let remote = Remote::start(folder, client, sender.clone())?;
    let mut app = App::new(lab, snapshot, remote, Jobs::new(sender.clone()), is_demo);
    let shown =
        Terminal::enter(sender).and_then(|mut terminal| show(&mut app, &mut terminal, &messages));
    app.remote.finish();
    if let Some(process) = app
        .snapshot
        .process
        .filter(|_| !is_demo && app.lost.is_none())
    {
        // The terminal may be gone.
        let _ = writeln!(
            std::io::stdout(),
            "Still collecting, as process {process}. `tacit` shows it again, and `tacit stop` ends it."
        );
    }
    shown
}

fn show(app: &mut App, terminal: &mut Terminal, messages: &Receiver<Message>) -> Result<()> {
    while !app.is_done && !terminal.is_told_to_end() {
        terminal.draw(|frame| frame::draw(frame, app))?;
        app.fetch();
        let first = messages.recv_timeout(LONGEST_WAIT).ok();
        for message in first
            .into_iter()
            .chain(messages.try_iter())
            .take(MESSAGES_PER_FRAME)
        {
            match message {
                // As in other full-screen programs: something else has printed over the screen.
                Message::Input(Event::Key(key))
                    if (key.modifiers, key.code) == (KeyModifiers::CONTROL, KeyCode::Char('l')) =>
                {
                    terminal.clear()?
                }
                message => app.take(message)?,
            }
        }
    }
    Ok(())
}
