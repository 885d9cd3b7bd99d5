//! Raising a node's alerts, and ending them.
//!
//! The roster holds them. An alert ends only on evidence that its cause has gone, so a sink that
//! has just started ends none.

mod link;
mod model;
mod sensors;

use tacit_lab::{Alert, AlertKind, Event};
use tacit_recording::time::LabTime;

pub(super) use self::sensors::Readings;
use super::NodeContext;
use crate::effect::Effect;

/// Of these, a channel has only the first that applies. Any of them explains implausible answers.
const SENSOR_ALERTS: [AlertKind; 3] = [AlertKind::Fault, AlertKind::Stuck, AlertKind::Drift];

impl NodeContext<'_> {
    /// Judges all that can change without a sample.
    pub fn review_health(&mut self) {
        if !self.entry.is_in_use() {
            return self.end_alerts(|_| true);
        }
        self.review_silence();
        self.review_losses();
        self.review_vitals();
        self.review_faults();
        self.review_outages();
        self.review_model();
    }

    /// An alert that is raised now, and is about no channel or model.
    fn alert(&self, kind: AlertKind, since: LabTime, finding: String, advice: &str) -> Alert {
        Alert {
            kind,
            channel: None,
            since,
            raised: self.now.lab,
            model: None,
            finding,
            advice: advice.to_owned(),
        }
    }

    fn has_alert(&self, kind: AlertKind) -> bool {
        self.entry.alerts.iter().any(|alert| alert.kind == kind)
    }

    /// Does nothing if an open alert says as much.
    fn raise(&mut self, alert: Alert) {
        if self.entry.alerts.iter().any(|open| covers(open, &alert)) {
            return;
        }
        self.end_alerts(|open| covers(&alert, open));
        let logged = alert.logged(&self.config.time_zone);
        self.log(Event::Alert, alert.since, logged);
        self.entry.alerts.push(alert);
        self.entry.alerts.sort_by_key(|alert| alert.kind);
        self.effects.push(Effect::RosterChanged);
    }

    fn end_alerts(&mut self, is_over: impl Fn(&Alert) -> bool) {
        let ended = self.entry.alerts.extract_if(.., |alert| is_over(alert));
        for alert in Vec::from_iter(ended) {
            let logged = alert.logged(&self.config.time_zone);
            self.log(Event::Clear, alert.raised, logged);
            self.effects.push(Effect::RosterChanged);
        }
    }

    fn end_alert(&mut self, kind: AlertKind) {
        self.end_alerts(|alert| alert.kind == kind);
    }
}

/// Whether `one` makes `other` needless.
fn covers(one: &Alert, other: &Alert) -> bool {
    let is_of_sensor = SENSOR_ALERTS.contains(&one.kind);
    match other.kind {
        // A node that is moved drifts on every channel, and needs one remedy.
        AlertKind::Drift if one.kind == AlertKind::Drift => true,
        AlertKind::Implausible if is_of_sensor => true,
        kind if SENSOR_ALERTS.contains(&kind) => {
            is_of_sensor && one.kind <= kind && one.channel == other.channel
        }
        kind => one.kind == kind,
    }
}
