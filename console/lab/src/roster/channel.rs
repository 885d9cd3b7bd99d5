//! One of a node's channels, which is a column of its files, and which readings belong in it.

use serde::{Deserialize, Serialize};
use tacit_recording::Encoding;
use tacit_recording::text::shortened;
use tacit_recording::unit::{self, Conversion};

use crate::names;

/// Bounds what a faulty sender can put in the roster.
const LONGEST_SOURCE_NAME: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChannelEntry {
    pub name: String,
    /// What the device or the file calls it. Format 1 did not keep that, and our boards need not.
    pub source_name: Option<String>,
    /// What a device that has joined the node since calls it.
    pub device_name: Option<String>,
    /// The device that has joined the node has not sent it yet.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub awaits_device: bool,
    #[serde(default)]
    pub unit: String,
    pub encoding: Option<Encoding>,
}

/// Whether `Temp` may go on in a channel that began as `temp`. Side by side, they are always two.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LetterCase {
    /// A device spells a name in one way.
    Counts,
    /// People's files do not.
    MayVary,
}

impl ChannelEntry {
    /// A new channel, under a name that none of `channels` has.
    pub fn beside(channels: &[Self], source_name: &str, unit: &str) -> Self {
        let taken = channels.iter().map(|channel| &*channel.name);
        let mut channel = Self {
            name: free_name(taken, names::sanitise(source_name)),
            ..Self::default()
        };
        channel.learn_from(source_name, unit);
        channel
    }

    /// The position among `channels` for each name and unit of one message or file. No two get the
    /// same, and none gets a channel whose unit it cannot be converted to.
    pub fn find_all(
        channels: &[Self],
        wanted: &[(&str, &str)],
        letter_case: LetterCase,
    ) -> Vec<Option<usize>> {
        let mut search = Search {
            channels,
            wanted,
            found: vec![None; wanted.len()],
            are_taken: vec![false; channels.len()],
        };
        let name_of = |index: usize| shortened(wanted[index].0, LONGEST_SOURCE_NAME);

        // A device that sent `950`, and now sends `1.2 kW`, has not said what the first was.
        let is_doubtful = |channel: &Self, index: usize| {
            letter_case == LetterCase::Counts && channel.would_assume(wanted[index].1)
        };
        search.take(|channel, index| channel.device_name.as_deref() == Some(&name_of(index)));
        search.take(|channel, index| {
            channel.source_name.as_deref() == Some(&name_of(index)) && !is_doubtful(channel, index)
        });
        search
            .take(|channel, index| channel.source_name.is_none() && channel.name == name_of(index));
        if letter_case == LetterCase::MayVary {
            search.take(|channel, index| {
                let own = channel.source_name.as_ref();
                own.is_some_and(|own| names::same(own, &name_of(index)))
            });
        }
        // Format 1 kept no source names, so its channels go by the names that it would have given.
        let is_unclaimed = |channel: &Self| channel.source_name.is_none();
        if search.found.contains(&None) && channels.iter().any(is_unclaimed) {
            let old_names = names_in_format_1(wanted);
            search.take(|channel, index| {
                is_unclaimed(channel) && names::same(&channel.name, &old_names[index])
            });
            search.take(|channel, index| {
                is_unclaimed(channel) && is_numbered_twin(channel, index, &old_names)
            });
        }
        search.found
    }

    /// Whether taking on `unit` would be a guess about the readings that it has.
    pub fn would_assume(&self, unit: &str) -> bool {
        self.unit.is_empty() && unit::has_prefix(unit)
    }

    /// Keeps the first name and the first unit that it is given. Says whether either was news.
    pub fn learn_from(&mut self, source_name: &str, unit: &str) -> bool {
        let is_first_name = self.source_name.is_none();
        if is_first_name {
            self.source_name = Some(shortened(source_name, LONGEST_SOURCE_NAME).into_owned());
        }
        let is_first_unit = self.unit.is_empty() && !unit.is_empty();
        if is_first_unit {
            self.unit = names::sanitise(&unit.replace('℃', "°C").replace('℉', "°F"));
        }
        is_first_name || is_first_unit
    }

    /// From now on it takes the readings that a device sends under this name.
    pub(super) fn give_to_device(&mut self, name: &str, unit: &str) {
        self.device_name = Some(shortened(name, LONGEST_SOURCE_NAME).into_owned());
        self.awaits_device = false;
        self.learn_from(name, unit);
    }

    /// NaN if the value cannot be given in the channel's unit.
    pub fn in_own_unit(&self, value: f64, unit: &str) -> f64 {
        let converted = unit::convert(value, unit, &self.unit);
        // Format 1 kept `℃` as `_`.
        let as_it_is = || (names::in_format_1(unit) == self.unit).then_some(value);
        // A sensor that was logged in °C may speak in °F.
        let of_joined = || {
            self.device_name.as_ref()?;
            Some(Conversion::between(unit, &self.unit)?.apply(value))
        };
        converted
            .or_else(as_it_is)
            .or_else(of_joined)
            .unwrap_or(f64::NAN)
    }
}

struct Search<'a> {
    channels: &'a [ChannelEntry],
    wanted: &'a [(&'a str, &'a str)],
    /// For each of `wanted`.
    found: Vec<Option<usize>>,
    /// For each of `channels`.
    are_taken: Vec<bool>,
}

impl Search<'_> {
    /// Gives each of `wanted` that has no channel yet the first free one that has its name.
    fn take(&mut self, has_name_of: impl Fn(&ChannelEntry, usize) -> bool) {
        for (index, &(_, unit)) in self.wanted.iter().enumerate() {
            if self.found[index].is_some() {
                continue;
            }
            let mut channels = self.channels.iter().zip(&self.are_taken);
            self.found[index] = channels.position(|(channel, &is_taken)| {
                !is_taken && has_name_of(channel, index) && !channel.in_own_unit(0.0, unit).is_nan()
            });
            if let Some(position) = self.found[index] {
                self.are_taken[position] = true;
            }
        }
    }
}

/// Format 1 imported the second of the headings `temp` and `Temp` with its column's number, as
/// `Temp 3`.
fn is_numbered_twin(channel: &ChannelEntry, index: usize, names: &[String]) -> bool {
    let letters = |name: &str| {
        name.to_lowercase()
            .replace(|letter: char| !letter.is_alphanumeric(), "")
    };
    let Some((start, number)) = channel.name.rsplit_once(' ') else {
        return false;
    };
    let is_twin = |name: &String| letters(name) == letters(start);
    number.parse::<u16>().is_ok()
        && names[index].starts_with(start)
        && names[..index].iter().any(is_twin)
}

fn names_in_format_1(wanted: &[(&str, &str)]) -> Vec<String> {
    let mut given: Vec<String> = Vec::new();
    for (name, _) in wanted {
        let taken = given.iter().map(String::as_str);
        given.push(free_name(taken, names::in_format_1(name)));
    }
    given
}

/// `name` as a column that a file with the columns `taken` does not have yet.
fn free_name<'a>(taken: impl Iterator<Item = &'a str> + Clone, mut name: String) -> String {
    if name.is_empty() {
        name = "value".to_owned();
    }
    names::unique(&name, |candidate| {
        let mut columns = taken.clone().chain(["time"]);
        columns.any(|column| names::same(column, candidate))
    })
}
