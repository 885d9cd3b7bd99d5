//! A zone's number, typed or stepped, with a few other choices under it.

use color_eyre::eyre::Result;
use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span, Text};
use tacit_lab::{Scale, Step};

use super::field::Field;
use super::popup::{self, Popup};
use crate::ui::command::{Command, Dialog, DialogEvent};
use crate::ui::shared::Shared;
use crate::ui::widgets::{layout, text};
use crate::ui::{format, keys, theme};

const FIELD: &str = "number";

pub struct NumberPad {
    title: String,
    question: Option<String>,
    scale: Scale,
    field: Field,
    error: Option<String>,
    /// Takes the number, as the zone spells it.
    accept: Box<dyn Fn(String) -> Command>,
    choices: Vec<OtherChoice>,
}

/// A choice that is offered beside a zone's classes or its number.
pub struct OtherChoice {
    pub key: char,
    pub meaning: String,
    pub command: Command,
}

impl OtherChoice {
    pub fn new(key: char, meaning: impl Into<String>, command: Command) -> Self {
        Self {
            key,
            meaning: meaning.into(),
            command,
        }
    }
}

impl NumberPad {
    /// It starts at `present`, which the first digit replaces.
    pub fn new(
        title: String,
        scale: &Scale,
        present: Option<&str>,
        accept: impl Fn(String) -> Command + 'static,
    ) -> Self {
        Self {
            title,
            question: None,
            scale: scale.clone(),
            field: Field::text(FIELD, present.unwrap_or_default()),
            error: None,
            accept: Box::new(accept),
            choices: Vec::new(),
        }
    }

    /// Adds a paragraph above the number.
    pub fn question(mut self, question: Option<String>) -> Self {
        self.question = question;
        self
    }

    pub fn choices(mut self, choices: Vec<OtherChoice>) -> Self {
        self.choices = choices;
        self
    }

    fn press(&mut self, key: KeyEvent) -> Result<Vec<Command>> {
        match key.code {
            KeyCode::Esc => return Ok(vec![Command::CloseDialog]),
            KeyCode::Enter => {
                let number = self.scale.number(self.field.value())?;
                let accepted = (self.accept)(number.to_string());
                return Ok(vec![Command::CloseDialog, accepted]);
            }
            KeyCode::Char(_) if keys::is_chord(key) => self.field.press(key),
            KeyCode::Up | KeyCode::Char('+' | '=') => self.step(Step::Up)?,
            KeyCode::Down => self.step(Step::Down)?,
            // Any other number may be negative, and then this is its sign.
            KeyCode::Char('-' | '_') if self.scale.count => self.step(Step::Down)?,
            KeyCode::Char(letter) => match self.choices.iter().position(|own| own.key == letter) {
                Some(position) => {
                    let chosen = self.choices.remove(position);
                    return Ok(vec![Command::CloseDialog, chosen.command]);
                }
                None => self.field.press(key),
            },
            _ => self.field.press(key),
        }
        Ok(Vec::new())
    }

    fn step(&mut self, step: Step) -> Result<()> {
        let from = match self.field.value() {
            "" => Default::default(),
            typed => self.scale.number(typed)?,
        };
        self.field = Field::text(FIELD, self.scale.stepped(from, step)?);
        Ok(())
    }

    /// The error, or else what may be typed.
    fn footnote(&self, width: u16) -> Vec<Line<'static>> {
        if let Some(error) = &self.error {
            return popup::error_lines(error, width);
        }
        let keys = if self.scale.count { "+ -" } else { "↑ ↓" };
        let help = format!("Type {}. `{keys}` step it.", self.scale);
        text::wrap(&text::with_keys(&help), width)
    }
}

impl Dialog for NumberPad {
    fn handle(&mut self, event: DialogEvent, _shared: &Shared) -> Vec<Command> {
        match event {
            DialogEvent::Key(key) => {
                let outcome = self.press(key);
                self.error = outcome.as_ref().err().map(format::error);
                return outcome.unwrap_or_default();
            }
            DialogEvent::Paste(text) => self.field.paste(&text),
            _ => {}
        }
        Vec::new()
    }

    fn draw(&self, frame: &mut Frame, area: Rect, _shared: &Shared) {
        let width = popup::paragraph_width(area);
        let mut lines = popup::introduction(self.question.as_deref(), theme::PLAIN, width);
        let field_row = lines.len() as u16;
        lines.push(Line::styled(theme::POINTER, theme::KEY));
        lines.extend(self.footnote(width));
        if !self.choices.is_empty() {
            lines.push(Line::default());
        }
        for OtherChoice { key, meaning, .. } in &self.choices {
            let key = Span::styled(format!("  {key}  "), theme::KEY);
            lines.push(Line::from_iter([key, Span::raw(meaning.clone())]));
        }

        let popup = Popup {
            title: &self.title,
            keys: popup::ACCEPT_OR_CANCEL,
            width,
            lines: lines.len(),
        };
        let inside = popup.draw(frame, area);
        frame.render_widget(Text::from(lines), inside);
        let row = layout::row(inside, field_row);
        self.field.draw_after_pointer(frame, row);
    }
}
