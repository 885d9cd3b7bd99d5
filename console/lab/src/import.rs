//! Writing a recording's new samples beside a lab, from where the collector moves them in.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, WrapErr, bail, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tacit_recording::time::Length;
use tacit_recording::{NodeLog, Recording, Span};

use super::{ChannelEntry, Lab, NodeEntry, log, samples};
use crate::names;

const FOLDER_PREFIX: &str = "import-";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Staged {
    /// Holds a folder of day files for each of `nodes`, named by its position.
    folder: PathBuf,
    pub nodes: Vec<NodeEntry>,
    pub zones: Vec<(String, Vec<Span>)>,
    pub rows: usize,
}

/// Renames the recording's zones to `wanted`, or else each to the zone that its nodes have in the lab.
pub fn choose_zones(lab: &Lab, recording: &mut Recording, wanted: Option<&str>) -> Result<()> {
    if let Some(name) = wanted {
        names::check("zone", name)?;
        ensure!(
            recording.zones.len() <= 1,
            "--zone names one zone, and the files have several. Choose one with --label"
        );
        recording
            .nodes
            .iter_mut()
            .for_each(|node| node.zone = Some(name.to_owned()));
        recording
            .zones
            .iter_mut()
            .for_each(|zone| name.clone_into(&mut zone.name));
        return Ok(());
    }
    // Several zones may be one in the lab, and their labels must not be mixed.
    let [zone] = &recording.zones[..] else {
        return Ok(());
    };
    let known = recording
        .nodes
        .iter()
        .filter_map(|node| lab.roster.node(&names::tidy(&node.name)).ok()?.zone.clone());
    match &known
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect::<Vec<_>>()[..]
    {
        [home] if lab.config.zone(&zone.name).is_err() => choose_zones(lab, recording, Some(home)),
        _ => Ok(()),
    }
}

/// Writes what `lab` does not have yet. The files last for as long as the folder is kept.
pub fn stage(lab: &Lab, recording: &Recording) -> Result<(Staged, tempfile::TempDir)> {
    let folder = tempfile::Builder::new()
        .prefix(FOLDER_PREFIX)
        .tempdir_in(lab.private_folder()?);
    let folder = folder.wrap_err_with(|| format!("cannot write in {}", lab.folder().display()))?;
    let (mut nodes, mut rows) = (Vec::<NodeEntry>::new(), 0);
    for log in &recording.nodes {
        let name = names::unique(&names::tidy(&log.name), |name| {
            nodes.iter().any(|node| names::same(&node.name, name))
        });
        let mut node = NodeEntry {
            name,
            zone: log.zone.as_deref().map(names::tidy),
            simulated: recording.simulated,
            ..NodeEntry::default()
        };
        for channel in &log.channels {
            let name = ChannelEntry::free_name(&node.channels, &channel.name);
            node.channels.push(ChannelEntry {
                name,
                unit: names::tidy(&channel.unit),
                encoding: channel.encoding,
            });
        }
        let new_rows = new_rows(lab, &node, log)?;
        write_days(
            lab,
            &folder.path().join(nodes.len().to_string()),
            &node,
            log,
            &new_rows,
        )
        .wrap_err("nothing was imported")?;
        rows += new_rows.len();
        nodes.push(node);
    }
    let tidy = |span: &Span| Span {
        class: names::tidy(&span.class).into(),
        ..*span
    };
    let zones = recording.zones.iter().map(|zone| {
        (
            names::tidy(&zone.name),
            zone.spans.iter().map(tidy).collect(),
        )
    });
    Ok((
        Staged {
            folder: folder.path().to_owned(),
            nodes,
            zones: zones.collect(),
            rows,
        },
        folder,
    ))
}

/// The rows of `log` with a reading that the lab lacks.
fn new_rows(lab: &Lab, node: &NodeEntry, log: &NodeLog) -> Result<Vec<usize>> {
    let (Ok(entry), Some(first), Some(last)) = (
        lab.roster.node(&node.name),
        log.times.first(),
        log.times.last(),
    ) else {
        return Ok((0..log.times.len()).collect());
    };
    let known = lab.samples(entry, *first..last + Length::MILLISECOND)?;
    let columns: Vec<_> = node
        .channels
        .iter()
        .map(|new| {
            known
                .channels
                .iter()
                .find(|old| names::same(&old.name, &new.name))
        })
        .collect();
    let mut rows = Vec::new();
    for (row, time) in log.times.iter().enumerate() {
        let known_row = known.times.binary_search(time).ok();
        let mut is_new = known_row.is_none();
        for (channel, column) in log.channels.iter().zip(&columns) {
            let (new, old) = (
                channel.values[row],
                column
                    .zip(known_row)
                    .map_or(f64::NAN, |(column, row)| column.values[row]),
            );
            if new.is_finite() && !old.is_nan() && old != new {
                bail!(
                    "`{}` already has {} = {old} at {}, and the file has {new}. If it is another device, name it with --node-name",
                    node.name,
                    names::tidy(&channel.name),
                    time.readable(&lab.config.time_zone)
                );
            }
            is_new |= new.is_finite() && old.is_nan();
        }
        rows.extend(is_new.then_some(row));
    }
    Ok(rows)
}

fn write_days(
    lab: &Lab,
    folder: &Path,
    node: &NodeEntry,
    log: &NodeLog,
    rows: &[usize],
) -> Result<()> {
    fs::create_dir(folder)?;
    let zone = &lab.config.time_zone;
    let day = |row: usize| log.times[row].date(zone);
    rows.par_chunk_by(|&a, &b| day(a) == day(b))
        .try_for_each(|rows| {
            let mut text =
                samples::header(node.channels.iter().map(|channel| channel.name.as_str()));
            for &row in rows {
                samples::push_row(
                    &mut text,
                    log.times[row],
                    zone,
                    log.channels.iter().map(|channel| channel.values[row]),
                );
            }
            let checksum = crc32fast::hash(&text);
            let mut file = fs::File::create(folder.join(format!(
                "{}.{}-{checksum:08x}.csv",
                day(rows[0]),
                samples::IMPORTED
            )))?;
            file.write_all(&text)?;
            Ok(file.sync_all()?)
        })
}

impl Staged {
    /// Moves the files of the node at `index` into the lab as `node`'s, and lists them in `moved`.
    pub fn move_files(
        &self,
        index: usize,
        lab: &Lab,
        node: &NodeEntry,
        moved: &mut Vec<PathBuf>,
    ) -> Result<()> {
        let (staged, folder) = (self.folder.join(index.to_string()), lab.sample_folder(node));
        ensure!(
            staged.is_dir(),
            "the collector restarted during the import. Import again"
        );
        for (_, file) in log::files(&staged)? {
            let target = folder.join(file.file_name().unwrap_or_default());
            fs::create_dir_all(&folder)
                .and_then(|()| fs::rename(&file, &target))
                .wrap_err_with(|| format!("cannot write {}", target.display()))?;
            moved.push(target);
        }
        Ok(())
    }
}

/// Removes what an import that was killed had staged. Only the holder of the lab's lock may.
pub fn remove_leftovers(lab: &Lab) -> Result<()> {
    for entry in lab.private_folder()?.read_dir()?.flatten() {
        if entry
            .file_name()
            .to_string_lossy()
            .starts_with(FOLDER_PREFIX)
        {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(())
}
