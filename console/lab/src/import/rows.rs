//! Finding the rows of a recording that a lab lacks, and writing them as day files.

use std::path::Path;
use std::{fs, io};

use jiff::tz::TimeZone;
use rayon::prelude::*;
use tacit_recording::{Channel, NodeLog};

use super::ImportError;
use crate::roster::NodeEntry;
use crate::{Lab, files, names, samples};

/// The rows of `log` with a time or a reading that the lab lacks. `node` has the names that its
/// channels go by there.
pub fn find_new(lab: &Lab, node: &NodeEntry, log: &NodeLog) -> Result<Vec<usize>, ImportError> {
    let Some(known) = known_samples(lab, node, log)? else {
        return Ok((0..log.times.len()).collect());
    };
    let known_channels: Vec<_> = node
        .channels
        .iter()
        .map(|channel| channel_named(&known, &channel.name))
        .collect();

    let mut new_rows = Vec::new();
    for (row, time) in log.times.iter().enumerate() {
        let Ok(known_row) = known.times.binary_search(time) else {
            new_rows.push(row);
            continue;
        };

        let mut fills_a_gap = false;
        for (channel, known_channel) in log.channels.iter().zip(&known_channels) {
            let in_file = channel.values[row];
            let in_lab = known_channel.map_or(f64::NAN, |known| known.values[known_row]);
            if !in_file.is_finite() || in_file == in_lab {
                continue;
            }
            if !in_lab.is_nan() {
                return Err(ImportError::Conflict {
                    node: node.name.clone(),
                    channel: names::sanitise(&channel.name),
                    time: time.readable(&lab.config.time_zone),
                    in_lab,
                    in_file,
                });
            }
            fills_a_gap = true;
        }
        if fills_a_gap {
            new_rows.push(row);
        }
    }
    Ok(new_rows)
}

/// What the lab has of that node, over the time that `log` covers.
fn known_samples(
    lab: &Lab,
    node: &NodeEntry,
    log: &NodeLog,
) -> Result<Option<NodeLog>, ImportError> {
    if let Ok(entry) = lab.roster.node(&node.name)
        && let Some(&first) = log.times.first()
        && let Some(&last) = log.times.last()
    {
        return Ok(Some(lab.samples(entry, first..last.just_after())?));
    }
    Ok(None)
}

fn channel_named<'a>(log: &'a NodeLog, name: &str) -> Option<&'a Channel> {
    log.channels
        .iter()
        .find(|channel| names::same(&channel.name, name))
}

pub fn write_days(
    folder: &Path,
    time_zone: &TimeZone,
    node: &NodeEntry,
    log: &NodeLog,
    rows: &[usize],
) -> io::Result<()> {
    fs::create_dir(folder)?;
    let date_of = |row: usize| log.times[row].date(time_zone);
    let days = rows.par_chunk_by(|&row, &next| date_of(row) == date_of(next));
    days.try_for_each(|day| {
        let mut text = samples::header(node);
        for &row in day {
            let values = log.channels.iter().map(|channel| channel.values[row]);
            samples::push_row(&mut text, log.times[row], time_zone, values);
        }

        let date = date_of(day[0]);
        let checksum = crc32fast::hash(&text);
        let name = format!("{date}.{}-{checksum:08x}.csv", samples::IMPORTED);
        files::write_synced(&folder.join(name), &text)
    })
}
