//! What opens over a screen and takes all keys until it closes.

mod form;
mod menu;
mod topics;

use std::cell::Cell;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::{Line, Text};
use ratatui::widgets::Clear;

pub use form::{Answers, Field, Form};
pub use menu::Menu;

use super::app::App;
use super::widgets::{self, text};
use super::{help, theme};

/// Of the text inside, where the screen has room.
const WIDTH: u16 = 72;

pub enum Dialog {
    Menu(Menu),
    Form(Form),
    /// A title and paragraphs.
    Page(String, Vec<Line<'static>>, Scroll),
    Help(Scroll),
    Topics(Box<topics::Topics>),
}

/// The rows that a key moves by in a list.
fn steps(key: KeyEvent) -> isize {
    match key.code {
        KeyCode::Up => -1,
        KeyCode::Down => 1,
        KeyCode::PageUp => -10,
        KeyCode::PageDown => 10,
        _ => 0,
    }
}

/// The first line in view. Only drawing knows how far it can go.
#[derive(Default)]
pub struct Scroll(Cell<usize>);

impl Scroll {
    /// Gives whether the key was one that scrolls.
    fn press(&self, key: KeyEvent) -> bool {
        self.0.set(self.0.get().saturating_add_signed(steps(key)));
        steps(key) != 0
    }

    fn draw(&self, frame: &mut Frame, area: Rect, title: &str, width: u16, mut lines: Vec<Line>) {
        let beyond = lines
            .len()
            .saturating_sub(area.height.saturating_sub(2).into());
        let keys = if beyond > 0 {
            "`↑ ↓` scroll  `esc` close"
        } else {
            "`esc` close"
        };
        let inside = open(frame, area, title, keys, (width, lines.len()));
        self.0.set(self.0.get().min(beyond));
        frame.render_widget(Text::from(lines.split_off(self.0.get())), inside);
    }
}

impl Dialog {
    pub fn page(title: &str, paragraphs: impl IntoIterator<Item = Line<'static>>) -> Self {
        Self::Page(
            title.to_owned(),
            paragraphs.into_iter().collect(),
            Scroll::default(),
        )
    }

    /// Whether the screen behind it does not matter. A search shows its result there.
    pub fn stands_alone(&self) -> bool {
        !matches!(self, Self::Form(form) if form.is_live)
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect, app: &App) {
        let width = WIDTH.min(area.width.saturating_sub(4));
        match self {
            Self::Menu(menu) => menu.draw(frame, area, width),
            Self::Form(form) => form.draw(frame, area, width),
            Self::Topics(topics) => topics.draw(frame, area),
            Self::Page(title, paragraphs, scroll) => {
                let wrapped: Vec<_> = paragraphs
                    .iter()
                    .map(|paragraph| text::wrap(paragraph, width))
                    .collect();
                scroll.draw(frame, area, title, width, wrapped.join(&Line::default()));
            }
            Self::Help(scroll) => {
                let lines = help::lines(app, area.width.saturating_sub(4));
                let width = lines.iter().map(Line::width).max().unwrap_or(0) as u16;
                scroll.draw(frame, area, "Keys", width, lines);
            }
        }
    }
}

/// Clears a box for so many cells and lines in the middle of `area`, and gives its inside.
fn open(
    frame: &mut Frame,
    area: Rect,
    title: &str,
    keys: &str,
    (width, lines): (u16, usize),
) -> Rect {
    let height = u16::try_from(lines + 2)
        .unwrap_or(u16::MAX)
        .min(area.height);
    let area = area.centered(Constraint::Length(width + 4), Constraint::Length(height));
    frame.render_widget(Clear, area);
    widgets::framed(
        frame,
        area,
        theme::ACCENT,
        widgets::title(title).into(),
        text::with_keys(keys),
    )
}

impl App {
    pub fn press_in_dialog(&mut self, key: KeyEvent) {
        match self.dialog.take() {
            Some(Dialog::Menu(menu)) => menu.press(key, self),
            Some(Dialog::Form(form)) => form.press(key, self),
            Some(Dialog::Topics(topics)) => topics.press(key, self),
            Some(Dialog::Page(_, _, ref scroll) | Dialog::Help(ref scroll))
                if !scroll.press(key) => {}
            dialog => self.dialog = dialog,
        }
    }

    /// Pasted text is never taken for keys.
    pub fn paste(&mut self, text: &str) {
        if let Some(Dialog::Form(form)) = &mut self.dialog {
            form.paste(text);
        }
    }
}
