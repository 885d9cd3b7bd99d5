//! The app with its real background work, on a screen in memory. The test plays the remote thread.

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use tacit_lab::Lab;
use tempfile::TempDir;

use super::fixture;
use crate::collector::{Collector, Labelling, Reply, Request, Snapshot, When};
use crate::ui::app::App;
use crate::ui::jobs::Jobs;
use crate::ui::remote::{Order, Remote};
use crate::ui::{Message, frame};

pub const SMALL: (u16, u16) = (80, 24);
pub const LARGE: (u16, u16) = (160, 50);

pub struct Rig {
    pub app: App,
    pub size: (u16, u16),
    /// Every request that has been answered.
    pub asked: Vec<Request>,
    collector: Collector,
    messages: Receiver<Message>,
    orders: Receiver<Order>,
    _folder: TempDir,
}

fn snapshot(collector: &mut Collector) -> Snapshot {
    let Ok(Reply::Snapshot(snapshot)) = collector.answer(Request::Snapshot) else {
        panic!("no snapshot")
    };
    Snapshot {
        now: fixture::NOW,
        ..*snapshot
    }
}

impl Rig {
    pub fn office() -> Self {
        Self::new(true)
    }

    pub fn empty() -> Self {
        Self::new(false)
    }

    fn new(has_nodes: bool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut collector = fixture::empty_lab(folder.path());
        if has_nodes {
            fixture::fill(&mut collector);
        }
        let (lab, mut snapshot) = (Lab::open(folder.path()).unwrap(), snapshot(&mut collector));
        if has_nodes {
            fixture::enliven(&mut snapshot, &lab);
        }
        let ((sender, messages), (remote, orders)) = (mpsc::channel(), mpsc::channel());
        let app = App::new(lab, snapshot, Remote(remote), Jobs::new(sender), false);
        Self {
            app,
            size: SMALL,
            asked: Vec::new(),
            collector,
            messages,
            orders,
            _folder: folder,
        }
    }

    /// The screen as it is, without waiting for anything.
    pub fn screen(&mut self) -> String {
        let mut terminal = Terminal::new(TestBackend::new(self.size.0, self.size.1)).unwrap();
        // On a loaded machine, neither the snapshot nor a reply may age.
        self.app.snapshot_taken = Instant::now();
        self.app
            .notice
            .iter_mut()
            .for_each(|notice| notice.since = Instant::now());
        terminal
            .draw(|frame| frame::draw(frame, &self.app))
            .unwrap();
        let rows = terminal
            .backend()
            .buffer()
            .content
            .chunks(self.size.0.into());
        rows.map(|row| {
            String::from_iter(row.iter().map(|cell| cell.symbol()))
                .trim_end()
                .to_owned()
                + "\n"
        })
        .collect()
    }

    /// The screen once every request is answered and all work is done.
    pub fn settled(&mut self) -> String {
        loop {
            while let Ok(Order::Ask(request, then)) = self.orders.try_recv() {
                let reply = self.answer(request);
                then(&mut self.app, reply);
            }
            let screen = self.screen();
            self.app.fetch();
            if self.app.jobs.running == 0 {
                return screen;
            }
            self.app
                .take(
                    self.messages
                        .recv_timeout(Duration::from_secs(120))
                        .unwrap(),
                )
                .unwrap();
        }
    }

    /// The collector is not running, so what needs its clock or a board is only noted.
    fn answer(&mut self, request: Request) -> color_eyre::Result<String> {
        self.asked.push(request.clone());
        let (Request::Label(Labelling {
            when: When::Between(..),
            ..
        })
        | Request::AcceptSpans { .. }
        | Request::SetZone(_)
        | Request::SetTrained(_)
        | Request::Undo) = request
        else {
            return Ok("Noted.".to_owned());
        };
        let Reply::Done(sentence) = self.collector.answer(request)? else {
            panic!("no sentence")
        };
        let fresh = snapshot(&mut self.collector);
        self.app.snapshot.last_label_edit = fresh.last_label_edit;
        for (node, fresh) in self.app.snapshot.nodes.iter_mut().zip(fresh.nodes) {
            node.entry.trained = fresh.entry.trained;
        }
        Ok(sentence.to_string())
    }

    pub fn tap(&mut self, key: KeyCode) {
        self.app
            .take(Message::Input(Event::Key(key.into())))
            .unwrap();
    }

    /// Lets the screen settle before and after each key.
    pub fn press(&mut self, key: KeyCode) -> String {
        self.settled();
        self.tap(key);
        self.settled()
    }

    /// A line end is Enter.
    pub fn write(&mut self, text: &str) -> String {
        let keys = text.chars().map(|letter| {
            if letter == '\n' {
                KeyCode::Enter
            } else {
                KeyCode::Char(letter)
            }
        });
        keys.fold(String::new(), |_, key| self.press(key))
    }
}
