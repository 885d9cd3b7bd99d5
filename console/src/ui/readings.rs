//! What the screens hold of the lab's files, and keeping it fresh.

use std::collections::HashMap;
use std::sync::Arc;

use color_eyre::eyre::Result;
use tacit_lab::{Labels, NodeEntry, NodeNumber};
use tacit_recording::time::{DAY, HOUR, LabTime, Length, MINUTE};
use tacit_recording::{Mark, Timeline};
use tacit_sink::NodeView;

use super::app::App;
use super::jobs::Pace;
use super::screens::Screen;
use super::widgets::text;
use crate::review::{Heard, Tail};

/// The lengths of time that the live charts can show.
const WINDOWS: [Length; 9] = [
    MINUTE,
    Length::minutes(5),
    Length::minutes(15),
    HOUR,
    Length::hours(2),
    Length::hours(4),
    Length::hours(8),
    Length::hours(12),
    DAY,
];

/// The first window holds about this many samples.
const FIRST_WINDOW_SAMPLES: i64 = 480;

/// A sample reaches the disk a moment after it was heard. One that has not by this many readings never will.
const REREADS: u8 = 4;

#[derive(Default)]
pub struct Readings {
    pub labels: Labels,
    pub heard: Heard,
    tails: HashMap<NodeNumber, Followed>,
    /// The position in [`WINDOWS`] that the user chose.
    window: Option<usize>,
    /// The last edit that the labels were read for.
    labels_edit: Option<u64>,
    /// The next reading of the labels shows what a key did.
    pub are_labels_urgent: bool,
    has_all_reports: bool,
    labels_pace: Pace,
    reports_pace: Pace,
    tails_pace: Pace,
}

#[derive(Clone, Default)]
struct Followed {
    tail: Arc<Tail>,
    last_heard: Option<LabTime>,
    rereads: u8,
    failure: Option<String>,
}

impl Readings {
    pub fn tail(&self, node: &NodeView) -> Option<&Tail> {
        self.tails
            .get(&node.entry.number)
            .map(|followed| &*followed.tail)
    }

    /// Why the node's latest samples cannot be read.
    pub fn failure(&self, node: &NodeView) -> Option<&str> {
        self.tails.get(&node.entry.number)?.failure.as_deref()
    }

    /// The labels of the node's zone.
    pub fn truth(&self, node: &NodeEntry) -> &Timeline<Mark> {
        node.zone
            .as_ref()
            .map_or(Timeline::EMPTY, |zone| self.labels.timeline(zone))
    }
}

/// The position of the shortest window that holds `length`.
fn holding(length: Length) -> usize {
    WINDOWS
        .partition_point(|&window| window < length)
        .min(WINDOWS.len() - 1)
}

impl App {
    /// The window that samples are read for.
    fn read_position(&self) -> usize {
        let period = self
            .snapshot
            .nodes
            .iter()
            .find_map(|node| node.entry.settings())
            .map(|it| it.period);
        let wanted = period.unwrap_or(self.lab.config.period) * FIRST_WINDOW_SAMPLES;
        self.readings.window.unwrap_or(holding(wanted))
    }

    /// Until the user chooses one, the window grows with a young log, so that its first samples can be seen.
    fn window_position(&self) -> usize {
        let first = self
            .readings
            .tails
            .values()
            .filter_map(|it| it.tail.samples.times.first())
            .min();
        let young = first
            .filter(|_| self.readings.window.is_none())
            .map(|&first| holding(self.snapshot.now - first));
        self.read_position().min(young.unwrap_or(usize::MAX))
    }

    /// How much time the live charts show.
    pub fn window(&self) -> Length {
        WINDOWS[self.window_position()]
    }

    pub fn widen_window(&mut self, steps: isize) {
        self.readings.window = Some(
            self.window_position()
                .saturating_add_signed(steps)
                .min(WINDOWS.len() - 1),
        );
    }

    pub fn follow_reports(&mut self) {
        self.readings.has_all_reports &= self.readings.heard.follow(&self.snapshot.recent);
    }

    /// Starts reading whatever the screen shows and lacks.
    pub fn fetch(&mut self) {
        self.fetch_labels();
        match self.screen {
            Screen::Collect => self.fetch_tails(),
            Screen::Live => {
                self.fetch_tails();
                self.fetch_reports();
            }
            Screen::Review => self.fetch_review(),
            Screen::Clusters => {
                self.fetch_tails();
                self.fetch_clusters();
            }
            Screen::Train | Screen::Study => {}
        }
    }

    fn fetch_labels(&mut self) {
        let (readings, edit) = (&mut self.readings, Some(self.snapshot.last_label_edit));
        if readings.labels_edit == edit || !readings.labels_pace.begin(readings.are_labels_urgent) {
            return;
        }
        (readings.labels_edit, readings.are_labels_urgent) = (edit, false);
        let lab = Arc::clone(&self.lab);
        self.jobs.spawn(
            move || lab.labels(),
            |app, labels| {
                app.readings.labels_pace.end();
                if let Some(labels) = app.or_complain(labels) {
                    app.readings.labels = labels;
                    app.review.forget_disagreements();
                }
            },
        );
    }

    fn fetch_reports(&mut self) {
        if self.readings.has_all_reports || !self.readings.reports_pace.begin(false) {
            return;
        }
        let (lab, start) = (Arc::clone(&self.lab), self.snapshot.now - DAY);
        self.jobs.spawn(
            move || {
                lab.reports(start..LabTime::MAX)
                    .map(|rows| Heard::of(&rows))
            },
            |app, heard| {
                app.readings.reports_pace.end();
                app.readings.has_all_reports = true;
                if let Some(mut heard) = app.or_complain(heard) {
                    heard.follow(&app.snapshot.recent);
                    app.readings.heard = heard;
                }
            },
        );
    }

    fn fetch_tails(&mut self) {
        let (window, mut is_urgent, mut wanted) =
            (WINDOWS[self.read_position()], false, Vec::new());
        let shown: Vec<_> = self
            .nodes
            .last_page()
            .iter()
            .map(|&node| &self.snapshot.nodes[node])
            .collect();
        self.readings
            .tails
            .retain(|&number, _| shown.iter().any(|node| node.entry.number == number));
        for node in shown {
            let mut followed = self
                .readings
                .tails
                .get(&node.entry.number)
                .cloned()
                .unwrap_or_default();
            if followed.last_heard != node.last_heard {
                (followed.last_heard, followed.rereads) = (node.last_heard, REREADS);
            }
            let is_short = followed.tail.length < window;
            if is_short || followed.rereads > 0 {
                is_urgent |= is_short;
                wanted.push((node.entry.clone(), followed));
            }
        }
        if wanted.is_empty() || !self.readings.tails_pace.begin(is_urgent) {
            return;
        }
        let lab = Arc::clone(&self.lab);
        let renew = move |(node, old): (NodeEntry, Followed)| {
            (old.tail.renewed(&lab, &node, window), node, old)
        };
        self.jobs.spawn(
            move || wanted.into_iter().map(renew).collect(),
            move |app, tails: Vec<(Result<Tail>, NodeEntry, Followed)>| {
                app.readings.tails_pace.end();
                for (tail, node, old) in tails {
                    let failure = tail.as_ref().err().map(text::failure);
                    let tail = tail.unwrap_or(Tail {
                        length: window,
                        ..Tail::default()
                    });
                    let has_caught_up = tail.samples.times.last().copied() >= old.last_heard;
                    let rereads = if has_caught_up {
                        0
                    } else {
                        old.rereads.saturating_sub(1)
                    };
                    app.readings.tails.insert(
                        node.number,
                        Followed {
                            tail: Arc::new(tail),
                            rereads,
                            failure,
                            ..old
                        },
                    );
                }
            },
        );
    }
}
