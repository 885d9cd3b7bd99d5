//! What the links to other people's devices share.

use std::path::Path;

use tacit_lab::{ChannelEntry, Lab};
use tacit_recording::{Decoder, FamilyError, Heard, Listener, Sample};

use crate::LinkEvent;

/// A listener that already knows the channels of the lab's nodes on one link. `address_of` gives a
/// source's address on that link, if it has one.
pub(crate) fn listener<'a>(
    lab: Option<&'a Lab>,
    family: Option<&Path>,
    address_of: impl Fn(&'a str) -> Option<&'a str>,
) -> Result<Listener, FamilyError> {
    let mut listener = Listener::new(Decoder::new(family)?);
    for node in lab.iter().flat_map(|lab| &lab.roster.nodes) {
        if let Some(address) = node.source.as_deref().and_then(&address_of) {
            let channels = node.channels.iter().map(ChannelEntry::sent_name);
            listener.recall(address, &Vec::from_iter(channels), &node.columns);
        }
    }
    Ok(listener)
}

/// `prefix` turns a device's address into its source. `place` is the port or topic, for a refusal.
pub(crate) fn events(heard: Heard, prefix: &str, place: &str) -> Vec<LinkEvent> {
    let values = |sample: Sample| LinkEvent::Values {
        address: format!("{prefix}{}", sample.device.address).into(),
        sample,
    };
    match heard {
        Heard::Samples(samples) => samples.into_iter().map(values).collect(),
        Heard::BrokenJson(cause) => {
            let reason = format!("broken JSON on {place}: {cause}");
            vec![LinkEvent::Refused(reason)]
        }
        Heard::Chatter => Vec::new(),
    }
}
