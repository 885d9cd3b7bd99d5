//! Which of the lab's nodes, zones and classes a recording's are.

use std::collections::{BTreeSet, HashMap};

use tacit_recording::time::LabTime;
use tacit_recording::{Placement, Recording, Span, ZoneLog};

use super::{ImportError, Spellings};
use crate::roster::NodeEntry;
use crate::{Lab, names};

/// Names that the user gave, which are the lab's own and no file's.
#[derive(Clone, Copy, Default)]
pub struct TypedNames<'a> {
    pub node: Option<&'a str>,
    pub zone: Option<&'a str>,
}

pub struct Naming<'a> {
    /// For each of the recording's nodes.
    pub nodes: Vec<NamedNode<'a>>,
    pub zones: Vec<ZoneLog>,
    pub spellings: Spellings,
}

pub struct NamedNode<'a> {
    pub name: String,
    pub placement: Placement,
    /// `None` if it is new to the lab.
    pub known: Option<&'a NodeEntry>,
}

impl<'a> Naming<'a> {
    pub fn of(lab: &'a Lab, recording: &Recording, typed: TypedNames) -> Result<Self, ImportError> {
        let mut naming = Self {
            nodes: Vec::new(),
            zones: Vec::new(),
            spellings: Spellings::read(lab)?,
        };
        naming.name_nodes(lab, recording, typed.node);
        let placement = match typed.zone {
            Some(_) if recording.zones.len() > 1 => return Err(ImportError::SeveralZones),
            Some(zone) => {
                names::check("zone", zone)?;
                Some(Placement::of(&[], Some(zone)))
            }
            None => naming.placement_of_known_nodes(lab, recording),
        };
        let zones = match placement {
            Some(placement) => naming.follow(lab, recording, &placement),
            None => naming.name_zones(lab, recording),
        };
        for mut zone in zones {
            let in_lab = lab.config.zone(&zone.name);
            if !zone.holds_numbers && !in_lab.is_ok_and(|known| known.number.is_some()) {
                naming.rename_classes(lab, &mut zone);
            }
            naming.zones.push(zone);
        }
        Ok(naming)
    }

    fn name_nodes(&mut self, lab: &'a Lab, recording: &Recording, typed: Option<&str>) {
        let in_lab = || lab.roster.nodes.iter();
        let written = Vec::from_iter(recording.nodes.iter().map(|node| &*node.name));
        let names = match typed {
            Some(name) if written == [name] && names::check("node", name).is_ok() => {
                vec![name.to_owned()]
            }
            _ => self
                .spellings
                .nodes
                .assign(&written, in_lab().map(|node| &*node.name)),
        };

        let by_name: HashMap<_, _> = in_lab()
            .map(|node| (node.name.to_lowercase(), node))
            .collect();
        for name in names {
            self.nodes.push(NamedNode {
                known: by_name.get(&name.to_lowercase()).copied(),
                placement: Placement::default(),
                name,
            });
        }
    }

    /// Where the lab has placed the recording's nodes. `None` unless they agree, and the
    /// recording's own zone is new to the lab.
    fn placement_of_known_nodes(&self, lab: &Lab, recording: &Recording) -> Option<Placement> {
        // Several zones may be one in the lab, and their labels must not be mixed.
        let [recorded_zone] = &recording.zones[..] else {
            return None;
        };
        if lab.config.zone(&recorded_zone.name).is_ok() {
            return None;
        }

        let covered = recording.covered()?;
        let mut placements = self.nodes.iter().filter_map(|node| {
            let placement = node.known?.placement().during(covered.clone());
            (placement != Placement::default()).then_some(placement)
        });
        let first = placements.next()?;
        placements.all(|other| other == first).then_some(first)
    }

    /// Shares the labels of the recording's one zone out among the zones of `placement`.
    fn follow(&mut self, lab: &Lab, recording: &Recording, placement: &Placement) -> Vec<ZoneLog> {
        for node in &mut self.nodes {
            node.placement = placement.clone();
        }
        let mut zones: Vec<ZoneLog> = Vec::new();
        let Some(recorded) = recording.zones.first() else {
            return zones;
        };
        for stay in placement.pieces(LabTime::ALWAYS) {
            // Labels of a time in no zone stay with the recording's own.
            let own = || self.zone_names(lab, &[&recorded.name]).remove(0);
            let name = placement.at(stay.start).clone().unwrap_or_else(own);
            let zone = match zones.iter().position(|zone| zone.name == name) {
                Some(position) => &mut zones[position],
                None => zones.push_mut(ZoneLog {
                    name,
                    spans: Vec::new(),
                    holds_numbers: recorded.holds_numbers,
                    empty: recorded.empty.clone(),
                }),
            };
            zone.spans.extend(recorded.within(stay));
        }
        zones
    }

    /// Keeps the recording's own zones.
    fn name_zones(&mut self, lab: &Lab, recording: &Recording) -> Vec<ZoneLog> {
        let written = Vec::from_iter(recording.zones.iter().map(|zone| &*zone.name));
        let names = self.zone_names(lab, &written);
        let by_written: HashMap<_, _> = written.into_iter().zip(names).collect();
        let name_of = |zone: &str| {
            by_written
                .get(zone)
                .cloned()
                .unwrap_or_else(|| names::sanitise(zone))
        };

        for (node, log) in self.nodes.iter_mut().zip(&recording.nodes) {
            let placement = Placement::of(&log.earlier_zones, log.zone.as_deref());
            for (stay, zone) in placement.stays() {
                node.placement.paint(stay, Some(name_of(zone)));
            }
        }
        let renamed = recording.zones.iter().map(|zone| ZoneLog {
            name: name_of(&zone.name),
            ..zone.clone()
        });
        renamed.collect()
    }

    fn zone_names(&mut self, lab: &Lab, written: &[&str]) -> Vec<String> {
        let in_lab = lab.config.zones.iter().map(|zone| &*zone.name);
        self.spellings.zones.assign(written, in_lab)
    }

    /// Gives the classes of `zone` the names that they have in the lab.
    fn rename_classes(&mut self, lab: &Lab, zone: &mut ZoneLog) {
        let mut seen = BTreeSet::new();
        let classes = zone.spans.iter().map(|span| &*span.class);
        let written = Vec::from_iter(classes.filter(|&class| seen.insert(class)));
        let in_lab = lab
            .config
            .zone(&zone.name)
            .map_or(&[][..], |known| &known.classes);
        let key = zone.name.to_lowercase();
        let table = self.spellings.classes.entry(key).or_default();
        let names = table.assign(&written, in_lab.iter().map(String::as_str));

        if let Some(empty) = &mut zone.empty
            && let Some(position) = written.iter().position(|class| names::same(class, empty))
        {
            empty.clone_from(&names[position]);
        }
        let by_written: HashMap<_, _> = written.into_iter().zip(names).collect();
        let renamed = zone.spans.iter().map(|span| Span {
            class: by_written[&*span.class].as_str().into(),
            ..*span
        });
        zone.spans = renamed.collect();
    }
}
