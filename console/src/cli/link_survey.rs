//! `tacit link topics` and `tacit link preview`

use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, bail};
use itertools::Itertools;
use serde_json::{Value, json};
use tacit_link::survey::{Findings, Survey, SurveyedChannel, SurveyedNode};
use tacit_recording::time::Length;

use super::lab_folder;
use super::options::broker::{self, BrokerArgs};
use super::output::table::{Table, left, right};
use super::output::{self, Format};
use crate::workflow::survey;

#[derive(clap::Args)]
pub struct TopicsArgs {
    /// Where to listen
    #[arg(default_value = "#")]
    filter: String,

    #[command(flatten)]
    listening: Listening,

    #[command(flatten)]
    broker: BrokerArgs,
}

#[derive(clap::Args)]
pub struct PreviewArgs {
    /// A port with any sketch that prints numbers
    #[arg(long, value_name = "PORT")]
    text: String,

    /// The port's speed [default: as the lab has it, or 115200]
    #[arg(long)]
    baud: Option<u32>,

    #[command(flatten)]
    listening: Listening,
}

#[derive(clap::Args)]
struct Listening {
    /// How long to listen
    #[arg(long = "for", default_value = "10s", value_name = "TIME")]
    length: Length,

    /// Rules for your own devices, like those that `tacit family` prints
    #[arg(long, value_name = "FILE")]
    family: Option<PathBuf>,
}

impl Listening {
    fn family_or(&self, known: Option<PathBuf>) -> Result<Option<PathBuf>> {
        let given = self.family.as_ref().map(std::path::absolute);
        Ok(given.transpose()?.or(known))
    }

    fn wait_for(&self, survey: &Survey) -> Result<Findings> {
        eprint_line!("Listening for {}.", self.length);
        std::thread::sleep(self.length.as_duration());
        let mut findings = survey.findings();
        if let Some(problem) = findings.problem {
            bail!(problem);
        }
        findings.nodes.retain(SurveyedNode::is_heard);
        Ok(findings)
    }
}

pub fn list_topics(args: &TopicsArgs, folder: &Path, format: Format) -> Result<()> {
    let lab = lab_folder::open_if_present(folder)?;
    let mut config = args.broker.config(lab.as_ref())?;
    config.family = args.listening.family_or(config.family)?;
    let broker = broker::log_in(&config, lab.as_ref())?;
    let survey = Survey::of_broker(broker, &config, &args.filter, lab.as_ref())?;
    let findings = args.listening.wait_for(&survey)?;

    if format.json {
        return output::print_json(&topics_as_json(&findings));
    }
    print(
        &findings,
        "Log one with `tacit link add --topic TOPIC`, and --node NAME if it shares that.",
        "No readings came. Tasmota speaks every five minutes, so try --for 5m.",
    );
    Ok(())
}

pub fn preview(args: &PreviewArgs, folder: &Path, format: Format) -> Result<()> {
    let lab = lab_folder::open_if_present(folder)?;
    let mut config = survey::sketch_port(lab.as_ref(), &args.text, args.baud)?;
    config.family = args.listening.family_or(config.family)?;
    let survey = survey::of_port(lab.as_ref(), &config)?;
    let findings = args.listening.wait_for(&survey)?;

    if format.json {
        return output::print_json(&json!({
            "nodes": Vec::from_iter(findings.nodes.iter().map(node_as_json)),
            "unread": findings.unread,
            "unread_count": findings.unread_count,
            "hint": findings.hint(),
        }));
    }
    print(
        &findings,
        "Log it with `tacit link add --text PORT`, and --node NAME for only some.",
        "No readings came. For a slow sketch, try --for 1m.",
    );
    Ok(())
}

fn print(findings: &Findings, next_step: &str, if_silent: &str) {
    if !findings.nodes.is_empty() {
        print_table(findings);
    }
    if findings.unread_count > 0 {
        eprint_line!("{}. The last:", findings.unread_heading());
    }
    for raw in &findings.unread {
        eprint_line!("  {raw}");
    }
    match findings.hint() {
        Some(hint) => eprint_line!("{hint}"),
        None if findings.nodes.is_empty() => eprint_line!("{if_silent}"),
        None => eprint_line!("{next_step}"),
    }
}

fn print_table(findings: &Findings) {
    let has_topics = findings.nodes.iter().any(|node| !node.topics.is_empty());
    let mut columns = vec![left("node")];
    columns.extend(has_topics.then(|| left("topic")));
    columns.extend([
        right("messages"),
        left("speaks"),
        left("time"),
        left("latest"),
    ]);

    let mut table = Table::new(columns);
    for node in &findings.nodes {
        let mut filters = node.topics.iter().map(|heard| &heard.filter).unique();
        let mut cells = vec![node.name.clone()];
        cells.extend(has_topics.then(|| filters.join(" ")));
        let time = node.time_in_words().to_owned();
        cells.extend([node.messages.to_string(), node.pace(), time, latest(node)]);
        table.add_row(cells);
    }
    table.print();
}

/// The node's latest readings, as in `temp=21.5 (link details: rssi=-60)`.
fn latest(node: &SurveyedNode) -> String {
    let listed = |are_details: bool| {
        let channels = node.channels.iter();
        let channels = channels.filter(|channel| channel.is_link_detail == are_details);
        let reading = |channel: &SurveyedChannel| format!("{}={}", channel.name, channel.latest());
        channels.map(reading).join(" ")
    };
    match listed(true).as_str() {
        "" => listed(false),
        details => format!("{} (link details: {details})", listed(false)),
    }
}

fn node_as_json(node: &SurveyedNode) -> Value {
    let channels = node.channels.iter().map(|channel| {
        json!({
            "name": channel.name,
            "value": channel.value,
            "unit": channel.unit,
            "is_link_detail": channel.is_link_detail,
        })
    });
    json!({
        "node": node.name,
        "source": node.source,
        "messages": node.messages,
        "period_s": node.period().map(Length::as_seconds),
        "has_own_times": node.has_own_times,
        "channels": Vec::from_iter(channels),
        "last_messages": node.last_messages,
    })
}

/// An entry for each topic of each node, whose `messages` and `values` are that topic's.
fn topics_as_json(findings: &Findings) -> Vec<Value> {
    let mut entries = Vec::new();
    for node in &findings.nodes {
        for heard in &node.topics {
            let channels = node.channels.iter();
            let on_topic = channels.filter(|channel| channel.topic.as_ref() == Some(&heard.topic));
            let mut entry = node_as_json(node);
            entry["topic"] = json!(heard.topic);
            entry["filter"] = json!(heard.filter);
            entry["messages"] = json!(heard.messages);
            entry["values"] = on_topic.map(|own| json!([own.name, own.value])).collect();
            entries.push(entry);
        }
    }
    entries.sort_by_key(|entry| entry["topic"].as_str().map(str::to_owned));
    entries
}
