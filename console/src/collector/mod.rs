//! Links, sink and lab, running together. One collector holds a lab, and screens and commands
//! attach to it.
//!
//! [`Collector`] is the loop that joins its parts, and it takes two kinds of input:
//!
//! - A link's event is admitted by `binding` and passed to the sink by `hearing`. `effects` carries
//!   out what the sink asks for, and `saving` gets the rows onto the disk.
//! - A [`Request`] comes in through `access`, and `answering` has a file for each subject.

mod access;
mod alerts;
mod announcing;
mod answering;
mod baselines;
mod binding;
mod clock;
mod effects;
mod hearing;
mod imported_counts;
mod journal;
mod label_events;
mod labeller;
mod last_run;
mod links;
mod programs;
mod refused_claims;
mod reply;
mod request;
mod saving;
mod snapshot;
mod stand_ins;
mod syncer;
mod timekeeping;
mod tolerances;
mod warnings;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, WrapErr, eyre};
use tacit_lab::{Event, Lab, ReportRow};
use tacit_link::{Events, Link};
use tacit_protocol::Packet;
use tacit_recording::time::LabTime;
use tacit_sink::{Route, Sink};

pub use self::access::{Client, Session, launch, open_up_to_date};
use self::access::{LabLock, server};
use self::baselines::Baselines;
use self::clock::LabClock;
use self::imported_counts::ImportedCounts;
use self::journal::Journal;
use self::label_events::Moment;
use self::labeller::Labeller;
use self::last_run::LastRun;
use self::links::{Delivery, Links};
use self::refused_claims::RefusedClaims;
pub use self::reply::{
    Calibrated, Done, Joined, LabelEdit, ModelFate, Move, NoteEdit, OutdatedModel, Overheard,
    Placed, Removal, Reply, Shortfall,
};
pub use self::request::{
    Labelling, ModelChoice, NodeEdit, NoteOrder, Request, Since, UploadOrder, When,
};
use self::saving::SaveSchedule;
pub use self::snapshot::{LinkView, Snapshot};
use self::syncer::Syncer;
use self::warnings::Warnings;

const TICK: Duration = Duration::from_millis(250);

/// Events that may wait for the collector before links are made to wait too.
const BACKLOG: usize = 32_768;

enum Input {
    Link(Delivery),
    Request {
        request: Request,
        reply_to: mpsc::Sender<Result<Reply, String>>,
    },
    /// It only wakes the loop.
    Synced,
}

pub struct Collector {
    lab: Lab,
    sink: Sink,
    baselines: Baselines,
    imported_counts: ImportedCounts,
    clock: LabClock,
    /// No correction of the clock is tried before this.
    next_correction: Instant,
    links: Links,
    labeller: Labeller,
    journal: Journal,
    syncer: Syncer,
    save_schedule: SaveSchedule,
    /// Acknowledgements that wait for their rows to reach the disk.
    unsent_acks: Vec<(Route, Packet)>,
    warnings: Warnings,
    refused_claims: RefusedClaims,

    input_sender: SyncSender<Input>,
    inputs: Receiver<Input>,
    is_roster_unsaved: bool,
    /// When it began to collect. A collector that only serves one command never does.
    started: Option<LabTime>,
    stop: Arc<AtomicBool>,
    lock: LabLock,
}

impl Collector {
    /// Takes the lab's lock, and tidies up after a collector that was killed.
    pub fn open(folder: &Path) -> Result<Self> {
        let lock = LabLock::take(&Lab::open(folder)?)?;
        Self::with_lock(folder, lock)
    }

    fn with_lock(folder: &Path, lock: LabLock) -> Result<Self> {
        tacit_lab::finish_correction(folder)?;
        // Read under the lock, since its last holder may have changed the lab just before leaving.
        let lab = Lab::open(folder)?;
        tacit_lab::import::remove_leftovers(&lab)?;
        let labels = lab.labels()?;
        let mut warnings = Warnings::default();
        let last_run = LastRun::of(&lab, &labels, &mut warnings);
        let (input_sender, inputs) = mpsc::sync_channel(BACKLOG);

        let mut collector = Self {
            refused_claims: RefusedClaims::load(&lab)?,
            sink: new_sink(&lab, &mut warnings)?,
            baselines: Baselines::default(),
            imported_counts: ImportedCounts::default(),
            clock: LabClock::new(&lab, last_run.last_alive),
            next_correction: Instant::now(),
            links: Links::new(input_sender.clone())?,
            labeller: Labeller::new(labels),
            journal: Journal::default(),
            syncer: Syncer::new(input_sender.clone()),
            save_schedule: SaveSchedule::after_write(Instant::now()),
            unsent_acks: Vec::new(),
            lab,
            warnings,
            input_sender,
            inputs,
            is_roster_unsaved: false,
            started: None,
            stop: Arc::default(),
            lock,
        };
        if last_run.was_killed
            && let Some(time) = last_run.last_alive
        {
            collector.log_stop(time, "killed");
            collector.save()?;
        }
        Ok(collector)
    }

    /// The sink forgets all that it has heard, and asks the nodes again.
    fn restart_sink(&mut self) -> Result<()> {
        self.sink = new_sink(&self.lab, &mut self.warnings)?;
        self.baselines = Baselines::default();
        Ok(())
    }

    pub fn lab(&self) -> &Lab {
        &self.lab
    }

    /// Setting it makes [`Self::run`] return.
    pub fn stop_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.stop)
    }

    fn moment(&mut self) -> Moment {
        Moment {
            now: self.clock.now().lab,
            is_wall_clock: self.clock.is_wall(),
            is_collecting: self.started.is_some(),
        }
    }

    fn ask_to_stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    /// Adds a link that `lab.toml` does not describe.
    pub fn add_link_with(
        &mut self,
        name: &str,
        kind: &str,
        start: impl FnOnce(Events) -> Result<Box<dyn Link>>,
    ) -> Result<()> {
        self.links.start_with(name, kind, None, start)
    }

    /// Starts the lab's links and collects until it is told to stop. `on_ready` is called once
    /// others can attach.
    pub fn run(mut self, on_ready: impl FnOnce(&Self)) -> Result<()> {
        self.links.start_saved(&self.lab)?;
        let server = server::start(self.input_sender.clone())?;
        self.lock.publish(server.endpoint.clone())?;
        self.started = Some(self.clock.now().lab);
        self.settle_clock_at_start();
        let now = self.clock.now().lab;
        if self.clock.is_wall() {
            self.journal
                .log(&self.lab, ReportRow::new(Event::Start, now));
        }
        self.keep_baselines();
        on_ready(&self);

        let mut next_tick = Instant::now() + TICK;
        while !self.stop.load(Ordering::Relaxed) {
            let wake_at = self.next_save().map_or(next_tick, |due| due.min(next_tick));
            let wait = wake_at.saturating_duration_since(Instant::now());
            if let Ok(input) = self.inputs.recv_timeout(wait) {
                self.take_input(input);
            }
            if Instant::now() >= next_tick {
                next_tick = Instant::now() + TICK;
                self.tick();
            }
            self.save_if_due();
        }
        self.finish()
    }

    fn take_input(&mut self, input: Input) {
        match input {
            Input::Link(delivery) => self.take_delivery(delivery),
            Input::Request { request, reply_to } => {
                let reply = self.answer(request).map_err(|error| format!("{error:#}"));
                // The asker may have left.
                let _ = reply_to.send(reply);
            }
            Input::Synced => {}
        }
    }

    fn tick(&mut self) {
        self.keep_time();
        self.choose_tolerances();
        self.widen_costly_tolerances();
        self.keep_baselines();
        self.with_sink(Sink::tick);
        self.announce_changes();
    }

    fn finish(&mut self) -> Result<()> {
        let now = self.clock.now().lab;
        self.with_sink(Sink::log_traffic);
        self.with_sink(Sink::save_vitals);
        self.log_stop(now, "");
        let saved = self.save().wrap_err("the last samples could not be saved");
        // A link that waits for room in the queue could not end.
        self.inputs = mpsc::sync_channel(0).1;
        self.links.end_all();
        saved
    }

    /// Nobody watches from `time` on, and nothing is heard.
    fn log_stop(&mut self, time: LabTime, detail: &str) {
        if self.clock.has_begun() {
            let row = ReportRow {
                detail: detail.to_owned(),
                ..ReportRow::new(Event::Stop, time)
            };
            self.journal.log(&self.lab, row);
        }
        // A sample at that very time was still watched.
        self.labeller.end_open_labels(time.just_after());
    }
}

fn new_sink(lab: &Lab, warnings: &mut Warnings) -> Result<Sink> {
    let seed = getrandom::u64().map_err(|error| eyre!(error))?;
    let mut sink = Sink::new(&lab.roster, seed);
    programs::register_assigned_models(lab, &mut sink, warnings);
    tolerances::resume_history(lab, &mut sink, warnings);
    Ok(sink)
}
