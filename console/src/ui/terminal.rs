//! Taking the terminal over, and giving it back however the program ends.

use std::io::{self, BufWriter, Stdout};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::{panic, thread};

use color_eyre::eyre::{Result, WrapErr, eyre};
use crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste};
use crossterm::terminal::{
    EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute};
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;
use ratatui::style::Color;
use signal_hook::consts;

use super::Message;

#[cfg(unix)]
const ENDING_SIGNALS: [i32; 4] = [
    consts::SIGINT,
    consts::SIGTERM,
    consts::SIGHUP,
    consts::SIGQUIT,
];
#[cfg(not(unix))]
const ENDING_SIGNALS: [i32; 2] = [consts::SIGINT, consts::SIGTERM];

/// A whole frame goes out in one write, so that it never shows half drawn.
const FRAME_BYTES: usize = 64 << 10;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    /// Its own drop prints to a terminal that may be gone, and panics if so.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    signalled: Arc<AtomicBool>,
    has_colour: bool,
}

impl Terminal {
    /// Keys, and a panic on any thread, go to `messages`.
    pub fn enter(messages: Sender<Message>) -> Result<Self> {
        let signalled = Arc::new(AtomicBool::new(false));
        for signal in ENDING_SIGNALS {
            signal_hook::flag::register(signal, Arc::clone(&signalled))?;
        }
        let (report, panics) = (panic::take_hook(), messages.clone());
        panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
            let _ = panics.send(Message::Failed(eyre!(
                "the console met the fault above. The lab is unharmed"
            )));
        }));

        let backend = CrosstermBackend::new(BufWriter::with_capacity(FRAME_BYTES, io::stdout()));
        let terminal = Self {
            screen: ManuallyDrop::new(ratatui::Terminal::new(backend)?),
            signalled,
            has_colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
        };
        enable_raw_mode().wrap_err("cannot read keys from this terminal")?;
        IS_TAKEN.store(true, Ordering::SeqCst);
        execute!(io::stdout(), EnterAlternateScreen)?;
        // Pasted text would otherwise be taken for keys, and make labels. Old Windows consoles cannot tell.
        let _ = execute!(io::stdout(), EnableBracketedPaste);

        thread::Builder::new().name("keys".into()).spawn(move || {
            let failure = loop {
                match event::read() {
                    Ok(event) => drop(messages.send(Message::Input(event))),
                    Err(error) => break error,
                }
            };
            let _ = messages.send(Message::Failed(eyre!(
                "cannot read keys any more ({failure})"
            )));
        })?;
        Ok(terminal)
    }

    pub fn is_told_to_end(&self) -> bool {
        self.signalled.load(Ordering::Relaxed)
    }

    /// The next drawing paints every cell.
    pub fn clear(&mut self) -> Result<()> {
        // `clear` would ask where the cursor is, and the thread that reads keys would take the answer.
        let size = self.screen.size()?;
        Ok(self.screen.resize(size.into())?)
    }

    /// Every drawing writes something, so it fails once the terminal has closed.
    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> Result<()> {
        if !IS_TAKEN.load(Ordering::SeqCst) {
            return Ok(());
        }
        let drawn = self.screen.draw(|frame| {
            draw(frame);
            // crossterm's own answer to NO_COLOR resets bold and reverse along with each colour.
            if !self.has_colour {
                frame
                    .buffer_mut()
                    .content
                    .iter_mut()
                    .for_each(|cell| cell.fg = Color::Reset);
            }
        });
        drawn.map(drop).wrap_err("the terminal has closed")
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

/// Nothing can be done about a step that fails, and the others must still be tried.
fn restore() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let _ = execute!(io::stdout(), DisableBracketedPaste);
        let _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
        let _ = disable_raw_mode();
    }
}
