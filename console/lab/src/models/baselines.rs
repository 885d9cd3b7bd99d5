//! `models/baselines/ID/NODE.json`: what a model knows of a node, against which its health is
//! judged.
//!
//! Each is made from the lab's samples when it is first needed, and again if it is lost.

use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_learn::health::Baseline;
use tacit_recording::NodeLog;
use tacit_recording::time::{DAY, LabTime};

use crate::error::Result;
use crate::{Lab, NodeEntry, StoredModel, files};

const TOPIC: &str = "baselines";

/// With no samples from before a model was made, this many days of them stand in.
const FIRST_DAYS: usize = 7;

#[derive(Serialize, Deserialize)]
struct Kept {
    /// Training on other days may give the same model, which then knows those.
    learned_rows: Option<Range<Timestamp>>,
    baseline: Baseline,
}

impl Lab {
    /// The baseline of `stored` on `node`. `None` while the lab has too few of its samples. The
    /// first call runs the model many times.
    pub fn baseline(&self, stored: &StoredModel, node: &NodeEntry) -> Result<Option<Baseline>> {
        let path = self.topic_path(TOPIC, &stored.id, node.number);
        let text = files::read_text(&path).unwrap_or_default();
        if let Ok(kept) = serde_json::from_str::<Kept>(&text)
            && kept.learned_rows == self.learned_rows(&stored.id, node)
            && kept.baseline.fits(&stored.model.inputs)
        {
            return Ok(Some(kept.baseline));
        }
        let baseline = self.make_baseline(stored, node)?;
        if let Some(baseline) = &baseline {
            self.keep_baseline(&stored.id, node, baseline)?;
        }
        Ok(baseline)
    }

    /// Any process may keep one, and the last stands.
    pub fn keep_baseline(&self, id: &str, node: &NodeEntry, baseline: &Baseline) -> Result<()> {
        let kept = Kept {
            learned_rows: self.learned_rows(id, node),
            baseline: baseline.clone(),
        };
        let path = self.topic_path(TOPIC, id, node.number);
        self.write_model_file(&path, &serde_json::to_vec(&kept)?)
    }

    fn make_baseline(&self, stored: &StoredModel, node: &NodeEntry) -> Result<Option<Baseline>> {
        let time_zone = &self.config.time_zone;
        let Some(span) = self.baseline_span(stored, node)? else {
            return Ok(None);
        };
        let Some((link, of_zone)) = stored.zone.as_ref().zip(self.zone_model_of(stored)?) else {
            let log = self.clean_samples(&[node], span)?.pop();
            return Ok(log.and_then(|log| Baseline::of_node(&stored.model, &log, time_zone)));
        };

        let model = &self.runnable(&of_zone);
        let programs = of_zone.node_models();
        let members = model.members.iter().zip(&programs).enumerate();
        let members = members.map(|(place, (member, program))| match place == link.place {
            true => Some(node),
            false => self.node_for_model(&program.id, &member.node),
        });
        let Some(members) = Option::<Vec<_>>::from_iter(members) else {
            return Ok(None);
        };
        let logs = self.clean_samples(&members, span)?;
        Ok(Baseline::of_member(model, link.place, &logs, time_zone))
    }

    /// The last days that the model learned from. Format 1 did not note those, and a model of
    /// another node or lab has none here, so then the days before it was made stand in.
    fn baseline_span(
        &self,
        stored: &StoredModel,
        node: &NodeEntry,
    ) -> Result<Option<Range<LabTime>>> {
        let days = self.sample_days(node)?.into_iter();
        let mut starts =
            Vec::from_iter(days.filter_map(|day| LabTime::day_start(day, &self.config.time_zone)));
        let created = LabTime::from(stored.created);
        let span = if let Some(rows) = self.learned_rows(&stored.id, node) {
            rows.start.into()..rows.end.into()
        } else if starts.get(1).is_some_and(|&second| second < created) {
            LabTime::MIN..created
        } else if let Some(&end) = starts.get(FIRST_DAYS) {
            LabTime::MIN..end
        } else {
            return Ok(None);
        };
        starts.retain(|&start| start < span.end && start + DAY > span.start);
        let first_day = starts.get(starts.len().saturating_sub(Baseline::DAYS));
        Ok(first_day.map(|&start| start.max(span.start)..span.end))
    }

    /// The samples as training reads them, without error codes and impossible readings.
    fn clean_samples(&self, nodes: &[&NodeEntry], span: Range<LabTime>) -> Result<Vec<NodeLog>> {
        let mut recording = self.recording_of(nodes, span)?;
        recording.clean();
        self.calibrate(&mut recording);
        let log_of = |node: &&NodeEntry| recording.node(&node.name).cloned().unwrap_or_default();
        Ok(nodes.iter().map(log_of).collect())
    }
}
