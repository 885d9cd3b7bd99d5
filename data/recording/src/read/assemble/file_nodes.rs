//! Naming nodes after their files, where files cover the same time with other readings.

use std::collections::HashSet;
use std::path::Path;

use crate::names::key;
use crate::read::Reader;
use crate::read::part::Part;

/// Ways to name a node after its file, the shortest first.
const NAMINGS: [fn(&Path) -> String; 4] = [
    |path| without_dates(&stem(path)),
    |path| without_dates(&path.parent().map(stem).unwrap_or_default()),
    stem,
    |path| path.display().to_string(),
];

pub(super) fn name_nodes(parts: &mut [Part], paths: &[&Path], reader: &mut Reader) {
    let rivals = rival_files(parts);
    if rivals.is_empty() {
        return;
    }
    for naming in NAMINGS {
        let names: Vec<_> = paths.iter().map(|path| naming(path)).collect();
        let are_alike = |&[one, other]: &[usize; 2]| key(&names[one]) == key(&names[other]);
        if rivals.iter().any(are_alike) || names.iter().any(String::is_empty) {
            continue;
        }

        reader.note(
            "Files cover the same time with other readings, so they are taken as different nodes.",
        );
        for part in parts {
            part.node.get_or_insert_with(|| names[part.file].clone());
        }
        return;
    }
}

/// The pairs of files that cannot be one node's.
fn rival_files(parts: &[Part]) -> HashSet<[usize; 2]> {
    let mut unnamed: Vec<_> = parts
        .iter()
        .filter(|part| part.node.is_none() && !part.times.is_empty())
        .collect();
    unnamed.sort_by_key(|part| part.times[0]);

    let mut rivals = HashSet::new();
    for (position, earlier) in unnamed.iter().enumerate() {
        for later in &unnamed[position + 1..] {
            if later.times.first() > earlier.times.last() {
                break;
            }
            if earlier.file != later.file && are_rivals(earlier, later) {
                rivals.insert([earlier.file, later.file]);
            }
        }
    }
    rivals
}

/// Whether two parts measure the same thing over much the same time, and neither just repeats the
/// other.
fn are_rivals(long: &Part, short: &Part) -> bool {
    if long.times.len() < short.times.len() {
        return are_rivals(short, long);
    }
    let mut shared_channels = Vec::new();
    for channel in &short.channels {
        let name = key(&channel.name);
        if let Some(namesake) = long.channels.iter().find(|other| key(&other.name) == name) {
            shared_channels.push((&channel.values, &namesake.values));
        }
    }
    if shared_channels.is_empty() {
        return false;
    }

    let is_repeat = |&short_row: &usize| {
        let time = short.times[short_row];
        let first_row_in = |part: &Part| part.times.partition_point(|&other| other < time);
        // Rows that share a time are paired in their order.
        let long_row = first_row_in(long) + short_row - first_row_in(short);
        if long.times.get(long_row) != Some(&time) {
            return false;
        }
        let mut channels = shared_channels.iter();
        !channels.any(|(short, long)| (short[short_row] - long[long_row]).abs() > 0.0)
    };
    let covered = long.times[0]..=long.times[long.times.len() - 1];
    let overlap = (0..short.times.len()).filter(|&row| covered.contains(&short.times[row]));
    let overlapping_rows = overlap.clone().count();
    overlapping_rows * 4 > short.times.len()
        && overlap.filter(is_repeat).count() * 2 < overlapping_rows
}

fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.trim_end_matches(".gz");
    name.rsplit_once('.')
        .map_or(name, |(stem, _)| stem)
        .to_owned()
}

/// `desk` from `desk_2026-03-14`.
fn without_dates(stem: &str) -> String {
    const YEAR_DIGITS: usize = 4;
    let mut kept = Vec::new();
    let mut is_in_date = false;
    for word in stem.split(['-', '_', ' ']) {
        let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
        is_in_date = is_number && (is_in_date || word.len() >= YEAR_DIGITS);
        if !is_in_date {
            kept.push(word);
        }
    }
    kept.join("_")
}
