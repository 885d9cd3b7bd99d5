//! Which of the lab's zones a recording's labels belong to.

use tacit_recording::Recording;

use super::ImportError;
use crate::{Lab, names};

/// Renames the recording's zone to `wanted`, or else to the zone that its nodes have in the lab.
pub fn choose_zones(
    lab: &Lab,
    recording: &mut Recording,
    wanted: Option<&str>,
) -> Result<(), ImportError> {
    match wanted.or_else(|| zone_of_known_nodes(lab, recording)) {
        Some(name) => move_to_zone(recording, name),
        None => Ok(()),
    }
}

/// `None` unless the nodes agree on one, and the recording's own zone is new to the lab.
fn zone_of_known_nodes<'a>(lab: &'a Lab, recording: &Recording) -> Option<&'a str> {
    // Several zones may be one in the lab, and their labels must not be mixed.
    let [recorded_zone] = &recording.zones[..] else {
        return None;
    };
    if lab.config.zone(&recorded_zone.name).is_ok() {
        return None;
    }

    let mut zones = recording.nodes.iter().filter_map(|log| {
        let node = lab.roster.node(&names::sanitise(&log.name)).ok()?;
        node.zone.as_deref()
    });
    let first = zones.next()?;
    zones.all(|zone| zone == first).then_some(first)
}

fn move_to_zone(recording: &mut Recording, name: &str) -> Result<(), ImportError> {
    names::check("zone", name)?;
    if recording.zones.len() > 1 {
        return Err(ImportError::SeveralZones);
    }
    for node in &mut recording.nodes {
        node.zone = Some(name.to_owned());
    }
    for zone in &mut recording.zones {
        zone.name = name.to_owned();
    }
    Ok(())
}
