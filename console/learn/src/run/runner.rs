//! The node's [`Runner`], on the console's clock.

use jiff::tz::TimeZone;
use tacit_node::cluster::{Clusterer, memory_bytes};
use tacit_node::model::Classifier;
use tacit_node::{Either, Inference, Runner, Step};
use tacit_protocol::program;
use tacit_protocol::uplink::{Outcome, Part, SCORES_PER_PACKET, Scores};
use tacit_protocol::wire::List;
use tacit_protocol::{BoardSpec, Label, MAX_CHANNELS, NO_TIME, Readings};
use tacit_recording::time::{LabTime, Length};

use super::Sample;
use crate::quantise::{has_lasting_trace, reads_clock};

/// Holds any program that any board can.
pub type ConsoleInference = Either<
    Classifier<{ BoardSpec::CONSOLE.body_bytes() }>,
    Clusterer<{ memory_bytes(BoardSpec::CONSOLE) }>,
>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error("the program only says when to transmit, and gives no labels")]
    NoModel,
    #[error("this Tacit cannot run the model ({0:?}). Train it again")]
    Refused(Outcome),
}

#[derive(Clone)]
pub struct ModelRunner<I = ConsoleInference> {
    runner: Box<Runner<I>>,
    /// Gaps are judged by it.
    pub period: Length,
    last_sample: Option<LabTime>,
    reads_clock: bool,
    /// Without one, the clock reads [`NO_TIME`].
    zone: Option<TimeZone>,
    has_lasting_trace: bool,
    /// As it was at a device's last message, while held values fill the silence since.
    before_silence: Option<Box<Self>>,
}

impl<I: Inference> ModelRunner<I> {
    /// Checks `program` as a node would.
    pub fn load(program: &[u8], period: Length) -> Result<Self, LoadError> {
        let (kind, body) =
            program::split(program).ok_or(LoadError::Refused(Outcome::Unsupported))?;
        if I::LIMITS.schemes & kind.bit() == 0 {
            return Err(LoadError::NoModel);
        }
        let mut runner = Box::new(Runner::<I>::EMPTY);
        runner.start_afresh();
        let fill = |memory: &mut [u8]| memory.copy_from_slice(body);
        runner
            .inference
            .load(kind, body.len(), fill)
            .map_err(LoadError::Refused)?;
        Ok(Self {
            runner,
            period,
            last_sample: None,
            reads_clock: reads_clock(program),
            zone: None,
            has_lasting_trace: has_lasting_trace(program),
            before_silence: None,
        })
    }

    /// Sets the clock, for a model that reads it.
    pub fn in_zone(mut self, zone: &TimeZone) -> Self {
        self.zone = Some(zone.clone());
        self
    }

    /// Takes one reading for each of the model's inputs. Any may be missing. The clock's follows
    /// from `time`.
    pub fn step(&mut self, time: LabTime, readings: &[i16]) -> Step {
        let zone = self.zone.as_ref().filter(|_| self.reads_clock);
        let minute = zone.map_or(NO_TIME, |zone| time.minute_of_week(zone));
        self.step_at_minute(time, readings, minute)
    }

    /// The same with the `minute` of the week that a node's own clock showed.
    pub fn step_at_minute(&mut self, time: LabTime, readings: &[i16], minute: i16) -> Step {
        if !self.reads_clock {
            return self.step_channels(time, readings);
        }
        let with_clock = readings.iter().copied().chain([minute]);
        self.step_channels(time, &Readings::from_iter(with_clock.take(MAX_CHANNELS)))
    }

    fn step_channels(&mut self, time: LabTime, readings: &[i16]) -> Step {
        let interval = super::interval(self.last_sample.replace(time), time, self.period);
        self.runner.step(interval, readings)
    }

    /// Takes a sample that has no time, and follows the last by one period. As in a probe, the
    /// clock's reading is among `readings`.
    pub fn step_on_time(&mut self, readings: &[i16]) -> Step {
        self.step_channels(self.last_sample.unwrap_or_default() + self.period, readings)
    }

    /// Takes a sample that a [`Sampler`](super::Sampler) made.
    pub fn step_sample(&mut self, sample: &Sample) -> Step
    where
        I: Clone,
    {
        if sample.follows_gap {
            self.enter_gap(sample.time);
        }
        if !sample.fills_silence {
            self.before_silence = None;
        } else if self.has_lasting_trace && self.before_silence.is_none() {
            self.before_silence = Some(Box::new(self.clone()));
        }
        self.step(sample.time, &sample.readings)
    }

    /// A silence has turned out to be a gap that lasts until `end`. A node takes no samples in a
    /// gap, so those that filled it must not stay in a lasting average.
    fn enter_gap(&mut self, end: LabTime) {
        if let Some(before_silence) = self.before_silence.take() {
            *self = *before_silence;
        }
        let latest_start = end - self.period.longest_step() - Length::MILLISECOND;
        self.last_sample = self.last_sample.min(Some(latest_start));
    }

    /// Takes the next sample for the first, as a node does after a reset.
    pub fn start_afresh(&mut self) {
        self.runner.start_afresh();
    }

    /// As it was when it last moved. Empty unless the model is a part.
    pub fn part(&self) -> Part {
        self.inference().part().cloned().unwrap_or_default()
    }

    pub fn inference(&self) -> &I {
        &self.runner.inference
    }

    pub(crate) fn inference_mut(&mut self) -> &mut I {
        &mut self.runner.inference
    }

    /// What a node must reply when it is probed with these readings: a packet for each
    /// [`SCORES_PER_PACKET`] scores, with a nonce of 0.
    pub fn probe(&self, readings: &[i16]) -> Vec<Scores> {
        let mut pages = Vec::new();
        loop {
            let mut page = Scores {
                nonce: 0,
                label: Label::NONE,
                total: 0,
                scores: List::new(),
            };
            let first = pages.len() * SCORES_PER_PACKET;
            self.inference().probe(readings, first as u8, &mut page);
            let is_last = first + SCORES_PER_PACKET >= page.total.into();
            pages.push(page);
            if is_last {
                return pages;
            }
        }
    }
}
