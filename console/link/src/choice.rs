//! Obeying a link's [`Choice`]. What it leaves out never reaches the collector.
//!
//! A *place* is where a link listens: its port, or one of its topic filters.

use tacit_lab::links::{Choice, LinkConfig, Speaker};
use tacit_lab::{NodeEntry, TOPIC_SOURCE};

use crate::LinkEvent;
use crate::mqtt::filter::covers;

/// Whether `choice` keeps an `event` that came by one of `places`. It drops skipped channels too.
pub(crate) fn keeps<'a>(
    choice: &Choice,
    mut places: impl Iterator<Item = &'a str>,
    event: &mut LinkEvent,
) -> bool {
    match event {
        _ if choice.is_everything() => true,
        LinkEvent::Values { address, sample } => {
            let speaker = Speaker::new(address, &sample.device.name);
            let values = &mut sample.values;
            values.retain(|reading| !choice.skips_channel(&speaker, &reading.name));
            !values.is_empty() && choice.takes(&speaker, places)
        }
        LinkEvent::OwnLabel { address, name, .. } => {
            choice.takes(&Speaker::new(address, name), places)
        }
        // What could not be read may be anyone's.
        LinkEvent::Refused(_) => places.any(|place| choice.is_open(place)),
        _ => true,
    }
}

/// Whether one of the lab's nodes would speak on `link`, but is not taken.
pub fn leaves_out(link: &LinkConfig, node: &NodeEntry) -> bool {
    let (Some(choice), Some(source)) = (link.choice(), &node.source) else {
        return false;
    };
    let speaker = Speaker::new(source, &node.name);
    let places = Vec::from_iter(link.places().filter(|place| is_place_of(place, source)));
    choice.skips_node(&speaker)
        || (!places.is_empty() && !choice.takes(&speaker, places.into_iter()))
}

/// Whether `source` shows that its node speaks on `place`. A source such as `mqtt:lorawan/00aa`
/// says nothing of its topic.
pub(crate) fn is_place_of(place: &str, source: &str) -> bool {
    let shared = source.split('#').next().unwrap_or(source);
    match shared.strip_prefix(TOPIC_SOURCE) {
        Some(topic) => {
            let levels = topic.split('/').count();
            let start = Vec::from_iter(place.split('/').take(levels)).join("/");
            covers(&start, topic)
        }
        None => place == shared,
    }
}
