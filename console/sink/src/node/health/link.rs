//! A node that is silent, loses packets, or has a weak supply or signal.

use tacit_lab::AlertKind;
use tacit_recording::text::{dbm, volts};
use tacit_recording::time::{LabTime, MINUTE, SECOND};

use crate::node::NodeContext;

/// A wildcard also lets in strays: other people's devices, which are heard once or twice.
const STRAY_BELOW_MESSAGES: u64 = 3;

const POOR_LINK_ADVICE: &str = "Move it, or add a router or an access point";

impl NodeContext<'_> {
    pub(super) fn review_silence(&mut self) {
        let now = self.now.lab;
        let Some(since) = self.silent_since() else {
            self.peer.health.noticed_silent = None;
            if self.peer.last_heard.is_some() {
                self.end_alert(AlertKind::Stale);
            }
            return;
        };
        // After a jump of the clock, as over a recording's gap, every node is briefly overdue.
        let grace = self
            .period()
            .unwrap_or_default()
            .clamp(2 * SECOND, 10 * MINUTE);
        let noticed = *self.peer.health.noticed_silent.get_or_insert(now);
        if now - noticed > grace && !self.has_alert(AlertKind::Stale) && !self.is_stray() {
            let advice = match self.entry.source {
                Some(_) => {
                    "Check its power and its link. If its topic or port has changed, \
                     use `tacit node replace`"
                }
                None => "Check its power and its link, or use `tacit node retire`",
            };
            let finding = "nothing has been heard".to_owned();
            self.raise(self.alert(AlertKind::Stale, since, finding, advice));
        }
    }

    /// `None` unless the node is overdue.
    fn silent_since(&mut self) -> Option<LabTime> {
        let watched_since = *self.peer.health.watched_since.get_or_insert(self.now.lab);
        match self.peer.last_heard {
            Some(heard) => self.peer.is_stale.then_some(heard),
            None => {
                let lifetime = self.peer.answer_lifetime(self.entry, self.config);
                (self.now.lab - watched_since > lifetime).then_some(watched_since)
            }
        }
    }

    fn is_stray(&self) -> bool {
        let source = self.entry.source.as_ref();
        self.entry.model.is_none()
            && self.peer.own_label.is_none()
            && self.peer.traffic.sampled < STRAY_BELOW_MESSAGES
            && source.is_some_and(|source| self.config.is_from_wildcard(source))
    }

    pub(super) fn review_losses(&mut self) {
        let losses = &self.peer.health.losses;
        if losses.are_rare() {
            self.end_alert(AlertKind::Loss);
        } else if let Some(percent) = losses.high_share() {
            let finding = format!("about {percent}% of its packets have been lost");
            self.raise(self.alert(AlertKind::Loss, losses.since, finding, POOR_LINK_ADVICE));
        }
    }

    pub(super) fn review_vitals(&mut self) {
        let vitals = self.entry.vitals.unwrap_or_default();
        match vitals.signal_dbm.filter(|_| vitals.is_signal_weak) {
            Some(_) if self.has_alert(AlertKind::Signal) => {}
            Some(signal) => {
                let finding = format!("its signal has been weak, at {},", dbm(signal));
                let alert = self.alert(AlertKind::Signal, vitals.heard, finding, POOR_LINK_ADVICE);
                self.raise(alert);
            }
            None => self.end_alert(AlertKind::Signal),
        }

        let voltages = vitals.supply_mv.zip(self.entry.low_below_mv());
        let Some((since, (supply, limit))) = vitals.low_since.zip(voltages) else {
            return self.end_alert(AlertKind::Battery);
        };
        let finding = format!("its supply is {}, and has been low", volts(supply));
        let advice = format!(
            "{}, or change the limit of {} with `tacit node set --battery`",
            self.entry.assumed_battery().remedy(),
            volts(limit)
        );
        let mut alerts = self.entry.alerts.iter_mut();
        match alerts.find(|alert| alert.kind == AlertKind::Battery) {
            // The roster is saved for the voltage, and these go with it.
            Some(open) => {
                open.finding = finding;
                open.advice = advice;
            }
            None => self.raise(self.alert(AlertKind::Battery, since, finding, &advice)),
        }
    }
}
