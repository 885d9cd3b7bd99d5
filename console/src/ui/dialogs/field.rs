//! One value of a form, which is typed or chosen.

use crossterm::event::{Event, KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use crate::ui::widgets::layout;
use crate::ui::widgets::text::{self, bold, faint};
use crate::ui::{keys, theme};

/// In bytes. It is above any name, path or topic that people use.
const LONGEST_VALUE: usize = 512;

pub(super) const ON: &str = "on";
const OFF: &str = "off";

pub struct Field {
    pub(super) name: &'static str,
    pub(super) help: String,
    input: Input,
    /// If there are any, the value is one of them.
    choices: Vec<String>,
    /// The first letter typed replaces a value that has not been touched.
    is_untouched: bool,
}

impl Field {
    pub fn text(name: &'static str, value: impl ToString) -> Self {
        Self {
            name,
            help: String::new(),
            input: Input::new(value.to_string()),
            choices: Vec::new(),
            is_untouched: true,
        }
    }

    pub fn choice<T: ToString>(name: &'static str, value: T, choices: &[T]) -> Self {
        Self {
            choices: choices.iter().map(T::to_string).collect(),
            ..Self::text(name, value)
        }
    }

    pub fn switch(name: &'static str, is_on: bool) -> Self {
        Self::choice(name, if is_on { ON } else { OFF }, &[OFF, ON])
    }

    /// The help is shown while the field has the focus.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = help.into();
        self
    }

    /// Without the spaces around it.
    pub(super) fn value(&self) -> &str {
        self.input.value().trim()
    }

    pub(super) fn press(&mut self, key: KeyEvent) {
        if !self.choices.is_empty() {
            self.choose(key.code);
        } else if let KeyCode::Char(letter) = key.code
            && !keys::is_chord(key)
        {
            self.insert(letter);
        } else {
            self.is_untouched = false;
            self.input.handle_event(&Event::Key(key));
        }
    }

    pub(super) fn paste(&mut self, text: &str) {
        if self.choices.is_empty() {
            for letter in text.chars().filter(|letter| !letter.is_control()) {
                self.insert(letter);
            }
        }
    }

    fn choose(&mut self, key: KeyCode) {
        let count = self.choices.len();
        let steps = match key {
            KeyCode::Left => count - 1,
            KeyCode::Right | KeyCode::Char(' ') => 1,
            _ => return,
        };
        let mut choices = self.choices.iter();
        let place = choices.position(|choice| choice == self.input.value());
        let next = (place.unwrap_or(0) + steps) % count;
        self.input = Input::new(self.choices[next].clone());
    }

    fn insert(&mut self, letter: char) {
        if self.is_untouched {
            self.is_untouched = false;
            self.input.reset();
        }
        if self.input.value().len() < LONGEST_VALUE {
            self.input.handle(InputRequest::InsertChar(letter));
        }
    }

    pub(super) fn draw(&self, frame: &mut Frame, area: Rect) {
        if self.choices.is_empty() {
            self.draw_text(frame, area, bold(self.input.value()));
        } else {
            self.draw_choices(frame, area);
        }
    }

    pub(super) fn draw_focused(&self, frame: &mut Frame, area: Rect) {
        let is_text = self.choices.is_empty();
        if is_text && self.is_untouched {
            let selected = Span::styled(self.input.value(), theme::PLAIN.reversed());
            self.draw_text(frame, area, selected);
        } else {
            self.draw(frame, area);
        }
        if is_text && !area.is_empty() {
            let column = self.input.visual_cursor().saturating_sub(self.scroll(area));
            frame.set_cursor_position((area.x + column as u16, area.y));
        }
    }

    /// For the only field of a dialog, in a `row` that begins with the pointer.
    pub(super) fn draw_after_pointer(&self, frame: &mut Frame, row: Rect) {
        let pointer = text::width(theme::POINTER) as u16;
        self.draw_focused(frame, layout::indented(row, pointer));
    }

    /// The cells that are hidden on the left. The last cell is kept for the cursor.
    fn scroll(&self, area: Rect) -> usize {
        let width = area.width.saturating_sub(1);
        self.input.visual_scroll(width.into())
    }

    fn draw_text(&self, frame: &mut Frame, area: Rect, value: Span) {
        let scroll = self.scroll(area) as u16;
        frame.render_widget(Paragraph::new(value).scroll((0, scroll)), area);
    }

    fn draw_choices(&self, frame: &mut Frame, area: Rect) {
        let mut line = Line::default();
        for choice in &self.choices {
            if choice == self.input.value() {
                line.push_span(bold(format!("● {choice}  ")));
            } else {
                line.push_span(faint(format!("○ {choice}  ")));
            }
        }
        frame.render_widget(line, area);
    }
}
