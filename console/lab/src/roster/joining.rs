//! A device that goes on where an import ends, or where it left off under another topic or port.

use tacit_recording::time::LabTime;
use tacit_recording::unit::Conversion;
use tacit_recording::{Likeness, NamedValue, is_link_detail, pair_channels};

use super::{ChannelEntry, NodeEntry, Roster};
use crate::names;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum JoinError {
    #[error("`{node}` has no channel `{channel}` (it has {known})")]
    UnknownChannel {
        node: String,
        channel: String,
        known: String,
    },
    #[error("`{0}` is named twice in --channels")]
    Repeated(String),
    #[error("`{channel}` is in {found}, which cannot be converted to {wanted}")]
    OtherUnit {
        channel: String,
        found: String,
        wanted: String,
    },
}

impl Roster {
    /// The imported node of this name, if a device that first sends `values` is surely its sensor.
    pub fn imported_past(&self, name: &str, values: &[NamedValue]) -> Option<usize> {
        let sent = headings_of(values);
        let mut nodes = self.nodes.iter();
        nodes.position(|node| node.awaits_sensor() && node.is_called(name) && node.is_like(&sent))
    }
}

impl NodeEntry {
    /// Whether it has only an imported past.
    pub fn awaits_sensor(&self) -> bool {
        !self.is_connected() && !self.retired && !self.simulated
    }

    /// A log of MQTT names its nodes by their whole topics.
    fn is_called(&self, name: &str) -> bool {
        let last_level = |name: &str| name.rsplit('/').next().map(str::to_lowercase);
        let is_bare = !self.name.contains('/') || !name.contains('/');
        names::same(&self.name, name) || is_bare && last_level(&self.name) == last_level(name)
    }

    /// The name and unit of each channel.
    fn headings(&self) -> Vec<(&str, &str)> {
        let channels = self.channels.iter();
        channels
            .map(|channel| (&*channel.name, &*channel.unit))
            .collect()
    }

    /// Whether a device that sends these names and units has all its channels, or no others. Some
    /// devices send one reading at a time.
    fn is_like(&self, sent: &[(&str, &str)]) -> bool {
        let pairs = pair_channels(&self.headings(), sent, Likeness::Synonym);
        let mut paired = sent.iter().zip(&pairs);
        let all_are_known = paired.all(|((name, _), pair)| pair.is_some() || is_link_detail(name));
        let mut known = pairs.iter().flatten();
        let any_reading = known.any(|&position| !is_link_detail(&self.channels[position].name));
        self.is_covered_by(&pairs) || all_are_known && any_reading
    }

    /// Whether `pairs` name some of its channels, and all but link details.
    fn is_covered_by(&self, pairs: &[Option<usize>]) -> bool {
        let mut channels = self.channels.iter().enumerate();
        pairs.iter().any(Option::is_some)
            && channels.all(|(position, channel)| {
                pairs.contains(&Some(position)) || is_link_detail(&channel.name)
            })
    }

    /// Whether `other` has something for each of its readings.
    pub fn could_go_on_as(&self, other: &Self) -> bool {
        let pairs = pair_channels(&self.headings(), &other.headings(), Likeness::Position);
        self.is_covered_by(&pairs)
    }

    /// From now on, the device at this port or topic speaks for it.
    pub fn connect_device(&mut self, source: &str) {
        self.source = Some(source.to_owned());
        self.board = None;
        self.vitals = None;
        self.retired = false;
        for channel in &mut self.channels {
            channel.awaits_device = true;
        }
    }

    /// Gives the channels that await a device to those of `values` that mean them. Says whether any
    /// did.
    pub fn claim_channels(&mut self, values: &[NamedValue]) -> bool {
        if !self.channels.iter().any(|channel| channel.awaits_device) {
            return false;
        }
        let mut sent = headings_of(values);
        sent.retain(|&(name, _)| !self.channels.iter().any(|channel| channel.is_sent_as(name)));
        let channels = self.channels.iter_mut();
        let mut open = Vec::from_iter(channels.filter(|channel| channel.awaits_device));
        let known = Vec::from_iter(open.iter().map(|channel| (&*channel.name, &*channel.unit)));
        let pairs = pair_channels(&known, &sent, Likeness::Synonym);
        for (&(name, unit), pair) in sent.iter().zip(&pairs) {
            if let Some(position) = *pair {
                open[position].give_to_device(name, unit);
            }
        }
        pairs.iter().any(Option::is_some)
    }

    /// Takes over the device and the channels of `other`, and gives its own position for each of
    /// those. `given` are names of its own and of `other`'s that belong together.
    pub fn take_over(
        &mut self,
        other: &Self,
        given: &[(String, String)],
    ) -> Result<Vec<usize>, JoinError> {
        let pairs = self.pair_with(other, given)?;
        if let Some(source) = &other.source {
            self.connect_device(source);
            self.vitals = other.vitals;
            self.columns.clone_from(&other.columns);
        }
        if self.has_never_had_a_zone() {
            self.place(other.zone.as_deref(), LabTime::MIN);
        }
        self.trained = self.trained.take().or_else(|| other.trained.clone());
        self.simulated |= other.simulated;

        let mut positions = Vec::new();
        for (theirs, pair) in other.channels.iter().zip(pairs) {
            let position = pair.unwrap_or(self.channels.len());
            if pair.is_none() {
                let added = ChannelEntry::beside(&self.channels, &theirs.name, &theirs.unit);
                self.channels.push(added);
            }
            if other.source.is_some() && !theirs.awaits_device {
                self.channels[position].give_to_device(theirs.sent_name(), &theirs.unit);
            }
            positions.push(position);
        }
        Ok(positions)
    }

    /// For each channel of `other`, the position of its own that means the same, if any.
    fn pair_with(
        &self,
        other: &Self,
        given: &[(String, String)],
    ) -> Result<Vec<Option<usize>>, JoinError> {
        let mut pairs = vec![None; other.channels.len()];
        for (own_name, their_name) in given {
            let own = self.named_channel(own_name)?;
            let theirs = other.named_channel(their_name)?;
            if pairs.contains(&Some(own)) {
                return Err(JoinError::Repeated(own_name.clone()));
            }
            if pairs[theirs].replace(own).is_some() {
                return Err(JoinError::Repeated(their_name.clone()));
            }
            let (found, wanted) = (&other.channels[theirs].unit, &self.channels[own].unit);
            Conversion::between(found, wanted).ok_or_else(|| JoinError::OtherUnit {
                channel: their_name.clone(),
                found: found.clone(),
                wanted: wanted.clone(),
            })?;
        }

        let own = self.headings().into_iter().enumerate();
        let (own_places, own): (Vec<_>, Vec<_>) = own
            .filter(|(place, _)| !pairs.contains(&Some(*place)))
            .unzip();
        let theirs = other.headings().into_iter().enumerate();
        let (their_places, theirs): (Vec<_>, Vec<_>) =
            theirs.filter(|(place, _)| pairs[*place].is_none()).unzip();
        let guessed = pair_channels(&own, &theirs, Likeness::Position);
        for (place, pair) in their_places.into_iter().zip(guessed) {
            pairs[place] = pair.map(|pair| own_places[pair]);
        }
        Ok(pairs)
    }

    fn named_channel(&self, name: &str) -> Result<usize, JoinError> {
        self.channel_position(name)
            .ok_or_else(|| JoinError::UnknownChannel {
                node: self.name.clone(),
                channel: name.to_owned(),
                known: names::listed(self.channels.iter().map(|channel| &*channel.name)),
            })
    }
}

impl ChannelEntry {
    /// What its device calls it, which for an imported one may not be what its file did.
    pub fn sent_name(&self) -> &str {
        let name = self.device_name.as_ref().or(self.source_name.as_ref());
        name.unwrap_or(&self.name)
    }

    fn is_sent_as(&self, name: &str) -> bool {
        !self.awaits_device && self.sent_name() == name
    }
}

fn headings_of(values: &[NamedValue]) -> Vec<(&str, &str)> {
    values
        .iter()
        .map(|value| (&*value.name, &*value.unit))
        .collect()
}
