//! A lab with the simulated room in it, two days already labelled, and a collector in this process.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use color_eyre::eyre::{Result, eyre};
use tacit_lab::{Clock, Config, Lab, import};
use tacit_link::memory;
use tacit_recording::Recording;
use tacit_recording::time::{DAY, LabTime, Length};

use crate::collector::{Client, Collector, Request};
use crate::sim::{self, Playback, Room, Sampling, Testbed};

/// Two simulated minutes a second: a packet from each node four times a second, and someone comes or goes
/// every ten seconds or so.
pub const SPEED: f64 = 120.0;

/// The room then starts over.
const DAYS: u32 = 14;

/// Two days, and the third morning up to when people are arriving.
const HISTORY: Length = Length::minutes((2 * 24 + 9) * 60 + 30);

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
        let zone = config.time_zone.clone();
        let midnight = (LabTime::wall_clock() - 2 * DAY).midnight(&zone);
        let (room, now) = (
            Room::built_in().record(midnight, DAYS, zone),
            midnight + HISTORY,
        );
        let lab = Lab::create(folder, config)?;
        let mut collector = Collector::open(folder)?;
        let (staged, _files) = import::stage(&lab, &before(&room, now))?;
        collector.answer(Request::Import(staged))?;

        let mut testbed = Testbed::new(
            room,
            Sampling::Periodic {
                now,
                scene: now,
                period: None,
                nodes: None,
            },
        )?;
        let (stop, mut threads) = (collector.stop_flag(), Vec::new());
        collector.add_link_with("simulated room", "memory", |events| {
            let ((link, mut transport), stop) = (memory::pair(events), Arc::clone(&stop));
            let playback = Playback {
                speed: Some(speed),
                ..Playback::default()
            };
            let play =
                move || sim::play(&mut testbed, &mut transport, playback, &stop, &mut |_| {});
            threads.push(thread::Builder::new().name("room".into()).spawn(play)?);
            Ok(Box::new(link))
        })?;
        let (ready, is_ready) = mpsc::channel();
        threads.push(
            thread::Builder::new()
                .name("collector".into())
                .spawn(move || collector.run(|_| drop(ready)))?,
        );
        // It fails at the drop, or when the collector gives up; `client` tells which.
        let _: Result<(), _> = is_ready.recv();
        Ok(Self {
            folder: folder.to_owned(),
            stop,
            threads,
        })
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
        self.threads
            .drain(..)
            .for_each(|thread| drop(thread.join()));
    }
}

fn before(recording: &Recording, end: LabTime) -> Recording {
    let mut past = recording.clone();
    for node in &mut past.nodes {
        node.times.retain(|&time| time < end);
        node.channels
            .iter_mut()
            .for_each(|channel| channel.values.truncate(node.times.len()));
    }
    for zone in &mut past.zones {
        zone.spans.retain(|span| span.start < end);
        zone.spans
            .iter_mut()
            .for_each(|span| span.end = span.end.min(end));
    }
    past
}
