//! Changing the model that a node should run. A model and its period come and go together.

use tacit_recording::time::Length;

use super::NodeEntry;
use crate::models::{FULL, StoredModel};
use crate::settings::NodeSettings;

impl NodeEntry {
    /// The id of what was last trained for it, or else of the model that it runs.
    pub fn latest_model(&self) -> Option<&str> {
        let id = self.trained.as_deref().or(self.model.as_deref());
        id.filter(|&id| id != FULL)
    }

    /// The id of the model that it runs or is being sent, unless it streams.
    pub fn assigned_model(&self) -> Option<&str> {
        self.model.as_deref().filter(|&id| id != FULL)
    }

    /// Whether the stored model `id` was chosen for it, or is what it runs or ran before.
    pub fn was_given(&self, id: &str) -> bool {
        let given = [&self.trained, &self.model, &self.previous];
        given.into_iter().flatten().any(|given| given == id)
    }

    /// Makes `stored` what the node should run, at the period that it was made for.
    pub fn assign_model(&mut self, stored: &StoredModel) {
        let period_before = self.period();
        let is_rollback = self.previous.as_ref() == Some(&stored.id);
        match self.previous_period {
            Some(period) if is_rollback => self.set_period(period),
            _ => self.adopt_period(stored.model.period),
        }
        if self.model.as_ref() == Some(&stored.id) {
            return;
        }

        // A model that never arrived is nothing to return to.
        if self.verified || self.model.is_none() {
            let running = self.model.take().unwrap_or_else(|| FULL.to_owned());
            self.previous = (running != stored.id).then_some(running);
            self.previous_period = None;
        }
        if self.previous_period.is_none() && self.period() != period_before {
            self.previous_period = period_before;
        }
        self.model = Some(stored.id.clone());
        self.verified = false;
    }

    /// After a failed upload: goes back to the model before, or to streaming, and to its period.
    pub fn restore_model(&mut self) {
        let failed = self.model.take();
        let fallback = self.previous.take().unwrap_or_else(|| FULL.to_owned());
        if failed.as_ref() != Some(&fallback) {
            self.model = Some(fallback);
        }
        self.verified = false;
        if let Some(period) = self.previous_period.take() {
            self.set_period(period);
        }
    }

    /// Memory and settling count in samples, so they only mean the same at the period that they
    /// were made for.
    fn adopt_period(&mut self, wanted: Length) {
        if let Some(present) = self.period()
            && !wanted.is_period_like(present)
            && NodeSettings::PERIODS.contains(&wanted)
        {
            self.set_period(wanted);
        }
    }

    fn period(&self) -> Option<Length> {
        Some(self.settings()?.period)
    }

    fn set_period(&mut self, period: Length) {
        if let Some(board) = &mut self.board
            && let Some(settings) = &mut board.settings
        {
            settings.period = period;
        }
    }
}

#[cfg(test)]
mod tests {
    use tacit_recording::time::{HOUR, MINUTE, SECOND};

    use super::*;
    use crate::roster::BoardEntry;

    const FIRST_PERIOD: Length = Length::seconds(30);

    fn new_node() -> NodeEntry {
        NodeEntry {
            board: Some(BoardEntry {
                settings: Some(NodeSettings::new(FIRST_PERIOD, HOUR)),
                ..BoardEntry::default()
            }),
            ..NodeEntry::default()
        }
    }

    fn model(id: &str, period: Length) -> StoredModel {
        let mut stored = StoredModel::full();
        stored.id = id.to_owned();
        stored.model.period = period;
        stored
    }

    fn upload(node: &mut NodeEntry, stored: &StoredModel) {
        node.assign_model(stored);
        node.verified = true;
    }

    #[track_caller]
    fn assert_runs(node: &NodeEntry, id: &str, period: Length) {
        assert_eq!(node.model.as_deref(), Some(id));
        assert_eq!(node.period(), Some(period));
    }

    #[test]
    fn a_model_brings_its_period_unless_that_is_within_a_fifth() {
        let mut node = new_node();
        upload(&mut node, &model("near", 36 * SECOND));
        assert_runs(&node, "near", FIRST_PERIOD);
        assert_eq!(node.previous_period, None);

        upload(&mut node, &model("far", 37 * SECOND));
        assert_runs(&node, "far", 37 * SECOND);
    }

    #[test]
    fn a_failed_first_upload_returns_to_streaming_at_the_old_period() {
        let mut node = new_node();
        node.assign_model(&model("slow", MINUTE));
        node.restore_model();
        assert_runs(&node, FULL, FIRST_PERIOD);
    }

    #[test]
    fn a_failed_upload_returns_to_the_last_model_that_arrived() {
        let mut node = new_node();
        upload(&mut node, &model("arrived", MINUTE));
        node.assign_model(&model("overtaken", 2 * MINUTE));
        node.assign_model(&model("failed", 5 * MINUTE));
        node.restore_model();
        assert_runs(&node, "arrived", MINUTE);
        assert!(!node.verified);
    }

    #[test]
    fn a_rollback_restores_the_period_and_can_be_rolled_back_itself() {
        let mut node = new_node();
        let slow = model("slow", MINUTE);
        upload(&mut node, &slow);

        upload(&mut node, &StoredModel::full());
        assert_runs(&node, FULL, FIRST_PERIOD);
        assert_eq!(node.previous.as_deref(), Some("slow"));

        upload(&mut node, &slow);
        assert_runs(&node, "slow", MINUTE);
    }

    #[test]
    fn assigning_the_running_model_again_changes_nothing() {
        let mut node = new_node();
        let slow = model("slow", MINUTE);
        upload(&mut node, &slow);
        let before = node.clone();
        node.assign_model(&slow);
        assert_eq!(node, before);
    }

    #[test]
    fn a_node_that_fails_even_to_stream_is_asked_for_nothing() {
        let mut node = new_node();
        node.assign_model(&StoredModel::full());
        node.restore_model();
        assert_eq!(node.model, None);
    }

    #[test]
    fn the_period_to_return_to_is_stored_only_if_there_is_one() {
        let mut node = new_node();
        assert!(!toml::to_string(&node).unwrap().contains("previous_period"));

        node.assign_model(&model("slow", MINUTE));
        let text = toml::to_string(&node).unwrap();
        assert!(text.contains(r#"previous_period = "30s""#), "{text}");
        assert_eq!(toml::from_str::<NodeEntry>(&text).unwrap(), node);
    }
}
