//! For how long a node's silence may be taken to mean "no change".

use tacit_lab::Event;
use tacit_protocol::program::ProgramKind;
use tacit_recording::time::LabTime;

use super::NodeContext;
use crate::effect::{Effect, Route};

impl NodeContext<'_> {
    pub(super) fn note_heard(&mut self, route: Route, arrived: LabTime) {
        let silent_since = self.peer.last_heard.replace(arrived);
        self.peer.route = Some(route);
        self.peer.is_offline = false;
        if self.entry.retired {
            self.entry.retired = false;
            self.effects.push(Effect::RosterChanged);
        }
        let was_stale = std::mem::take(&mut self.peer.is_stale);
        if was_stale && self.runs(ProgramKind::Shewhart) {
            // Asking for its status brings the readings that it last sent, too.
            self.peer.status = None;
            self.peer.returned_at = Some(arrived);
        }
        if was_stale && let Some(since) = silent_since {
            let silence = (arrived - since).roughly();
            self.log(Event::Gap, since, format!("silent for {silence}"));
        }
    }

    pub fn check_overdue(&mut self) {
        if let Some(due) = self.peer.overdue_at(self.entry, self.config)
            && due < self.now.lab
        {
            self.turn_stale(due, "overdue");
        }
    }

    /// A node that sleeps is off the network most of the time, and is judged by its
    /// heartbeat alone.
    pub fn lose_connection(&mut self) {
        if !self.entry.settings().is_some_and(|settings| settings.sleep) {
            self.peer.is_offline = true;
            self.turn_stale(self.now.lab, "left the broker");
        }
    }

    fn turn_stale(&mut self, time: LabTime, why: &str) {
        if !self.peer.is_stale {
            self.peer.is_stale = true;
            self.believe(None, time);
            self.contribute(time, None);
            self.log(Event::Stale, time, why.to_owned());
        }
    }
}
