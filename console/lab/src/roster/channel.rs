//! One of a node's channels, which is a column of its files.

use serde::{Deserialize, Serialize};
use tacit_recording::Encoding;

use crate::names;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChannelEntry {
    pub name: String,
    #[serde(default)]
    pub unit: String,
    pub encoding: Option<Encoding>,
}

impl ChannelEntry {
    /// `wanted` as a column that a file with `channels` does not have yet.
    pub fn free_name(channels: &[Self], wanted: &str) -> String {
        let mut name = names::sanitise(wanted);
        if name.is_empty() {
            name = "value".to_owned();
        }
        names::unique(&name, |candidate| {
            let mut columns = channels
                .iter()
                .map(|channel| &*channel.name)
                .chain(["time"]);
            columns.any(|column| names::same(column, candidate))
        })
    }
}
