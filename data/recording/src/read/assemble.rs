//! From the parts of all files to a recording.

use std::collections::HashMap;
use std::path::Path;

use super::part::Part;
use super::{Reader, hold, marks, merge, naming, timeline};
use crate::clean::clean;
use crate::names::key;
use crate::recording::UNNAMED_NODE;
use crate::select::{ChannelName, choose};
use crate::time::{LabTime, Length};
use crate::{Problem, Recording};

pub(super) fn recording(
    mut parts: Vec<Part>,
    paths: &[&Path],
    reader: &mut Reader,
) -> Result<Recording, Problem> {
    let options = reader.options;
    let time_zone = timeline::arrange(&mut parts, reader);
    naming::by_files(&mut parts, paths, reader);
    if !options.one_node && options.name.is_none() {
        parts = naming::by_channels(parts, reader);
    }
    let unnamed = options.name.as_deref().unwrap_or(UNNAMED_NODE);
    let several = parts
        .iter()
        .filter(|part| !part.channels.is_empty())
        .map(|part| part.node.as_deref().map(key));
    let several = several.collect::<std::collections::HashSet<_>>().len() > 1;
    if options.one_node {
        for part in parts.iter_mut().filter(|_| several) {
            let node = part.node.as_deref().unwrap_or(unnamed);
            part.channels
                .iter_mut()
                .for_each(|channel| channel.name = format!("{node}_{}", channel.name));
        }
    }
    keep_features(&mut parts, unnamed, &options.features)?;
    for part in parts.iter_mut().filter(|_| !options.raw) {
        let node = part.node.as_ref().filter(|_| several && !options.one_node);
        part.channels.iter_mut().for_each(|channel| {
            clean(
                channel,
                node,
                |row| LabTime(part.times[row]),
                &time_zone,
                &mut reader.findings,
            )
        });
    }

    reader.findings.held = hold::period(&parts, options.period);
    if let Some(period) = reader.findings.held {
        reader.findings.note(format!(
            "Values are reported when they change, so tables hold each until the next, on rows {} apart. --period sets another step.",
            Length(period)
        ));
        if !options.as_reported {
            hold::hold(&mut parts, period)?;
        }
    }
    let end = parts
        .iter()
        .filter_map(|part| part.times.last())
        .max()
        .map_or(0, |last| last + 1);
    let zones = marks::zones(&parts, end);

    let (mut by_node, mut places) = (Vec::<(String, Vec<Part>)>::new(), HashMap::new());
    for part in parts.into_iter().filter(|part| !part.channels.is_empty()) {
        let name = part
            .node
            .as_deref()
            .filter(|_| !(options.one_node && several))
            .unwrap_or(unnamed);
        let at = *places.entry(name.to_lowercase()).or_insert(by_node.len());
        if at == by_node.len() {
            by_node.push((name.to_owned(), Vec::new()));
        }
        by_node[at].1.push(part);
    }
    let nodes = by_node
        .into_iter()
        .map(|(name, parts)| merge::node(name, parts, &time_zone, &mut reader.findings));
    let mut recording = Recording {
        nodes: nodes.collect::<Result<_, _>>()?,
        zones,
        time_zone,
        simulated: false,
    };
    if recording.nodes.iter().all(|node| node.times.is_empty()) {
        return Err(Problem::NoReadings);
    }
    recording.select(&options.features)?;
    Ok(recording)
}

/// Drops the other channels early, so that they cost no memory and cause no errors.
fn keep_features(parts: &mut [Part], unnamed: &str, features: &[String]) -> Result<(), Problem> {
    let names = parts.iter().flat_map(|part| {
        let node = part.node.as_deref().unwrap_or(unnamed);
        part.channels.iter().map(move |channel| ChannelName {
            node,
            name: &channel.name,
            unit: &channel.unit,
        })
    });
    let names: Vec<_> = names.collect();
    if names.is_empty() {
        return Err(Problem::NoReadings);
    }
    let mut chosen = vec![false; names.len()];
    choose(&names, features)?
        .into_iter()
        .for_each(|at| chosen[at] = true);
    let mut chosen = chosen.into_iter();
    parts
        .iter_mut()
        .for_each(|part| part.channels.retain(|_| chosen.next() == Some(true)));
    Ok(())
}
