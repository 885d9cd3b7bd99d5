//! What a node gives to its zone's model: its part of the scores, or its readings.

use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::Part;
use tacit_recording::time::LabTime;

use super::NodeContext;
use crate::view::Role;
use crate::zone_run::Contribution;

impl NodeContext<'_> {
    pub(super) fn runs(&self, kind: ProgramKind) -> bool {
        let running = self.peer.running(self.entry, self.programs);
        running.is_some_and(|program| program.kind == kind)
    }

    /// Whether it works out a share of a zone's model, and not a number of its own.
    pub(super) fn gives_part(&self) -> bool {
        let running = self.peer.running(self.entry, self.programs);
        running.is_some_and(|program| program.role() == Some(Role::Part))
    }

    /// With `None`, the zone's model must do without this node.
    pub(super) fn contribute(&mut self, time: LabTime, contribution: Option<Contribution>) {
        self.peer.contribution.clone_from(&contribution);
        self.peer.returned_at = None;
        self.peer.unshared.push((time, contribution));
    }

    /// A node has no part while a sensor fails, or before its first sample.
    pub(super) fn contribute_part(&mut self, time: LabTime, part: Option<&Part>) {
        if self.gives_part() {
            let part = part.filter(|part| !part.is_empty());
            self.contribute(time, part.cloned().map(Contribution::Part));
        }
    }

    /// `values` has one for each channel. Beside a part, they are streamed only for the audit.
    pub(super) fn contribute_readings(&mut self, time: LabTime, values: Vec<f64>) {
        if !self.runs(ProgramKind::Part) {
            self.contribute(time, Some(Contribution::Readings(values)));
        }
    }
}

/// For a row's detail.
pub(super) fn describe_part(part: &Part) -> String {
    let scores = part.iter().map(|score| format!(" {score}"));
    format!("part{}", String::from_iter(scores))
}
