//! Routes each message to whoever it is for, and carries out the commands that come back.

use std::sync::mpsc::Sender;

use color_eyre::eyre::Result;
use crossterm::event::{Event, KeyEvent, KeyEventKind};
use ratatui::Frame;
use ratatui::layout::Rect;

use super::action::{Action, ConsoleAction, LabelAction, ReviewAction, UpkeepAction};
use super::command::{Command, Dialog, DialogEvent, DialogRole};
use super::dialogs::{Help, Picker, Questions, Retraining, Runs};
use super::jobs::{Job, Outcome, Surveying};
use super::keys::{self, KeyContext};
use super::labeller::Labeller;
use super::message::{CollectorNews, Message, Purpose, Reply};
use super::notice::{NoticeBoard, Tone};
use super::remote::{Order, Remote};
use super::screen::Screen;
use super::screens::clusters::{Clusters, ClustersEvent};
use super::screens::review::{Review, ReviewEvent};
use super::screens::room_use::UseScreen;
use super::screens::study::{Study, StudyEvent};
use super::screens::train::{Train, TrainEvent};
use super::screens::{collect, empty_lab, live};
use super::shared::{ClusteringResult, Mode, Shared};
use super::surround::{self, Activity, Surround};
use super::workers::Workers;
use super::{format, prompts, theme};
use crate::collector::{Done, Request, UploadOrder};

/// Collect and Live show only what is shared, so they have no state here.
pub struct App {
    pub shared: Shared,
    pub review: Review,
    pub train: Train,
    pub study: Study,
    pub clusters: Clusters,
    pub room_use: UseScreen,
    pub labeller: Labeller,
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

    pub fn draw(&self, frame: &mut Frame) {
        if surround::is_too_small(frame.area()) {
            surround::draw_too_small(frame);
            return;
        }
        let shared = &self.shared;
        let surround = self.surround(frame.area());
        let body = surround.body;
        match shared.screen {
            _ if shared.snapshot.nodes.is_empty() => empty_lab::draw(frame, body, shared),
            Screen::Collect => collect::draw(frame, body, shared),
            Screen::Review => self.review.draw(frame, body, shared),
            Screen::Train => self.train.draw(frame, body, shared),
            Screen::Live => live::draw(frame, body, shared),
            Screen::Study => self.study.draw(frame, body),
            Screen::Clusters => self.clusters.draw(frame, body, shared),
            Screen::Use => self.room_use.draw(frame, body),
        }
        surround.draw(frame);

        // Without a collector, what the screen shows is no longer so.
        let role = self.dialog_role();
        if !shared.is_connected() || role.is_some_and(|role| role != DialogRole::Search) {
            frame.buffer_mut().set_style(body, theme::FAINT);
        }
        if let Some(dialog) = &self.dialog {
            surround.dim_footer(frame);
            dialog.draw(frame, body, shared);
        }
    }

    fn surround(&self, window: Rect) -> Surround {
        let activity = Activity {
            keys: self.key_context(),
            notice: self.notices.current(),
            labeller: &self.labeller,
            training: self.train.share_done(),
            study: self.study.share_done(),
            has_training_results: !self.train.results.is_empty(),
            has_study_results: self.study.results.is_some(),
            proposal_question: self.review.proposal_question(&self.shared),
        };
        Surround::new(window, &self.shared, &activity)
    }

    fn key_context(&self) -> KeyContext {
        KeyContext {
            screen: self.shared.screen,
            has_proposals: self.review.has_proposals(&self.shared),
            has_numbers: self
                .shared
                .selected_node()
                .is_some_and(|node| self.shared.scale_of(node).is_some()),
        }
    }

    fn dialog_role(&self) -> Option<DialogRole> {
        self.dialog.as_ref().map(|dialog| dialog.role())
    }

    fn press(&mut self, key: KeyEvent) -> Vec<Command> {
        self.notices.dismiss_unless_waiting();
        if keys::is_ctrl(key, 'c') {
            // It asks as `q` does. A second one leaves at once, and changes nothing.
            return match self.dialog_role() {
                Some(DialogRole::Quit) => vec![Command::Quit],
                _ => vec![prompts::quit(&self.shared)],
            };
        }
        if self.dialog.is_some() {
            return self.tell_dialog(DialogEvent::Key(key));
        }
        Vec::from_iter(self.key_context().action(key).map(Command::Do))
    }

    fn tell_dialog(&mut self, event: DialogEvent) -> Vec<Command> {
        match &mut self.dialog {
            Some(dialog) => dialog.handle(event, &self.shared),
            None => Vec::new(),
        }
    }

    fn perform(&mut self, action: Action) -> Vec<Command> {
        let shared = &self.shared;
        let is_selecting = shared.screen == Screen::Review && self.review.has_selection();
        match action {
            Action::Console(action) => Vec::from_iter(self.perform_on_console(action)),
            Action::Label(LabelAction::PressZone(_)) if is_selecting => vec![Command::refuse(
                "Zone keys label the present. `enter` relabels the selection, and `esc` drops it.",
            )],
            Action::Label(action) => self.labeller.handle(action, shared),
            Action::Collect(action) => collect::handle(action, shared),
            Action::Node(action) => vec![prompts::nodes::change_program(action, shared)],
            Action::Review(action) => self.review.handle(ReviewEvent::Asked(action), shared),
            Action::Proposal(action) => self.review.handle(ReviewEvent::Judged(action), shared),
            Action::Train(action) => self.train.handle(TrainEvent::Asked(action), shared),
            Action::Study(action) => self.study.handle(StudyEvent::Asked(action), shared),
            Action::Clusters(action) => self.clusters.handle(ClustersEvent::Asked(action), shared),
            Action::Use(action) => {
                self.room_use.handle(action);
                Vec::new()
            }
            Action::Upkeep(UpkeepAction::OpenQuestions) => Questions::open(shared),
            Action::Upkeep(UpkeepAction::Retrain) => Retraining::open(),
            Action::OpenRuns => Runs::open(),
        }
    }

    fn perform_on_console(&mut self, action: ConsoleAction) -> Option<Command> {
        let keys = self.key_context();
        let shared = &mut self.shared;
        let nodes = &shared.snapshot.nodes;
        match action {
            ConsoleAction::Show(screen) => shared.screen = screen,
            ConsoleAction::ShowNeighbour(way) => shared.screen = shared.screen.neighbour(way),
            ConsoleAction::SelectNode(rows) => shared.node_list.move_selection(rows, nodes),
            ConsoleAction::Search(search) => shared.node_list.set_search(search, nodes),
            ConsoleAction::ZoomCharts(zoom) => shared.zoom_charts(zoom),
            ConsoleAction::OpenSearch => return Some(prompts::search(shared)),
            ConsoleAction::OpenAlerts => return Some(prompts::alerts(shared)),
            ConsoleAction::OpenNote if shared.screen == Screen::Review => {
                return Some(Command::Do(Action::Review(ReviewAction::OpenNote)));
            }
            ConsoleAction::OpenNote => return Some(prompts::notes::form(None, shared)),
            ConsoleAction::OpenHelp => return Some(Command::open(Help::new(keys))),
            ConsoleAction::OpenQuit => return Some(prompts::quit(shared)),
            ConsoleAction::StartCollector => self.start_collector(),
            ConsoleAction::Cancel => self.cancel(),
        }
        None
    }

    fn start_collector(&mut self) {
        if self.shared.is_connected() {
            self.notices.show(Tone::Plain, "The collector is running.");
        } else {
            self.notices.show(Tone::Waiting, "Starting the collector");
            self.remote.send(Order::StartCollector);
        }
    }

    /// Takes back one thing, the nearest at hand first.
    fn cancel(&mut self) {
        let shared = &mut self.shared;
        match shared.screen {
            _ if self.labeller.backdated_to().is_some() => self.labeller.cancel_backdating(),
            Screen::Review if self.review.has_selection() => self.review.drop_selection(),
            Screen::Train if self.train.is_working() => {
                self.train.cancel();
                self.notices.show(Tone::Plain, "Cancelled.");
            }
            Screen::Study if self.study.is_working() => {
                self.study.cancel();
                self.notices.show(Tone::Plain, "Cancelled.");
            }
            _ => {
                let nodes = &shared.snapshot.nodes;
                shared.node_list.set_search(String::new(), nodes);
            }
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
                Command::FollowDays => {
                    let job = self.shared.days.next_job(&self.shared.snapshot);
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

    fn apply_news(&mut self, news: CollectorNews) -> Vec<Command> {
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

    fn apply_outcome(&mut self, outcome: Outcome) -> Vec<Command> {
        let shared = &mut self.shared;
        match outcome {
            Outcome::LabelsRead(labels) => Command::show_if_error(shared.labels.finish_job(labels)),
            Outcome::NotesRead(notes) => Command::show_if_error(shared.notes.finish_job(notes)),
            Outcome::ReportsRead(heard) => {
                Command::show_if_error(shared.reports.finish_job(heard, &shared.snapshot))
            }
            Outcome::DaysRead(days) => Command::show_if_error(shared.days.finish_job(days)),
            Outcome::UseRead(found) => {
                self.room_use.finish_job(*found);
                Vec::new()
            }
            Outcome::QuestionsDrawn(drawn) => Questions::keep_drawn(drawn, shared),
            Outcome::QuestionsRead(sitting) => {
                self.tell_dialog(DialogEvent::QuestionsRead(sitting))
            }
            Outcome::Retrained(retrained) => {
                // Or else `u` would later bring back the models of an earlier training.
                if retrained
                    .as_ref()
                    .is_ok_and(|retrained| !retrained.stored.is_empty())
                {
                    self.train.results.clear();
                }
                self.tell_dialog(DialogEvent::Retrained(retrained))
            }
            Outcome::TailsRenewed(tails) => {
                shared.tails.finish_job(tails);
                Vec::new()
            }
            Outcome::LogScanned(node, log) => {
                self.review.handle(ReviewEvent::Scanned(node, log), shared)
            }
            Outcome::SamplesRead(read) => self.review.handle(ReviewEvent::Read(read), shared),
            Outcome::Trained(trained) => self.train.handle(TrainEvent::Trained(trained), shared),
            Outcome::Studied(studied) => self.study.handle(StudyEvent::Studied(studied), shared),
            Outcome::SettingsChecked(Ok(())) => self.tell_dialog(DialogEvent::FormAccepted),
            Outcome::SettingsChecked(Err(why)) => self.tell_dialog(DialogEvent::FormRefused(why)),
            Outcome::RunsRead(listing) => self.tell_dialog(DialogEvent::RunsRead(listing)),
            Outcome::StudyResultStored(models) => {
                self.study.handle(StudyEvent::Stored(models), shared)
            }
            Outcome::Clustered { node, clusters } => {
                shared.last_clustering = Some(ClusteringResult { node, clusters });
                self.clusters.handle(ClustersEvent::Clustered, shared)
            }
            Outcome::ModelStored(Ok(choice)) => vec![prompts::uploads::upload_one(choice)],
            Outcome::ZoneCandidateStored(Ok(models)) => {
                vec![prompts::uploads::upload_each(models, shared)]
            }
            Outcome::ModelStored(Err(error)) | Outcome::ZoneCandidateStored(Err(error)) => {
                vec![Command::report(&error)]
            }
            // A dialog that was opened meanwhile is not taken from under the user.
            Outcome::LinksFound(_) if self.dialog.is_some() => Vec::new(),
            Outcome::LinksFound(choices) => prompts::links::menu(choices, shared),
            Outcome::SurveyStarted(Ok(surveying)) => self.open_picker(*surveying),
            Outcome::SurveyStarted(Err(error)) if self.dialog.is_some() => {
                self.tell_dialog(DialogEvent::FormRefused(error))
            }
            Outcome::SurveyStarted(Err(error)) => vec![Command::report(&error)],
            Outcome::SurveyEnded(chosen) => {
                Vec::from_iter(chosen.map(|link| Command::ask(Request::AddLink(*link))))
            }
        }
    }

    /// In the place of the form that waits for it, but of no other dialog.
    fn open_picker(&mut self, Surveying { link, survey }: Surveying) -> Vec<Command> {
        let Some(survey) = survey else {
            return vec![Command::ask_for(Purpose::Form, Request::AddLink(link))];
        };
        let closing = self.tell_dialog(DialogEvent::FormAccepted);
        self.execute(closing);
        match self.dialog {
            Some(_) => vec![Command::Run(Job::EndSurvey(Box::new(survey), None))],
            None => vec![
                Command::ClearNotice,
                Command::open(Picker::new(link, survey)),
            ],
        }
    }
}
