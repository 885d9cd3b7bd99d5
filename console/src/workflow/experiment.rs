//! What training and a study work on: a recording, the conditions on its nodes, and the lab that
//! can keep their models.

use std::collections::{BTreeMap, HashSet};

use color_eyre::eyre::Result;
use tacit_lab::{Config, Lab, Labels, Zone, names};
use tacit_learn::history::Tolerances;
use tacit_recording::time::{LabTime, SECOND};
use tacit_recording::{NodeLog, Recording, Skipped};
use tacit_study::model_file::Reading;
use tacit_study::{Options, Provenance};

use super::Home;
use super::settings::RunSettings;
use super::source::Selection;

pub struct Experiment {
    pub recording: Recording,
    pub options: Options,
    /// Where the recording came from, for people.
    pub sources: Vec<String>,
    /// How it was read, for a model file to remember.
    pub reading: Reading,
    /// How its files wrote each class.
    pub spellings: BTreeMap<String, String>,
    /// Sentences on what was taken out of the recording, as it would mislead a model.
    pub left_out: Vec<String>,
    /// What made it as it is, beside the options that only a command has.
    pub(super) settings: RunSettings,
    /// The lab that it was read from, which keeps its runs even if it cannot keep its models.
    pub(super) origin: Option<Origin>,
    /// The lab that can keep its models, and its labels as they were before the recording was read.
    home: Result<(Lab, Labels), NotStorable>,
}

/// A lab, and the part of it that was read.
pub(super) struct Origin {
    pub lab: Lab,
    pub selection: Selection,
}

/// Why a model from an experiment would be wrong on a lab's nodes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotStorable {
    #[error("models are kept for a lab's own nodes and classes. See `tacit import`")]
    Files,
    #[error("--one-node joins channels that no one board has. Train without it")]
    JoinedNodes,
    #[error("--presence gives other classes than the zones have. Train without it")]
    OtherClasses,
    #[error(
        "`{node}` stands in {own}, and learned the labels of {learned}. \
         Choose the nodes of that zone with --node"
    )]
    OtherZone {
        node: String,
        own: String,
        learned: String,
    },
}

impl Experiment {
    pub fn of_files(recording: Recording, sources: Vec<String>) -> Self {
        Self {
            recording,
            options: Options::default(),
            sources,
            reading: Reading::default(),
            spellings: BTreeMap::new(),
            left_out: Vec::new(),
            settings: RunSettings::default(),
            origin: None,
            home: Err(NotStorable::Files),
        }
    }

    /// With the lab's heartbeat, its zones' rules and what its nodes can hold. A retired node
    /// takes part only if it is named. Also gives the readings that were set aside.
    pub fn of_lab(lab: Lab, selection: &Selection) -> Result<(Self, Vec<Skipped>)> {
        let (mut experiment, skipped) = Self::of_whole_lab(lab, selection)?;
        experiment.leave_out_misleading(&selection.features);
        Ok((experiment, skipped))
    }

    /// The whole lab with its link details, which a running model may read.
    pub(super) fn for_retraining(lab: Lab) -> Result<Self> {
        let (mut experiment, _skipped) = Self::of_whole_lab(lab, &Selection::default())?;
        experiment.leave_out_stuck();
        Ok(experiment)
    }

    fn of_whole_lab(lab: Lab, selection: &Selection) -> Result<(Self, Vec<Skipped>)> {
        let labels = lab.labels()?;
        let (mut recording, skipped) = selection.read(&lab, LabTime::ALWAYS)?;
        if selection.nodes.is_empty() {
            let is_retired = |name: &str| lab.roster.node(name).is_ok_and(|node| node.retired);
            recording.nodes.retain(|node| !is_retired(&node.name));
        }
        if selection.zones.is_empty() {
            for node in &mut recording.nodes {
                leave_out_zones_of_other_classes(node, &lab.config);
            }
        }
        let sources = vec![lab.config.name.clone()];
        let storable = check_nodes_are_own(&lab, &recording, selection);
        let experiment = Self {
            options: lab_options(&lab),
            reading: Reading {
                one_node: selection.one_node,
                raw: selection.raw,
                ..Reading::default()
            },
            origin: Some(Origin {
                lab: lab.clone(),
                selection: selection.clone(),
            }),
            home: storable.map(|()| (lab, labels)),
            ..Self::of_files(recording, sources)
        };
        Ok((experiment, skipped))
    }

    /// Takes out stuck readings, and the link details that `features` do not name.
    pub fn leave_out_misleading(&mut self, features: &[String]) {
        self.left_out
            .extend(self.recording.drop_link_details(features));
        self.leave_out_stuck();
    }

    fn leave_out_stuck(&mut self) {
        if !self.reading.raw {
            let stuck = self.recording.set_aside_stuck(&mut BTreeMap::new());
            self.left_out
                .extend(stuck.into_iter().map(|outage| outage.detail));
        }
    }

    /// Reads every head count as empty or occupied.
    pub fn reduce_to_presence(&mut self) -> Result<()> {
        tacit_study::to_presence(&mut self.recording)?;
        self.reading.presence = true;
        self.spellings.clear();
        if self.home.is_ok() {
            self.home = Err(NotStorable::OtherClasses);
        }
        Ok(())
    }

    /// Training drops no channel that was named for a lab's own nodes.
    pub fn keep_named_channels(&mut self) {
        self.options.keep_channels |= self.home.is_ok() && !self.options.features.is_empty();
    }

    /// Where the models go that are made from the recording as it is now.
    pub fn home(&self) -> Result<Home, NotStorable> {
        let (lab, labels) = self.home.as_ref().map_err(Clone::clone)?;
        Ok(Home::new(lab, labels, &self.recording))
    }

    pub fn provenance(&self) -> Provenance {
        Provenance::of_run(self.sources.clone(), &self.recording, &self.options)
    }
}

/// A model must answer in the classes of the zone that its node stands in now.
fn leave_out_zones_of_other_classes(node: &mut NodeLog, config: &Config) {
    let Some(Ok(present)) = node.zone.as_ref().map(|name| config.zone(name)) else {
        return;
    };
    let fits = |zone: &Zone| {
        zone.number.is_some() == present.number.is_some()
            && zone.counts_people() == present.counts_people()
            && zone
                .classes
                .iter()
                .all(|class| present.classes.contains(class))
    };
    node.change_zones(|name| config.zone(name).is_ok_and(fits).then(|| name.to_owned()));
}

/// The conditions that a lab sets: its heartbeat, its zones' rules, and what each node can do.
pub(super) fn lab_options(lab: &Lab) -> Options {
    let mut options = Options {
        heartbeat_s: (lab.config.heartbeat / SECOND).clamp(1, u16::MAX.into()) as u16,
        ..Options::default()
    };
    let running = lab.roster.nodes.iter().filter(|node| node.is_in_use());
    let running_zones: HashSet<_> = running.map(|node| &node.zone).collect();
    for node in &lab.roster.nodes {
        let name = || node.name.clone();
        let tolerances = &node.history.tolerances;
        if let Some(limits) = node.limits() {
            options
                .max_bytes
                .insert(name(), limits.program_bytes.into());
        }
        if node.source.is_some() {
            options.always_streaming.insert(name());
            options.history.insert(name(), Tolerances::Off);
        } else if *tolerances != Tolerances::Auto {
            options.history.insert(name(), tolerances.clone());
        }
        if !node.is_in_use() && running_zones.contains(&node.zone) {
            options.unplugged.insert(name());
        }
    }
    for zone in &lab.config.zones {
        options.rules.insert(zone.name.clone(), zone.rule);
    }
    options
}

fn check_nodes_are_own(
    lab: &Lab,
    recording: &Recording,
    selection: &Selection,
) -> Result<(), NotStorable> {
    if selection.one_node {
        return Err(NotStorable::JoinedNodes);
    }
    let [learned] = &selection.zones[..] else {
        return Ok(());
    };
    for node in &recording.nodes {
        if let Ok(entry) = lab.roster.node(&node.name)
            && let Some(own) = &entry.zone
            && !names::same(own, learned)
        {
            return Err(NotStorable::OtherZone {
                node: node.name.clone(),
                own: own.clone(),
                learned: learned.clone(),
            });
        }
    }
    Ok(())
}
