//! Finding the nodes that a lab's logs have and `nodes.toml` lacks, as when it was deleted or an
//! older one was put back.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::log::{self, LogFile};
use crate::roster::{ChannelEntry, NodeEntry, NodeNumber};
use crate::{Lab, ROSTER_FILE, files, reports, samples};

impl Lab {
    /// Whether the lab has nodes, and no file that lists them.
    pub fn has_lost_roster(&self) -> bool {
        let has_nodes = self.roster.all_nodes().next().is_some();
        has_nodes && !self.folder.join(ROSTER_FILE).exists() && Self::exists(&self.folder)
    }

    /// Gives each folder of samples a node, and keeps every number in the logs from being given
    /// again. A log that is damaged is left for whoever reads it to report.
    pub(crate) fn recover_nodes(&mut self) {
        if !self.folder.join(ROSTER_FILE).exists() {
            self.roster.last_number = self.highest_reported_number();
        }

        let mut known: HashSet<_> = self.roster.all_nodes().map(|node| node.number).collect();
        let mut folders: Vec<_> = files::entries(&self.folder.join(samples::FOLDER))
            .filter_map(|entry| SampleFolder::at(entry.path()))
            .filter(|folder| !known.contains(&folder.number))
            .collect();
        folders.sort();
        for folder in folders {
            if folder.has_samples() && known.insert(folder.number) {
                let node = self.node_from_samples(folder.number, &folder.name);
                self.recovered_nodes.push(node.name.clone());
                self.roster.nodes.push(node);
            }
        }
    }

    /// A node that never streamed is only in the reports.
    fn highest_reported_number(&self) -> NodeNumber {
        let parts = log::parts(&self.folder.join(reports::FOLDER)).unwrap_or_default();
        let mut highest = NodeNumber::default();
        for file in parts.iter().flat_map(|part| LogFile::read(&part.path)) {
            let numbers = file
                .column("node")
                .flat_map(|text| text.parse().map(NodeNumber));
            highest = numbers.fold(highest, NodeNumber::max);
        }
        highest
    }

    fn node_from_samples(&self, number: NodeNumber, name: &str) -> NodeEntry {
        let mut node = NodeEntry {
            number,
            name: self.roster.free_name(name),
            ..NodeEntry::default()
        };
        let latest = self.latest_samples(&node, log::LAST_ROW_BYTES);
        for channel in latest.unwrap_or_default().channels {
            node.channels.push(ChannelEntry {
                name: channel.name,
                ..ChannelEntry::default()
            });
        }
        node
    }
}

/// `samples/NUMBER-NAME`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SampleFolder {
    number: NodeNumber,
    name: String,
    path: PathBuf,
}

impl SampleFolder {
    fn at(path: PathBuf) -> Option<Self> {
        let (number, name) = path.file_name()?.to_str()?.split_once('-')?;
        Some(Self {
            number: NodeNumber(log::parse_exactly(number)?),
            name: name.to_owned(),
            path,
        })
    }

    fn has_samples(&self) -> bool {
        let has_log = |folder: &PathBuf| log::parts(folder).is_ok_and(|parts| !parts.is_empty());
        samples::log_folders(&self.path).iter().any(has_log)
    }
}
