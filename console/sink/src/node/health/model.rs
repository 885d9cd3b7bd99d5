//! Readings that have left what a node's model learned, and answers that cannot be right.

use std::sync::Arc;

use tacit_lab::{Alert, AlertKind};
use tacit_learn::Input;
use tacit_learn::health::{Baseline, Delivery, Drift, Finding, ModelWatch, Shift};
use tacit_protocol::program::ProgramKind;
use tacit_recording::text::quantity;
use tacit_recording::time::LabTime;

use super::Readings;
use crate::health::WatchedModel;
use crate::node::NodeContext;
use crate::program::Program;

impl NodeContext<'_> {
    /// The baseline counts while the node runs the model `id`.
    pub fn adopt_baseline(&mut self, id: &str, baseline: Arc<Baseline>) {
        let known = self.peer.health.model.as_ref();
        if known.is_some_and(|known| known.id == id && *known.watch.baseline() == baseline) {
            return;
        }
        // Training on the new readings may have given the very same model.
        self.end_alerts(|alert| {
            alert.model.as_deref() == Some(id) && baseline.last_seen() > Some(alert.raised)
        });
        self.peer.health.model = Some(WatchedModel {
            id: id.to_owned(),
            watch: ModelWatch::new(baseline),
        });
    }

    pub(super) fn watch_inputs(&mut self, time: LabTime, values: &[f64], from: Readings) {
        let Some(WatchedModel { watch, .. }) = &self.peer.health.model else {
            return;
        };
        if watch.is_due(time) {
            self.judge_until(time, from);
        }
        if let Some(WatchedModel { watch, .. }) = &mut self.peer.health.model {
            watch.note(time, |input| {
                values
                    .get(self.entry.channel_position(&input.name)?)
                    .copied()
            });
        }
    }

    /// Time must pass for a node that sends no samples too. Under Shewhart, its last still holds.
    pub(in crate::node) fn watch_report(&mut self, time: LabTime) {
        if self.peer.health.model.is_none() || self.peer.streams() {
            return;
        }
        if self.runs(ProgramKind::Shewhart) {
            let last = self.peer.last_sample.as_ref();
            let values = last.map(|last| last.values.clone()).unwrap_or_default();
            self.watch_inputs(time, &values, Readings::Streamed);
        } else if !self.entry.keeps_history() {
            self.watch_inputs(time, &[], Readings::Streamed);
        }
    }

    fn judge_until(&mut self, end: LabTime, from: Readings) {
        let watched = self.peer.health.model.as_ref().map(|model| &model.id);
        let running = self.running();
        let Some(program) = running.filter(|program| Some(&program.stored.id) == watched) else {
            return;
        };
        let tolerance = |input: &Input| match from {
            Readings::History(codings) => {
                let position = self.entry.channel_position(&input.name)?;
                let calibration = self.entry.calibrations.present(&input.name);
                Some(codings.get(position)?.with(calibration).tolerance)
            }
            _ if self.entry.source.is_some() => None,
            _ => Some(f64::from(program.model().threshold(input)?) * input.encoding.resolution()),
        };
        let inputs = program.model().inputs.iter();
        let delivery = Delivery {
            zone: &self.config.time_zone,
            hold: self.peer.answer_lifetime(self.entry, self.config),
            tolerances: &Vec::from_iter(inputs.map(|input| tolerance(input).unwrap_or(0.0))),
        };
        let trail = match (&program.stored.zone, &self.entry.zone) {
            (Some(_), Some(zone)) => self.zone_trails.get(zone),
            _ => Some(&self.peer.trail),
        };
        let Some(WatchedModel { watch, .. }) = &mut self.peer.health.model else {
            return;
        };
        let findings = watch.pass_time(end, &delivery, |time| trail?.0.at(time).class());
        let resting = watch.baseline().resting_answer.clone().unwrap_or_default();
        for finding in findings {
            self.take_finding(finding, &program, &resting);
        }
    }

    fn take_finding(&mut self, finding: Finding, program: &Program, resting: &str) {
        let inputs = &program.model().inputs;
        match finding {
            Finding::Stuck { input } => self.take_stuck_input(&inputs[input]),
            // A clustering follows its readings, and says by itself when they drift.
            _ if program.kind == ProgramKind::Clusters => {}
            Finding::Drift(drift) => {
                let input = &inputs[drift.input];
                self.raise_drift(program, Some(input), drift.since, describe(&drift, input));
            }
            Finding::NeverBusy { since, input } => {
                let input = input.map(|input| &inputs[input]);
                let cause = input.map(|input| format!(", with {} low,", input.name));
                let answers = format!(
                    "been {resting} on working days{}",
                    cause.unwrap_or_default()
                );
                self.raise_implausible(program, input, since, &answers);
            }
            Finding::AlwaysBusy { since } => {
                self.raise_implausible(program, None, since, &format!("not been {resting}"));
            }
            Finding::Familiar => self.end_alert(AlertKind::Drift),
            Finding::Plausible => self.end_alert(AlertKind::Implausible),
        }
    }

    /// A sensor that has lost its gain can look stuck, but has a drift alert already.
    fn take_stuck_input(&mut self, input: &Input) {
        let channel = self.channel_of(Some(input));
        let is_drift = |alert: &Alert| alert.kind == AlertKind::Drift && alert.channel == channel;
        if !self.entry.alerts.iter().any(is_drift)
            && let Some(position) = self.entry.channel_position(&input.name)
        {
            self.raise_stuck(position);
        }
    }

    /// The name of the input's channel, as the node spells it.
    fn channel_of(&self, input: Option<&Input>) -> Option<String> {
        let position = self.entry.channel_position(&input?.name)?;
        Some(self.entry.channels[position].name.clone())
    }

    fn raise_implausible(
        &mut self,
        program: &Program,
        input: Option<&Input>,
        since: LabTime,
        answers: &str,
    ) {
        let subject = match &program.stored.zone {
            None => "its answer",
            // The first member speaks for them all.
            Some(link) if link.place == 0 => "its zone's answer",
            Some(_) => return,
        };
        let finding = format!("{subject} has {answers}");
        let advice = "If that is wrong, check its sensors, or run `tacit retrain` on new labels";
        self.raise(Alert {
            channel: self.channel_of(input),
            model: Some(program.stored.id.clone()),
            ..self.alert(AlertKind::Implausible, since, finding, advice)
        });
    }

    pub(super) fn review_model(&mut self) {
        let answer = self.peer.last_answer.as_ref().map(|last| last.answer);
        let has_flag = answer.is_some_and(|answer| answer.drift);
        if !has_flag && self.entry.alerts.is_empty() {
            return;
        }
        let Some(program) = self.running() else {
            return;
        };
        let id = &program.stored.id;
        self.end_alerts(|alert| alert.model.as_ref().is_some_and(|model| model != id));

        if has_flag && !self.has_alert(AlertKind::Drift) {
            let watched = self.peer.health.model.as_ref();
            let strangest = watched.and_then(|model| model.watch.strangest_input());
            let input = strangest.and_then(|input| program.model().inputs.get(input));
            let subject = input.map_or("its readings", |input| &input.name);
            let finding = format!("the clusters have not fitted {subject}");
            self.raise_drift(&program, input, self.now.lab, finding);
        } else if program.kind == ProgramKind::Clusters
            && answer.is_some_and(|answer| !answer.drift && answer.failed_channel == 0)
        {
            self.end_alert(AlertKind::Drift);
        }
    }

    fn raise_drift(
        &mut self,
        program: &Program,
        input: Option<&Input>,
        since: LabTime,
        finding: String,
    ) {
        let advice = match program.kind {
            ProgramKind::Clusters => "Check the sensor. If the change is to stay, they will follow",
            _ => "Check the sensor, or answer `tacit questions` and run `tacit retrain`",
        };
        self.raise(Alert {
            channel: self.channel_of(input),
            model: Some(program.stored.id.clone()),
            ..self.alert(AlertKind::Drift, since, finding, advice)
        });
    }
}

fn describe(drift: &Drift, input: &Input) -> String {
    let [value, expected] = [drift.value, drift.expected].map(|own| quantity(own, &input.unit));
    let how = match drift.shift {
        Shift::Unknown => format!("it reads {value}, and the nearest learned is {expected}"),
        Shift::Jump => format!("it jumped from {expected} to {value}"),
        Shift::RaisedFloor => format!("it stays above {value}, and used to fall to {expected}"),
        Shift::LoweredPeak => format!("it peaks at {value}, and used to reach {expected}"),
    };
    format!("{} has drifted ({how})", input.name)
}
