//! A lab with the simulated room in it, two days already labelled, and a collector in this process.

mod story;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use color_eyre::eyre::{Result, eyre};
use jiff::tz::TimeZone;
use tacit_lab::{Clock, Config, Lab, import};
use tacit_link::{Transport, memory};
use tacit_recording::Recording;
use tacit_recording::time::{HOUR, LabTime, Length, WEEK};

pub use self::story::DESK as CHANGED_DESK;
use self::story::Story;
use crate::collector::{Client, Collector, Request};
use crate::sim::{self, Playback, Room, Sampling, Testbed};

/// Two simulated minutes a second: a packet from each node four times a second, and someone comes or goes
/// every ten seconds or so.
pub const SPEED: f64 = 120.0;

/// The room then starts over.
const DAYS: u32 = 14;

/// Monday, Tuesday, and Wednesday morning up to when people are arriving.
const HISTORY: Length = Length::minutes((2 * 24 + 9) * 60 + 30);

/// Two desks share it, so that it takes their nodes together to count its people.
const SHARED_ZONE: &str = "team";

/// Runs until it is dropped.
pub struct Demo {
    folder: PathBuf,
    stop: Arc<AtomicBool>,
    threads: Vec<JoinHandle<Result<()>>>,
}

impl Demo {
    /// Makes a new lab in `folder`.
    pub fn start(folder: &Path, speed: f64) -> Result<Self> {
        let config = Config {
            name: "demo".to_owned(),
            clock: Clock::Replay,
            ..Config::default()
        };
        let time_zone = config.time_zone.clone();
        let midnight = start_of_last_week(&time_zone);
        let room = Room::built_in().with_shared_zone(SHARED_ZONE);
        let room = room.record(midnight, DAYS, time_zone.clone());
        let now = midnight + HISTORY;

        let lab = Lab::create(folder, config)?;
        let mut collector = Collector::open(folder)?;
        let (staged, _files) = import::stage(&lab, &before(&room, now))?;
        collector.answer(Request::Import(staged))?;

        let sampling = Sampling::Periodic {
            now,
            scene: now,
            period: None,
            nodes: None,
        };
        let testbed = Testbed::new(room, sampling)?;
        let mut demo = Self {
            folder: folder.to_owned(),
            stop: collector.stop_flag(),
            threads: Vec::new(),
        };
        collector.add_link_with("simulated room", "memory", |events| {
            let (link, transport) = memory::pair(events);
            demo.start_room(testbed, transport, speed, time_zone)?;
            Ok(Box::new(link))
        })?;
        demo.start_collector(collector)?;
        Ok(demo)
    }

    fn start_room(
        &mut self,
        mut testbed: Testbed,
        mut transport: impl Transport + Send + 'static,
        speed: f64,
        time_zone: TimeZone,
    ) -> io::Result<()> {
        let stop = self.stop_flag();
        let playback = Playback {
            speed: Some(speed),
            ..Playback::default()
        };
        self.spawn("room", move || {
            let mut story = Story::new(speed, time_zone);
            sim::play(&mut testbed, &mut transport, playback, &stop, &mut story)
        })
    }

    /// Returns once the collector listens or has given up. [`Self::client`] tells which.
    fn start_collector(&mut self, collector: Collector) -> io::Result<()> {
        let (starting, started) = mpsc::channel::<()>();
        self.spawn("collector", move || collector.run(|_| drop(starting)))?;
        // Nothing is ever sent: the wait ends when the sender is dropped.
        let _ = started.recv();
        Ok(())
    }

    fn spawn(
        &mut self,
        name: &str,
        work: impl FnOnce() -> Result<()> + Send + 'static,
    ) -> io::Result<()> {
        let thread = thread::Builder::new().name(name.to_owned()).spawn(work)?;
        self.threads.push(thread);
        Ok(())
    }

    pub fn client(&self) -> Result<Client> {
        Client::attach(&self.folder)?.ok_or_else(|| {
            eyre!("the demo's collector did not start. Can this user listen on loopback?")
        })
    }

    /// Set when the demo is to end, as by `tacit stop`.
    pub fn stop_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.stop)
    }
}

impl Drop for Demo {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}

fn start_of_last_week(time_zone: &TimeZone) -> LabTime {
    let now = LabTime::wall_clock();
    // By way of noon, since the clocks may have changed in between.
    (now - now.time_of_week(time_zone) - WEEK + 12 * HOUR).midnight(time_zone)
}

fn before(recording: &Recording, end: LabTime) -> Recording {
    let mut past = recording.clone();
    for node in &mut past.nodes {
        node.times.retain(|&time| time < end);
        for channel in &mut node.channels {
            channel.values.truncate(node.times.len());
        }
    }
    for zone in &mut past.zones {
        zone.spans.retain(|span| span.start < end);
        for span in &mut zone.spans {
            span.end = span.end.min(end);
        }
    }
    past
}
