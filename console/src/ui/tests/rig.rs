//! The app with its real background work, on a screen in memory. The rig plays the remote thread.

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use color_eyre::eyre::Result;
use crossterm::event::{Event, KeyCode, KeyEvent};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Size;
use tacit_lab::{Lab, NodeNumber};
use tempfile::TempDir;

use super::{fixture, hall, scores};
use crate::collector::{Collector, Done, Labelling, Request, Snapshot, When};
use crate::ui::app::App;
use crate::ui::message::{CollectorNews, Message, Reply};
use crate::ui::remote::{Order, Remote};
use crate::ui::shared::{Mode, Shared};

pub const SMALL: Size = Size::new(80, 24);
pub const LARGE: Size = Size::new(160, 50);

const LONGEST_JOB: Duration = Duration::from_secs(120);

/// The reply to a request that the rig only notes.
pub fn noted() -> Done {
    Done::Listening("the rig".to_owned())
}

pub struct Rig {
    pub app: App,
    pub size: Size,
    /// Every request that has been answered.
    pub asked: Vec<Request>,
    answers_uploads: bool,
    collector: Collector,
    messages: Receiver<Message>,
    orders: Receiver<Order>,
    _folder: TempDir,
}

impl Rig {
    pub fn office() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut collector = fixture::empty_lab(folder.path());
        fixture::fill(&mut collector);
        let mut snapshot = take_snapshot(&mut collector);
        fixture::enliven(&mut snapshot, collector.lab());
        Self::new(folder, collector, snapshot)
    }

    pub fn hall() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut collector = fixture::empty_lab(folder.path());
        fixture::bring_in(&mut collector, &hall::recording(), &hall::reports());
        let mut snapshot = take_snapshot(&mut collector);
        fixture::start_collecting(&mut snapshot, collector.lab());
        hall::enliven(&mut snapshot);
        Self::new(folder, collector, snapshot)
    }

    /// The office with devices of topics for its nodes, so that the collector can take uploads.
    pub fn office_of_devices() -> Self {
        Self::of_devices(Self::office())
    }

    /// The same for any lab.
    pub fn of_devices(mut rig: Self) -> Self {
        let mut lab = rig.collector.lab().clone();
        for node in &mut lab.roster.nodes {
            node.source = Some(format!("mqtt:{}", node.name));
        }
        lab.save_roster().unwrap();
        drop(rig.collector);
        rig.collector = Collector::open(lab.folder()).unwrap();
        rig.answers_uploads = true;
        rig
    }

    pub fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut collector = fixture::empty_lab(folder.path());
        let snapshot = take_snapshot(&mut collector);
        Self::new(folder, collector, snapshot)
    }

    fn new(folder: TempDir, collector: Collector, snapshot: Snapshot) -> Self {
        let shared = Shared::new(Lab::open(folder.path()).unwrap(), snapshot, Mode::Lab);
        let (message_sender, messages) = mpsc::channel();
        let (order_sender, orders) = mpsc::channel();
        let remote = Remote {
            orders: order_sender,
        };
        Self {
            app: App::new(shared, remote, message_sender),
            size: SMALL,
            asked: Vec::new(),
            answers_uploads: false,
            collector,
            messages,
            orders,
            _folder: folder,
        }
    }

    /// As if a study had run, and the first so many nodes had been trained.
    pub fn add_results(&mut self, nodes: u32) {
        for number in 1..=nodes {
            let results = scores::node_results();
            self.app.train.results.insert(NodeNumber(number), results);
        }
        self.app.study.results = Some(scores::study_results());
    }

    pub fn snapshot(&mut self) -> &mut Snapshot {
        &mut self.app.shared.snapshot
    }

    pub fn lab(&self) -> &Lab {
        &self.app.shared.lab
    }

    /// Each label that was asked for: its class, and when it holds.
    pub fn labels(&self) -> Vec<(&str, When)> {
        let mut labels = Vec::new();
        for request in &self.asked {
            if let Request::Label(label) = request {
                labels.push((label.class.as_deref().unwrap_or_default(), label.when));
            }
        }
        labels
    }

    /// Draws one frame, without waiting for anything.
    pub fn draw(&mut self) -> Buffer {
        // On a loaded machine, neither the snapshot nor a reply may age.
        self.app.shared.last_contact = Instant::now();
        if let Some(notice) = &mut self.app.notices.latest {
            notice.since = Instant::now();
        }
        let backend = TestBackend::new(self.size.width, self.size.height);
        let mut terminal = Terminal::new(backend).unwrap();
        let drawn = terminal.draw(|frame| {
            self.app.prepare(frame.area());
            self.app.draw(frame);
        });
        drawn.unwrap().buffer.clone()
    }

    /// The text of one frame.
    pub fn screen(&mut self) -> String {
        let mut text = String::new();
        for row in self.draw().content.chunks(self.size.width.into()) {
            let line: String = row.iter().map(|cell| cell.symbol()).collect();
            text += line.trim_end();
            text += "\n";
        }
        text
    }

    /// The screen once every request is answered and all work is done.
    pub fn settled(&mut self) -> String {
        loop {
            self.answer_requests();
            let screen = self.screen();
            if self.app.workers.running == 0 {
                return screen;
            }
            let finished = self.messages.recv_timeout(LONGEST_JOB).unwrap();
            self.app.handle(finished).unwrap();
        }
    }

    fn answer_requests(&mut self) {
        while let Ok(Order::Ask(request, purpose)) = self.orders.try_recv() {
            self.asked.push(Request::clone(&request));
            let answer = self.answer(*request);
            let news = CollectorNews {
                snapshot: Ok(self.updated_snapshot()),
                reply: Some(Reply::Answered { purpose, answer }),
            };
            self.app.handle(Message::Collector(Box::new(news))).unwrap();
        }
    }

    /// The collector is not running, so what needs its clock or a board is only noted.
    fn answer(&mut self, request: Request) -> Result<Done> {
        match request {
            Request::Label(Labelling {
                when: When::Between(..),
                ..
            })
            | Request::AcceptSpans { .. }
            | Request::AddNote(_)
            | Request::RemoveNote(_)
            | Request::SetCalibration { .. }
            | Request::RemoveCalibration { .. }
            | Request::AddQuestions(_)
            | Request::Answer { .. }
            | Request::UndoAnswer
            | Request::SetZone(_)
            | Request::SetTrained(_)
            | Request::Undo => self.collector.answer(request)?.into_done(),
            Request::Upload(_) if self.answers_uploads => {
                self.collector.answer(request)?.into_done()
            }
            _ => Ok(noted()),
        }
    }

    /// The made-up snapshot, with what requests have really changed.
    fn updated_snapshot(&mut self) -> Snapshot {
        let real = take_snapshot(&mut self.collector);
        let mut snapshot = self.snapshot().clone();
        snapshot.labels_version = real.labels_version;
        snapshot.notes_version = real.notes_version;
        for (node, real) in snapshot.nodes.iter_mut().zip(real.nodes) {
            node.entry.trained = real.entry.trained;
            node.entry.calibrations = real.entry.calibrations;
            if self.answers_uploads {
                node.entry.model = real.entry.model;
            }
        }
        snapshot
    }

    /// Without waiting for what the key starts.
    pub fn tap(&mut self, key: impl Into<KeyEvent>) {
        let input = Message::Input(Event::Key(key.into()));
        self.app.handle(input).unwrap();
    }

    /// Lets the screen settle before and after the key.
    pub fn press(&mut self, key: KeyCode) -> String {
        self.settled();
        self.tap(key);
        self.settled()
    }

    /// Presses each letter, and Enter for a line end.
    pub fn write(&mut self, text: &str) -> String {
        let mut screen = String::new();
        for letter in text.chars() {
            screen = match letter {
                '\n' => self.press(KeyCode::Enter),
                _ => self.press(KeyCode::Char(letter)),
            };
        }
        screen
    }
}

fn take_snapshot(collector: &mut Collector) -> Snapshot {
    let reply = collector.answer(Request::Snapshot).unwrap();
    Snapshot {
        now: fixture::NOW,
        ..reply.into_snapshot().unwrap()
    }
}

#[track_caller]
pub fn assert_shows(screen: &str, text: &str) {
    assert!(screen.contains(text), "`{text}` is missing:\n{screen}");
}

#[track_caller]
pub fn assert_lacks(screen: &str, text: &str) {
    assert!(!screen.contains(text), "`{text}` is shown:\n{screen}");
}
