//! Making a staged import part of the lab: all of it, or nothing.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use color_eyre::eyre::{Result, WrapErr, bail};
use tacit_lab::import::{Spellings, Staged, check_node_count};
use tacit_lab::{Lab, LabelEvent, NodeEntry, Unsynced, names};
use tacit_recording::time::LabTime;
use tacit_recording::{Mark, Origin, Span};

use super::Done;
use super::labeller::Labeller;
use super::roster_editor::{RosterEditor, add_missing_zones};

pub fn import(
    lab: &mut Lab,
    labeller: &mut Labeller,
    staged: &Staged,
    now: LabTime,
) -> Result<Done> {
    let before = lab.clone();
    let spellings = Spellings::read(lab)?;
    let mut import = Import {
        lab,
        labeller,
        staged,
        spellings_before: spellings,
        moved_files: Vec::new(),
    };
    let outcome = import.merge(now);
    if outcome.is_err() {
        import.take_back(before)?;
    }
    outcome.wrap_err("nothing was imported")
}

struct Import<'a> {
    lab: &'a mut Lab,
    labeller: &'a mut Labeller,
    staged: &'a Staged,
    spellings_before: Spellings,
    moved_files: Vec<PathBuf>,
}

impl Import<'_> {
    /// The labels go last, since they alone cannot be taken back.
    fn merge(&mut self, now: LabTime) -> Result<Done> {
        let mut spellings = self.spellings_before.clone();
        spellings.extend(self.staged.spellings.clone());
        if spellings != self.spellings_before {
            spellings.write(self.lab)?;
        }

        let mut events = Vec::new();
        for (zone, spans) in &self.staged.zones {
            events.extend(self.new_labels(zone, spans)?);
        }
        self.merge_nodes()?;
        let done = Done::Imported {
            samples: self.staged.rows,
            spans: events.len(),
        };
        self.labeller.record(self.lab, now, events)?;
        Ok(done)
    }

    fn new_labels(&mut self, zone: &str, spans: &[Span]) -> Result<Vec<LabelEvent>> {
        let classes: BTreeSet<_> = spans.iter().map(|span| &*span.class).collect();
        self.labeller
            .learn_classes(self.lab, zone, &Vec::from_iter(classes))?;
        let events = self.labeller.events_filling(zone, spans, gives_way_to_file);
        self.check_one_place(zone, &events)?;
        Ok(events)
    }

    /// Two devices' files may both call their column `label`. One must not cover the other's
    /// ground truth.
    fn check_one_place(&self, zone: &str, events: &[LabelEvent]) -> Result<()> {
        let timeline = self.labeller.labels().timeline(zone);
        let covering = events
            .iter()
            .find(|event| matches!(timeline.at(event.start), Mark::Class(_, Origin::Recording)));
        let other_node = self.lab.roster.nodes.iter().find(|node| {
            let is_there = covering.is_some_and(|event| node.was_in(zone, event.start));
            let is_imported = self
                .staged
                .nodes
                .iter()
                .any(|new| names::same(&new.name, &node.name));
            is_there && !is_imported
        });
        if let Some((node, event)) = other_node.zip(covering) {
            bail!(
                "the zone `{zone}`, where `{}` stands, has another label at {}. \
                 If this is another place, name it with --zone",
                node.name,
                event.start.readable(&self.lab.config.time_zone)
            );
        }
        Ok(())
    }

    fn merge_nodes(&mut self) -> Result<()> {
        let mut editor = RosterEditor::new(&self.lab.roster);
        let positions: Vec<_> = self
            .staged
            .nodes
            .iter()
            .map(|node| editor.merge_imported(node))
            .collect();
        let mut roster = editor.finish();
        check_node_count(roster.chosen_count(&self.lab.config))?;
        for (imported, &position) in self.staged.nodes.iter().zip(&positions) {
            update_channels(&mut roster.nodes[position], imported);
        }
        if roster != self.lab.roster {
            self.lab.roster = roster;
            add_missing_zones(self.lab)?;
            self.lab.save_roster()?;
        }
        let mut unsynced = Unsynced::default();
        for (index, position) in positions.into_iter().enumerate() {
            let node = &self.lab.roster.nodes[position];
            self.staged
                .move_files(index, self.lab, node, &mut self.moved_files, &mut unsynced)?;
        }
        Ok(unsynced.sync()?)
    }

    /// Each step frees space or writes less than was there, so it works on a full disk.
    fn take_back(&mut self, before: Lab) -> Result<()> {
        for file in &self.moved_files {
            fs::remove_file(file)?;
        }
        if Spellings::read(self.lab)? != self.spellings_before {
            self.spellings_before.write(self.lab)?;
        }
        if self.lab.roster != before.roster {
            self.lab.roster = before.roster;
            self.lab.save_roster()?;
        }
        if self.lab.config.zones != before.config.zones {
            self.lab
                .edit_config(|config| config.zones = before.config.zones)?;
        }
        Ok(())
    }
}

/// Keeps the names and units that the file gave to channels that had none. A device gives its own.
fn update_channels(node: &mut NodeEntry, imported: &NodeEntry) {
    if node.is_connected() {
        return;
    }
    for channel in &mut node.channels {
        if let Some(newer) = imported
            .channels
            .iter()
            .find(|newer| newer.name == channel.name)
        {
            channel.clone_from(newer);
        }
    }
}

/// What a person has said about a time outranks the file.
fn gives_way_to_file(mark: &Mark, span: &Span) -> bool {
    match mark {
        Mark::Unknown | Mark::Class(_, Origin::Cluster) => true,
        Mark::Class(class, Origin::Recording | Origin::Simulated) => {
            !names::same(class, &span.class)
        }
        Mark::Class(_, Origin::Person) | Mark::Excluded => false,
    }
}
