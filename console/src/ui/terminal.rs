//! Taking the terminal over, and giving it back however the program ends.

use std::io::{self, BufWriter, Stdout};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::{env, panic, thread};

use color_eyre::eyre::{Result, WrapErr, eyre};
use crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste};
use crossterm::terminal::{
    EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute};
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::style::Color;
use signal_hook::consts;

use super::message::Message;

const ENDING_SIGNALS: &[i32] = &[
    consts::SIGINT,
    consts::SIGTERM,
    #[cfg(unix)]
    consts::SIGHUP,
    #[cfg(unix)]
    consts::SIGQUIT,
    #[cfg(windows)]
    consts::SIGBREAK,
];

/// A whole frame goes out in one write, so that it never shows half drawn.
const FRAME_BYTES: usize = 64 << 10;

/// A panic on any thread gives the terminal back, so this cannot live in [`Terminal`].
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    /// Its own drop prints to a terminal that may be gone, and panics if so.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    is_signalled: Arc<AtomicBool>,
    has_colour: bool,
}

impl Terminal {
    /// Keys, and a panic on any thread, go to `messages`.
    pub fn enter(messages: Sender<Message>) -> Result<Self> {
        let is_signalled = Arc::new(AtomicBool::new(false));
        for &signal in ENDING_SIGNALS {
            signal_hook::flag::register(signal, Arc::clone(&is_signalled))?;
        }
        restore_on_panic(messages.clone());

        let backend = CrosstermBackend::new(BufWriter::with_capacity(FRAME_BYTES, io::stdout()));
        let terminal = Self {
            screen: ManuallyDrop::new(ratatui::Terminal::new(backend)?),
            is_signalled,
            has_colour: env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
        };
        take_over()?;
        thread::Builder::new()
            .name("keys".into())
            .spawn(move || forward_input(&messages))?;
        Ok(terminal)
    }

    pub fn is_told_to_end(&self) -> bool {
        self.is_signalled.load(Ordering::Relaxed)
    }

    /// The next drawing paints every cell.
    pub fn clear(&mut self) -> Result<()> {
        // ratatui's `clear` would ask where the cursor is, and the thread that reads keys would
        // take the answer.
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
            if !self.has_colour {
                remove_colour(frame.buffer_mut());
            }
        });
        drawn.wrap_err("the terminal has closed")?;
        Ok(())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

fn take_over() -> Result<()> {
    enable_raw_mode().wrap_err("cannot read keys from this terminal")?;
    IS_TAKEN.store(true, Ordering::SeqCst);
    execute!(io::stdout(), EnterAlternateScreen)?;
    // Pasted text would otherwise be taken for keys, and make labels. On Windows, crossterm cannot
    // tell the two apart.
    let _ = execute!(io::stdout(), EnableBracketedPaste);
    Ok(())
}

/// Nothing can be done about a step that fails, and the others must still be tried.
fn restore() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let _ = execute!(io::stdout(), DisableBracketedPaste);
        let _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
        let _ = disable_raw_mode();
    }
}

fn restore_on_panic(messages: Sender<Message>) {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        restore();
        report(panic);
        let error = eyre!("the console met the fault above. The lab is unharmed");
        let _ = messages.send(Message::Failed(error));
    }));
}

/// Sending fails only once the screen has ended, and the process is about to.
fn forward_input(messages: &Sender<Message>) {
    loop {
        match event::read() {
            Ok(event) => {
                let _ = messages.send(Message::Input(event));
            }
            Err(cause) => {
                let error = eyre!("cannot read keys any more ({cause})");
                let _ = messages.send(Message::Failed(error));
                return;
            }
        }
    }
}

/// crossterm's own answer to NO_COLOR resets bold and reverse along with each colour.
fn remove_colour(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        cell.fg = Color::Reset;
    }
}
