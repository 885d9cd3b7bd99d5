//! All that the screens show, and what a message does to it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use color_eyre::eyre::Result;
use crossterm::event::{Event, KeyEventKind};
use jiff::tz::TimeZone;
use tacit_lab::{Lab, names};
use tacit_sink::{NodeView, ZoneView};

use super::Message;
use super::actions::Labeller;
use super::dialog::Dialog;
use super::jobs::Jobs;
use super::node_list::NodeList;
use super::readings::Readings;
use super::remote::{Order, Remote};
use super::screens::{Clusters, Review, Screen, Study, Train};
use super::widgets::text;
use crate::collector::{Request, Snapshot};

/// A refusal stays until the next key, since nobody may have been looking.
const CONFIRMATION_STAYS: Duration = Duration::from_secs(5);

pub struct App {
    /// For its folder and its settings. The snapshot has the nodes and zones as they are now.
    pub lab: Arc<Lab>,
    pub snapshot: Snapshot,
    pub snapshot_taken: Instant,
    /// Why there is no collector to talk to.
    pub lost: Option<String>,
    pub is_demo: bool,
    pub is_done: bool,
    pub remote: Remote,
    pub jobs: Jobs,
    pub readings: Readings,
    pub nodes: NodeList,
    pub labeller: Labeller,
    pub notice: Option<Notice>,
    pub dialog: Option<Dialog>,
    pub screen: Screen,
    pub review: Review,
    pub train: Train,
    pub study: Study,
    pub clusters: Clusters,
}

/// The answer to the last key.
pub struct Notice {
    pub text: String,
    pub tone: Tone,
    pub since: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Waiting,
    Plain,
    Confirmed,
    Refused,
}

impl App {
    pub fn new(lab: Lab, snapshot: Snapshot, remote: Remote, jobs: Jobs, is_demo: bool) -> Self {
        let mut nodes = NodeList::default();
        nodes.update(&snapshot.nodes);
        Self {
            lab: Arc::new(lab),
            snapshot,
            snapshot_taken: Instant::now(),
            lost: None,
            is_demo,
            is_done: false,
            remote,
            jobs,
            readings: Readings::default(),
            nodes,
            labeller: Labeller::default(),
            notice: None,
            dialog: None,
            screen: Screen::Collect,
            review: Review::default(),
            train: Train::default(),
            study: Study::default(),
            clusters: Clusters::default(),
        }
    }

    pub fn take(&mut self, message: Message) -> Result<()> {
        match message {
            // Windows reports releases too.
            Message::Input(Event::Key(key)) if key.kind == KeyEventKind::Press => {
                self.notice.take_if(|notice| notice.tone != Tone::Waiting);
                self.press(key);
            }
            Message::Input(Event::Paste(text)) => self.paste(&text),
            Message::Input(_) => {}
            Message::Update(update) => update(self),
            Message::Failed(error) => return Err(error),
        }
        Ok(())
    }

    pub fn see(&mut self, snapshot: Result<Snapshot>) {
        self.snapshot_taken = Instant::now();
        match snapshot {
            Ok(snapshot) => {
                (self.snapshot, self.lost) = (snapshot, None);
                self.nodes.update(&self.snapshot.nodes);
                self.follow_reports();
            }
            Err(error) => {
                self.lost = Some(text::failure(&error));
                self.is_done |= self.is_demo;
            }
        }
    }

    pub fn time_zone(&self) -> &TimeZone {
        &self.lab.config.time_zone
    }

    pub fn node(&self) -> Option<&NodeView> {
        self.nodes.position().map(|node| &self.snapshot.nodes[node])
    }

    pub fn zone(&self, name: &str) -> Option<&ZoneView> {
        self.snapshot
            .zones
            .iter()
            .find(|zone| names::same(&zone.name, name))
    }

    pub fn zone_of(&self, node: &NodeView) -> Option<&ZoneView> {
        self.zone(node.entry.zone.as_deref()?)
    }

    pub fn classes_of(&self, node: &NodeView) -> &[String] {
        self.zone_of(node).map_or(&[], |zone| &zone.classes)
    }

    pub fn notice(&self) -> Option<&Notice> {
        self.notice.as_ref().filter(|notice| {
            matches!(notice.tone, Tone::Waiting | Tone::Refused)
                || notice.since.elapsed() < CONFIRMATION_STAYS
        })
    }

    /// Nothing takes the place of a refusal that may not have been read.
    pub fn say(&mut self, tone: Tone, text: impl AsRef<str>) {
        if tone == Tone::Refused
            || self
                .notice
                .as_ref()
                .is_none_or(|notice| notice.tone != Tone::Refused)
        {
            self.notice = Some(Notice {
                text: names::printable(text.as_ref()),
                tone,
                since: Instant::now(),
            });
        }
    }

    pub fn or_complain<T>(&mut self, result: Result<T>) -> Option<T> {
        result
            .map_err(|error| self.say(Tone::Refused, format!("{error:#}")))
            .ok()
    }

    /// Shows the collector's reply, and gives whether it did what was asked.
    pub fn report(&mut self, reply: Result<String>) -> bool {
        self.readings.are_labels_urgent = true;
        self.or_complain(reply)
            .map(|sentence| self.say(Tone::Confirmed, sentence))
            .is_some()
    }

    pub fn ask(&mut self, request: Request) {
        self.ask_then(request, |_, _| {});
    }

    /// `then` learns whether it was done.
    pub fn ask_then(
        &mut self,
        request: Request,
        then: impl FnOnce(&mut Self, bool) + Send + 'static,
    ) {
        self.say(Tone::Waiting, "Asking the collector");
        self.remote.order(Order::Ask(
            request,
            Box::new(|app, reply| {
                let is_done = app.report(reply);
                then(app, is_done);
            }),
        ));
    }
}
