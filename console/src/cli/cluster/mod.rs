mod feed;
mod listen;
mod method;
mod naming;
mod points;
mod report;

use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, WrapErr, ensure, eyre};
use serde_json::json;
use tacit_lab::Lab;
use tacit_learn::cluster::{Clustering, Config, suggest_k};
use tacit_protocol::BoardSpec;
use tacit_recording::time::SECOND;
use tacit_recording::{Dataset, Problem, ReadError, Recording};

use self::listen::ListenArgs;
use self::method::MethodArgs;
use self::naming::NamingArgs;
use self::report::Report;
use super::source::SourceArgs;
use super::{output, trial};
use crate::collector::{Request, Session};

/// Find the states that a room moves between, without labels, as a node would
///
/// The samples go once, in order, through the code that a node runs. With --topic, points from a broker are
/// clustered as they come.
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
    /// Use only the time from this on, as 2026-03-14 or "2026-03-14 14:30"
    #[arg(long, value_name = "TIME", conflicts_with = "topic")]
    from: Option<String>,
    /// Use only the time before this
    #[arg(long, value_name = "TIME", conflicts_with = "topic")]
    to: Option<String>,
    /// Draw the clusters and their time line
    #[arg(long, value_name = "FILE", conflicts_with = "topic")]
    svg: Option<PathBuf>,
    /// The channels to draw against each other. One alone is drawn against time [default: the first two]
    #[arg(long, value_name = "X,Y", value_delimiter = ',', requires = "svg")]
    plot: Vec<String>,
    /// Fail unless this board can hold it
    #[arg(long, conflicts_with_all = ["topic", "store"])]
    board: Option<Board>,
    /// In a lab, keep it as the node's model, which `tacit upload` then sends
    #[arg(long, conflicts_with = "topic")]
    store: bool,
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    naming: NamingArgs,
    #[command(flatten)]
    listen: ListenArgs,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Board {
    #[value(alias = "atmega328p", alias = "avr")]
    Atmega,
    #[value(alias = "esp32-c3")]
    Esp32,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    if args.listen.is_given() {
        return listen::run(&args, folder);
    }
    let lab = args.source.lab(folder).map(Lab::open).transpose()?;
    ensure!(
        lab.is_some() || !args.store,
        "--store needs a lab. Bring the files into one with `tacit import`"
    );
    let (recording, dataset) = load(&args, folder)?;
    let suggestion = suggest_k(&dataset, args.method.scaling)?;
    let clustering = Clustering::of(&dataset, &args.method.config(Some(suggestion.k))?)?;

    let node = lab
        .as_ref()
        .zip(only_node(&dataset))
        .and_then(|(lab, name)| lab.roster.node(name).ok());
    let targets = match (args.board, node) {
        (Some(Board::Atmega), _) => vec![BoardSpec::ATMEGA328P],
        (Some(Board::Esp32), _) => vec![BoardSpec::ESP32_C3],
        (None, Some(node)) => vec![node.clustering_board()],
        (None, None) => vec![BoardSpec::ATMEGA328P, BoardSpec::ESP32_C3],
    };
    if args.board.is_some() || args.store {
        clustering.timing(targets[0])?;
    }
    let plotted = plotted(&dataset, &args.plot)?;
    let zone = naming::zone(&recording);
    let proposal = args.naming.propose(&clustering, zone)?;
    let quality = clustering.quality(&dataset);

    if let Some(path) = &args.svg {
        ensure!(
            path.extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("svg")),
            "{} is no name for a picture. End it in .svg",
            path.display()
        );
        let svg = tacit_study::report::clusters_svg(&clustering, &dataset, plotted.0, plotted.1);
        std::fs::write(path, svg).wrap_err_with(|| format!("cannot write {}", path.display()))?;
    }
    let mut done =
        Vec::from_iter(
            args.naming
                .accept(&proposal, lab.as_ref(), zone, args.to.is_some())?,
        );
    let mut stored = None;
    if let Some(lab) = lab.as_ref().filter(|_| args.store) {
        let mut model = clustering.saved_model(targets[0])?;
        args.naming.rename(&mut model.classes);
        let Config { k, method, .. } = clustering.config;
        let about = json!({ "k": k, "method": method, "rows": dataset.times.len(), "ratio": quality.ratio });
        let (name, id) = (&dataset.columns[0].node, lab.store_model(&model, about)?);
        Session::open(lab.folder())?.request(Request::SetTrained(vec![
            crate::collector::ModelChoice {
                node: name.clone(),
                model: id.clone(),
            },
        ]))?;
        done.push(format!(
            "Stored as {id}. `tacit upload` sends it to {name}."
        ));
        stored = Some(id);
    }

    let (dataset, clustering, simulated) = (&dataset, &clustering, recording.simulated);
    let report = Report {
        dataset,
        clustering,
        quality,
        suggestion,
        targets,
        zone,
        simulated,
    };
    if args.json {
        let mut json = report.json();
        json["proposed"] = naming::json(&proposal, &dataset.time_zone);
        json["model"] = stored.into();
        output::json(&json)?;
    } else {
        report.print();
        args.naming.print(&proposal, dataset, lab.is_some());
    }
    report.warn();
    done.iter().for_each(|sentence| note!("{sentence}"));
    Ok(())
}

fn load(args: &Args, folder: &Path) -> Result<(Recording, Dataset)> {
    let (mut recording, _) = match args.source.load(folder) {
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|read: &ReadError| matches!(read.problem, Problem::NoTime)) =>
        {
            let loaded = SourceArgs {
                period: Some(SECOND),
                ..args.source.clone()
            }
            .load(folder)?;
            note!(
                "The rows have no times, so they are taken to be 1s apart. --period changes that."
            );
            loaded
        }
        loaded => loaded?,
    };
    if args.from.is_some() || args.to.is_some() {
        trial::trim(&mut recording, args.from.as_deref(), args.to.as_deref())?;
    }
    recording
        .nodes
        .retain(|node| !node.times.is_empty() && !node.channels.is_empty());
    ensure!(
        !recording.nodes.is_empty(),
        tacit_learn::cluster::Error::NoSamples
    );
    let (mut dataset, alignment) =
        Dataset::unlabelled(&recording, &Vec::from_iter(&recording.nodes))?;
    alignment.notes().iter().for_each(|note| note!("{note}"));
    dataset.select(&args.source.features)?;
    Ok((recording, dataset))
}

fn only_node(dataset: &Dataset) -> Option<&str> {
    let first = &dataset.columns.first()?.node;
    dataset
        .columns
        .iter()
        .all(|column| column.node == *first)
        .then_some(first)
}

/// The positions of the columns to draw.
fn plotted(dataset: &Dataset, names: &[String]) -> Result<(usize, usize)> {
    let mut chosen = dataset.clone();
    chosen.select(names)?;
    let position = |wanted: &tacit_recording::Column| {
        dataset
            .columns
            .iter()
            .position(|column| (&column.node, &column.name) == (&wanted.node, &wanted.name))
    };
    match chosen
        .columns
        .iter()
        .filter_map(position)
        .collect::<Vec<_>>()[..]
    {
        [only] => Ok((only, only)),
        [x, y] => Ok((x, y)),
        [x, y, ..] if names.is_empty() => Ok((x, y)),
        ref more => Err(eyre!(
            "--plot names {} channels. Choose one or two",
            more.len()
        )),
    }
}
