//! A choice among a few things.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{List, ListState};

use super::Dialog;
use crate::ui::app::App;
use crate::ui::node_list::stepped;
use crate::ui::widgets::text;
use crate::ui::{keys, theme};

pub struct Menu {
    pub title: String,
    question: String,
    choices: Vec<Choice>,
    selected: usize,
}

struct Choice {
    key: Option<char>,
    text: Line<'static>,
    act: Box<dyn FnOnce(&mut App)>,
}

impl Menu {
    pub fn new(title: impl Into<String>, question: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            question: question.into(),
            choices: Vec::new(),
            selected: 0,
        }
    }

    /// Without a key of its own, a choice gets its number while there are digits.
    pub fn add(
        &mut self,
        key: Option<char>,
        text: impl Into<Line<'static>>,
        act: impl FnOnce(&mut App) + 'static,
    ) {
        let numbered = self
            .choices
            .iter()
            .filter(|it| it.key.is_none_or(|key| key.is_ascii_digit()))
            .count();
        let key = key.or(char::from_digit(numbered as u32 + 1, 10));
        self.choices.push(Choice {
            key,
            text: text.into(),
            act: Box::new(act),
        });
    }

    pub fn open(self, app: &mut App) {
        app.dialog = Some(Dialog::Menu(self));
    }

    pub(super) fn press(mut self, key: KeyEvent, app: &mut App) {
        let chosen = match key.code {
            KeyCode::Esc => return,
            KeyCode::Enter => Some(self.selected),
            KeyCode::Char(letter) if !keys::is_chord(key) => {
                self.choices.iter().position(|it| it.key == Some(letter))
            }
            _ => None,
        };
        self.selected = stepped(self.selected, super::steps(key), self.choices.len());
        match chosen.filter(|&chosen| chosen < self.choices.len()) {
            Some(chosen) => (self.choices.swap_remove(chosen).act)(app),
            None => self.open(app),
        }
    }

    pub(super) fn draw(&self, frame: &mut Frame, area: Rect, width: u16) {
        let mut question = text::paragraph(&self.question, theme::PLAIN, width);
        question.push(Line::default());
        question.retain(|_| !self.question.is_empty());
        let size = (width, question.len() + self.choices.len());
        let inside = super::open(
            frame,
            area,
            &self.title,
            "`enter` choose  `esc` cancel",
            size,
        );
        let heights = [
            Constraint::Length(question.len() as u16),
            Constraint::Fill(1),
        ];
        let [above, below] = inside.layout(&Layout::vertical(heights));
        let lines = self.choices.iter().map(|choice| {
            let key = Span::styled(format!("{}  ", choice.key.unwrap_or(' ')), theme::KEY);
            Line::from_iter([key].into_iter().chain(choice.text.spans.iter().cloned()))
        });
        let list = List::new(lines)
            .highlight_symbol(Line::styled("▸ ", theme::KEY))
            .highlight_style(theme::STRONG);
        frame.render_widget(Text::from(question), above);
        frame.render_stateful_widget(
            list,
            below,
            &mut ListState::default().with_selected(Some(self.selected)),
        );
    }
}
