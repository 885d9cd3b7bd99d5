//! `tacit node remove` and `restore`: choosing among thousands of nodes.

use std::collections::BTreeSet;

use color_eyre::eyre::{Result, WrapErr, ensure};
use tacit_lab::{Lab, NodeEntry, NodeNumber, names};

use super::node::roster_of;
use super::output::table::{Table, left, or_dash, right};
use super::output::{self, Format};
use crate::collector::{Request, Session};

#[derive(clap::Args)]
pub struct RemoveArgs {
    /// Names, in which * stands for any text, as in 'junk/*'
    #[arg(required = true)]
    nodes: Vec<String>,

    /// Keep these nodes
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    except: Vec<String>,

    /// Delete their samples too. This cannot be undone
    #[arg(long)]
    delete_samples: bool,
}

impl RemoveArgs {
    pub fn run(&self, session: &mut Session, lab: &Lab, format: Format) -> Result<()> {
        let mut nodes = roster_of(session.snapshot()?).nodes;
        let named = numbers_of(&self.nodes, &nodes, "node")?;
        let kept = numbers_of(&self.except, &nodes, "node")?;
        nodes.retain(|node| named.contains(&node.number) && !kept.contains(&node.number));

        let numbers = nodes.iter().map(|node| node.number).collect();
        let done = session.request(Request::RemoveNodes(numbers))?;
        // Thousands of files take seconds to delete, for which a collector must not wait.
        if self.delete_samples {
            for node in &nodes {
                lab.delete_samples(node)
                    .wrap_err("the nodes are removed, but some of their samples are left")?;
            }
        }
        format.print_done(&done)?;
        if !format.json {
            let fate = if self.delete_samples {
                "deleted"
            } else {
                "kept"
            };
            print_line!("Their samples are {fate}.");
        }
        Ok(())
    }
}

pub fn restore_request(patterns: &[String], removed: &[NodeEntry]) -> Result<Request> {
    let numbers = numbers_of(patterns, removed, "removed node")?;
    Ok(Request::RestoreNodes(Vec::from_iter(numbers)))
}

pub fn list_removed(removed: &[NodeEntry], format: Format) -> Result<()> {
    if format.json {
        return output::print_json(&removed);
    }
    let mut table = Table::new([right("number"), left("node"), left("source")]);
    for node in removed {
        table.add_row([
            node.number.to_string(),
            node.name.clone(),
            or_dash(node.source.as_ref()),
        ]);
    }
    table.print();
    Ok(())
}

/// A pattern that fits no node is a mistake. `kind` is what the error calls the `nodes`.
fn numbers_of(
    patterns: &[String],
    nodes: &[NodeEntry],
    kind: &str,
) -> Result<BTreeSet<NodeNumber>> {
    let mut numbers = BTreeSet::new();
    for pattern in patterns {
        let found = nodes_meant_by(pattern, nodes);
        ensure!(
            !found.is_empty(),
            "there is no {kind} `{pattern}` (the lab has {})",
            names::listed(nodes.iter().map(|node| node.name.as_str()))
        );
        numbers.extend(found.iter().map(|node| node.number));
    }
    Ok(numbers)
}

/// A pattern that is a node's very name means only that node.
fn nodes_meant_by<'a>(pattern: &str, nodes: &'a [NodeEntry]) -> Vec<&'a NodeEntry> {
    let is_named = |node: &&NodeEntry| names::same(&node.name, pattern);
    let named: Vec<_> = nodes.iter().filter(is_named).collect();
    if !named.is_empty() {
        return named;
    }
    let pattern = pattern.to_lowercase();
    let is_fitting = |node: &&NodeEntry| fits(&pattern, &node.name.to_lowercase());
    nodes.iter().filter(is_fitting).collect()
}

/// Each `*` in `pattern` stands for any text.
fn fits(pattern: &str, name: &str) -> bool {
    let mut parts = pattern.split('*');
    let first = parts.next().unwrap_or_default();
    let Some(last) = parts.next_back() else {
        return pattern == name;
    };
    let middle = name
        .strip_prefix(first)
        .and_then(|rest| rest.strip_suffix(last));
    let after = |rest, part| Some(str::split_once(rest, part)?.1);
    middle.is_some_and(|middle| parts.try_fold(middle, after).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text() {
        for pattern in ["*", "junk/*", "*/12", "j*k*2", "junk/12*", "junk/12"] {
            assert!(fits(pattern, "junk/12"), "{pattern}");
        }
        for pattern in ["junk", "*/1", "k*", "junk/12*2", "*2*1*"] {
            assert!(!fits(pattern, "junk/12"), "{pattern}");
        }
    }
}
