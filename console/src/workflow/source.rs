//! A lab as a recording.

use std::ops::Range;

use color_eyre::eyre::Result;
use tacit_lab::{Lab, NodeEntry};
use tacit_recording::time::LabTime;
use tacit_recording::{Recording, Skipped};

/// Which part of a lab to read. The default is all of it, without sensors' error codes.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Empty means all.
    pub nodes: Vec<String>,
    /// Empty means all. If there is one, a node that never stood in it is taken to stand there.
    pub zones: Vec<String>,
    /// Channels, as `--features` names them. Empty means all.
    pub features: Vec<String>,
    /// Take all channels as one node's.
    pub one_node: bool,
    /// Keep error codes and impossible readings.
    pub raw: bool,
    /// Leave the values as they were logged.
    pub uncalibrated: bool,
    /// Leave out the history of quiet nodes.
    pub exact: bool,
    /// Take labels as numbers, even where a zone has them as classes.
    pub number: bool,
}

impl Selection {
    /// Gives the recording, and the readings that were set aside.
    pub fn read(&self, lab: &Lab, span: Range<LabTime>) -> Result<(Recording, Vec<Skipped>)> {
        let entries = self.entries(lab)?;
        let mut recording = lab.recording_of(&entries, span)?;
        if self.exact {
            recording.drop_history();
        }
        self.keep_zones(lab, &mut recording)?;
        if self.number {
            recording.take_labels_as_numbers()?;
        }
        let mut skipped = untimed(lab, &entries)?;
        // Calibrations go by the names that joining changes, and `features` by the joined ones.
        if self.one_node {
            skipped.extend(self.correct(lab, &mut recording));
            recording.join_nodes();
            recording.select(&self.features)?;
        } else {
            recording.select(&self.features)?;
            skipped.extend(self.correct(lab, &mut recording));
        }
        Ok((recording, skipped))
    }

    /// Cleans and calibrates it, as far as is wanted.
    fn correct(&self, lab: &Lab, recording: &mut Recording) -> Vec<Skipped> {
        let skipped = if self.raw {
            Vec::new()
        } else {
            recording.clean()
        };
        if !self.uncalibrated {
            lab.calibrate(recording);
        }
        skipped
    }

    fn entries<'a>(&self, lab: &'a Lab) -> Result<Vec<&'a NodeEntry>> {
        if self.nodes.is_empty() {
            return Ok(lab.roster.nodes.iter().collect());
        }
        self.nodes
            .iter()
            .map(|name| Ok(lab.roster.node(name)?))
            .collect()
    }

    fn keep_zones(&self, lab: &Lab, recording: &mut Recording) -> Result<()> {
        let mut names = Vec::new();
        for zone in &self.zones {
            names.push(lab.config.zone(zone)?.name.clone());
        }
        if !names.is_empty() {
            recording.zones.retain(|zone| names.contains(&zone.name));
        }
        if let [only] = &names[..] {
            for node in &mut recording.nodes {
                if lab.roster.node(&node.name)?.was_ever_in(only) {
                    node.change_zones(|zone| (zone == only).then(|| only.clone()));
                } else {
                    node.zone = Some(only.clone());
                    node.earlier_zones.clear();
                }
            }
        }
        Ok(())
    }
}

/// The samples that no recording holds, since nobody knows when they were taken.
fn untimed(lab: &Lab, nodes: &[&NodeEntry]) -> Result<Vec<Skipped>> {
    let mut skipped = Vec::new();
    for node in nodes {
        let count = lab.untimed_count(node)?;
        if count > 0 {
            skipped.push(Skipped {
                what: format!("rows of {}", node.name),
                why: "their time is not known, so they are in its folder `untimed`".to_owned(),
                count,
                first: None,
            });
        }
    }
    Ok(skipped)
}
