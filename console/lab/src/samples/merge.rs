//! Joining a node's files, whose columns may differ and whose times may overlap.

use std::path::Path;

use tacit_recording::{Channel, NodeLog};

use super::is_imported;
use crate::names;
use crate::roster::NodeEntry;

pub struct Merger {
    log: NodeLog,
    is_simulated: bool,
    files: Vec<File>,
}

struct File {
    /// Where its rows end among the log's.
    end: usize,
    is_imported: bool,
}

impl Merger {
    /// The node's present channels come first, in their order.
    pub fn new(node: &NodeEntry) -> Self {
        Self {
            log: node.empty_log(),
            is_simulated: node.simulated,
            files: Vec::new(),
        }
    }

    /// Takes the rows of the file at `path`. A day's files come in the order in which they were
    /// begun.
    pub fn add(&mut self, path: &Path, part: NodeLog) {
        for column in part.channels {
            if !column.name.is_empty() {
                self.channel_named(column.name).values.extend(column.values);
            }
        }
        self.log.times.extend(part.times);
        for channel in &mut self.log.channels {
            channel.values.resize(self.log.times.len(), f64::NAN);
        }
        self.files.push(File {
            end: self.log.times.len(),
            is_imported: is_imported(path),
        });
    }

    /// A channel that is new has no readings in the rows so far.
    fn channel_named(&mut self, name: String) -> &mut Channel {
        let channels = &mut self.log.channels;
        match channels
            .iter()
            .position(|channel| names::same(&channel.name, &name))
        {
            Some(position) => &mut channels[position],
            None => channels.push_mut(Channel {
                name,
                values: vec![f64::NAN; self.log.times.len()],
                simulated: self.is_simulated,
                ..Channel::default()
            }),
        }
    }

    /// Sorts the rows. Those that were logged at one time all stay, in their order. An import only
    /// fills in what they lack: its first row at that time joins the first, and so on.
    pub fn finish(mut self) -> NodeLog {
        let times = &self.log.times;
        if times.is_sorted_by(|earlier, later| earlier < later) {
            return self.log;
        }

        let file_of = |row: usize| self.files.partition_point(|file| file.end <= row);
        let is_imported = |row: usize| self.files[file_of(row)].is_imported;
        let mut order: Vec<_> = (0..times.len()).collect();
        order.sort_by_key(|&row| (times[row], is_imported(row)));

        let mut kept = Vec::with_capacity(order.len());
        for rows_at_time in order.chunk_by(|&row, &next| times[row] == times[next]) {
            let first = kept.len();
            for rows in rows_at_time.chunk_by(|&row, &next| file_of(row) == file_of(next)) {
                let joining = if is_imported(rows[0]) {
                    rows.len().min(kept.len() - first)
                } else {
                    0
                };
                for (&known, &row) in kept[first..].iter().zip(&rows[..joining]) {
                    fill_in(&mut self.log.channels, known, row);
                }
                kept.extend(&rows[joining..]);
            }
        }

        for channel in &mut self.log.channels {
            channel.values = kept.iter().map(|&row| channel.values[row]).collect();
        }
        self.log.times = kept.iter().map(|&row| times[row]).collect();
        self.log
    }
}

fn fill_in(channels: &mut [Channel], row: usize, from_row: usize) {
    for Channel { values, .. } in channels {
        if values[row].is_nan() {
            values[row] = values[from_row];
        }
    }
}
