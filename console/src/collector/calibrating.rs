//! Changing a node's calibrations, and bringing the models that read it into line.

use std::sync::Arc;

use color_eyre::eyre::{Result, bail, ensure};
use jiff::Timestamp;
use tacit_lab::{CalibrationEntry, NodeEntry, names};
use tacit_sink::Program;

use super::roster_editor::RosterEditor;
use super::{Calibrated, Collector, Done, ModelFate, Since, zone_uploads};

impl Collector {
    pub(super) fn set_calibration(
        &mut self,
        node: &str,
        mut entry: CalibrationEntry,
    ) -> Result<Done> {
        let moment = self.moment();
        ensure!(
            entry.start() <= moment.now || !moment.is_wall_clock,
            "that time has not come yet. Calibrate the sensor when it has"
        );
        let mut editor = RosterEditor::new(&self.lab.roster);
        let position = editor.position(node)?;
        let node = editor.node(position);
        entry.channel = channel_spelling(node, &entry.channel)?;
        node.calibrations.set(entry.clone())?;
        self.adopt_calibrations(editor, position, &entry.channel)
    }

    /// Without `since`, all of the channel's.
    pub(super) fn remove_calibration(
        &mut self,
        node: &str,
        channel: &str,
        since: Option<Since>,
    ) -> Result<Done> {
        let mut editor = RosterEditor::new(&self.lab.roster);
        let position = editor.position(node)?;
        let is_meant = |entry: &CalibrationEntry| match since {
            None => true,
            Some(Since::Always) => entry.since.is_none(),
            // It is listed to the second.
            Some(Since::Time(time)) => {
                entry.since.map(Timestamp::as_second) == Some(time.timestamp().as_second())
            }
        };
        let removed = editor.node(position).calibrations.remove(channel, is_meant);
        let Some(first) = removed.first() else {
            bail!("`{node}` has no such calibration of `{channel}`. `tacit calibration` lists them")
        };
        self.adopt_calibrations(editor, position, &first.channel)
    }

    fn adopt_calibrations(
        &mut self,
        editor: RosterEditor,
        position: usize,
        channel: &str,
    ) -> Result<Done> {
        self.adopt_roster(editor)?;
        self.renew_programs()?;
        // The tolerances of its history are chosen again, in the new values and for the renewed model.
        let mut editor = RosterEditor::new(&self.lab.roster);
        editor.node(position).history.chosen_for = None;
        self.adopt_roster(editor)?;

        let node = &self.lab.roster.nodes[position];
        Ok(Done::Calibrated(Calibrated {
            node: node.name.clone(),
            channel: channel.to_owned(),
            entries: node.calibrations.of_channel(channel).cloned().collect(),
            model: self.model_fate(node, channel),
            time_zone: self.lab.config.time_zone.clone(),
        }))
    }

    /// Gives the sink those models again whose inputs have other values now.
    fn renew_programs(&mut self) -> Result<()> {
        for node in &self.lab.roster.nodes {
            for id in [&node.model, &node.previous].into_iter().flatten() {
                let Some(known) = self.sink.program(id) else {
                    continue;
                };
                let stored = self.lab.model(id)?;
                if stored.model.inputs != known.model().inputs {
                    if let Some(link) = &stored.zone {
                        zone_uploads::register_zone_program(
                            &self.lab,
                            &mut self.sink,
                            &link.model,
                        )?;
                    }
                    self.sink.register_program(Arc::new(Program::new(stored)?));
                    self.baselines.forget(node.number);
                }
            }
        }
        Ok(())
    }

    fn model_fate(&self, node: &NodeEntry, channel: &str) -> Option<ModelFate> {
        let id = node.assigned_model().or(node.latest_model())?;
        let stored = self.lab.model(id).ok()?;
        if !stored.model.reads(channel) {
            return None;
        }
        let outdated = self.lab.outdated(&stored, node, self.labeller.labels());
        Some(
            match (outdated, node.input_calibrated_otherwise(&stored.model)) {
                (Some(why), _) => ModelFate::Outdated(why),
                (None, Some(_)) => ModelFate::GetsCalibratedValues,
                (None, None) => ModelFate::StaysRight,
            },
        )
    }

    pub(super) fn calibration_alert(&self) -> Option<String> {
        let misreads = |node: &&NodeEntry| {
            let program = node.model.as_ref().and_then(|id| self.sink.program(id));
            program.is_some_and(|own| node.input_misread_by_board(own.model()).is_some())
        };
        let nodes = self.lab.roster.nodes.iter().filter(|node| node.is_in_use());
        let found = Vec::from_iter(nodes.filter(misreads).map(|node| node.name.as_str()));
        (!found.is_empty()).then(|| {
            format!(
                "the model on {} was made for another calibration. Train and upload again",
                names::listed(found)
            )
        })
    }
}

fn channel_spelling(node: &NodeEntry, typed: &str) -> Result<String> {
    let Some(position) = node.channel_position(typed) else {
        bail!(
            "`{}` has no channel `{typed}` (it has {})",
            node.name,
            names::listed(node.channels.iter().map(|channel| channel.name.as_str()))
        )
    };
    Ok(node.channels[position].name.clone())
}
