//! A node's history in words, for screens and commands alike.

use tacit_lab::NodeEntry;
use tacit_recording::text;

/// As in `Light ±10 lux, Temp ±0.1 °C`, of the channels that are read with every sample. `None` if
/// it keeps no history of any.
pub fn tolerances(node: &NodeEntry) -> Option<String> {
    let sampled = listed(node, false);
    (node.can_keep_history() && !sampled.is_empty()).then(|| sampled.join(", "))
}

/// Whether it has been given a plan that its firmware is too old for.
pub fn needs_flashing(node: &NodeEntry) -> bool {
    !node.codings().is_empty() && !node.can_keep_history()
}

pub const NEEDS_FLASHING: &str =
    "its firmware keeps no history: `tacit flash` adds that, and keeps its id, settings and model";

/// A sentence for each of the first few that keep any.
pub fn describe_some<'a>(
    nodes: impl Iterator<Item = &'a NodeEntry>,
) -> impl Iterator<Item = String> {
    const MOST_SENTENCES: usize = 8;
    nodes.filter_map(describe).take(MOST_SENTENCES)
}

/// `None` if it keeps none.
pub fn describe(node: &NodeEntry) -> Option<String> {
    if needs_flashing(node) {
        return Some(format!("{}: {NEEDS_FLASHING}.", node.name));
    }
    let kept = tolerances(node).map(|tolerances| format!("every sample of {tolerances}"));
    let resting = listed(node, true);
    let surveyed =
        (!resting.is_empty()).then(|| format!("one in each heartbeat of {}", text::list(&resting)));
    let parts = Vec::from_iter(kept.into_iter().chain(surveyed));
    (!parts.is_empty()).then(|| format!("{} keeps {}.", node.name, parts.join(", and ")))
}

fn listed(node: &NodeEntry, of_resting: bool) -> Vec<String> {
    let channels = node.channels.iter().zip(node.codings());
    let chosen = channels.filter(|(_, coding)| coding.rests() == of_resting);
    let described = chosen.map(|(channel, coding)| match of_resting {
        true => channel.name.clone(),
        false => format!("{} ±{} {}", channel.name, coding.tolerance, channel.unit)
            .trim_end()
            .to_owned(),
    });
    described.collect()
}
