//! One value of a form, and reading what was entered.

use std::fmt::Display;
use std::str::FromStr;

use color_eyre::eyre::{Result, eyre};
use crossterm::event::{Event, KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use crate::ui::widgets::text::{bold, faint};
use crate::ui::{keys, theme};

/// In bytes. It is above any name, path or topic that people use.
const LONGEST_VALUE: usize = 512;

const ON: &str = "on";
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

    /// It is shown while the field has the focus.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = help.into();
        self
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

/// The values of a form's fields, by their names.
#[derive(Clone, Copy)]
pub struct Answers<'a>(pub(super) &'a [Field]);

impl<'a> Answers<'a> {
    /// Empty for a field that the form does not have.
    pub fn text(self, name: &str) -> &'a str {
        let field = self.0.iter().find(|field| field.name == name);
        field.map_or("", |field| field.input.value().trim())
    }

    pub fn is_on(self, name: &str) -> bool {
        self.text(name) == ON
    }

    pub fn parse<T: FromStr<Err: Display>>(self, name: &str) -> Result<T> {
        let parsed = self.text(name).parse();
        parsed.map_err(|error| eyre!("{name}: {error}"))
    }

    /// The parts between commas.
    pub fn list(self, name: &str) -> Vec<String> {
        self.text(name)
            .split(',')
            .map(str::trim)
            .filter(|part| !part.is_empty())
            .map(str::to_owned)
            .collect()
    }

    /// Within what its type holds.
    pub fn whole_number<T: FromStr>(self, name: &str) -> Result<T> {
        parse_whole_number(name, self.text(name))
    }

    /// Between commas or spaces.
    pub fn whole_numbers<T: FromStr>(self, name: &str) -> Result<Vec<T>> {
        self.text(name)
            .replace(',', " ")
            .split_whitespace()
            .map(|text| parse_whole_number(name, text))
            .collect()
    }
}

fn parse_whole_number<T: FromStr>(name: &str, text: &str) -> Result<T> {
    text.parse()
        .map_err(|_| eyre!("{name}: `{text}` is not a whole number, or is too large"))
}
