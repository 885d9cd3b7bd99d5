//! `tacit link`

use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, bail};
use tacit_lab::links::{LinkConfig, Url};
use tacit_lab::{Lab, names};
use tacit_link::IfDown;
use tacit_link::mqtt::{Survey, SurveyedTopic};
use tacit_recording::Decoder;
use tacit_recording::time::Length;

use super::lab_folder;
use super::options::broker::BrokerArgs;
use super::options::links::LinkArgs;
use super::output::table::{Table, left, or_dash, right};
use super::output::{self, Format};
use crate::collector::{Request, Session};

/// List, add or remove the lab's links
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit link add --serial /dev/ttyUSB1
  tacit link topics --mqtt pi.local                 what other sensors publish there
  tacit link add --mqtt pi.local --topic tele/desk/SENSOR
  tacit link remove /dev/ttyUSB0")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,

    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Listen on more ports, brokers or topics
    #[command(arg_required_else_help = true)]
    Add(LinkArgs),
    /// Stop listening on a port, a broker or a topic
    Remove { name: String },
    /// List the topics on a broker that carry readings
    Topics(TopicsArgs),
}

#[derive(clap::Args)]
struct TopicsArgs {
    /// Where to listen
    #[arg(default_value = "#")]
    filter: String,

    /// How long to listen
    #[arg(long = "for", default_value = "10s", value_name = "TIME")]
    length: Length,

    /// Rules for your own devices, like those that `tacit family` prints
    #[arg(long, value_name = "FILE")]
    family: Option<PathBuf>,

    #[command(flatten)]
    broker: BrokerArgs,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    match args.action {
        None => list(folder, args.format),
        Some(Action::Add(links)) => add(&links, folder, args.format),
        Some(Action::Remove { name }) => remove(name, folder, args.format),
        Some(Action::Topics(topics)) => list_topics(&topics, folder, args.format),
    }
}

fn list(folder: &Path, format: Format) -> Result<()> {
    let links = Lab::open(folder)?.config.links;
    if format.json {
        return output::print_json(&links);
    }
    let mut table = Table::new([left("link"), left("kind"), left("topics")]);
    for link in &links {
        let topics = match link {
            LinkConfig::Mqtt(mqtt) if !mqtt.topics.is_empty() => {
                Some(names::listed(mqtt.topics.iter().map(String::as_str)))
            }
            _ => None,
        };
        table.add_row([link.name(), link.kind().to_owned(), or_dash(topics)]);
    }
    table.print();
    Ok(())
}

fn add(links: &LinkArgs, folder: &Path, format: Format) -> Result<()> {
    let configs = links.configs(&Lab::open(folder)?)?;
    let mut session = Session::open(folder)?;
    for config in configs {
        format.print_done(&session.request(Request::AddLink(config))?)?;
    }
    Ok(())
}

fn remove(name: String, folder: &Path, format: Format) -> Result<()> {
    let request = removal_request(&Lab::open(folder)?, name);
    format.print_done(&Session::open(folder)?.request(request)?)
}

/// `name` may be a port, a broker in any spelling, or one of a broker's topics.
fn removal_request(lab: &Lab, name: String) -> Request {
    for link in &lab.config.links {
        let LinkConfig::Mqtt(mqtt) = link else {
            continue;
        };
        if mqtt.topics.contains(&name) {
            let mut without_topic = mqtt.clone();
            without_topic.topics.retain(|topic| *topic != name);
            return Request::AddLink(LinkConfig::Mqtt(without_topic));
        }
        if name.parse::<Url>().is_ok_and(|url| url == mqtt.url) {
            return Request::RemoveLink(link.name());
        }
    }
    Request::RemoveLink(name)
}

fn list_topics(args: &TopicsArgs, folder: &Path, format: Format) -> Result<()> {
    let lab = lab_folder::open_if_present(folder)?;
    let broker = args.broker.log_in(lab.as_ref())?;
    let survey = Survey::start(
        broker,
        &args.filter,
        Decoder::new(args.family.as_deref())?,
        IfDown::Fail,
    )?;
    eprint_line!("Listening for {}.", args.length);
    std::thread::sleep(args.length.as_duration());

    let topics = survey.topics();
    if let Some(problem) = survey.problem() {
        bail!(problem);
    }
    if format.json {
        return output::print_json(&topics);
    }
    if topics.is_empty() {
        eprint_line!("No readings came. Tasmota speaks every five minutes, so try --for 5m.");
    } else {
        print_topics(topics);
        eprint_line!("Log one with `tacit link add --topic TOPIC`.");
    }
    Ok(())
}

fn print_topics(topics: Vec<SurveyedTopic>) {
    let mut table = Table::new([
        left("topic"),
        left("node"),
        right("messages"),
        left("latest"),
    ]);
    for heard in topics {
        let messages = match heard.messages {
            0 => "retained".to_owned(),
            count => count.to_string(),
        };
        let readings: Vec<_> = heard
            .values
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        table.add_row([heard.topic, heard.node, messages, readings.join(" ")]);
    }
    table.print();
}
