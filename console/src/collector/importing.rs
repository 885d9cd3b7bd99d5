//! Making a staged import part of the lab: all of it, or nothing.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use color_eyre::eyre::{Result, WrapErr, bail, ensure};
use tacit_lab::import::Staged;
use tacit_lab::{Lab, LabelEvent, MAX_NODES, names};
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
    let mut import = Import {
        lab,
        labeller,
        staged,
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
    moved_files: Vec<PathBuf>,
}

impl Import<'_> {
    /// The labels go last, since they alone cannot be taken back.
    fn merge(&mut self, now: LabTime) -> Result<Done> {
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
        let roster = editor.finish();
        ensure!(
            roster.nodes.len() <= MAX_NODES,
            "a lab holds at most {MAX_NODES} nodes. Check the node column"
        );
        if roster != self.lab.roster {
            self.lab.roster = roster;
            add_missing_zones(self.lab)?;
            self.lab.save_roster()?;
        }
        for (index, position) in positions.into_iter().enumerate() {
            let node = &self.lab.roster.nodes[position];
            self.staged
                .move_files(index, self.lab, node, &mut self.moved_files)?;
        }
        Ok(())
    }

    /// Each step frees space or writes less than was there, so it works on a full disk.
    fn take_back(&mut self, before: Lab) -> Result<()> {
        for file in &self.moved_files {
            fs::remove_file(file)?;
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
