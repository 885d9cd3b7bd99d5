//! Running a testbed against a console, on the wall clock or on a virtual one.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use color_eyre::eyre::Result;
use tacit_link::Transport;
use tacit_protocol::downlink::{AckWithTime, Downlink};
use tacit_protocol::packet::{self, Recipient, Sender};
use tacit_protocol::uplink::Clock;
use tacit_protocol::{BoardId, Packet};
use tacit_recording::time::{LabTime, Length};

use super::mishaps::Loss;
use super::testbed::Testbed;

/// How long a wait lasts before the stop flag is looked at, or the time is told again.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// The console has finished an upload and its probes when it has been silent for this long.
const SILENCE_AFTER_UPLOAD: Duration = Duration::from_secs(1);

/// A paced replay skips what is left of a gap after this long.
const LONGEST_STEP: Duration = Duration::from_secs(2);

/// At most this many times, the nodes are asked for their last history when a replay is over.
const LAST_CALLS: usize = 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct Playback {
    /// On the wall clock, like real nodes. Otherwise the console follows the testbed's clock.
    pub is_live: bool,
    /// Virtual seconds in a real one. Without it, as fast as the console takes them.
    pub speed: Option<f64>,
    /// Goes no further until a model has been uploaded.
    pub pause_at: Option<LabTime>,
    pub end_at: Option<LabTime>,
    /// Keeps answering the console after the end.
    pub lingers: bool,
    /// The share of packets that are lost, each way.
    pub loss: f64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Milestone {
    /// The console has acknowledged the clock for the first time.
    Started,
    Paused,
    Resumed,
    Blinked(String),
    Finished,
}

/// Whoever has a testbed played.
pub trait Director {
    fn on_milestone(&mut self, _milestone: Milestone) {}

    /// On a virtual clock. It may change the room, and the speed.
    fn before_step(&mut self, _testbed: &mut Testbed, _playback: &mut Playback) {}
}

struct Player<'a> {
    testbed: &'a mut Testbed,
    transport: &'a mut dyn Transport,
    playback: Playback,
    stop: &'a AtomicBool,
    director: &'a mut dyn Director,
    loss: Loss,
    clock_sequence: u16,
    /// Commands that came while the console's clock was ahead of the nodes'.
    postponed: VecDeque<Packet>,
}

/// Returns at the end of the playback, or when `stop` is set.
pub fn play(
    testbed: &mut Testbed,
    transport: &mut dyn Transport,
    playback: Playback,
    stop: &AtomicBool,
    director: &mut dyn Director,
) -> Result<()> {
    let mut player = Player {
        testbed,
        transport,
        playback,
        stop,
        director,
        loss: Loss::new(playback.loss, playback.is_live),
        clock_sequence: 0,
        postponed: VecDeque::new(),
    };
    if playback.is_live {
        player.play_live()?;
    } else {
        player.play_virtual()?;
    }
    if !player.is_stopped() {
        player.announce(Milestone::Finished);
    }
    while playback.lingers && !player.is_stopped() {
        player.serve(LONGEST_WAIT)?;
    }
    Ok(())
}

/// A roll call comes from a collector that has just started.
fn is_roll_call(packet: &[u8]) -> bool {
    match packet::decode(packet) {
        Ok((Recipient { node }, Downlink::Query(_))) => node == BoardId::UNNAMED,
        _ => false,
    }
}

/// When to take a `step` of the virtual clock, if the step before was due at `last_due`.
fn next_due(last_due: Instant, step: Length, speed: f64) -> Instant {
    let wait = Duration::try_from_secs_f64(step.as_seconds() / speed).unwrap_or(LONGEST_STEP);
    // A replay that fell behind does not rush to catch up.
    last_due.max(Instant::now() - LONGEST_WAIT) + wait.min(LONGEST_STEP)
}

impl Player<'_> {
    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn announce(&mut self, milestone: Milestone) {
        self.director.on_milestone(milestone);
    }

    fn end(&self) -> LabTime {
        self.playback.end_at.unwrap_or(LabTime::MAX)
    }

    fn play_live(&mut self) -> Result<()> {
        let origin = self.testbed.now();
        let started = Instant::now();
        let now = || origin + Length::from(started.elapsed());
        self.announce(Milestone::Started);
        while !self.is_stopped() && self.testbed.now() < self.end() {
            let wait = self
                .testbed
                .next_time()
                .map_or(Length::ZERO, |next| next - now());
            let packet = self
                .transport
                .receive(wait.as_duration().min(LONGEST_WAIT))?;
            self.testbed.advance_to(now().min(self.end()));
            if let Some(packet) = packet {
                self.deliver(&packet);
            }
            self.flush()?;
        }
        Ok(())
    }

    fn play_virtual(&mut self) -> Result<()> {
        self.tell_time(self.testbed.now())?;
        self.announce(Milestone::Started);
        let mut pause_at = self.playback.pause_at;
        let mut due = Instant::now();
        while let Some(next) = self.testbed.next_time()
            && next < self.end()
        {
            if pause_at.take_if(|pause| *pause <= next).is_some() {
                self.wait_for_model()?;
                continue;
            }
            self.director.before_step(self.testbed, &mut self.playback);
            if let Some(speed) = self.playback.speed {
                due = next_due(due, next - self.testbed.now(), speed);
                self.serve_until(due)?;
            }
            // A command may have given a node something to do sooner.
            let next = self.testbed.next_time().unwrap_or(next).min(next);
            self.tell_time(next)?;
            if self.is_stopped() {
                return Ok(());
            }
            self.testbed.advance_to(next);
            self.flush()?;
            for _ in 0..self.postponed.len() {
                self.serve(Duration::ZERO)?;
            }
        }
        self.send_last_history()
    }

    fn send_last_history(&mut self) -> Result<()> {
        // The acknowledgement shows that the console has everything before it.
        self.tell_time(self.testbed.now())?;
        for _ in 0..LAST_CALLS {
            if !self.testbed.call_in_history() {
                break;
            }
            self.flush()?;
            self.tell_time(self.testbed.now())?;
        }
        Ok(())
    }

    fn wait_for_model(&mut self) -> Result<()> {
        self.tell_time(self.testbed.now())?;
        self.announce(Milestone::Paused);
        let mut last_command = Instant::now();
        loop {
            let is_uploaded =
                self.testbed.has_model() && last_command.elapsed() > SILENCE_AFTER_UPLOAD;
            if is_uploaded || self.is_stopped() {
                break;
            }
            if self.serve(LONGEST_WAIT)? {
                last_command = Instant::now();
            }
        }
        self.announce(Milestone::Resumed);
        Ok(())
    }

    fn serve_until(&mut self, end: Instant) -> Result<()> {
        while let Some(wait) = end.checked_duration_since(Instant::now())
            && !self.is_stopped()
        {
            self.serve(wait.min(LONGEST_WAIT))?;
        }
        Ok(())
    }

    /// Answers one command, and says whether there was one.
    fn serve(&mut self, wait: Duration) -> Result<bool> {
        let Some(packet) = self.next_command(wait)? else {
            return Ok(false);
        };
        self.deliver(&packet);
        self.flush()?;
        Ok(true)
    }

    fn deliver(&mut self, packet: &[u8]) {
        if !self.loss.loses_downlink(packet) {
            self.testbed.receive(packet);
        }
    }

    fn next_command(&mut self, wait: Duration) -> Result<Option<Packet>> {
        if let Some(packet) = self.postponed.pop_front() {
            return Ok(Some(packet));
        }
        let packet = self.transport.receive(wait)?;
        if !self.playback.is_live && packet.as_deref().is_some_and(is_roll_call) {
            self.tell_time(self.testbed.now())?;
        }
        Ok(packet)
    }

    /// Waits until the console has acknowledged `time`, so a replay waits while nobody listens.
    fn tell_time(&mut self, time: LabTime) -> Result<()> {
        self.clock_sequence = self.clock_sequence.wrapping_add(1);
        let header = Sender {
            node: BoardId::UNNAMED,
            boot: 0,
            sequence: self.clock_sequence,
        };
        let clock = packet::encode(&header, &Clock { unix_ms: time.0 });
        while !self.is_stopped() {
            self.transport.send(BoardId::UNNAMED, &clock)?;
            if self.await_clock_ack(time)? {
                break;
            }
        }
        Ok(())
    }

    /// Gives `false` if the console falls silent first.
    fn await_clock_ack(&mut self, time: LabTime) -> Result<bool> {
        while let Some(packet) = self.transport.receive(LONGEST_WAIT)? {
            if let Ok((Recipient { node }, command)) = packet::decode(&packet)
                && let Downlink::Ack(ack) | Downlink::AckWithTime(AckWithTime { ack, .. }) = command
            {
                if node == BoardId::UNNAMED && ack.sequence == self.clock_sequence {
                    return Ok(true);
                }
                // Taken at once, or the node would retry what has arrived. What it sends next is
                // heard at `time`, and must have aged by then.
                self.testbed.skip_to(time);
                self.deliver(&packet);
            } else if !self.postponed.contains(&packet) {
                self.postponed.push_back(packet);
            }
        }
        Ok(false)
    }

    fn flush(&mut self) -> Result<()> {
        for name in self.testbed.take_blinked() {
            self.announce(Milestone::Blinked(name));
        }
        for (node, packet) in self.testbed.take_sent() {
            if !self.loss.loses_uplink(&packet) {
                self.transport.send(node, &packet)?;
            }
        }
        Ok(())
    }
}
