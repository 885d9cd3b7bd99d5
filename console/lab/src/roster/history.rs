//! How a node should keep its history, and the plans that it may still send blocks under.

use serde::{Deserialize, Serialize};
use tacit_learn::history::{Coding, Tolerances};
use tacit_protocol::history::{KEEPS_HISTORY, Plan};
use tacit_recording::Calibration;

use super::NodeEntry;

/// A node that is out of reach may have taken any of the last few, without saying so.
const MOST_PLANS: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct NodeHistory {
    /// What the user asked for. [`Self::ask_for`] changes it.
    pub tolerances: Tolerances,
    /// The model that the last plan was chosen for.
    pub chosen_for: Option<String>,
    /// The plan that the node last said it has.
    pub in_force: Option<u8>,
    /// The last is the one that it should have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub plans: Vec<HistoryPlan>,
}

/// Each list has an item for each channel, or none if history is off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HistoryPlan {
    pub id: u8,
    pub layout: u16,
    tolerances: Vec<f64>,
    steps: Vec<u16>,
    resting: Vec<bool>,
}

impl NodeHistory {
    pub(super) fn is_default(&self) -> bool {
        *self == Self::default()
    }

    pub fn ask_for(&mut self, tolerances: Tolerances) {
        self.tolerances = tolerances;
        self.chosen_for = None;
    }

    /// The node has said that it follows the plan `id`. It may still hold one block under the plan
    /// that it had, but none under earlier ones.
    pub fn note_in_force(&mut self, id: u8) {
        let had = self
            .plans
            .iter()
            .position(|plan| Some(plan.id) == self.in_force);
        self.plans.drain(..had.unwrap_or(0));
        self.in_force = Some(id);
    }
}

impl NodeEntry {
    /// Whether it has a board whose firmware can keep history.
    pub fn can_keep_history(&self) -> bool {
        self.limits()
            .is_some_and(|limits| limits.schemes & KEEPS_HISTORY != 0)
    }

    pub fn keeps_history(&self) -> bool {
        self.can_keep_history() && !self.codings().is_empty()
    }

    /// The id of the plan that it should have, if that was made for the channels that it has now.
    pub fn wanted_plan_id(&self) -> Option<u8> {
        let plan = self.history.plans.last()?;
        (Some(plan.layout) == self.board.as_ref()?.layout).then_some(plan.id)
    }

    /// The wanted plan's codings, calibrated and by the channels' positions. Empty if history is
    /// off or has no plan yet.
    pub fn codings(&self) -> Vec<Coding> {
        let plan = self.wanted_plan_id().and_then(|id| self.plan(id));
        let raw = plan.into_iter().flat_map(|(_, codings)| codings);
        raw.zip(&self.channels)
            .map(|(coding, channel)| coding.with(self.calibrations.present(&channel.name)))
            .collect()
    }

    /// The plan `id` as the node is told it, and its codings, which are raw like the log. `None` if
    /// it was for other channels.
    pub fn plan(&self, id: u8) -> Option<(Plan, Vec<Coding>)> {
        let layout = self.board.as_ref()?.layout?;
        let mut plans = self.history.plans.iter();
        let plan = plans.find(|plan| plan.id == id && plan.layout == layout)?;

        let mut codings = Vec::new();
        let coded = plan.tolerances.iter().zip(&plan.steps).zip(&plan.resting);
        for (channel, ((&tolerance, &step), &rests)) in self.channels.iter().zip(coded) {
            codings.push(Coding::with_step(channel.encoding?, tolerance, rests, step));
        }
        let grids = codings.iter().map(|coding| coding.grid).collect();
        Some((Plan { id, layout, grids }, codings))
    }

    /// Makes `codings` what it should keep its history by, under the model that it should run.
    pub fn adopt_codings(&mut self, codings: &[Coding]) {
        let Some(layout) = self.board.as_ref().and_then(|board| board.layout) else {
            return;
        };
        self.history.chosen_for.clone_from(&self.model);
        if self.wanted_plan_id().is_some() && self.codings() == codings {
            return;
        }

        let NodeHistory {
            plans, in_force, ..
        } = &mut self.history;
        if plans.len() >= MOST_PLANS {
            plans.remove(usize::from(Some(plans[0].id) == *in_force));
        }
        // Random, since the board may come with another lab's plan.
        let is_free = |id: &u8| Some(*id) != *in_force && plans.iter().all(|plan| plan.id != *id);
        let id = std::iter::repeat_with(|| fastrand::u8(1..))
            .find(is_free)
            .unwrap_or(1);
        let raw = codings.iter().map(|coding| coding.with(Calibration::NONE));
        plans.push(HistoryPlan {
            id,
            layout,
            tolerances: raw.map(|coding| coding.tolerance).collect(),
            steps: codings.iter().map(|coding| coding.grid.step()).collect(),
            resting: codings.iter().map(Coding::rests).collect(),
        });
    }
}
