//! What a member's node would tell the sink of each of its samples, and when it would be overdue.

use jiff::tz::TimeZone;
use tacit_node::model::Classifier;
use tacit_node::{Continuity, Inference, Next, shewhart};
use tacit_protocol::uplink::Answer;
use tacit_protocol::{BoardSpec, MISSING};
use tacit_recording::time::{LabTime, Length};

use super::News;
use crate::run::{LoadError, ModelRunner, Sample, interval};
use crate::{Input, SavedModel, Scheme, heartbeat_bound, streaming_bound};

type PartRunner = ModelRunner<Classifier<{ BoardSpec::CONSOLE.body_bytes() }>>;

pub struct MemberNode {
    /// Gaps are judged by it.
    pub period: Length,
    heartbeat: Length,
    last_sample: Option<LabTime>,
    last_report: LabTime,
    /// `None` once the sink has given it up.
    overdue_at: Option<LabTime>,
    sender: Sender,
    /// The times of the samples that led to a packet other than a heartbeat.
    pub transmissions: Vec<LabTime>,
}

enum Sender {
    Parts(PartSender),
    Readings(ReadingSender),
}

/// What a sample led to.
struct Outcome {
    /// The node sends a report, which puts off its next heartbeat.
    reports: bool,
    sends_readings: bool,
    has_failed: bool,
}

impl MemberNode {
    pub fn new(
        program: &SavedModel,
        period: Length,
        heartbeat: Length,
        time_zone: &TimeZone,
    ) -> Result<Self, LoadError> {
        let sender = match program.scheme {
            Scheme::Fused => Sender::Parts(PartSender {
                runner: PartRunner::load(&program.program, period)?.in_zone(time_zone),
                answer: None,
            }),
            _ => Sender::Readings(ReadingSender::new(program)),
        };
        Ok(Self {
            period,
            heartbeat,
            last_sample: None,
            last_report: LabTime::MIN,
            overdue_at: None,
            sender,
            transmissions: Vec::new(),
        })
    }

    /// When the sink gives it up, if it takes no more samples.
    pub fn overdue_at(&self) -> Option<LabTime> {
        self.overdue_at
    }

    pub fn give_up(&mut self) {
        self.overdue_at = None;
    }

    /// Gives what the sink learns, if anything.
    pub fn take(&mut self, sample: &Sample) -> Option<News<'_>> {
        let time = sample.time;
        let last_sample = self.last_sample.replace(time);
        let outcome = match &mut self.sender {
            Sender::Parts(sender) => sender.take(sample, self.period),
            Sender::Readings(sender) => sender.take(sample, last_sample, self.period),
        };
        if outcome.reports || time - self.last_report >= self.heartbeat {
            self.last_report = time;
        }
        let is_news = outcome.reports || outcome.sends_readings;
        if is_news {
            self.transmissions.push(time);
        }

        let was_overdue = self.overdue_at.replace(self.next_overdue(time)).is_none();
        (is_news || was_overdue).then(|| match &self.sender {
            _ if outcome.has_failed => News::Lost,
            Sender::Parts(sender) => {
                let part = sender.runner.inference().part();
                part.map_or(News::Lost, |part| News::Part(part))
            }
            Sender::Readings(sender) => News::Sample(&sender.sent_values),
        })
    }

    /// In a gap the node is off. Short of one it is awake, and sends its heartbeats.
    fn next_overdue(&self, time: LabTime) -> LabTime {
        let mut overdue = self.last_report + heartbeat_bound(self.heartbeat);
        if matches!(&self.sender, Sender::Readings(sender) if sender.thresholds.is_none()) {
            overdue = overdue.min(time + streaming_bound(self.period));
        }
        overdue.max((time + self.period.longest_step()).just_after())
    }
}

struct PartSender {
    runner: PartRunner,
    answer: Option<Answer>,
}

impl PartSender {
    fn take(&mut self, sample: &Sample, period: Length) -> Outcome {
        self.runner.period = period;
        let step = self.runner.step_sample(sample);
        Outcome {
            reports: self.answer.replace(step.answer) != Some(step.answer) || step.part_moved,
            sends_readings: false,
            has_failed: step.answer.failed_channel != 0,
        }
    }
}

struct ReadingSender {
    inputs: Vec<Input>,
    /// Under Shewhart, one for each input that is watched.
    thresholds: Option<Vec<Option<u16>>>,
    continuity: Continuity,
    has_failed: bool,
    sent: Vec<i16>,
    /// The same in the inputs' units.
    sent_values: Vec<f64>,
}

impl ReadingSender {
    fn new(model: &SavedModel) -> Self {
        let threshold = |input| model.threshold(input);
        Self {
            inputs: model.inputs.clone(),
            thresholds: (model.scheme == Scheme::Shewhart)
                .then(|| model.inputs.iter().map(threshold).collect()),
            continuity: Continuity::FRESH,
            has_failed: false,
            sent: Vec::new(),
            sent_values: Vec::new(),
        }
    }

    fn take(&mut self, sample: &Sample, last_sample: Option<LabTime>, period: Length) -> Outcome {
        let is_first = last_sample.is_none();
        let sends_readings = is_first || self.must_send(&sample.readings);
        if sends_readings {
            self.sent.clone_from(&sample.readings);
            let readings = self.inputs.iter().zip(&self.sent);
            let values = readings.map(|(input, &reading)| input.encoding.value(reading));
            self.sent_values.clear();
            self.sent_values.extend(values);
        }

        let interval = interval(last_sample, sample.time, period);
        let is_complete = !sample.readings.contains(&MISSING);
        let has_failed = self.continuity.next(interval, is_complete) == Next::Fault;
        let had_failed = std::mem::replace(&mut self.has_failed, has_failed);
        Outcome {
            reports: is_first || has_failed != had_failed,
            sends_readings,
            has_failed,
        }
    }

    fn must_send(&self, readings: &[i16]) -> bool {
        let Some(thresholds) = &self.thresholds else {
            return true;
        };
        let mut channels = thresholds.iter().zip(&self.sent).zip(readings);
        channels.any(|((threshold, &sent), &reading)| {
            threshold.is_some_and(|threshold| shewhart::has_moved(sent, reading, threshold))
        })
    }
}
