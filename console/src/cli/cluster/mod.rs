//! `tacit cluster`, on a SOURCE ([`recorded`]) or on points from a broker ([`live`]).

mod board;
mod live;
mod method;
mod naming;
mod recorded;
mod report;
mod wording;

use std::path::{Path, PathBuf};

use color_eyre::eyre::Result;
use tacit_protocol::BoardSpec;

use self::live::LiveArgs;
use self::method::MethodArgs;
use self::naming::NamingArgs;
use super::options::source::SourceArgs;
use super::output::Format;
use crate::workflow::span::SpanArgs;

/// Find the states that a room moves between, without labels, as a node would
///
/// The samples go once, in order, through the code that a node runs. With --topic, points from a
/// broker are clustered as they come.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit cluster office.csv --features CO2,Temperature --svg clusters.svg
  tacit cluster office.csv -k 3 --method window --board esp32
  tacit cluster --node window --features light,temperature --store    then `tacit upload`
  tacit cluster --node window --name 2=occupied                       propose labels
  tacit cluster --mqtt mqtt://localhost --topic date/celsius --end-markers")]
pub struct Args {
    #[command(flatten)]
    method: MethodArgs,

    #[command(flatten)]
    span: SpanArgs,

    /// Draw the clusters and their time line
    #[arg(long, value_name = "FILE", conflicts_with = "topic")]
    svg: Option<PathBuf>,

    /// The channels to draw against each other. One alone is drawn against time [default: the first
    /// two]
    #[arg(long, value_name = "X,Y", value_delimiter = ',', requires = "svg")]
    plot: Vec<String>,

    #[arg(long, help = board::help(), value_parser = board::parse)]
    #[arg(conflicts_with_all = ["topic", "store"])]
    board: Option<BoardSpec>,

    /// In a lab, keep it as the node's model, which `tacit upload` then sends
    #[arg(long, conflicts_with = "topic")]
    store: bool,

    #[command(flatten)]
    format: Format,

    #[command(flatten)]
    naming: NamingArgs,

    #[command(flatten)]
    live: LiveArgs,

    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    if let Some(path) = &args.svg {
        tacit_lab::check_destination(path, args.source.protected_lab(folder))?;
    }
    if args.live.is_given() {
        live::run(&args, folder)
    } else {
        recorded::run(&args, folder)
    }
}
