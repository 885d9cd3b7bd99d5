//! What the stand-ins' sensors see: the simulated room, or a SOURCE and its sequel.

use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, WrapErr, bail, ensure};
use tacit_lab::Config;
use tacit_recording::time::LabTime;
use tacit_recording::{NodeLog, Recording};

use crate::cli::options::source::SourceArgs;
use crate::sim::Room;
use crate::workflow::span::Extent;

/// The room starts over after this many days.
const ROOM_DAYS: u32 = 28;

pub struct Scene {
    pub title: &'static str,
    pub recording: Recording,
    /// Where the files of `--then` begin.
    pub sequel_start: Option<LabTime>,
}

impl Scene {
    /// The room that `description` holds, or else the built-in one, from the start of today.
    pub fn of_room(description: Option<&Path>, features: &[String]) -> Result<Self> {
        let room = match description {
            Some(path) => Room::parse(&tacit_lab::read_text(path)?)
                .wrap_err_with(|| format!("cannot use {}", path.display()))?,
            None => Room::built_in(),
        };
        let time_zone = Config::default().time_zone;
        let midnight = LabTime::wall_clock().midnight(&time_zone);
        let mut recording = room.record(midnight, ROOM_DAYS, time_zone);
        recording.select(features)?;
        Ok(Self {
            title: "the simulated room",
            recording,
            sequel_start: None,
        })
    }

    /// The source and the files of its `sequel`, as one recording.
    pub fn of_source(mut source: SourceArgs, sequel: &[PathBuf], folder: &Path) -> Result<Self> {
        let mut recording = source.load(folder)?;
        if let Some(note) = recording.drop_link_details(&source.features) {
            eprint_line!("{note}");
        }
        let opening = Self {
            title: "the recording",
            recording,
            sequel_start: None,
        };
        if sequel.is_empty() {
            return Ok(opening);
        }
        source.sources.extend_from_slice(sequel);
        let (mut whole, _) = source.read(folder, &source.read_options())?;
        whole.drop_link_details(&source.features);
        opening.extended_to(whole)
    }

    fn extended_to(self, mut whole: Recording) -> Result<Self> {
        let opening_end = last_time(&self.recording);
        ensure!(
            last_time(&whole) > opening_end,
            "the files of --then must come later than the source. Swap them"
        );
        for node in &mut whole.nodes {
            let mut opening_nodes = self.recording.nodes.iter();
            let Some(opening) = opening_nodes.find(|opening| opening.name == node.name) else {
                bail!(
                    "`{}` is only in the files of --then. Both must have the same nodes",
                    node.name
                );
            };
            keep_sensors_of(opening, node);
        }
        Ok(Self {
            recording: whole,
            sequel_start: opening_end.map(LabTime::just_after),
            ..self
        })
    }
}

fn last_time(recording: &Recording) -> Option<LabTime> {
    Extent::of(recording).map(|extent| extent.last)
}

/// A node's sensors and their ranges cannot depend on readings that are still to come.
fn keep_sensors_of(opening: &NodeLog, whole: &mut NodeLog) {
    let position_of = |name: &str| {
        let mut channels = opening.channels.iter();
        channels.position(|channel| channel.name == name)
    };
    let channels = &mut whole.channels;
    channels.retain(|channel| position_of(&channel.name).is_some());
    for channel in channels {
        channel.encoding = position_of(&channel.name).map(|position| opening.encoding(position));
    }
}
