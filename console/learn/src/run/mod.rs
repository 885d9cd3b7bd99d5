//! Running a model in the console, in the code that a chip runs it with.
//!
//! A [`ModelRunner`] takes samples. A [`Sampler`] makes them from the messages of a device that
//! does not keep to the model's period. A [`Replay`] takes a log through either.

mod log_samples;
mod replay;
mod runner;
mod sampler;

use jiff::tz::TimeZone;
pub(crate) use log_samples::LogSamples;
pub use log_samples::Pacing;
pub use replay::Replay;
pub use runner::{ConsoleInference, LoadError, ModelRunner};
pub use sampler::{Sample, Sampler};
use tacit_node::Interval;
use tacit_protocol::Settings;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, NodeLog, Timeline};

use crate::SavedModel;

impl SavedModel {
    /// Loads it into the node's own code, for samples at its own period, with its clock in `zone`.
    pub fn runner(&self, zone: &TimeZone) -> Result<ModelRunner, LoadError> {
        Ok(ModelRunner::load(&self.program, self.period)?.in_zone(zone))
    }

    /// What a node that took these samples would have answered, with its clock in `zone`.
    pub fn run(&self, samples: &NodeLog, zone: &TimeZone) -> Result<Timeline<Mark>, LoadError> {
        let mut replay = Replay::new(self.clone(), Pacing::EverySample, zone)?;
        replay.extend(samples);
        Ok(replay.answers().clone())
    }
}

/// How a sample at `time` follows the `last`, as a node counts it. The first follows a gap.
pub(crate) fn interval(last: Option<LabTime>, time: LabTime, period: Length) -> Interval {
    Interval {
        elapsed_ms: last.map_or(Length::MAX, |last| time - last).as_node_ms(),
        period_ms: period.as_node_ms().min(Settings::MAX_PERIOD_MS),
    }
}
