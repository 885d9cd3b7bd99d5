//! What screens and dialogs ask the app to do. They do nothing themselves but change their own
//! state.

use std::sync::Arc;

use color_eyre::eyre::{Report, Result};
use crossterm::event::KeyEvent;
use ratatui::Frame;
use ratatui::layout::Rect;

use super::action::{Action, ConsoleAction};
use super::format;
use super::jobs::{Job, JobProgress, PendingQuestions, Task};
use super::message::Purpose;
use super::notice::Tone;
use super::screen::Screen;
use super::shared::Shared;
use crate::collector::Request;
use crate::workflow::retrain::Retrained;
use crate::workflow::runs::Listing;

pub enum Command {
    /// As if the user had asked for it.
    Do(Action),
    Notify(Tone, String),
    ClearNotice,
    Open(Box<dyn Dialog>),
    CloseDialog,
    Ask(Box<Request>, Purpose),
    Run(Job),
    /// Runs a long job, which its [`Task`] watches and can cancel.
    RunTask(Job, Arc<JobProgress>),
    /// Keeps up with the latest samples of the page of nodes that holds the selected one.
    FollowSamples {
        page_size: usize,
    },
    FollowReports,
    FollowUpkeep,
    StopCollectorAndQuit,
    Quit,
}

impl Command {
    pub fn show(screen: Screen) -> Self {
        Self::Do(Action::Console(ConsoleAction::Show(screen)))
    }

    pub fn say(text: impl Into<String>) -> Self {
        Self::Notify(Tone::Plain, text.into())
    }

    pub fn confirm(text: impl Into<String>) -> Self {
        Self::Notify(Tone::Confirmed, text.into())
    }

    pub fn refuse(why: impl Into<String>) -> Self {
        Self::Notify(Tone::Refused, why.into())
    }

    pub fn report(error: &Report) -> Self {
        Self::refuse(format::error(error))
    }

    pub fn show_if_error(result: Result<()>) -> Vec<Self> {
        match result {
            Ok(()) => Vec::new(),
            Err(error) => vec![Self::report(&error)],
        }
    }

    pub fn open(dialog: impl Dialog + 'static) -> Self {
        Self::Open(Box::new(dialog))
    }

    /// Runs `job` for as long as `task` holds it.
    pub fn start_task(job: Job, task: &mut Option<Task>) -> Self {
        Self::RunTask(job, task.insert(Task::default()).progress())
    }

    /// Nothing follows from the reply, except that it is shown.
    pub fn ask(request: Request) -> Self {
        Self::ask_for(Purpose::Plain, request)
    }

    pub fn ask_for(purpose: Purpose, request: Request) -> Self {
        Self::Ask(Box::new(request), purpose)
    }
}

/// What opens over a screen, and takes all keys until it closes.
pub trait Dialog {
    fn handle(&mut self, event: DialogEvent, shared: &Shared) -> Vec<Command>;

    fn draw(&self, frame: &mut Frame, area: Rect, shared: &Shared);

    fn role(&self) -> DialogRole {
        DialogRole::Ordinary
    }

    /// Gives the work that is left, if the screen's thread cannot wait for it.
    fn close(self: Box<Self>) -> Option<Job> {
        None
    }
}

pub enum DialogEvent {
    Key(KeyEvent),
    /// Pasted text is never taken for keys.
    Paste(String),
    /// What a form asked for is done.
    FormAccepted,
    FormRefused(Report),
    QuestionsRead(Result<PendingQuestions>),
    Retrained(Result<Retrained>),
    RunsRead(Result<Listing>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DialogRole {
    Ordinary,
    /// It shows its result on the screen behind it, which is therefore not dimmed.
    Search,
    /// Ctrl-C in it leaves at once.
    Quit,
}
