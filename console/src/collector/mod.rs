//! Links, sink and lab, running together. One collector holds a lab; screens and commands attach to it.

mod claim;
mod client;
mod clock;
mod editing;
mod importing;
mod labelling;
mod links;
mod request;
mod server;
mod snapshot;
mod uploading;

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use claim::Claim;
pub use client::{Client, Session, launch};
use clock::LabClock;
use color_eyre::eyre::{Result, WrapErr};
use links::LinkSlot;
pub use request::{Labelling, NodeEdit, Reply, Request, When};
pub use snapshot::{LinkView, Snapshot};
use tacit_lab::{Action, Event, Lab, LabelEvent, Labels, ReportRow, Writer};
use tacit_link::{IfDown, LinkEvent};
use tacit_recording::time::{LabTime, Length};
use tacit_sink::{Effect, LabContext, Now, Sink};

/// Rows reach the operating system this often, so a kill loses less than a second.
const TICK: Duration = Duration::from_millis(250);
const FLUSH_EVERY: Duration = Duration::from_millis(400);

/// Events that may wait for the collector before links are made to wait too.
const BACKLOG: usize = 32_768;

const RECENT_ROWS: usize = 200;

enum Input {
    Link(usize, Instant, LinkEvent),
    Request(Request, mpsc::Sender<Result<Reply, String>>),
}

pub struct Collector {
    lab: Lab,
    labels: Labels,
    sink: Sink,
    writer: Writer,
    clock: LabClock,
    /// By the number that routes use. A removed link leaves its place empty.
    links: Vec<Option<LinkSlot>>,
    inputs: (SyncSender<Input>, Receiver<Input>),
    recent: VecDeque<ReportRow>,
    /// The beliefs that links were last told of.
    announced: Vec<Option<String>>,
    /// Labels from links that the disk has not taken yet.
    unsaved_labels: Vec<LabelEvent>,
    is_roster_unsaved: bool,
    write_error: Option<String>,
    /// What went wrong without anyone having asked for it.
    warnings: VecDeque<String>,
    /// When it began to collect. A collector that only serves one command never does.
    started: Option<LabTime>,
    stop: Arc<AtomicBool>,
    claim: Claim,
}

impl Collector {
    /// Takes the lab's lock, and tidies up after a collector that was killed.
    pub fn open(folder: &Path) -> Result<Self> {
        let claim = Claim::take(&Lab::open(folder)?)?;
        Self::with_claim(folder, claim)
    }

    fn with_claim(folder: &Path, claim: Claim) -> Result<Self> {
        // Read under the lock, since its last holder may have changed the lab just before leaving.
        let lab = Lab::open(folder)?;
        tacit_lab::import::remove_leftovers(&lab)?;
        let (labels, last_report) = (lab.labels()?, lab.last_report());
        // A damaged log must not keep collection from starting.
        let damage = last_report.as_ref().err().map(|error| format!("{error:#}"));
        let last_report = last_report.unwrap_or_default();
        let mut last_alive = labels
            .last_recorded()
            .max(last_report.as_ref().map(|row| row.heard));
        let was_killed =
            labels.has_open_events() || last_report.is_some_and(|row| row.event != Event::Stop);
        for node in lab.roster.nodes.iter().filter(|_| was_killed) {
            last_alive = last_alive.max(lab.last_collected(node).unwrap_or_default());
        }
        let mut collector = Self {
            sink: Sink::new(
                &lab.roster,
                getrandom::u64().map_err(|error| color_eyre::eyre::eyre!(error))?,
            ),
            clock: LabClock::new(lab.config.clock, last_alive),
            lab,
            labels,
            writer: Writer::default(),
            links: Vec::new(),
            inputs: mpsc::sync_channel(BACKLOG),
            recent: VecDeque::new(),
            announced: Vec::new(),
            unsaved_labels: Vec::new(),
            is_roster_unsaved: false,
            write_error: None,
            warnings: damage.into_iter().collect(),
            started: None,
            stop: Arc::default(),
            claim,
        };
        if let Some(time) = last_alive.filter(|_| was_killed) {
            collector.log_stop(time, "killed");
            collector.flush()?;
        }
        collector.load_models();
        Ok(collector)
    }

    pub fn lab(&self) -> &Lab {
        &self.lab
    }

    /// Setting it makes [`Self::run`] return.
    pub fn stop_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.stop)
    }

    /// Starts the lab's links and collects until it is told to stop. `ready` is called once others can attach.
    pub fn run(mut self, ready: impl FnOnce(&Self)) -> Result<()> {
        for config in self.lab.config.links.clone() {
            if self.link_position(&config.name()).is_none() {
                self.start_link(&config, IfDown::KeepTrying)?;
            }
        }
        let server = server::start(self.inputs.0.clone())?;
        self.claim.publish(&server.endpoint)?;
        self.started = Some(self.clock.now().lab);
        if self.clock.is_wall() {
            self.log(ReportRow::new(Event::Start, self.clock.last()));
        }
        ready(&self);
        let (mut ticked, mut flushed) = (Instant::now(), Instant::now());
        while !self.stop.load(Ordering::Relaxed) {
            if let Ok(input) = self
                .inputs
                .1
                .recv_timeout(TICK.saturating_sub(ticked.elapsed()))
            {
                self.take(input);
            }
            if ticked.elapsed() >= TICK {
                ticked = Instant::now();
                self.with_sink(Sink::tick);
                self.follow_clock_jump();
                self.announce_zones(false);
                if flushed.elapsed() >= FLUSH_EVERY {
                    flushed = ticked;
                    self.flush_or_alert();
                }
            }
        }
        self.finish()
    }

    /// A Raspberry Pi boots on an old time until the network corrects it, and a laptop sleeps. Either way
    /// every node now looks overdue, so all are asked again.
    fn follow_clock_jump(&mut self) {
        let Some(jump) = self.clock.take_jump() else {
            return;
        };
        let now = self.clock.now();
        let detail = format!("the clock jumped {} forward", jump.roughly());
        self.warn(format!(
            "{detail} at {}: the machine slept, or earlier times are off by that",
            now.lab.readable(&self.lab.config.time_zone)
        ));
        self.log(ReportRow {
            detail,
            time: now.lab - jump,
            ..ReportRow::new(Event::Gap, now.lab)
        });
        for (link, slot) in self.links.iter().enumerate() {
            if slot.as_ref().is_some_and(|slot| slot.view.is_up) {
                self.sink.link_up(link, now);
            }
        }
    }

    fn finish(&mut self) -> Result<()> {
        let now = self.clock.now().lab;
        self.log_stop(now, "");
        let saved = self.flush().wrap_err("the last samples could not be saved");
        // A link that waits for room in the queue could not end.
        drop(std::mem::replace(&mut self.inputs, mpsc::sync_channel(0)));
        self.links.clear();
        saved
    }

    fn take(&mut self, input: Input) {
        match input {
            Input::Link(link, at, event) => self.take_link_event(link, at, event),
            Input::Request(request, reply) => {
                // The asker may have left.
                let _ = reply.send(self.answer(request).map_err(|error| format!("{error:#}")));
            }
        }
    }

    /// Runs `act` on the sink at the present time, and carries out what it asks for.
    fn with_sink<T>(&mut self, act: impl FnOnce(&mut Sink, &mut LabContext) -> T) -> T {
        let now: Now = self.clock.now();
        let result = act(
            &mut self.sink,
            &mut LabContext {
                config: &self.lab.config,
                roster: &mut self.lab.roster,
                now,
            },
        );
        for effect in self.sink.take_effects() {
            let nodes = &self.lab.roster.nodes;
            match effect {
                Effect::Send(route, packet) => self.send(&route, &packet),
                Effect::Sample { node, time, values } => {
                    self.writer
                        .push_sample(&self.lab, &nodes[node], time, &values)
                }
                // With no collection under way, a row would read as a collector that was killed.
                Effect::Report(_) if self.started.is_none() => {}
                Effect::Report(row) => self.log(row),
                Effect::Roster => self.is_roster_unsaved = true,
                Effect::NewChannels { node } => self.writer.note_new_channels(&nodes[node]),
                Effect::NewName { node } => self.writer.note_new_name(&self.lab, &nodes[node]),
                Effect::Truth { node, class } => self.take_truth(node, class),
                Effect::Refused { link, why } => self.count_refused(link, &why),
            }
        }
        result
    }

    fn log(&mut self, row: ReportRow) {
        self.writer.push_report(&self.lab, &row);
        self.recent.truncate(RECENT_ROWS - 1);
        self.recent.push_front(row);
    }

    /// Nobody watches from `time` on, and nothing is heard.
    fn log_stop(&mut self, time: LabTime, detail: &str) {
        if self.clock.has_begun() {
            self.log(ReportRow {
                detail: detail.to_owned(),
                ..ReportRow::new(Event::Stop, time)
            });
        }
        if self.labels.has_open_events() || !self.unsaved_labels.is_empty() {
            // A sample at that very time was still watched.
            self.unsaved_labels.push(LabelEvent::new(
                Action::Stop,
                "",
                time + Length::MILLISECOND,
            ));
        }
    }

    fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.truncate(4);
            self.warnings.push_front(warning);
        }
    }

    /// Saves what it can, and gives the first error. What fails stays for the next time.
    fn flush(&mut self) -> Result<()> {
        // The roster goes first, so that no folder of samples has a number that a later node could get.
        let roster = if self.is_roster_unsaved {
            self.save_roster()
        } else {
            Ok(())
        };
        roster
            .and(self.save_link_labels())
            .and(self.writer.flush())?;
        self.tell_links_what_is_saved();
        Ok(())
    }

    fn flush_or_alert(&mut self) {
        self.write_error = self.flush().err().map(|error| format!("{error:#}"));
    }

    fn save_roster(&mut self) -> Result<()> {
        self.add_missing_zones()?;
        self.lab.save_roster()?;
        self.is_roster_unsaved = false;
        Ok(())
    }

    fn add_missing_zones(&mut self) -> Result<()> {
        let zones = self
            .lab
            .roster
            .nodes
            .iter()
            .filter_map(|node| node.zone.clone());
        for name in zones.collect::<Vec<_>>() {
            if self.lab.config.zone(&name).is_err() {
                self.lab
                    .edit_config(|config| config.add_zone_if_new(&name))?;
            }
        }
        Ok(())
    }
}
