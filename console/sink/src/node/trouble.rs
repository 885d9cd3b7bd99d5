//! What an answer says besides its label, in words.

use tacit_lab::NodeEntry;
use tacit_protocol::uplink::Answer;

use crate::program::Program;

/// The one trouble that passes by itself.
pub const ANOMALY: &str = "anomaly";

pub fn trouble(entry: &NodeEntry, running: Option<&Program>, answer: Answer) -> Option<String> {
    if let Some(channel) = failed_channel(entry, running, answer) {
        Some(no_reading_from(&channel))
    } else if answer.drift {
        Some("drift".to_owned())
    } else if answer.anomaly {
        Some(ANOMALY.to_owned())
    } else {
        None
    }
}

pub fn no_reading_from(channel: &str) -> String {
    format!("no reading from {channel}")
}

pub fn failed_channel(
    entry: &NodeEntry,
    running: Option<&Program>,
    answer: Answer,
) -> Option<String> {
    let wanted = Some(answer.failed_channel).filter(|&id| id != 0)?;
    let own = entry
        .channels
        .iter()
        .filter_map(|channel| Some((channel.encoding?.id, &channel.name)));
    // A device without our firmware has no ids of its own, and its model's stand in for them.
    let of_model = running
        .iter()
        .flat_map(|program| &program.model().inputs)
        .map(|input| (input.encoding.id, &input.name));
    Some(match own.chain(of_model).find(|&(id, _)| id == wanted) {
        Some((_, name)) => name.clone(),
        None => format!("channel {wanted}"),
    })
}
