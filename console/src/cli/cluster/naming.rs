//! Naming clusters, so that their stays become labels.

use color_eyre::eyre::{Result, bail, ensure};
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use tacit_lab::names;
use tacit_learn::cluster::Clustering;
use tacit_recording::{Placement, Span, ZoneLog};

use crate::cli::output::table::{Table, left, right};
use crate::workflow::cluster::while_in;

const HEADING: &str = "Labels from clusters";

#[derive(clap::Args)]
pub struct NamingArgs {
    /// Propose the unlabelled stays in these clusters as labels
    #[arg(long = "name", value_name = "2=occupied", help_heading = HEADING)]
    #[arg(value_delimiter = ',', value_parser = parse_name, conflicts_with = "topic")]
    names: Vec<ClusterName>,

    /// Record the proposed spans in the lab. They are trained on, and never tested on
    #[arg(long, requires = "names", help_heading = HEADING)]
    pub accept: bool,

    /// Leave out the proposed spans with these numbers
    #[arg(long, value_name = "N,N", help_heading = HEADING)]
    #[arg(value_delimiter = ',', requires = "names")]
    reject: Vec<usize>,
}

#[derive(Clone)]
struct ClusterName {
    cluster: usize,
    class: String,
}

fn parse_name(text: &str) -> Result<ClusterName> {
    if let Some((number, class)) = text.split_once('=')
        && let Ok(cluster) = number.trim().parse()
    {
        let class = class.trim().to_owned();
        names::check("class", &class)?;
        return Ok(ClusterName { cluster, class });
    }
    bail!("give a cluster's number and a class, as in 2=occupied")
}

impl NamingArgs {
    pub fn is_given(&self) -> bool {
        !self.names.is_empty()
    }

    /// The named clusters' stays where `zone` has no label yet, without the rejected ones.
    pub fn propose(
        &self,
        clustering: &Clustering,
        zone: Option<&ZoneLog>,
        placement: &Placement,
    ) -> Result<Proposal> {
        let labelled = zone.map(|zone| &zone.spans[..]).unwrap_or_default();
        let mut named = Vec::new();
        let mut spans = Vec::new();
        for ClusterName { cluster, class } in &self.names {
            ensure!(
                !named.contains(cluster),
                "cluster {cluster} is named twice. Give it one class"
            );
            named.push(*cluster);
            spans.extend(clustering.propose(*cluster, class, labelled)?);
        }
        spans.sort_by_key(|span| span.start);
        if let Some(zone) = zone {
            spans = while_in(&zone.name, placement, spans);
        }

        let count = spans.len();
        for number in &self.reject {
            ensure!(
                (1..=count).contains(number),
                "there is no span {number} to reject among the {count} proposed"
            );
        }
        let kept = (1..)
            .zip(spans)
            .map(|(number, span)| NumberedSpan { number, span })
            .filter(|numbered| !self.reject.contains(&numbered.number));
        Ok(Proposal {
            spans: kept.collect(),
        })
    }

    /// `classes` has a name for each cluster.
    pub fn rename(&self, classes: &mut [String]) {
        for name in &self.names {
            classes[name.cluster] = name.class.clone();
        }
    }
}

/// Spans that could become labels, in time order.
pub struct Proposal {
    spans: Vec<NumberedSpan>,
}

struct NumberedSpan {
    /// From 1. It stays the same when others are rejected.
    number: usize,
    span: Span,
}

impl Proposal {
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub fn spans(&self) -> Vec<Span> {
        let numbered = self.spans.iter();
        numbered.map(|numbered| numbered.span.clone()).collect()
    }

    pub fn to_json(&self, time_zone: &TimeZone) -> Value {
        let entries = self.spans.iter().map(|NumberedSpan { number, span }| {
            json!({
                "number": number,
                "start": span.start.rfc3339(time_zone).to_string(),
                "end": span.end.rfc3339(time_zone).to_string(),
                "class": span.class,
            })
        });
        entries.collect()
    }

    pub fn print(&self, time_zone: &TimeZone) {
        if self.is_empty() {
            print_line!("Nothing to propose: all the time in those clusters has a label already.");
            return;
        }
        let mut table = Table::new([
            right("span"),
            left("from"),
            left("to"),
            right("length"),
            left("class"),
        ]);
        for NumberedSpan { number, span } in &self.spans {
            table.add_row([
                number.to_string(),
                span.start.readable(time_zone),
                span.end.readable(time_zone),
                (span.end - span.start).roughly(),
                span.class.to_string(),
            ]);
        }
        table.print();
    }
}
