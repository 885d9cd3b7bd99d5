//! What follows from the collector's snapshots and replies.

use color_eyre::eyre::Result;

use super::App;
use crate::collector::{Done, UploadOrder};
use crate::ui::command::{Command, DialogEvent};
use crate::ui::jobs::Job;
use crate::ui::message::{CollectorNews, Purpose, Reply};
use crate::ui::notice::Tone;
use crate::ui::screen::Screen;
use crate::ui::screens::review::ReviewEvent;
use crate::ui::screens::train::TrainEvent;
use crate::ui::shared::Mode;
use crate::ui::{format, prompts};

impl App {
    pub(super) fn apply_news(&mut self, news: CollectorNews) -> Vec<Command> {
        self.shared.apply_snapshot(news.snapshot);
        if self.shared.mode == Mode::Demo && !self.shared.is_connected() {
            self.is_done = true;
        }

        let Some(reply) = news.reply else {
            return Vec::new();
        };
        self.shared.labels.hurry();
        match reply {
            Reply::Answered { purpose, answer } => self.apply_answer(purpose, answer),
            Reply::Started(Ok(())) => vec![Command::confirm(
                "Collecting again. Nobody knows what happened meanwhile, so give each zone its \
                 label.",
            )],
            Reply::Started(Err(error)) => vec![Command::report(&error)],
        }
    }

    fn apply_answer(&mut self, purpose: Purpose, answer: Result<Done>) -> Vec<Command> {
        match &answer {
            Ok(done @ Done::HeldBack { order, .. }) => return self.ask_about_outdated(order, done),
            Ok(done) => self.notices.show(Tone::Confirmed, &done.to_string()),
            Err(error) => self.notices.show(Tone::Refused, &format::error(error)),
        }

        let shared = &self.shared;
        match (purpose, answer) {
            (Purpose::Label, _) => {
                self.labeller.note_answered();
                Vec::new()
            }
            (Purpose::Questions, _) => {
                let now = shared.snapshot.now;
                vec![Command::Run(Job::ReadQuestions { now })]
            }
            (Purpose::Form, Ok(_)) => self.tell_dialog(DialogEvent::FormAccepted),
            (Purpose::Form, Err(error)) => self.tell_dialog(DialogEvent::FormRefused(error)),
            (Purpose::Plain, _) | (_, Err(_)) => Vec::new(),
            (Purpose::ConfirmWith(sentence), _) => vec![Command::confirm(sentence)],
            (Purpose::Relabel, _) => self.review.handle(ReviewEvent::Relabelled, shared),
            (Purpose::NoteTrained, _) => self.train.handle(TrainEvent::Noted, shared),
            (Purpose::Upload { from }, _) if from != shared.screen => Vec::new(),
            (Purpose::Upload { .. }, _) => vec![Command::show(Screen::Live)],
            (Purpose::Quit, _) => vec![Command::Quit],
        }
    }

    /// A dialog that was opened meanwhile is not taken from under the user.
    fn ask_about_outdated(&self, order: &UploadOrder, done: &Done) -> Vec<Command> {
        let why = done.to_string();
        if self.dialog.is_some() {
            return vec![Command::refuse(why)];
        }
        let menu = prompts::uploads::outdated_menu(order.clone(), why, &self.shared);
        vec![Command::ClearNotice, menu]
    }
}
