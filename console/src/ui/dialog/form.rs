//! Values to type or to choose. A form stays open, with all that was typed, until they are accepted.

use std::fmt::Display;
use std::str::FromStr;

use color_eyre::eyre::{Result, eyre};
use crossterm::event::{Event, KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use tacit_lab::names;
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use super::Dialog;
use crate::collector::Request;
use crate::ui::app::{App, Tone};
use crate::ui::remote::Order;
use crate::ui::widgets::{self, faint, text};
use crate::ui::{keys, theme};

/// Above any name, path or topic that people use.
const LONGEST_VALUE: usize = 512;

/// Does what the form is for, or gives the request that will.
type Submit = Box<dyn Fn(&mut App, &Answers) -> Result<Option<Request>>>;

pub struct Form {
    title: String,
    about: String,
    answers: Answers,
    focus: usize,
    error: Option<String>,
    submit: Submit,
    /// It is submitted at every key, as a search is.
    pub(super) is_live: bool,
    is_waiting: bool,
}

pub struct Field {
    name: &'static str,
    input: Input,
    /// If there are any, the value is one of them.
    choices: Vec<String>,
    help: String,
    /// The first letter typed replaces a value that has not been touched.
    is_fresh: bool,
}

impl Field {
    pub fn text(name: &'static str, value: impl ToString, help: impl Into<String>) -> Self {
        Self {
            name,
            input: Input::new(value.to_string()),
            choices: Vec::new(),
            help: help.into(),
            is_fresh: true,
        }
    }

    pub fn choice<T: ToString>(name: &'static str, value: T, all: &[T], help: &str) -> Self {
        Self {
            choices: all.iter().map(T::to_string).collect(),
            ..Self::text(name, value, help)
        }
    }

    pub fn switch(name: &'static str, is_on: bool, help: &str) -> Self {
        Self::choice(name, if is_on { "on" } else { "off" }, &["off", "on"], help)
    }

    fn press(&mut self, key: KeyEvent) {
        if let Some(place) = self
            .choices
            .iter()
            .position(|choice| choice == self.input.value())
        {
            let steps = match key.code {
                KeyCode::Left => self.choices.len() - 1,
                KeyCode::Right | KeyCode::Char(' ') => 1,
                _ => 0,
            };
            self.input = Input::new(self.choices[(place + steps) % self.choices.len()].clone());
        } else if let (KeyCode::Char(letter), false) = (key.code, keys::is_chord(key)) {
            self.insert(letter);
        } else {
            self.is_fresh = false;
            self.input.handle_event(&Event::Key(key));
        }
    }

    fn insert(&mut self, letter: char) {
        if std::mem::take(&mut self.is_fresh) {
            self.input.reset();
        }
        if self.input.value().len() < LONGEST_VALUE {
            self.input.handle(InputRequest::InsertChar(letter));
        }
    }
}

pub struct Answers(Vec<Field>);

impl Answers {
    /// Empty for a field that the form does not have.
    pub fn text(&self, name: &str) -> &str {
        self.0
            .iter()
            .find(|field| field.name == name)
            .map_or("", |field| field.input.value().trim())
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.text(name) == "on"
    }

    pub fn parse<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T> {
        self.text(name)
            .parse()
            .map_err(|error| eyre!("{name}: {error}"))
    }

    /// A whole number, within what its type holds.
    pub fn count<T: FromStr>(&self, name: &str) -> Result<T> {
        whole(name, self.text(name))
    }

    /// The parts between commas.
    pub fn list(&self, name: &str) -> Vec<String> {
        self.text(name)
            .split(',')
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .map(str::to_owned)
            .collect()
    }

    pub fn counts<T: FromStr>(&self, name: &str) -> Result<Vec<T>> {
        self.text(name)
            .replace(',', " ")
            .split_whitespace()
            .map(|text| whole(name, text))
            .collect()
    }
}

fn whole<T: FromStr>(name: &str, text: &str) -> Result<T> {
    text.parse()
        .map_err(|_| eyre!("{name}: `{text}` is not a whole number, or is too large"))
}

impl Form {
    pub fn new(
        title: impl Into<String>,
        fields: Vec<Field>,
        submit: impl Fn(&mut App, &Answers) -> Result<Option<Request>> + 'static,
    ) -> Self {
        let (title, answers, submit) = (title.into(), Answers(fields), Box::new(submit));
        Self {
            title,
            about: String::new(),
            answers,
            focus: 0,
            error: None,
            submit,
            is_live: false,
            is_waiting: false,
        }
    }

    /// Adds a paragraph above the fields.
    pub fn about(self, about: String) -> Self {
        Self { about, ..self }
    }

    pub fn live(self) -> Self {
        Self {
            is_live: true,
            ..self
        }
    }

    pub fn open(self, app: &mut App) {
        app.dialog = Some(Dialog::Form(self));
    }

    pub(super) fn paste(&mut self, text: &str) {
        let field = &mut self.answers.0[self.focus];
        if field.choices.is_empty() {
            text.chars()
                .filter(|letter| !letter.is_control())
                .for_each(|letter| field.insert(letter));
        }
    }

    pub(super) fn press(mut self, key: KeyEvent, app: &mut App) {
        let count = self.answers.0.len();
        match key.code {
            KeyCode::Esc if self.is_live => return app.cancel_search(),
            KeyCode::Esc => return,
            _ if self.is_waiting => return self.open(app),
            KeyCode::Up | KeyCode::BackTab => self.focus = (self.focus + count - 1) % count,
            KeyCode::Down | KeyCode::Tab => self.focus = (self.focus + 1) % count,
            KeyCode::Enter => {}
            _ => self.answers.0[self.focus].press(key),
        }
        if key.code == KeyCode::Enter || self.is_live {
            match (self.submit)(app, &self.answers) {
                Ok(None) if key.code == KeyCode::Enter => return,
                Ok(None) => {}
                Ok(Some(request)) => {
                    (self.is_waiting, self.error) = (true, None);
                    app.say(Tone::Waiting, "Asking the collector");
                    app.remote
                        .order(Order::Ask(request, Box::new(Self::take_reply)));
                }
                Err(error) => self.error = Some(format!("{error:#}")),
            }
        }
        self.open(app);
    }

    fn take_reply(app: &mut App, reply: Result<String>) {
        match (&mut app.dialog, reply) {
            (Some(Dialog::Form(form)), Err(error)) if form.is_waiting => {
                (form.is_waiting, form.error) = (false, Some(format!("{error:#}")));
                app.notice = None;
            }
            (_, reply) => {
                app.dialog
                    .take_if(|dialog| matches!(dialog, Dialog::Form(form) if form.is_waiting));
                app.report(reply);
            }
        }
    }

    pub(super) fn draw(&self, frame: &mut Frame, area: Rect, width: u16) {
        let fields = &self.answers.0;
        let mut above = text::paragraph(&self.about, theme::FAINT, width);
        above.push(Line::default());
        above.retain(|_| !self.about.is_empty());
        let mut below = match &self.error {
            Some(error) => {
                text::paragraph(&format!("✗ {}", names::printable(error)), theme::BAD, width)
            }
            None => text::paragraph(&fields[self.focus].help, theme::FAINT, width),
        };
        below.insert(0, Line::default());
        // The box keeps its size from field to field.
        below.resize(
            below.len().max(if fields.len() > 1 { 3 } else { 0 }),
            Line::default(),
        );
        let lines = above.len() + fields.len() + below.len();
        // A search leaves the list in view.
        let area = if self.is_live {
            Rect {
                y: area.bottom().saturating_sub(5),
                height: 5,
                ..area
            }
        } else {
            area
        };
        let inside = super::open(
            frame,
            area,
            &self.title,
            "`enter` accept  `esc` cancel",
            (width, lines),
        );

        let indent = fields
            .iter()
            .map(|field| field.name.len() as u16 + 4)
            .max()
            .unwrap_or(0);
        let first = above.len() as u16;
        above.extend(fields.iter().enumerate().map(|(position, field)| {
            match position == self.focus {
                true => Line::styled(format!("▸ {}", field.name), theme::KEY),
                false => Line::raw(format!("  {}", field.name)),
            }
        }));
        above.extend(below);
        frame.render_widget(Paragraph::new(above), inside);
        for (position, field) in fields.iter().enumerate() {
            let place = widgets::row(inside, first + position as u16);
            let place = Rect {
                x: place.x + indent,
                ..place
            }
            .intersection(place);
            field.draw(frame, place, position == self.focus);
        }
    }
}

impl Field {
    fn draw(&self, frame: &mut Frame, area: Rect, has_focus: bool) {
        let value = self.input.value();
        if !self.choices.is_empty() {
            let choices = self.choices.iter().map(|choice| match choice == value {
                true => Span::styled(format!("● {choice}  "), theme::STRONG),
                false => faint(format!("○ {choice}  ")),
            });
            return frame.render_widget(Line::from_iter(choices), area);
        }
        let scroll = self
            .input
            .visual_scroll(area.width.saturating_sub(1).into());
        let style = if has_focus && self.is_fresh {
            theme::PLAIN.reversed()
        } else {
            theme::STRONG
        };
        frame.render_widget(
            Paragraph::new(Span::styled(value, style)).scroll((0, scroll as u16)),
            area,
        );
        if has_focus && !area.is_empty() {
            frame.set_cursor_position((
                area.x + self.input.visual_cursor().saturating_sub(scroll) as u16,
                area.y,
            ));
        }
    }
}
