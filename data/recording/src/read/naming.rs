//! Which node each channel belongs to, where no column says.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::Reader;
use super::part::{Part, Shape};
use crate::names::key;
use crate::quantity::{Quantity, among, is_unit};

/// Names nodes after their files, if files cover the same time with other readings.
pub(super) fn by_files(parts: &mut [Part], paths: &[&Path], reader: &mut Reader) {
    let mut unnamed: Vec<_> = parts
        .iter()
        .filter(|part| part.node.is_none() && !part.times.is_empty())
        .collect();
    unnamed.sort_by_key(|part| part.times[0]);
    let mut rivals = HashSet::new();
    for (at, a) in unnamed.iter().enumerate() {
        let overlapping = unnamed[at + 1..]
            .iter()
            .take_while(|b| Some(&b.times[0]) <= a.times.last());
        rivals.extend(
            overlapping
                .filter(|b| a.file != b.file && are_rivals(a, b))
                .map(|b| (a.file, b.file)),
        );
    }
    if rivals.is_empty() {
        return;
    }
    let ways: [fn(&Path) -> String; 4] = [
        |path| without_dates(&stem(path)),
        |path| without_dates(&path.parent().map(stem).unwrap_or_default()),
        stem,
        |path| path.display().to_string(),
    ];
    let mut namings = ways
        .into_iter()
        .map(|way| paths.iter().map(|path| way(path)).collect::<Vec<_>>());
    let tells_apart = |names: &Vec<String>| {
        rivals
            .iter()
            .all(|&(a, b)| key(&names[a]) != key(&names[b]))
    };
    let Some(names) = namings.find(|names| tells_apart(names) && !names.contains(&String::new()))
    else {
        return;
    };
    reader.findings.note(
        "Files cover the same time with other readings, so they are taken as different nodes."
            .to_owned(),
    );
    for part in parts.iter_mut().filter(|part| part.node.is_none()) {
        part.node = Some(names[part.file].clone());
    }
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
    let is_number = |word: &&str| word.bytes().all(|byte| byte.is_ascii_digit());
    let mut in_date = false;
    let undated = stem.split(['-', '_', ' ']).filter(|word| {
        in_date = is_number(word) && (in_date || word.len() >= 4);
        !in_date
    });
    undated.collect::<Vec<_>>().join("_")
}

/// Whether two parts measure the same thing over much the same time, and one does not just repeat the other.
fn are_rivals(a: &Part, b: &Part) -> bool {
    let (long, short) = if a.times.len() >= b.times.len() {
        (a, b)
    } else {
        (b, a)
    };
    let within = |row: &usize| {
        (long.times[0]..=long.times[long.times.len() - 1]).contains(&short.times[*row])
    };

    let same_name = |channel: &crate::Channel| {
        long.channels
            .iter()
            .find(|it| key(&it.name) == key(&channel.name))
    };
    let shared: Vec<_> = short
        .channels
        .iter()
        .filter_map(|channel| Some((channel, same_name(channel)?)))
        .collect();
    if shared.is_empty() {
        return false;
    }
    let rows: Vec<_> = (0..short.times.len()).filter(within).collect();
    let is_repeat = |&&row: &&usize| {
        let differs = |at: usize| {
            shared
                .iter()
                .any(|(own, other)| (own.values[row] - other.values[at]).abs() > 0.0)
        };
        long.times
            .binary_search(&short.times[row])
            .is_ok_and(|at| !differs(at))
    };
    rows.len() * 4 > short.times.len() && rows.iter().filter(is_repeat).count() * 2 < rows.len()
}

/// Splits the parts whose channels carry their nodes' names, as `S1_Temp` and `S2_Temp` do.
pub(super) fn by_channels(parts: Vec<Part>, reader: &mut Reader) -> Vec<Part> {
    let unnamed = || parts.iter().filter(|part| part.node.is_none());
    let names: HashSet<_> = unnamed()
        .flat_map(|part| &part.channels)
        .map(|channel| channel.name.as_str())
        .collect();
    let entities = unnamed().any(|part| part.shape == Shape::Changes);
    let owned = |(name, (node, channel)): (&str, Split)| {
        (name.to_owned(), (node.to_owned(), channel.to_owned()))
    };
    let splits: HashMap<_, _> = splits(&names, entities).into_iter().map(owned).collect();
    if splits.is_empty() {
        return parts;
    }
    reader
        .findings
        .note("Nodes are from the channels' names. --one-node keeps them together.".to_owned());
    let mut pieces = Vec::new();
    for mut part in parts {
        let mut own: Vec<Part> = Vec::new();
        let is_unnamed = part.node.is_none();
        for mut channel in part.channels.extract_if(.., |channel| {
            is_unnamed && splits.contains_key(&channel.name)
        }) {
            let (node, name) = splits[&channel.name].clone();
            channel.name = name;
            match own
                .iter_mut()
                .find(|piece| piece.node.as_ref() == Some(&node))
            {
                Some(piece) => piece.channels.push(channel),
                None => own.push(Part {
                    node: Some(node),
                    times: part.times.clone(),
                    channels: vec![channel],
                    labels: Vec::new(),
                    ..part
                }),
            }
        }
        pieces.extend(own.into_iter().chain([part]));
    }
    pieces
}

/// A node and a channel.
type Split<'a> = (&'a str, &'a str);

const JOINERS: [char; 5] = ['_', '.', ' ', '-', '/'];

/// The first way of splitting names that gives nodes which measure the same thing.
fn splits<'a>(names: &HashSet<&'a str>, entities: bool) -> HashMap<&'a str, Split<'a>> {
    let swapped = |name: &'a str| {
        name.rsplit_once(JOINERS)
            .map(|(channel, node)| (node, channel))
    };
    let by = |split: &dyn Fn(&'a str) -> Option<Split<'a>>| -> HashMap<_, _> {
        names
            .iter()
            .filter_map(|&name| {
                Some((
                    name,
                    split(name).filter(|(node, channel)| is_place(node) && !channel.is_empty())?,
                ))
            })
            .collect()
    };
    let numbered = by(&|name| {
        name.split_once(JOINERS)
            .filter(|(node, _)| is_numbered(node))
    });
    let numbered_last = by(&|name| swapped(name).filter(|(node, _)| is_numbered(node)));
    let measured = |split: &Split| Quantity::named(split.1).is_some();
    let named = by(&|name| name.rsplit_once(JOINERS).filter(measured));
    // A door or a window is something to measure, and also a place for a node.
    let ambiguous = names
        .iter()
        .filter_map(|&name| Some((name, name.rsplit_once(JOINERS)?)));
    let ambiguous = ambiguous
        .filter(|(_, split)| measured(split) && may_be_place(split.0))
        .collect();
    let named_last = by(&|name| swapped(name).filter(measured));

    // How many channels at least two nodes have.
    let shared = |splits: &HashMap<&str, Split>| {
        let mut nodes = BTreeMap::<_, HashSet<_>>::new();
        for (node, channel) in splits.values() {
            nodes.entry(key(channel)).or_default().insert(key(node));
        }
        nodes.values().filter(|nodes| nodes.len() > 1).count()
    };
    let is_whole = |splits: &HashMap<&str, Split>| splits.len() == names.len();
    let is_one_device = entities
        && named
            .values()
            .map(|(node, _)| node)
            .collect::<HashSet<_>>()
            .len()
            == 1;
    if shared(&numbered) > 0 {
        numbered
    } else if shared(&numbered_last) > 0 && is_whole(&numbered_last) {
        numbered_last
    } else if is_whole(&named) && (shared(&named) > 0 || is_one_device) {
        named
    } else if is_whole(&ambiguous) && shared(&ambiguous) > 1 {
        ambiguous
    } else if is_whole(&named_last) && shared(&named_last) > 1 {
        named_last
    } else {
        HashMap::new()
    }
}

/// Like `S1` or `node12`.
fn is_numbered(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && word.ends_with(|it: char| it.is_ascii_digit())
}

fn is_place(word: &str) -> bool {
    may_be_place(word) && Quantity::named(word).is_none()
}

/// Whether a word may be a node's name: it is not a statistic, an axis, a unit or a sensor chip.
fn may_be_place(word: &str) -> bool {
    const OTHERS: &str =
        "min max avg mean std raw x y z high low relative absolute abs air soil water payload data";
    const CHIPS: &str = "am bh bme bmp ccs dht ds ens hdc htu ina lis lsm mcp mhz mpu mq scd sgp sht si tsl veml aht";
    let lower = word.to_lowercase();
    let letters = lower
        .split(|it: char| !it.is_alphabetic())
        .next()
        .unwrap_or("");
    let is_chip = among(CHIPS, letters) && letters.len() < lower.len();
    !word.is_empty() && !among(OTHERS, &lower) && !is_chip && (word.len() == 1 || !is_unit(word))
}
