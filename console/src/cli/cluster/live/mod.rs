//! Cérin and Sow's set-up: points come from a broker, are clustered as they come, and the centres
//! go back.

mod clusterer;
mod fed_node;
mod listener;
mod point;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use color_eyre::eyre::{OptionExt, Result, ensure};
use serde_json::json;
use tacit_learn::cluster::{ClusterError, Quality};
use tacit_link::mqtt::filter;
use tacit_recording::time::SECOND;

use self::clusterer::{Centres, Clusterer};
use self::fed_node::FedNode;
use self::listener::{Listened, Listener, Plan};
use super::Args;
use super::wording::{coordinates, print_quality};
use crate::cli::options::broker::BrokerArgs;
use crate::cli::output::table::{Table, right};
use crate::cli::{lab_folder, output, signals};
use crate::workflow::cluster::ClusterCount;

#[derive(clap::Args)]
#[command(next_help_heading = "Points from a broker")]
pub struct LiveArgs {
    /// Cluster the points on this topic, written as x,y or as JSON
    #[arg(long, conflicts_with_all = ["sources", "from", "to"])]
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

pub fn run(args: &Args, folder: &Path) -> Result<()> {
    let plan = args.live.plan()?;
    let stop = Arc::new(AtomicBool::new(false));
    let clusterer = new_clusterer(args, folder, &stop)?;

    let lab = lab_folder::open_if_present(folder)?;
    let broker = args.live.broker.log_in(lab.as_ref())?;
    let listener = Listener::connect(broker, plan, clusterer)?;
    signals::set_on_interrupt(&stop)?;
    let listened = listener.run(&stop)?;

    let quality = listened.clusterer.quality()?;
    if args.format.json {
        print_json(&listened, &quality)?;
    } else {
        print_text(&listened, &quality);
    }

    let k = listened.clusterer.options().k;
    let distinct = quality.batch_centres.len();
    ensure!(distinct >= k, ClusterError::FewPoints { k, distinct });
    Ok(())
}

impl LiveArgs {
    pub fn is_given(&self) -> bool {
        self.topic.is_some() || self.broker.is_given()
    }

    fn plan(&self) -> Result<Plan> {
        let points = self.topic.clone();
        let points = points.ok_or_eyre("which topic has the points? Name it with --topic")?;
        let centres = match &self.publish {
            Some(topic) => topic.clone(),
            None => format!("{points}/centres"),
        };
        let is_one_topic = filter::check(&centres).is_ok() && !rumqttc::has_wildcards(&centres);
        ensure!(
            is_one_topic && !filter::covers(&points, &centres),
            "the centres cannot go to `{centres}`. \
             Give --publish a topic without wildcards, outside `{points}`"
        );
        Ok(Plan {
            points_topic: points,
            centres_topic: centres,
            has_end_markers: self.end_markers,
            most_points: self.count,
        })
    }
}

fn new_clusterer(args: &Args, folder: &Path, stop: &Arc<AtomicBool>) -> Result<Clusterer> {
    let fed_node = match &args.live.feed {
        Some(name) => Some(FedNode::attach(folder, name, Arc::clone(stop))?),
        None => None,
    };
    let options = args.method.options()?;
    ensure!(
        args.method.cluster_count() == ClusterCount::AsConfigured,
        "no k can be suggested before the points come. Give a number"
    );
    let period = args.source.file_options.period.unwrap_or(SECOND);
    Clusterer::new(options, period, args.source.features.clone(), fed_node)
}

fn print_json(listened: &Listened, quality: &Quality) -> Result<()> {
    let options = listened.clusterer.options();
    let mut result = listened.centres.to_json();
    result["method"] = json!(options.method);
    result["k"] = json!(options.k);
    result["bytes"] = json!(listened.clusterer.bytes());
    result["skipped"] = json!(listened.skipped_messages);
    result["quality"] = json!(quality);
    output::print_json(&result)
}

fn print_text(listened: &Listened, quality: &Quality) {
    print_line!(
        "{} points and {} skipped messages, in {} bytes\n",
        listened.centres.points_taken,
        listened.skipped_messages,
        listened.clusterer.bytes()
    );
    print_centres(&listened.centres, &listened.clusterer.scales());
    print_line!();
    print_quality(quality);
}

fn print_centres(centres: &Centres, scales: &[f64]) {
    let mut columns = vec![right("cluster")];
    columns.extend(centres.channels.iter().map(|name| right(name)));

    let mut table = Table::new(columns);
    for (cluster, centre) in centres.by_cluster.iter().enumerate() {
        let mut row = vec![cluster.to_string()];
        row.extend(coordinates(centre, scales));
        table.add_row(row);
    }
    table.print();
}
