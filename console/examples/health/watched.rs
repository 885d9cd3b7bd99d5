//! One node's history, put through the detectors that the sink runs.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::tz::TimeZone;
use tacit_learn::health::{Baseline, Delivery, Finding, ModelWatch};
use tacit_learn::history::{self, Coding, Recent, Tolerances};
use tacit_learn::{SavedModel, heartbeat_bound};
use tacit_recording::Stillness;
use tacit_recording::time::{HOUR, LabTime, Length};
use tacit_recording::{Channel, Mark, NodeLog, Timeline};

/// History is taken to be always this late.
pub const HEARTBEAT: Length = HOUR;

pub struct Alarm {
    pub node: String,
    pub raised: LabTime,
    pub what: String,
}

/// The lists have one for each input.
pub struct Watched {
    baseline: Arc<Baseline>,
    codings: Vec<Coding>,
    /// As the streamed samples left them.
    stillnesses: Vec<Stillness>,
}

impl Watched {
    pub fn new(
        streamed: &NodeLog,
        model: &SavedModel,
        baseline: &Baseline,
        zone: &TimeZone,
    ) -> Self {
        let recent = Recent::of_log(streamed, 0..streamed.times.len(), model, HEARTBEAT, zone);
        let stillness_of = |channel: &Channel| {
            let mut stillness = Stillness::default();
            for (&time, &value) in streamed.times.iter().zip(&channel.values) {
                stillness.note(time, value, zone);
            }
            stillness
        };
        Self {
            baseline: Arc::new(baseline.clone()),
            codings: history::choose(&recent, &Tolerances::Auto),
            stillnesses: streamed.channels.iter().map(stillness_of).collect(),
        }
    }

    /// Each finding counts when it begins.
    pub fn alarms(&self, log: &NodeLog, answers: &Timeline<Mark>, zone: &TimeZone) -> Vec<Alarm> {
        let mut history = log.clone();
        for (channel, coding) in history.channels.iter_mut().zip(&self.codings) {
            coding.apply(&mut channel.values);
        }
        let delivery = Delivery {
            zone,
            hold: heartbeat_bound(HEARTBEAT),
            tolerances: &Vec::from_iter(self.codings.iter().map(|coding| coding.tolerance)),
        };
        let mut watch = ModelWatch::new(Arc::clone(&self.baseline));
        let mut stillnesses = self.stillnesses.clone();
        let mut open = HashSet::new();
        let mut alarms = Vec::new();
        for (row, &time) in log.times.iter().enumerate() {
            let values = Vec::from_iter(history.channels.iter().map(|own| own.values[row]));
            let answer_at = |time| answers.at(time).class().map(|class| &**class);
            let mut findings = watch.pass_time(time, &delivery, answer_at);
            watch.note(time, |input| {
                let position = log.channels.iter().position(|own| own.name == input.name);
                Some(values[position?])
            });
            for (input, stillness) in stillnesses.iter_mut().enumerate() {
                if stillness.note(time, values[input], zone) {
                    open.remove(&Subject::Stuck(input));
                }
                findings.extend(
                    stillness
                        .is_stuck(false)
                        .then_some(Finding::Stuck { input }),
                );
            }
            for finding in findings {
                match describe(&finding, log) {
                    (subject, None) => _ = open.remove(&subject),
                    (subject, Some(what)) if open.insert(subject) => alarms.push(Alarm {
                        node: log.name.clone(),
                        raised: time + HEARTBEAT,
                        what,
                    }),
                    _ => {}
                }
            }
        }
        alarms
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Drift,
    Stuck(usize),
    Answers,
}

/// With no words if the finding is that all is well.
fn describe(finding: &Finding, log: &NodeLog) -> (Subject, Option<String>) {
    let of_input =
        |what, input: usize| format!("{what} {} of {}", log.channels[input].name, log.name);
    match *finding {
        Finding::Drift(ref drift) => {
            let what = of_input("drift", drift.input);
            (Subject::Drift, Some(format!("{what} ({:?})", drift.shift)))
        }
        Finding::Stuck { input } => (Subject::Stuck(input), Some(of_input("stuck", input))),
        Finding::NeverBusy { .. } => (Subject::Answers, Some("never busy".to_owned())),
        Finding::AlwaysBusy { .. } => (Subject::Answers, Some("always busy".to_owned())),
        Finding::Plausible => (Subject::Answers, None),
        Finding::Familiar => (Subject::Drift, None),
    }
}
