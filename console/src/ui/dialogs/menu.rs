//! A choice among a few things.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{List, ListState};

use super::popup::{self, Popup};
use super::scroll::rows_moved;
use crate::ui::command::{Command, Dialog, DialogEvent, DialogRole};
use crate::ui::movement::stepped;
use crate::ui::shared::Shared;
use crate::ui::widgets::layout;
use crate::ui::{keys, theme};

pub struct Menu {
    title: String,
    question: Option<String>,
    role: DialogRole,
    choices: Vec<Choice>,
    selected: usize,
}

struct Choice {
    key: Option<char>,
    text: Line<'static>,
    command: Command,
}

impl Menu {
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            question: None,
            role: DialogRole::Ordinary,
            choices: Vec::new(),
            selected: 0,
        }
    }

    /// Adds a paragraph above the choices.
    pub fn question(mut self, question: impl Into<String>) -> Self {
        self.question = Some(question.into());
        self
    }

    pub fn with_role(mut self, role: DialogRole) -> Self {
        self.role = role;
        self
    }

    pub fn add(&mut self, key: char, text: impl Into<Line<'static>>, command: Command) {
        self.push(Some(key), text.into(), command);
    }

    /// Its key is its number, while there are digits.
    pub fn add_numbered(&mut self, text: impl Into<Line<'static>>, command: Command) {
        let keys = self.choices.iter().filter_map(|choice| choice.key);
        let number = keys.filter(char::is_ascii_digit).count() + 1;
        self.push(char::from_digit(number as u32, 10), text.into(), command);
    }

    fn push(&mut self, key: Option<char>, text: Line<'static>, command: Command) {
        self.choices.push(Choice { key, text, command });
    }

    /// The position of the choice that `key` makes.
    fn chosen_by(&self, key: KeyEvent) -> Option<usize> {
        match key.code {
            KeyCode::Enter if !self.choices.is_empty() => Some(self.selected),
            KeyCode::Char(letter) if !keys::is_chord(key) => {
                let mut choices = self.choices.iter();
                choices.position(|choice| choice.key == Some(letter))
            }
            _ => None,
        }
    }
}

impl Dialog for Menu {
    fn handle(&mut self, event: DialogEvent, _shared: &Shared) -> Vec<Command> {
        let DialogEvent::Key(key) = event else {
            return Vec::new();
        };
        if key.code == KeyCode::Esc {
            return vec![Command::CloseDialog];
        }
        if let Some(position) = self.chosen_by(key) {
            return vec![Command::CloseDialog, self.choices.remove(position).command];
        }
        if let Some(rows) = rows_moved(key) {
            self.selected = stepped(self.selected, rows, self.choices.len());
        }
        Vec::new()
    }

    fn draw(&self, frame: &mut Frame, area: Rect, _shared: &Shared) {
        let width = popup::paragraph_width(area);
        let question = popup::introduction(self.question.as_deref(), theme::PLAIN, width);
        let popup = Popup {
            title: &self.title,
            keys: "`enter` choose  `esc` cancel",
            width,
            lines: question.len() + self.choices.len(),
        };
        let inside = popup.draw(frame, area);
        let [above, below] = layout::split_top(inside, question.len() as u16);
        frame.render_widget(Text::from(question), above);

        let list = List::new(self.choices.iter().map(Choice::line))
            .highlight_symbol(Line::styled(theme::POINTER, theme::KEY))
            .highlight_style(theme::STRONG);
        let mut state = ListState::default().with_selected(Some(self.selected));
        frame.render_stateful_widget(list, below, &mut state);
    }

    fn role(&self) -> DialogRole {
        self.role
    }
}

impl Choice {
    fn line(&self) -> Line<'static> {
        let key = self.key.unwrap_or(' ');
        let mut line = Line::from(Span::styled(format!("{key}  "), theme::KEY));
        line.extend(self.text.clone());
        line
    }
}
