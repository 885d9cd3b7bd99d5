//! Naming clusters, so that their stays become labels.

use color_eyre::eyre::{Result, ensure, eyre};
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use tacit_lab::{Lab, names};
use tacit_learn::cluster::Clustering;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Dataset, Recording, Span, ZoneLog};

use crate::cli::output;
use crate::collector::{Request, Session};

const HEADING: &str = "Labels from clusters";

#[derive(clap::Args)]
pub struct NamingArgs {
    /// Propose the unlabelled stays in these clusters as labels
    #[arg(long, value_name = "2=occupied", value_delimiter = ',', value_parser = parse_name, conflicts_with = "topic", help_heading = HEADING)]
    name: Vec<(usize, String)>,
    /// Record the proposed spans in the lab. They are trained on, and never tested on
    #[arg(long, requires = "name", help_heading = HEADING)]
    accept: bool,
    /// Leave out the proposed spans with these numbers
    #[arg(long, value_name = "N,N", value_delimiter = ',', requires = "name", help_heading = HEADING)]
    reject: Vec<usize>,
}

/// Spans in time order, each with its number from 1.
pub type Proposal = Vec<(usize, Span)>;

fn parse_name(text: &str) -> Result<(usize, String), String> {
    let parts = text
        .split_once('=')
        .and_then(|(number, class)| Some((number.trim().parse().ok()?, class)));
    let (cluster, class) = parts.ok_or("give a cluster's number and a class, as in 2=occupied")?;
    names::check("class", class.trim()).map_err(|error| error.to_string())?;
    Ok((cluster, class.trim().to_owned()))
}

/// The zone that all the recording's nodes stand in.
pub fn zone(recording: &Recording) -> Option<&ZoneLog> {
    let mut zones = recording.nodes.iter().map(|node| recording.zone_of(node));
    let first = zones.next()??;
    zones
        .all(|zone| zone.is_some_and(|zone| zone.name == first.name))
        .then_some(first)
}

pub fn json(proposal: &Proposal, zone: &TimeZone) -> Value {
    let stamp = |time: LabTime| time.rfc3339(zone).to_string();
    let entry = |(number, span): &(usize, Span)| json!({ "number": number, "start": stamp(span.start), "end": stamp(span.end), "class": span.class });
    proposal.iter().map(entry).collect()
}

impl NamingArgs {
    pub fn propose(&self, clustering: &Clustering, zone: Option<&ZoneLog>) -> Result<Proposal> {
        let mut spans = Vec::new();
        for (at, (cluster, class)) in self.name.iter().enumerate() {
            let is_new = self.name[..at]
                .iter()
                .all(|(earlier, _)| earlier != cluster);
            ensure!(
                is_new,
                "cluster {cluster} is named twice. Give it one class"
            );
            spans.extend(clustering.propose(
                *cluster,
                class,
                zone.map_or(&[], |zone| &zone.spans),
            )?);
        }
        spans.sort_by_key(|span| span.start);
        if let Some(number) = self
            .reject
            .iter()
            .find(|number| !(1..=spans.len()).contains(number))
        {
            return Err(eyre!(
                "there is no span {number} to reject among the {} proposed",
                spans.len()
            ));
        }
        Ok((1..)
            .zip(spans)
            .filter(|(number, _)| !self.reject.contains(number))
            .collect())
    }

    /// Records the proposal if that was asked for, and says what was done.
    pub fn accept(
        &self,
        proposal: &Proposal,
        lab: Option<&Lab>,
        zone: Option<&ZoneLog>,
        has_end: bool,
    ) -> Result<Option<String>> {
        if !self.accept {
            return Ok(None);
        }
        let lab = lab.ok_or_else(|| {
            eyre!("--accept needs a lab. Bring the files into one with `tacit import`")
        })?;
        let zone = zone.ok_or_else(|| {
            eyre!("labels belong to one zone. Choose a node with --node, and place it with `tacit node set NODE --zone ZONE`")
        })?;
        let mut session = Session::open(lab.folder())?;
        ensure!(
            has_end || matches!(session, Session::Alone(_)),
            "samples are still coming, so the clusters may not be those that you looked at. \
             Run it without --accept, which gives the --to that holds them still"
        );
        let spans = proposal.iter().map(|(_, span)| span.clone()).collect();
        Ok(Some(
            session
                .request(Request::AcceptSpans {
                    zone: zone.name.clone(),
                    spans,
                })?
                .to_string(),
        ))
    }

    pub fn rename(&self, classes: &mut [String]) {
        self.name
            .iter()
            .for_each(|(cluster, class)| classes[*cluster].clone_from(class));
    }

    pub fn print(&self, proposal: &Proposal, dataset: &Dataset, is_lab: bool) {
        if self.name.is_empty() {
            return;
        }
        say!("");
        if proposal.is_empty() {
            return say!("Nothing to propose: all the time in those clusters has a label already.");
        }
        let readable = |time: LabTime| time.readable(&dataset.time_zone);
        let row = |(number, span): &(usize, Span)| {
            let length = (span.end - span.start).roughly();
            vec![
                number.to_string(),
                readable(span.start),
                readable(span.end),
                length,
                span.class.to_string(),
            ]
        };
        output::table(
            &[">span", "from", "to", ">length", "class"],
            proposal.iter().map(row),
        );
        if let Some(last) = dataset.times.last().filter(|_| is_lab && !self.accept) {
            let end = (last + Length::MILLISECOND).rfc3339(&dataset.time_zone);
            say!(
                "\nTo record them, add --accept --to {end}, and --reject N,N for any that are wrong."
            );
        }
    }
}
