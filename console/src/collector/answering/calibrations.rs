//! Changing a node's calibrations, and bringing the models that read it into line.

use std::sync::Arc;

use color_eyre::eyre::{Result, bail, ensure};
use jiff::Timestamp;
use tacit_lab::{CalibrationEntry, NodeEntry, Roster, names};
use tacit_sink::Program;

use crate::collector::{Calibrated, Collector, Done, ModelFate, Since, programs};

impl Collector {
    pub(super) fn set_calibration(
        &mut self,
        node: &str,
        mut entry: CalibrationEntry,
    ) -> Result<Done> {
        let moment = self.moment();
        ensure!(
            entry.start() <= moment.latest(),
            "that time has not come yet. Calibrate the sensor when it has"
        );
        let mut roster = self.lab.roster.clone();
        let position = roster.position(node)?;
        let node = &mut roster.nodes[position];
        entry.channel = channel_spelling(node, &entry.channel)?;
        node.calibrations.set(entry.clone())?;
        self.adopt_calibrations(roster, position, &entry.channel)
    }

    /// Without `since`, it removes all of the channel's calibrations.
    pub(super) fn remove_calibration(
        &mut self,
        node: &str,
        channel: &str,
        since: Option<Since>,
    ) -> Result<Done> {
        let mut roster = self.lab.roster.clone();
        let position = roster.position(node)?;
        let is_meant = |entry: &CalibrationEntry| match since {
            None => true,
            Some(Since::Always) => entry.since.is_none(),
            // It is listed to the second.
            Some(Since::Time(time)) => {
                entry.since.map(Timestamp::as_second) == Some(time.timestamp().as_second())
            }
        };
        let removed = roster.nodes[position]
            .calibrations
            .remove(channel, is_meant);
        let Some(first) = removed.first() else {
            bail!("`{node}` has no such calibration of `{channel}`. `tacit calibration` lists them")
        };
        self.adopt_calibrations(roster, position, &first.channel)
    }

    fn adopt_calibrations(
        &mut self,
        roster: Roster,
        position: usize,
        channel: &str,
    ) -> Result<Done> {
        self.adopt_roster(roster)?;
        self.renew_programs()?;
        // The tolerances of its history are chosen again, in the new values and for the renewed
        // model.
        let mut roster = self.lab.roster.clone();
        roster.nodes[position].history.chosen_for = None;
        self.adopt_roster(roster)?;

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
                        programs::register_zone_program(&self.lab, &mut self.sink, &link.model)?;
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
        let is_calibrated_otherwise = node.input_calibrated_otherwise(&stored.model).is_some();
        Some(match outdated {
            Some(why) => ModelFate::Outdated(why),
            None if is_calibrated_otherwise => ModelFate::GetsCalibratedValues,
            None => ModelFate::StaysRight,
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
