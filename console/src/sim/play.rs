//! Running a testbed against a console, on the wall clock or on a virtual one.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use color_eyre::eyre::Result;
use tacit_link::Transport;
use tacit_protocol::downlink::Downlink;
use tacit_protocol::packet::{self, Recipient, Sender};
use tacit_protocol::uplink::Clock;
use tacit_protocol::{BoardId, Packet};
use tacit_recording::time::{LabTime, Length};

use super::Testbed;

/// How long a wait lasts before the stop flag is looked at, or the time is told again.
const PATIENCE: Duration = Duration::from_millis(250);

/// The console has finished an upload and its probes when it has been silent for this long.
const SETTLED: Duration = Duration::from_millis(1_000);

/// A paced replay skips what is left of a gap after this long.
const LONGEST_STEP: Duration = Duration::from_secs(2);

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

struct Player<'a> {
    testbed: &'a mut Testbed,
    transport: &'a mut dyn Transport,
    stop: &'a AtomicBool,
    tell: &'a mut dyn FnMut(Milestone),
    is_live: bool,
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
    tell: &mut dyn FnMut(Milestone),
) -> Result<()> {
    let (is_live, postponed) = (playback.is_live, VecDeque::new());
    let mut player = Player {
        testbed,
        transport,
        stop,
        tell,
        is_live,
        clock_sequence: 0,
        postponed,
    };
    if is_live {
        player.play_live(playback.end_at)
    } else {
        player.play_virtual(playback)
    }?;
    if !player.is_stopped() {
        (player.tell)(Milestone::Finished);
    }
    while playback.lingers && !player.is_stopped() {
        player.serve(PATIENCE)?;
    }
    Ok(())
}

impl Player<'_> {
    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn play_live(&mut self, end_at: Option<LabTime>) -> Result<()> {
        let (origin, start) = (self.testbed.now(), Instant::now());
        let now = || origin + Length::from(start.elapsed());
        (self.tell)(Milestone::Started);
        while !self.is_stopped() && end_at.is_none_or(|end| self.testbed.now() < end) {
            let wait = self
                .testbed
                .next_time()
                .map_or(Length::ZERO, |next| next - now());
            let packet = self.transport.receive(wait.as_duration().min(PATIENCE))?;
            self.testbed
                .advance_to(now().min(end_at.unwrap_or(LabTime::MAX)));
            packet
                .iter()
                .for_each(|packet| self.testbed.receive(packet));
            self.flush()?;
        }
        Ok(())
    }

    fn play_virtual(
        &mut self,
        Playback {
            speed,
            mut pause_at,
            end_at,
            ..
        }: Playback,
    ) -> Result<()> {
        self.tell_time(self.testbed.now())?;
        (self.tell)(Milestone::Started);
        let mut due = Instant::now();
        while let Some(next) = self
            .testbed
            .next_time()
            .filter(|&next| end_at.is_none_or(|end| next < end))
        {
            if pause_at.take_if(|&mut pause| pause <= next).is_some() {
                self.wait_for_model()?;
                continue;
            }
            if let Some(speed) = speed {
                let step =
                    Duration::try_from_secs_f64((next - self.testbed.now()).as_seconds() / speed);
                due = due.max(Instant::now() - PATIENCE)
                    + step.unwrap_or(LONGEST_STEP).min(LONGEST_STEP);
                while let Some(wait) = due
                    .checked_duration_since(Instant::now())
                    .filter(|_| !self.is_stopped())
                {
                    self.serve(wait.min(PATIENCE))?;
                }
            }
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
        // The acknowledgement shows that the console has everything before it.
        self.tell_time(self.testbed.now())
    }

    fn wait_for_model(&mut self) -> Result<()> {
        self.tell_time(self.testbed.now())?;
        (self.tell)(Milestone::Paused);
        let mut heard = Instant::now();
        while !(self.is_stopped() || self.testbed.has_model() && heard.elapsed() > SETTLED) {
            if self.serve(PATIENCE)? {
                heard = Instant::now();
            }
        }
        (self.tell)(Milestone::Resumed);
        Ok(())
    }

    /// Answers one command, and says whether there was one.
    fn serve(&mut self, wait: Duration) -> Result<bool> {
        let packet = match self.postponed.pop_front() {
            Some(packet) => packet,
            None => {
                let Some(packet) = self.transport.receive(wait)? else {
                    return Ok(false);
                };
                // A roll call comes from a collector that has just started, and does not know the time.
                let is_roll_call = matches!(
                    packet::decode(&packet),
                    Ok((
                        Recipient {
                            node: BoardId::UNNAMED
                        },
                        Downlink::Query(_)
                    ))
                );
                if is_roll_call && !self.is_live {
                    self.tell_time(self.testbed.now())?;
                }
                packet
            }
        };
        self.testbed.receive(&packet);
        self.flush()?;
        Ok(true)
    }

    /// Waits until the console has acknowledged `time`, so a replay holds still while nobody listens.
    fn tell_time(&mut self, time: LabTime) -> Result<()> {
        self.clock_sequence = self.clock_sequence.wrapping_add(1);
        let header = Sender {
            node: BoardId::UNNAMED,
            boot: 0,
            sequence: self.clock_sequence,
        };
        while !self.is_stopped() {
            self.transport.send(
                BoardId::UNNAMED,
                &packet::encode(&header, &Clock { unix_ms: time.0 }),
            )?;
            while let Some(packet) = self.transport.receive(PATIENCE)? {
                match packet::decode(&packet) {
                    Ok((
                        Recipient {
                            node: BoardId::UNNAMED,
                        },
                        Downlink::Ack(ack),
                    )) if ack.sequence == header.sequence => {
                        return Ok(());
                    }
                    // Taken at once, or the node would retry what has arrived.
                    Ok((_, Downlink::Ack(_))) => self.testbed.receive(&packet),
                    _ if self.postponed.contains(&packet) => {}
                    _ => self.postponed.push_back(packet),
                }
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        self.testbed
            .take_blinked()
            .into_iter()
            .for_each(|name| (self.tell)(Milestone::Blinked(name)));
        self.testbed
            .take_sent()
            .iter()
            .try_for_each(|(node, packet)| self.transport.send(*node, packet))
    }
}
