//! Finding nodes in the names of channels, such as `S1_Temp` and `S2_Temp`.

use std::collections::{HashMap, HashSet};
use std::mem;

use itertools::Itertools;

use crate::names::{is_one_of, is_sensor_chip, key, starts_with_letter};
use crate::quantity::Quantity;
use crate::read::Reader;
use crate::read::part::{Part, Shape};
use crate::unit::is_unit;

const JOINERS: [char; 5] = ['_', '.', ' ', '-', '/'];
const NOT_PLACES: &str =
    "min max avg mean std raw x y z high low relative absolute abs air soil water payload data";

/// Splits the parts that no column or file gave a node.
pub(super) fn split_nodes(parts: Vec<Part>, reader: &mut Reader) -> Vec<Part> {
    let unnamed: Vec<_> = parts.iter().filter(|part| part.node.is_none()).collect();
    let Some(splits) = Splits::best(&unnamed) else {
        return parts;
    };
    reader.note("Nodes are from the channels' names. --one-node keeps them together.");

    let mut pieces = Vec::new();
    for mut part in parts {
        if part.node.is_none() {
            pieces.extend(splits.take_nodes_from(&mut part));
        }
        // It keeps its labels, and any channels that name no node.
        pieces.push(part);
    }
    pieces
}

struct Split {
    node: String,
    channel: String,
}

impl Split {
    fn new(node: &str, channel: &str) -> Self {
        Self {
            node: node.to_owned(),
            channel: channel.to_owned(),
        }
    }

    fn node_is_first_word(name: &str) -> Option<Self> {
        let (node, channel) = name.split_once(JOINERS)?;
        Some(Self::new(node, channel))
    }

    fn node_is_last_word(name: &str) -> Option<Self> {
        let (channel, node) = name.rsplit_once(JOINERS)?;
        Some(Self::new(node, channel))
    }

    fn channel_is_last_word(name: &str) -> Option<Self> {
        let (node, channel) = name.rsplit_once(JOINERS)?;
        Some(Self::new(node, channel))
    }

    /// Whether the node's name is not a statistic, an axis, a unit or a sensor chip.
    fn may_have_place(&self) -> bool {
        let lower = self.node.to_lowercase();

        let is_unit = self.node.len() > 1 && is_unit(&self.node);
        !lower.is_empty() && !is_one_of(&lower, NOT_PLACES) && !is_sensor_chip(&lower) && !is_unit
    }

    fn has_place(&self) -> bool {
        self.may_have_place() && Quantity::named(&self.node).is_none() && !self.channel.is_empty()
    }

    fn has_quantity(&self) -> bool {
        Quantity::named(&self.channel).is_some()
    }

    /// As `S1` and `node12` are.
    fn is_numbered(&self) -> bool {
        let ends_with_digit = self.node.ends_with(|letter: char| letter.is_ascii_digit());
        self.has_place() && starts_with_letter(&self.node) && ends_with_digit
    }

    fn is_named(&self) -> bool {
        self.has_place() && self.has_quantity()
    }
}

/// One way of splitting names, for the names that it fits.
struct Splits {
    by_name: HashMap<String, Split>,
    fits_all: bool,
}

impl Splits {
    /// The first way that gives nodes which measure the same thing.
    fn best(parts: &[&Part]) -> Option<Self> {
        let channels = parts.iter().flat_map(|part| &part.channels);
        let names: HashSet<&str> = channels.map(|channel| channel.name.as_str()).collect();

        let numbered = Self::of(&names, Split::node_is_first_word, Split::is_numbered);
        if numbered.shared_channels() > 0 {
            return Some(numbered);
        }
        let numbered_last = Self::of(&names, Split::node_is_last_word, Split::is_numbered);
        if numbered_last.fits_all && numbered_last.shared_channels() > 0 {
            return Some(numbered_last);
        }

        let named = Self::of(&names, Split::channel_is_last_word, Split::is_named);
        let are_entities = parts.iter().any(|part| part.shape == Shape::Changes);
        let is_one_device = are_entities && named.node_count() == 1;
        if named.fits_all && (named.shared_channels() > 0 || is_one_device) {
            return Some(named);
        }

        // A door or a window is something to measure, and also a place for a node.
        let may_be_named = |split: &Split| split.may_have_place() && split.has_quantity();
        let doubtful = Self::of(&names, Split::channel_is_last_word, may_be_named);
        let named_last = Self::of(&names, Split::node_is_last_word, Split::is_named);
        [doubtful, named_last]
            .into_iter()
            .find(|splits| splits.fits_all && splits.shared_channels() > 1)
    }

    fn of(
        names: &HashSet<&str>,
        split: fn(&str) -> Option<Split>,
        test: fn(&Split) -> bool,
    ) -> Self {
        let by_name: HashMap<_, _> = names
            .iter()
            .filter_map(|&name| Some((name.to_owned(), split(name).filter(test)?)))
            .collect();
        Self {
            fits_all: by_name.len() == names.len(),
            by_name,
        }
    }

    fn node_count(&self) -> usize {
        let nodes = self.by_name.values().map(|split| &split.node);
        nodes.unique().count()
    }

    /// How many channels at least two nodes have.
    fn shared_channels(&self) -> usize {
        let mut nodes_by_channel = HashMap::<String, HashSet<String>>::new();
        for split in self.by_name.values() {
            let nodes = nodes_by_channel.entry(key(&split.channel)).or_default();
            nodes.insert(key(&split.node));
        }
        nodes_by_channel
            .values()
            .filter(|nodes| nodes.len() > 1)
            .count()
    }

    /// Moves each node's channels to a part of its own.
    fn take_nodes_from(&self, part: &mut Part) -> Vec<Part> {
        let (fitting, others): (Vec<_>, Vec<_>) = mem::take(&mut part.channels)
            .into_iter()
            .partition(|channel| self.by_name.contains_key(&channel.name));
        part.channels = others;

        let mut pieces = Vec::new();
        for mut channels in super::grouped(fitting, |channel| &self.by_name[&channel.name].node) {
            let mut piece = part.sibling(part.times.clone());
            piece.node = Some(self.by_name[&channels[0].name].node.clone());
            for channel in &mut channels {
                channel.name = self.by_name[&channel.name].channel.clone();
            }
            piece.channels = channels;
            pieces.push(piece);
        }
        pieces
    }
}
