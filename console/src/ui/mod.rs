//! The console's screens.
//!
//! One thread takes keys and draws, and it never waits for anything else:
//!
//! 1. A key becomes an [`action`], by the table in [`keys`].
//! 2. The [`app`] hands it to one of the [`screens`], with a view of what is [`shared`].
//! 3. The screen changes its own state, and returns [`command`]s. So do the [`dialogs`].
//! 4. The app carries them out. Requests go to the collector through [`remote`], and [`jobs`] that
//!    read files or train models go to the [`workers`].
//! 5. Replies and outcomes come back as [`message`]s, and reach the screen as events.
//!
//! Drawing only reads.

mod action;
mod alerts;
mod app;
mod chart_window;
mod command;
mod dialogs;
mod format;
mod jobs;
mod keys;
mod labeller;
mod message;
mod movement;
mod node_list;
mod node_status;
mod notice;
mod prompts;
mod readers;
mod remote;
mod results;
mod screen;
mod screens;
mod shared;
mod surround;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod verdict;
mod widgets;
mod workers;

use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use app::App;
use color_eyre::eyre::Result;
use crossterm::event::Event;
use message::Message;
use remote::Remote;
use shared::{Mode, Shared};
use tacit_lab::Lab;
use terminal::Terminal;

use crate::collector::Client;

/// The screen is drawn at least this often, which is also how a signal or a closed terminal is
/// noticed.
const LONGEST_WAIT: Duration = Duration::from_millis(600);

/// Messages that are taken between two drawings, so that a held key never queues up.
const MESSAGES_PER_FRAME: usize = 64;

/// Shows the lab in `folder` until the user leaves.
pub fn run(folder: &Path, mut client: Client, is_demo: bool) -> Result<()> {
    let mode = if is_demo { Mode::Demo } else { Mode::Lab };
    let shared = Shared::new(Lab::open(folder)?, client.snapshot()?, mode);
    let (sender, messages) = mpsc::channel();
    let remote = Remote::start(folder, client, sender.clone())?;
    let mut app = App::new(shared, remote, sender.clone());

    let shown = Terminal::enter(sender).and_then(|terminal| show(&mut app, terminal, &messages));
    app.remote.finish();
    say_if_still_collecting(&app.shared);
    shown
}

fn show(app: &mut App, mut terminal: Terminal, messages: &Receiver<Message>) -> Result<()> {
    while !app.is_done && !terminal.is_told_to_end() {
        terminal.draw(|frame| {
            app.prepare(frame.area());
            app.draw(frame);
        })?;

        let first = messages.recv_timeout(LONGEST_WAIT);
        let arrived = first.into_iter().chain(messages.try_iter());
        for message in arrived.take(MESSAGES_PER_FRAME) {
            match message {
                // As in other full-screen programs: something else has printed over the screen.
                Message::Input(Event::Key(key)) if keys::is_ctrl(key, 'l') => terminal.clear()?,
                message => app.handle(message)?,
            }
        }
    }
    Ok(())
}

fn say_if_still_collecting(shared: &Shared) {
    if shared.mode == Mode::Lab
        && shared.is_connected()
        && let Some(process) = shared.snapshot.process
    {
        // The terminal may be gone.
        let _ = writeln!(
            io::stdout(),
            "Still collecting, as process {process}. `tacit` shows it again, and `tacit stop` \
             ends it."
        );
    }
}
