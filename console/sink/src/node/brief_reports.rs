//! The short report that travels with a block of history. It has room only for a digest of the
//! node's program, settings and layout.

use tacit_protocol::packet::{self, Sender};
use tacit_protocol::uplink::{Answer, BriefReport, Report, Stamp, state_digest};
use tacit_protocol::{ProgramId, Settings};
use tacit_recording::time::LabTime;

use super::NodeContext;
use super::reports::HeardReport;
use crate::block_times::age_of;

/// What a brief report's digest covers.
struct DigestedState {
    program: ProgramId,
    settings: Settings,
    layout: u16,
}

impl NodeContext<'_> {
    /// Gives the program that the report is of, or `None` until the node has said what that is.
    pub(super) fn hear_brief_report(
        &mut self,
        sender: Sender,
        brief: &BriefReport,
        arrived: LabTime,
    ) -> Option<ProgramId> {
        self.hear_block(sender.boot, &brief.history, arrived);
        let Some(state) = self.state_with_digest(brief.state) else {
            self.peer.status = None;
            self.peer.wants_report = true;
            return None;
        };
        let report = Report {
            stamp: Stamp {
                reason: brief.reason,
                ..Stamp::default()
            },
            answer: Answer::of(brief.label),
            program: state.program,
            settings: packet::digest(&state.settings),
            layout: state.layout,
        };
        let heard = HeardReport {
            report: &report,
            part: Some(&brief.part).filter(|part| !part.is_empty()),
            vitals: Some(brief.vitals),
            sampled_at: Some(arrived - age_of(&brief.history)),
        };
        self.hear_report(sender, heard, arrived);
        Some(state.program)
    }

    /// Tries what the node last said that it runs, and then what the roster knows.
    fn state_with_digest(&self, digest: u16) -> Option<DigestedState> {
        let last_said = self.peer.status.as_ref().map(|status| DigestedState {
            program: status.program,
            settings: status.settings,
            layout: status.layout,
        });
        let models = self.entry.model.iter().chain(&self.entry.previous);
        let in_roster = models.filter_map(|model| self.state_in_roster(model));
        let mut states = last_said.into_iter().chain(in_roster);
        states.find(|state| state_digest(state.program, &state.settings, state.layout) == digest)
    }

    fn state_in_roster(&self, model: &str) -> Option<DigestedState> {
        let board = self.entry.board.as_ref()?;
        Some(DigestedState {
            program: self.programs.get(model)?.id,
            settings: board.settings.as_ref()?.to_wire(board.id),
            layout: board.layout?,
        })
    }
}
