//! Cérin and Sow's set-up: points come from a broker, are clustered as they come, and the centres go back.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, eyre};
use serde_json::Value;
use tacit_lab::Lab;
use tacit_link::IfDown;
use tacit_link::mqtt::{Connection, Heard, filter};
use tacit_recording::time::SECOND;

use super::Args;
use super::feed::FedNode;
use super::points::Run;
use crate::cli::broker::BrokerArgs;
use crate::cli::stop_on_signals;

const HEADING: &str = "Points from a broker";

/// Where the slides' publisher names its files, after the point at zero that ends its run.
const FINAL_TOPIC: &str = "final/final";
const FINAL_WAIT: Duration = Duration::from_secs(5);

/// Points that may wait while a node takes a new program. Beyond that the broker holds them.
const QUEUE: usize = 32_768;
const POLL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[command(next_help_heading = HEADING)]
pub struct ListenArgs {
    /// Cluster the points on this topic, written as x,y or as JSON
    #[arg(long, conflicts_with = "sources")]
    topic: Option<String>,
    /// Where the centres go, as retained JSON [default: TOPIC/centres]
    #[arg(long, value_name = "TOPIC", requires = "topic")]
    publish: Option<String>,
    /// End at a point of zeros and final/final, as Cérin and Sow's publisher does
    #[arg(long, requires = "topic")]
    end_markers: bool,
    /// End after this many points
    #[arg(long, value_name = "N", requires = "topic")]
    count: Option<u64>,
    /// Have this node of the lab do the clustering
    #[arg(long, value_name = "NODE", requires = "topic")]
    feed: Option<String>,
    #[command(flatten)]
    broker: BrokerArgs,
}

impl ListenArgs {
    pub fn is_given(&self) -> bool {
        self.topic.is_some() || self.broker.is_given()
    }
}

pub fn run(args: &Args, folder: &Path) -> Result<()> {
    let options = &args.listen;
    let topic = options
        .topic
        .as_ref()
        .ok_or_else(|| eyre!("which topic has the points? Name it with --topic"))?;
    let results = options
        .publish
        .clone()
        .unwrap_or_else(|| format!("{topic}/centres"));
    filter::check(&results).ok().filter(|()| !results.contains(['+', '#']) && !filter::covers(topic, &results)).ok_or_else(
        || eyre!("the centres cannot go to `{results}`. Give --publish a topic without wildcards, outside `{topic}`"),
    )?;
    let stop = Arc::new(AtomicBool::new(false));
    let node = options
        .feed
        .as_ref()
        .map(|name| FedNode::attach(folder, name, Arc::clone(&stop)))
        .transpose()?;
    let mut run = Run {
        config: args.method.config(None)?,
        period: args.source.period.unwrap_or(SECOND),
        names: args.source.features.clone(),
        stream: None,
        node,
        skipped: 0,
        has_news: false,
    };
    // A bad configuration should fail now, and not at the first point.
    run.new_stream(if run.names.is_empty() {
        vec![String::new()]
    } else {
        run.names.clone()
    })?;

    let lab = Lab::exists(folder).then(|| Lab::open(folder)).transpose()?;
    let topics = Vec::from_iter(
        [topic.clone()]
            .into_iter()
            .chain(options.end_markers.then(|| FINAL_TOPIC.to_owned())),
    );
    let (sender, heard) = mpsc::sync_channel(QUEUE);
    let connection = Connection::open(
        options.broker.broker(lab.as_ref())?,
        &topics,
        IfDown::Fail,
        sender,
    )?;
    let publish = |state: &Value| {
        connection
            .outbox()
            .publish(&results, state.to_string().as_bytes(), true)
    };
    stop_on_signals(&stop)?;

    let (mut deadline, mut published, mut shown) = (None, Value::Null, Instant::now());
    while !stop.load(Ordering::Relaxed)
        && options.count.is_none_or(|count| run.count() < count)
        && deadline.is_none_or(|deadline| Instant::now() < deadline)
    {
        match heard.recv_timeout(POLL).unwrap_or(Heard::Lull) {
            Heard::Up => {
                note!(
                    "Listening for points on {topic}. The centres go to {results}. Ctrl-C ends it."
                );
                (published, run.has_news) = (Value::Null, run.count() > 0);
            }
            Heard::Down(why) => note!("Points are being missed: {why}"),
            Heard::Oversized(bytes) => run.skip(&format!("it has {bytes} bytes")),
            // What the broker kept from earlier is no part of this stream.
            Heard::Message(message) if message.retain => {}
            Heard::Message(message) if options.end_markers && message.topic == FINAL_TOPIC => break,
            Heard::Message(message) if deadline.is_none() => match run.point(&message) {
                Err(why) => run.skip(&why),
                Ok((_, values))
                    if options.end_markers && values.iter().all(|&value| value == 0.0) =>
                {
                    deadline = Some(Instant::now() + FINAL_WAIT);
                }
                Ok((names, values)) => run.take(names, &values)?,
            },
            Heard::Message(_) => {}
            Heard::Lull => {
                if let Some(state) = run
                    .news()?
                    .filter(|state| state["centres"] != published["centres"])
                {
                    publish(&state);
                    if shown.elapsed() >= Duration::from_secs(1) {
                        note!("{} points: {}", state["rows"], state["centres"]);
                        shown = Instant::now();
                    }
                    published = state;
                }
            }
        }
    }
    drop(heard);
    let stream = run
        .stream
        .as_ref()
        .ok_or_else(|| eyre!("no point came on {topic}. Publish them as x,y"))?;
    if let Some(node) = &mut run.node {
        node.finish(stream)?;
    }
    let state = run.state(true)?;
    publish(&state);
    connection.close();
    run.report(state, args.json)
}
