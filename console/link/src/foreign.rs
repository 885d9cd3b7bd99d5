//! What the links to other people's devices share.

use std::path::Path;

use tacit_lab::{ChannelEntry, Lab};
use tacit_recording::{Decoder, FamilyError, Heard, Listener};

use crate::LinkEvent;

/// It goes on with the lab's nodes for whose sources `address_of` gives an address.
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

/// `prefix` makes an address one of the whole lab's, and `place` says where a refused message came.
pub(crate) fn push_events(heard: Heard, prefix: &str, place: &str, events: &mut Vec<LinkEvent>) {
    match heard {
        Heard::Samples(samples) => {
            events.extend(samples.into_iter().map(|sample| LinkEvent::Values {
                address: format!("{prefix}{}", sample.device.address).into(),
                sample,
            }))
        }
        Heard::BrokenJson(cause) => events.push(LinkEvent::Refused(format!(
            "broken JSON on {place}: {cause}"
        ))),
        Heard::Chatter => {}
    }
}
