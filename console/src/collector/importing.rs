//! Making a staged import part of the lab: all of it, or nothing.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use color_eyre::eyre::{Result, WrapErr, bail, ensure};
use tacit_lab::import::Staged;
use tacit_lab::{LabelEvent, MAX_NODES, NodeEntry, Roster, names};
use tacit_recording::{Mark, Origin, Span};

use super::Collector;

impl Collector {
    pub(super) fn import(&mut self, staged: &Staged) -> Result<String> {
        let (zones, roster) = (self.lab.config.zones.clone(), self.lab.roster.clone());
        let mut moved = Vec::new();
        let outcome = self.merge(staged, &mut moved);
        if outcome.is_err() {
            // Each step here frees space or writes less than was there.
            moved.iter().try_for_each(fs::remove_file)?;
            if self.lab.roster != roster {
                self.lab.roster = roster;
                self.lab.save_roster()?;
            }
            if self.lab.config.zones != zones {
                self.lab
                    .edit_config(|config| config.zones.clone_from(&zones))?;
            }
        }
        self.with_sink(tacit_sink::Sink::roster_changed);
        outcome.wrap_err("nothing was imported")
    }

    /// Two devices' files may both call their column `label`. One must not cover the other's ground truth.
    fn check_one_place(&self, staged: &Staged, zone: &str, events: &[LabelEvent]) -> Result<()> {
        let is_other = |node: &&NodeEntry| {
            node.zone.as_ref().is_some_and(|own| names::same(own, zone))
                && !staged
                    .nodes
                    .iter()
                    .any(|new| names::same(&new.name, &node.name))
        };
        let covers = |event: &&LabelEvent| {
            matches!(
                self.labels.timeline(zone).at(event.start),
                Mark::Class(_, Origin::Recording)
            )
        };
        match self
            .lab
            .roster
            .nodes
            .iter()
            .find(is_other)
            .zip(events.iter().find(covers))
        {
            Some((other, event)) => bail!(
                "the zone `{zone}`, where `{}` stands, has another label at {}. If this is another place, name it with --zone",
                other.name,
                event.start.readable(&self.lab.config.time_zone)
            ),
            None => Ok(()),
        }
    }

    fn merge(&mut self, staged: &Staged, moved: &mut Vec<PathBuf>) -> Result<String> {
        let mut events = Vec::new();
        for (zone, spans) in &staged.zones {
            self.learn_classes(
                zone,
                spans
                    .iter()
                    .map(|span| &*span.class)
                    .collect::<BTreeSet<_>>(),
            )?;
            // What a person has said about a time outranks the file.
            let gives_way = |mark: &Mark, span: &Span| match mark {
                Mark::Unknown | Mark::Class(_, Origin::Cluster) => true,
                Mark::Class(class, Origin::Recording | Origin::Simulated) => {
                    !names::same(class, &span.class)
                }
                Mark::Class(_, Origin::Person) | Mark::Excluded => false,
            };
            let new = self.fill_in(zone, spans, gives_way);
            self.check_one_place(staged, zone, &new)?;
            events.extend(new);
        }
        let before = self.lab.roster.clone();
        let positions: Vec<_> = staged
            .nodes
            .iter()
            .map(|node| place(&mut self.lab.roster, node))
            .collect();
        ensure!(
            self.lab.roster.nodes.len() <= MAX_NODES,
            "a lab holds at most {MAX_NODES} nodes. Check the node column"
        );
        if self.lab.roster != before {
            self.save_roster()?;
        }
        for (index, position) in positions.into_iter().enumerate() {
            staged.move_files(index, &self.lab, &self.lab.roster.nodes[position], moved)?;
        }
        let sentence = match (staged.rows, events.len()) {
            (0, 0) => "The lab has all of this already.".to_owned(),
            (rows, labels) => format!(
                "Imported {} and {}.",
                names::counted(rows, "sample"),
                names::counted(labels, "labelled span")
            ),
        };
        let now = self.clock.now().lab;
        self.record_labels(now, events)?;
        Ok(sentence)
    }
}

/// The position of the roster's node of that name, which is added if there is none.
fn place(roster: &mut Roster, node: &NodeEntry) -> usize {
    let Ok(position) = roster.position(&node.name) else {
        roster.nodes.push(NodeEntry {
            number: roster.next_number(),
            ..node.clone()
        });
        return roster.nodes.len() - 1;
    };
    let known = &mut roster.nodes[position];
    known.zone = known.zone.take().or_else(|| node.zone.clone());
    known.simulated |= node.simulated;
    if !known.is_connected() {
        for channel in &node.channels {
            if !known
                .channels
                .iter()
                .any(|known| names::same(&known.name, &channel.name))
            {
                known.channels.push(channel.clone());
            }
        }
    }
    position
}
