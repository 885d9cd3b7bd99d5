//! Making a staged import part of the lab: all of it, or nothing.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use color_eyre::eyre::{Result, WrapErr, bail};
use tacit_lab::import::{Spellings, Staged, check_node_count};
use tacit_lab::{Lab, LabelEvent, NodeEntry, names};
use tacit_recording::time::LabTime;
use tacit_recording::{Mark, Origin, ZoneLog};
use tacit_sink::Sink;

use crate::collector::labeller::Labeller;
use crate::collector::{Collector, Done};
use crate::giver;

impl Collector {
    pub(super) fn import(&mut self, staged: &Staged, now: LabTime) -> Result<Done> {
        let imported = merge_or_take_back(&mut self.lab, &mut self.labeller, staged, now);
        self.imported_counts.forget();
        self.with_sink(Sink::roster_changed);
        imported
    }
}

fn merge_or_take_back(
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

        self.lab.refresh_config();
        let logs = Vec::from_iter(self.staged.zones.iter().map(|log| self.reworded(log)));
        self.learn_classes(&logs)?;
        let mut events = Vec::new();
        for log in &logs {
            events.extend(self.new_labels(log)?);
        }
        self.merge_nodes()?;
        let done = Done::Imported {
            samples: self.staged.rows,
            spans: events.len(),
        };
        self.labeller.record(self.lab, now, events)?;
        Ok(done)
    }

    /// A zone that has labels keeps its words for them. Any other takes the file's.
    fn reworded(&self, log: &ZoneLog) -> ZoneLog {
        match self.lab.config.zone(&log.name) {
            Ok(zone) if self.labeller.labels().was_labelled(&zone.name) => zone.in_own_words(log),
            _ => log.clone(),
        }
    }

    /// In one edit of `lab.toml`, since each node may bring a zone of its own.
    fn learn_classes(&mut self, logs: &[ZoneLog]) -> Result<()> {
        let mut zones = Vec::new();
        for log in logs {
            let labels: BTreeSet<_> = log.spans.iter().map(|span| &*span.class).collect();
            let mut zone = self.labeller.zone_with_labels(
                self.lab,
                &log.name,
                &Vec::from_iter(labels),
                log.holds_numbers,
            )?;
            if let Some(class) = log.empty.as_ref().filter(|_| zone.number.is_none()) {
                zone.set_empty(class)?;
            }
            zones.push(zone);
        }
        self.lab
            .edit_config(|config| zones.into_iter().for_each(|zone| config.set_zone(zone)))?;
        Ok(())
    }

    fn new_labels(&self, log: &ZoneLog) -> Result<Vec<LabelEvent>> {
        let zone = self.lab.config.zone(&log.name)?;
        let events =
            self.labeller
                .events_filling(zone, &log.spans, giver::IMPORT, gives_way_to_file)?;
        self.check_one_place(&zone.name, &events)?;
        Ok(events)
    }

    /// Two devices' files may both call their column `label`. One must not cover the other's
    /// ground truth.
    fn check_one_place(&self, zone: &str, events: &[LabelEvent]) -> Result<()> {
        let timeline = self.labeller.labels().timeline(zone);
        let covering = events
            .iter()
            .find(|event| matches!(timeline.at(event.start), Mark::Class(_, Origin::Recording)));
        let Some(event) = covering else {
            return Ok(());
        };
        let is_imported = |node: &NodeEntry| {
            self.staged
                .nodes
                .iter()
                .any(|new| names::same(&new.name, &node.name))
        };
        let mut nodes = self.lab.roster.nodes.iter();
        if let Some(node) = nodes.find(|node| node.was_in(zone, event.start) && !is_imported(node))
        {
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
        let mut roster = self.lab.roster.clone();
        let positions = self.staged.add_nodes_to(&mut roster);
        check_node_count(roster.chosen_count(&self.lab.config))?;
        if roster != self.lab.roster {
            self.lab.roster = roster;
            self.lab.add_missing_zones()?;
            self.lab.save_roster()?;
        }
        self.staged
            .move_files(self.lab, &positions, &mut self.moved_files)?;
        Ok(())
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

/// What a person has said about a time outranks the file.
fn gives_way_to_file(mark: &Mark, label: &str) -> bool {
    match mark {
        Mark::Unknown | Mark::Class(_, Origin::Cluster) => true,
        Mark::Class(class, Origin::Recording | Origin::Simulated) => !names::same(class, label),
        Mark::Class(_, Origin::Person | Origin::Answer) | Mark::Excluded => false,
    }
}
