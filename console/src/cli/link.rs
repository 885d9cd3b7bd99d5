//! `tacit link`

use std::path::Path;

use color_eyre::eyre::Result;
use tacit_lab::links::{Choice, EVERY_NODE, LinkConfig, Url};
use tacit_lab::{Lab, names};

use super::link_survey::{self, PreviewArgs, TopicsArgs};
use super::options::links::LinkArgs;
use super::output::table::{Table, left, or_dash};
use super::output::{self, Format};
use crate::collector::{Request, Session, open_up_to_date};

/// List, add or remove the lab's links
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit link add --serial /dev/ttyUSB1
  tacit link topics --mqtt pi.local                 what other sensors publish there
  tacit link add --mqtt pi.local --topic tele/desk/SENSOR
  tacit link preview --text /dev/ttyUSB0            how a sketch's lines would be read
  tacit link add --text /dev/ttyUSB0 --node shed --skip-channel battery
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
    /// List the nodes that speak on a broker, and their topics. Nothing is logged
    Topics(TopicsArgs),
    /// Show how a sketch's lines would be read. Nothing is logged
    Preview(PreviewArgs),
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    match args.action {
        None => list(folder, args.format),
        Some(Action::Add(links)) => add(&links, folder, args.format),
        Some(Action::Remove { name }) => remove(name, folder, args.format),
        Some(Action::Topics(topics)) => link_survey::list_topics(&topics, folder, args.format),
        Some(Action::Preview(port)) => link_survey::preview(&port, folder, args.format),
    }
}

fn list(folder: &Path, format: Format) -> Result<()> {
    let lab = open_up_to_date(folder)?;
    let links = &lab.config.links;
    if format.json {
        return output::print_json(links);
    }
    let mut table = Table::new([left("link"), left("kind"), left("topics")]);
    for link in links {
        let topics = match link {
            LinkConfig::Mqtt(mqtt) if !mqtt.topics.is_empty() => {
                Some(names::listed(mqtt.topics.iter().map(String::as_str)))
            }
            _ => None,
        };
        table.add_row([link.name(), link.kind().to_owned(), or_dash(topics)]);
    }
    table.print();
    for link in links {
        if let Some(choice) = link.choice().filter(|choice| !choice.is_everything()) {
            print_line!("\nChosen on {}:", link.name());
            print_choice(choice, &lab);
        }
    }
    Ok(())
}

fn print_choice(choice: &Choice, lab: &Lab) {
    let name_of = |node: &String| {
        let mut known = lab.roster.all_nodes();
        let known = known.find(|own| own.source.as_ref() == Some(node));
        known.map_or(node, |own| &own.name).clone()
    };
    let listed = |names: &[String]| names::listed(names.iter().map(String::as_str));
    let nodes = |nodes: &[String]| listed(&Vec::from_iter(nodes.iter().map(name_of)));

    for (place, taken) in &choice.only {
        print_line!("  from {place}, only {}", nodes(taken));
    }
    if !choice.skip_nodes.is_empty() {
        print_line!("  not {}", nodes(&choice.skip_nodes));
    }
    for (node, channels) in &choice.skip_channels {
        let node = match node.as_str() {
            EVERY_NODE => "any node".to_owned(),
            _ => name_of(node),
        };
        print_line!("  not {} of {node}", listed(channels));
    }
}

fn add(links: &LinkArgs, folder: &Path, format: Format) -> Result<()> {
    let configs = links.configs(&Lab::open(folder)?)?;
    let mut session = Session::open(folder)?;
    for config in configs {
        let publishes = matches!(&config, LinkConfig::Mqtt(mqtt) if mqtt.publish_zones);
        format.print_done(&session.request(Request::AddLink(config))?)?;
        if publishes {
            eprint_line!("Each zone's state is published there.");
        }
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
            without_topic.choice.only.remove(&name);
            return Request::AddLink(LinkConfig::Mqtt(without_topic));
        }
        if name.parse::<Url>().is_ok_and(|url| url == mqtt.url) {
            return Request::RemoveLink(link.name());
        }
    }
    Request::RemoveLink(name)
}
