//! Keeping a recording's zones and classes apart in the few bytes that a stand-in's packets have.

use std::collections::{HashMap, HashSet};

use tacit_lab::names;
use tacit_recording::Recording;

/// As in the messages `StandIn` and `Truth`.
const ZONE_BYTES: usize = 20;
const CLASS_BYTES: usize = 40;

/// Renames those that would reach the lab under the name of another.
pub fn keep_apart(recording: &mut Recording) {
    let zones = recording.zones.iter().map(|zone| &*zone.name);
    let new_names = renamings(zones, ZONE_BYTES);
    for node in &mut recording.nodes {
        node.change_zones(|zone| Some(new_names.get(zone).map_or(zone, |new| new).to_owned()));
    }
    for zone in &mut recording.zones {
        if let Some(name) = new_names.get(&zone.name) {
            zone.name.clone_from(name);
        }
        let new_classes = renamings(zone.spans.iter().map(|span| &*span.class), CLASS_BYTES);
        for span in &mut zone.spans {
            if let Some(class) = new_classes.get(&*span.class) {
                span.class = class.as_str().into();
            }
        }
    }
}

fn renamings<'a>(written: impl Iterator<Item = &'a str>, bytes: usize) -> HashMap<String, String> {
    let cut = |name: &str, bytes| names::sanitise(&name[..name.floor_char_boundary(bytes)]);
    let mut seen = HashSet::new();
    let mut taken = HashSet::new();
    let mut renamings = HashMap::new();
    for name in written.filter(|&name| seen.insert(name)) {
        if !taken.insert(cut(name, bytes).to_lowercase()) {
            let start = cut(name, bytes - "-5000".len());
            let new = names::unique(&start, |new| taken.contains(&new.to_lowercase()));
            taken.insert(new.to_lowercase());
            renamings.insert(name.to_owned(), new);
        }
    }
    renamings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_that_would_merge_change() {
        let written = [
            "a?",
            "a!",
            "b",
            "a?",
            "meeting_room_north_east_1",
            "meeting_room_north_east_2",
        ];
        let mut changed = Vec::from_iter(renamings(written.into_iter(), ZONE_BYTES));
        changed.sort();
        let expected = [
            ("a!", "a_-2"),
            ("meeting_room_north_east_2", "meeting_room_no"),
        ];
        assert_eq!(
            changed,
            expected.map(|(old, new)| (old.to_owned(), new.to_owned()))
        );
    }
}
