//! Routes each message to whoever it is for, and carries out the commands that come back.

mod actions;
mod draw;
mod outcomes;
mod replies;

use std::sync::mpsc::Sender;

use color_eyre::eyre::Result;
use crossterm::event::{Event, KeyEventKind};
use ratatui::layout::Rect;

use super::command::{Command, Dialog, DialogEvent, DialogRole};
use super::jobs::Job;
use super::keys::KeyContext;
use super::labeller::Labeller;
use super::message::Message;
use super::notice::{NoticeBoard, Tone};
use super::remote::{Order, Remote};
use super::screen::Screen;
use super::screens::clusters::Clusters;
use super::screens::review::Review;
use super::screens::room_use::UseScreen;
use super::screens::study::Study;
use super::screens::train::Train;
use super::screens::{collect, live};
use super::shared::Shared;
use super::workers::Workers;

/// Collect and Live show only what is shared, so they have no state here.
pub struct App {
    pub shared: Shared,
    review: Review,
    pub train: Train,
    pub study: Study,
    clusters: Clusters,
    room_use: UseScreen,
    labeller: Labeller,
    pub dialog: Option<Box<dyn Dialog>>,
    pub notices: NoticeBoard,
    pub remote: Remote,
    pub workers: Workers,
    pub is_done: bool,
}

impl App {
    /// The outcomes of its jobs go to `messages`.
    pub fn new(shared: Shared, remote: Remote, messages: Sender<Message>) -> Self {
        Self {
            workers: Workers::new(messages),
            shared,
            review: Review::default(),
            train: Train::default(),
            study: Study::default(),
            clusters: Clusters::default(),
            room_use: UseScreen::default(),
            labeller: Labeller::default(),
            dialog: None,
            notices: NoticeBoard::default(),
            remote,
            is_done: false,
        }
    }

    pub fn handle(&mut self, message: Message) -> Result<()> {
        let commands = match message {
            // Windows reports releases too.
            Message::Input(Event::Key(key)) if key.kind == KeyEventKind::Press => self.press(key),
            Message::Input(Event::Paste(text)) => self.tell_dialog(DialogEvent::Paste(text)),
            Message::Input(_) => Vec::new(),
            Message::Collector(news) => self.apply_news(*news),
            Message::Finished(job) => match self.workers.take_outcome(*job) {
                Some(outcome) => self.apply_outcome(outcome),
                None => Vec::new(),
            },
            Message::Failed(error) => return Err(error),
        };
        self.execute(commands);
        Ok(())
    }

    /// Before each drawing: lays the window out, and starts reading what the screen lacks.
    pub fn prepare(&mut self, window: Rect) {
        self.shared.body = self.surround(window).body;
        let labels_job = self.shared.labels.next_job(&self.shared.snapshot);
        self.run_if_needed(labels_job);
        let notes_job = self.shared.notes.next_job(&self.shared.snapshot);
        self.run_if_needed(notes_job);

        let commands = match self.shared.screen {
            Screen::Collect => collect::refresh(&self.shared),
            Screen::Review => self.review.refresh(&self.shared),
            Screen::Live => live::refresh(&self.shared),
            Screen::Clusters => self.clusters.refresh(&self.shared),
            Screen::Use => self.room_use.refresh(&self.shared),
            Screen::Train | Screen::Study => Vec::new(),
        };
        self.execute(commands);
    }

    fn key_context(&self) -> KeyContext {
        let zone = self.shared.selected_zone();
        KeyContext {
            screen: self.shared.screen,
            has_proposals: self.review.has_proposals(&self.shared),
            has_numbers: zone.is_some_and(|zone| zone.number.is_some()),
        }
    }

    fn dialog_role(&self) -> Option<DialogRole> {
        self.dialog.as_ref().map(|dialog| dialog.role())
    }

    fn tell_dialog(&mut self, event: DialogEvent) -> Vec<Command> {
        match &mut self.dialog {
            Some(dialog) => dialog.handle(event, &self.shared),
            None => Vec::new(),
        }
    }

    fn execute(&mut self, commands: Vec<Command>) {
        for command in commands {
            match command {
                Command::Do(action) => {
                    let commands = self.perform(action);
                    self.execute(commands);
                }
                Command::Notify(tone, text) => self.notices.show(tone, &text),
                Command::ClearNotice => self.notices.clear(),
                Command::Open(dialog) => self.dialog = Some(dialog),
                Command::CloseDialog => {
                    let job = self.dialog.take().and_then(|dialog| dialog.close());
                    self.run_if_needed(job);
                }
                Command::Ask(request, purpose) => {
                    self.notices.show(Tone::Waiting, "Asking the collector");
                    self.remote.send(Order::Ask(request, purpose));
                }
                Command::Run(job) => self.workers.run(job, &self.shared.lab),
                Command::RunTask(job, progress) => {
                    self.workers.run_task(job, progress, &self.shared.lab)
                }
                Command::FollowSamples { page_size } => {
                    let job = self.shared.next_tails_job(page_size);
                    self.run_if_needed(job);
                }
                Command::FollowReports => {
                    let job = self.shared.reports.next_job(&self.shared.snapshot);
                    self.run_if_needed(job);
                }
                Command::FollowUpkeep => {
                    let job = self.shared.upkeep.next_job(&self.shared.snapshot);
                    self.run_if_needed(job);
                }
                Command::StopCollectorAndQuit => {
                    self.notices.show(Tone::Waiting, "Stopping the collector");
                    self.remote.send(Order::StopCollectorAndQuit);
                }
                Command::Quit => self.is_done = true,
            }
        }
    }

    fn run_if_needed(&mut self, job: Option<Job>) {
        if let Some(job) = job {
            self.workers.run(job, &self.shared.lab);
        }
    }
}
