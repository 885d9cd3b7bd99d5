//! Which of the lab's zones a recording's labels belong to.

use tacit_recording::time::LabTime;
use tacit_recording::{Placement, Recording, ZoneLog};

use super::ImportError;
use crate::{Lab, names};

/// Renames the recording's zone to `wanted`, or else gives its labels to the zones that its nodes
/// stood in at the time.
pub fn choose_zones(
    lab: &Lab,
    recording: &mut Recording,
    wanted: Option<&str>,
) -> Result<(), ImportError> {
    if let Some(name) = wanted {
        return move_to_zone(recording, name);
    }
    if let Some(placement) = placement_of_known_nodes(lab, recording) {
        follow(recording, &placement);
    }
    Ok(())
}

/// `None` unless the nodes agree on one, and the recording's own zone is new to the lab.
fn placement_of_known_nodes(lab: &Lab, recording: &Recording) -> Option<Placement> {
    // Several zones may be one in the lab, and their labels must not be mixed.
    let [recorded_zone] = &recording.zones[..] else {
        return None;
    };
    if lab.config.zone(&recorded_zone.name).is_ok() {
        return None;
    }

    let covered = recording.covered()?;
    let mut placements = recording.nodes.iter().filter_map(|log| {
        let node = lab.roster.node(&names::sanitise(&log.name)).ok()?;
        let placement = node.placement().during(covered.clone());
        (placement != Placement::default()).then_some(placement)
    });
    let first = placements.next()?;
    placements.all(|other| other == first).then_some(first)
}

/// Shares the labels of the recording's one zone out among the zones of `placement`.
fn follow(recording: &mut Recording, placement: &Placement) {
    let recorded = recording.zones.remove(0);
    for stay in placement.pieces(LabTime::ALWAYS) {
        // Labels of a time in no zone stay with the recording's own.
        let name = placement.at(stay.start).as_ref().unwrap_or(&recorded.name);
        let zones = &mut recording.zones;
        let zone = match zones.iter().position(|zone| zone.name == *name) {
            Some(position) => &mut zones[position],
            None => zones.push_mut(ZoneLog {
                name: name.clone(),
                spans: Vec::new(),
            }),
        };
        zone.spans.extend(recorded.within(stay));
    }
    for node in &mut recording.nodes {
        node.zone.clone_from(placement.last());
        node.earlier_zones = placement.earlier_zones();
    }
}

fn move_to_zone(recording: &mut Recording, name: &str) -> Result<(), ImportError> {
    names::check("zone", name)?;
    if recording.zones.len() > 1 {
        return Err(ImportError::SeveralZones);
    }
    for node in &mut recording.nodes {
        node.zone = Some(name.to_owned());
        node.earlier_zones.clear();
    }
    for zone in &mut recording.zones {
        zone.name = name.to_owned();
    }
    Ok(())
}
