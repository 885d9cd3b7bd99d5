//! The picker's list: nodes, under which their channels unfold.

use std::collections::HashMap;

use tacit_link::survey::{Findings, SurveyedChannel, SurveyedNode};

use crate::ui::movement::stepped;

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub node: &'a SurveyedNode,
    pub channel: Option<&'a SurveyedChannel>,
}

/// Nodes are known by their sources, since the list grows while it is open.
#[derive(Default)]
pub struct Outline {
    pub search: String,
    selected: Option<RowName>,
    unfolded: HashMap<String, bool>,
}

struct RowName {
    source: String,
    /// `None` for the node's own row.
    channel: Option<String>,
}

impl Outline {
    pub fn rows<'a>(&self, findings: &'a Findings) -> Vec<Row<'a>> {
        let search = self.search.to_lowercase();
        let is_found = |text: &String| text.to_lowercase().contains(&search);
        let mut rows = Vec::new();
        for node in &findings.nodes {
            let topics = node.topics.iter().map(|heard| &heard.topic);
            let channels = node.channels.iter().map(|channel| &channel.name);
            if !is_found(&node.name) && !topics.chain(channels).any(is_found) {
                continue;
            }
            rows.push(Row {
                node,
                channel: None,
            });
            let is_unfolded = self.unfolded.get(&node.source).copied();
            if is_unfolded.unwrap_or(findings.nodes.len() == 1) {
                let channels = readings_first(node).map(Some);
                rows.extend(channels.map(|channel| Row { node, channel }));
            }
        }
        rows
    }

    pub fn position(&self, rows: &[Row]) -> usize {
        let is_selected = |row: &Row| {
            self.selected
                .as_ref()
                .is_some_and(|RowName { source, channel }| {
                    *source == row.node.source
                        && channel.as_ref() == row.channel.map(|own| &own.name)
                })
        };
        rows.iter().position(is_selected).unwrap_or(0)
    }

    pub fn step(&mut self, rows: &[Row], steps: isize) {
        if let Some(&row) = rows.get(stepped(self.position(rows), steps, rows.len())) {
            self.select(row);
        }
    }

    pub fn select(&mut self, Row { node, channel }: Row) {
        // A lone node is unfolded by default, and must stay so when a second one comes.
        if channel.is_some() {
            self.unfolded.insert(node.source.clone(), true);
        }
        self.selected = Some(RowName {
            source: node.source.clone(),
            channel: channel.map(|own| own.name.clone()),
        });
    }

    pub fn unfold(&mut self, node: &SurveyedNode, is_unfolded: bool) {
        self.unfolded.insert(node.source.clone(), is_unfolded);
        self.select(Row {
            node,
            channel: None,
        });
    }
}

/// Link details come last.
pub fn readings_first(node: &SurveyedNode) -> impl Iterator<Item = &SurveyedChannel> {
    let (details, readings): (Vec<_>, Vec<_>) =
        node.channels.iter().partition(|own| own.is_link_detail);
    readings.into_iter().chain(details)
}
