//! Values to type or to choose. A form stays open, with all that was typed, until they are
//! accepted.

use std::ops::Range;

use color_eyre::eyre::Result;
use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use super::answers::Answers;
use super::field::Field;
use super::popup::{self, Popup};
use crate::collector::Request;
use crate::ui::action::{Action, ConsoleAction};
use crate::ui::command::{Command, Dialog, DialogEvent, DialogRole};
use crate::ui::jobs::Job;
use crate::ui::message::Purpose;
use crate::ui::shared::Shared;
use crate::ui::widgets::panel::BORDER_ROWS;
use crate::ui::widgets::{layout, text};
use crate::ui::{format, theme};

/// A gap and two lines of help, so that the box keeps its size from field to field.
const FOOTNOTE_LINES: usize = 3;

/// On a short screen the introduction keeps up to so many lines, and the fields scroll.
const INTRODUCTION_LINES: usize = 3;

/// But the introduction gives way until so many fields show.
const FEWEST_SHOWN_FIELDS: usize = 9;

/// The pointer before a field's name, and the gap after it.
const NAME_MARGINS: usize = 4;

/// A search takes this many rows at the bottom, and leaves the list in view.
const SEARCH_ROWS: u16 = 5;

/// What a form's answers come to.
pub enum Submission {
    NoChange,
    Do(Action),
    /// The form waits for the reply, and shows a refusal itself.
    Ask(Box<Request>),
    /// The form waits for the job's outcome.
    Run(Box<Job>),
    /// As `Run`, and the action follows if the job accepts the answers.
    RunThen(Box<Job>, Action),
}

impl Submission {
    pub fn ask(request: Request) -> Self {
        Self::Ask(Box::new(request))
    }
}

type ReadAnswers = dyn Fn(Answers, &Shared) -> Result<Submission>;

pub struct Form {
    title: String,
    about: Option<String>,
    role: DialogRole,
    fields: Vec<Field>,
    read_answers: Box<ReadAnswers>,
    focus: usize,
    error: Option<String>,
    is_waiting: bool,
    when_accepted: Option<Action>,
}

impl Form {
    pub fn new(
        title: impl Into<String>,
        fields: Vec<Field>,
        read_answers: impl Fn(Answers, &Shared) -> Result<Submission> + 'static,
    ) -> Self {
        Self {
            title: title.into(),
            about: None,
            role: DialogRole::Ordinary,
            fields,
            read_answers: Box::new(read_answers),
            focus: 0,
            error: None,
            is_waiting: false,
            when_accepted: None,
        }
    }

    /// Adds a paragraph above the fields.
    pub fn about(mut self, about: String) -> Self {
        self.about = Some(about);
        self
    }

    /// A search is submitted at every key, and Esc ends it.
    pub fn with_role(mut self, role: DialogRole) -> Self {
        self.role = role;
        self
    }

    fn press(&mut self, key: KeyEvent, shared: &Shared) -> Vec<Command> {
        let is_search = self.role == DialogRole::Search;
        let count = self.fields.len();
        match key.code {
            KeyCode::Esc if is_search => {
                let end_search = Action::Console(ConsoleAction::Search(String::new()));
                return vec![Command::CloseDialog, Command::Do(end_search)];
            }
            KeyCode::Esc => return vec![Command::CloseDialog],
            _ if self.is_waiting => return Vec::new(),
            KeyCode::Enter => return self.submit(shared),
            KeyCode::Up | KeyCode::BackTab => self.focus = (self.focus + count - 1) % count,
            KeyCode::Down | KeyCode::Tab => self.focus = (self.focus + 1) % count,
            _ => self.fields[self.focus].press(key),
        }
        if is_search && let Ok(Submission::Do(action)) = self.submission(shared) {
            return vec![Command::Do(action)];
        }
        Vec::new()
    }

    fn submission(&self, shared: &Shared) -> Result<Submission> {
        (self.read_answers)(Answers(&self.fields), shared)
    }

    fn submit(&mut self, shared: &Shared) -> Vec<Command> {
        match self.submission(shared) {
            Ok(Submission::NoChange) => vec![Command::CloseDialog],
            Ok(Submission::Do(action)) => vec![Command::CloseDialog, Command::Do(action)],
            Ok(Submission::Ask(request)) => self.wait_for(Command::Ask(request, Purpose::Form)),
            Ok(Submission::Run(job)) => self.wait_for(Command::Run(*job)),
            Ok(Submission::RunThen(job, action)) => {
                self.when_accepted = Some(action);
                self.wait_for(Command::Run(*job))
            }
            Err(error) => {
                self.error = Some(format::error(&error));
                Vec::new()
            }
        }
    }

    fn wait_for(&mut self, command: Command) -> Vec<Command> {
        self.is_waiting = true;
        self.error = None;
        vec![command]
    }

    fn field_names(&self) -> impl Iterator<Item = Line<'static>> {
        self.fields.iter().enumerate().map(|(position, field)| {
            if position == self.focus {
                Line::styled(format!("{}{}", theme::POINTER, field.name), theme::KEY)
            } else {
                Line::raw(format!("  {}", field.name))
            }
        })
    }

    /// The error, or else the help of the field that has the focus.
    fn footnote(&self, width: u16) -> Vec<Line<'static>> {
        let mut lines = vec![Line::default()];
        lines.extend(match &self.error {
            Some(error) => popup::error_lines(error, width),
            None => text::paragraph(&self.fields[self.focus].help, theme::FAINT, width),
        });
        if self.fields.len() > 1 {
            lines.resize(lines.len().max(FOOTNOTE_LINES), Line::default());
        }
        lines
    }

    /// The positions of the fields that so many `rows` show, the focused one among them.
    fn shown_fields(&self, rows: usize) -> Range<usize> {
        let count = self.fields.len().min(rows.max(1));
        let first = (self.focus + 1).saturating_sub(count);
        first..first + count
    }

    fn draw_values(&self, frame: &mut Frame, inside: Rect, first_row: usize, shown: Range<usize>) {
        let longest_name = self.fields.iter().map(|field| field.name.len()).max();
        let indent = (longest_name.unwrap_or(0) + NAME_MARGINS) as u16;
        for (row, position) in (first_row..).zip(shown) {
            let field = &self.fields[position];
            let place = layout::indented(layout::row(inside, row as u16), indent);
            if position == self.focus {
                field.draw_focused(frame, place);
            } else {
                field.draw(frame, place);
            }
        }
    }
}

impl Dialog for Form {
    fn handle(&mut self, event: DialogEvent, shared: &Shared) -> Vec<Command> {
        match event {
            DialogEvent::Key(key) => self.press(key, shared),
            DialogEvent::Paste(text) => {
                self.fields[self.focus].paste(&text);
                Vec::new()
            }
            DialogEvent::FormAccepted if self.is_waiting => {
                let next = self.when_accepted.take().map(Command::Do);
                [Command::CloseDialog].into_iter().chain(next).collect()
            }
            DialogEvent::FormRefused(error) if self.is_waiting => {
                self.is_waiting = false;
                self.error = Some(format::error(&error));
                vec![Command::ClearNotice]
            }
            _ => Vec::new(),
        }
    }

    fn draw(&self, frame: &mut Frame, mut area: Rect, _shared: &Shared) {
        let width = popup::paragraph_width(area);
        let mut lines = popup::introduction(self.about.as_deref(), theme::FAINT, width);
        let mut footnote = self.footnote(width);
        // The footnote always shows, so that a mistake is still named.
        let rows = usize::from(area.height.saturating_sub(BORDER_ROWS));
        let rows = rows.saturating_sub(footnote.len());
        let kept_lines = lines.len().min(INTRODUCTION_LINES);
        let field_rows = rows.saturating_sub(kept_lines).max(FEWEST_SHOWN_FIELDS);
        let shown = self.shown_fields(field_rows.min(rows));
        lines.truncate(rows.saturating_sub(shown.len()));

        let first_field_row = lines.len();
        lines.extend(self.field_names().skip(shown.start).take(shown.len()));
        if shown.end < self.fields.len() {
            footnote[0] = Line::styled("  ↓ more", theme::FAINT);
        } else if shown.start > 0 {
            footnote[0] = Line::styled("  ↑ more", theme::FAINT);
        }
        lines.extend(footnote);

        if self.role == DialogRole::Search {
            area.y = area.bottom().saturating_sub(SEARCH_ROWS);
            area.height = SEARCH_ROWS;
        }
        let popup = Popup {
            title: &self.title,
            keys: popup::ACCEPT_OR_CANCEL,
            width,
            lines: lines.len(),
        };
        let inside = popup.draw(frame, area);
        frame.render_widget(Paragraph::new(lines), inside);
        self.draw_values(frame, inside, first_field_row, shown);
    }

    fn role(&self) -> DialogRole {
        self.role
    }
}
