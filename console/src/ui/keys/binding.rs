//! What the table of keys is made of.

use crossterm::event::KeyCode;

use crate::ui::action::Action;
use crate::ui::movement::{Direction, PAGE_ROWS, Zoom};
use crate::ui::screen::Screen;

/// A section of the help.
pub struct Group {
    pub title: &'static str,
    pub scope: Scope,
    pub bindings: Vec<Binding>,
}

/// Where a group's keys work.
#[derive(Clone, Copy)]
pub enum Scope {
    Screens(&'static [Screen]),
    /// In Review, while it has proposed labels.
    Proposals,
    /// In Collect and Live, while the selected node's zone holds numbers.
    Numbers,
}

/// A line of the help.
pub struct Binding {
    /// How the keys are written.
    pub name: &'static str,
    pub help: &'static str,
    /// Without one, the keys are only in the help.
    pub footer_word: Option<&'static str>,
    actions: Vec<(KeyCode, Action)>,
}

impl Binding {
    pub fn new(name: &'static str, help: &'static str) -> Self {
        Self {
            name,
            help,
            footer_word: None,
            actions: Vec::new(),
        }
    }

    pub fn footer(mut self, word: &'static str) -> Self {
        self.footer_word = Some(word);
        self
    }

    pub fn key(mut self, key: KeyCode, action: Action) -> Self {
        self.actions.push((key, action));
        self
    }

    pub fn pair(self, back: KeyCode, forward: KeyCode, action: fn(Direction) -> Action) -> Self {
        self.key(back, action(Direction::Back))
            .key(forward, action(Direction::Forward))
    }

    /// The keys that move through a list, each with the rows that it moves by.
    pub fn list_keys(self, action: fn(isize) -> Action) -> Self {
        self.key(KeyCode::Up, action(-1))
            .key(KeyCode::Down, action(1))
            .key(KeyCode::PageUp, action(-PAGE_ROWS))
            .key(KeyCode::PageDown, action(PAGE_ROWS))
            .key(KeyCode::Home, action(isize::MIN))
            .key(KeyCode::End, action(isize::MAX))
    }

    /// Plus and minus, with or without Shift.
    pub fn zoom_keys(self, action: fn(Zoom) -> Action) -> Self {
        self.key(KeyCode::Char('+'), action(Zoom::In))
            .key(KeyCode::Char('-'), action(Zoom::Out))
            .key(KeyCode::Char('='), action(Zoom::In))
            .key(KeyCode::Char('_'), action(Zoom::Out))
    }

    /// A run of keys, each with its position in it.
    pub fn series(
        mut self,
        keys: impl Iterator<Item = KeyCode>,
        action: fn(usize) -> Action,
    ) -> Self {
        for (position, key) in keys.enumerate() {
            self = self.key(key, action(position));
        }
        self
    }

    pub fn keys(&self) -> impl Iterator<Item = KeyCode> {
        self.actions.iter().map(|&(key, _)| key)
    }

    pub fn action(&self, pressed: KeyCode) -> Option<&Action> {
        let (_, action) = self.actions.iter().find(|(key, _)| *key == pressed)?;
        Some(action)
    }
}
