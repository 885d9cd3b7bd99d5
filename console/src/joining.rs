//! What to say of a node that has only an imported past, the same on the screen and from a command.

use tacit_lab::NodeEntry;

/// Each is set against every device, for every frame of the screen.
const MOST_COMPARED: usize = 20;

/// For each imported node whose sensor seems to have come under another name, the command that joins the two.
pub fn suggestions<'a>(nodes: impl IntoIterator<Item = &'a NodeEntry> + Clone) -> Vec<String> {
    let imported = nodes
        .clone()
        .into_iter()
        .filter(|node| node.awaits_sensor());
    let imported = Vec::from_iter(imported.take(MOST_COMPARED));
    let is_new = |node: &&NodeEntry| {
        node.source.is_some() && !node.retired && node.assigned_model().is_none()
    };
    let devices = Vec::from_iter(nodes.into_iter().filter(is_new));
    let is_only_pair = imported.len() == 1 && devices.len() == 1;

    let suggestion = |old: &&NodeEntry| {
        let is_namesake = |new: &&&NodeEntry| {
            new.name
                .rsplit_once('-')
                .is_some_and(|(stem, number)| stem == old.name && number.parse::<u16>().is_ok())
        };
        let mut latest = devices.iter().rev().take(MOST_COMPARED);
        let new = (devices.iter().find(is_namesake)).or_else(|| {
            latest.find(|new| is_only_pair && old.trained.is_some() || old.could_go_on_as(new))
        })?;
        Some(format!(
            "If {} is the sensor of the imported {}, `tacit node replace {} {}` joins them.",
            new.name,
            old.name,
            quoted(&old.name),
            quoted(&new.name)
        ))
    };
    imported.iter().filter_map(suggestion).collect()
}

/// How a model that was trained for an imported node gets to run. `None` if there is no such model.
pub fn way_to_upload(nodes: &[NodeEntry]) -> Option<String> {
    let waiting = nodes
        .iter()
        .find(|node| node.awaits_sensor() && node.trained.is_some())?;
    let suggestions = suggestions(nodes);
    let how = match suggestions[..] {
        [] => format!(
            "Connect its sensor, as with `tacit link add`. One that gets another name joins it by \
             `tacit node replace {} NAME`.",
            quoted(&waiting.name)
        ),
        _ => suggestions.join(" "),
    };
    Some(format!(
        "{} has a model, but no board or device yet. {how}",
        waiting.name
    ))
}

/// As one word for a shell. No name holds a quote.
fn quoted(name: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_./".contains(letter);
    if name.chars().all(is_plain) {
        name.to_owned()
    } else {
        format!("\"{name}\"")
    }
}
