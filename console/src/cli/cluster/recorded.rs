//! Clustering a SOURCE, and then drawing it, labelling from it or storing it.

use std::borrow::Cow;
use std::path::Path;

use color_eyre::eyre::{OptionExt, Result, bail, ensure};
use serde_json::json;
use tacit_lab::Lab;
use tacit_protocol::BoardSpec;
use tacit_recording::{Dataset, Recording, ZoneLog};
use tacit_study::report::clusters_svg;

use super::Args;
use super::naming::Proposal;
use super::report::{Report, only_node};
use crate::cli::options::files::has_extension;
use crate::cli::options::source::print_assumed_period;
use crate::cli::output;
use crate::collector::{Done, ModelChoice, Request, Session};
use crate::workflow::cluster::{self, Clustered};

pub fn run(args: &Args, folder: &Path) -> Result<()> {
    let lab = args.source.open_lab(folder)?;
    ensure!(
        lab.is_some() || !args.store,
        "--store needs a lab. Bring the files into one with `tacit import`"
    );
    let recording = load_recording(args, folder)?;
    let clustered = find_clusters(args, &recording)?;

    let boards = boards_to_check(args, lab.as_ref(), &clustered.dataset);
    if args.board.is_some() || args.store {
        // This fails if the board cannot hold it.
        clustered.clustering.timing(boards[0])?;
    }
    let labels = shared_labels(&recording);
    let zone = labels.as_deref();
    let placement = recording.nodes[0].placement();
    let proposal = args
        .naming
        .propose(&clustered.clustering, zone, &placement)?;

    if let Some(path) = &args.svg {
        draw(&clustered, &args.plot, path)?;
    }
    let accepted = if args.naming.accept {
        Some(accept(args, &proposal, lab.as_ref(), zone)?)
    } else {
        None
    };
    let stored = match &lab {
        Some(lab) if args.store => Some(store(args, &clustered, lab, boards[0])?),
        _ => None,
    };

    let report = Report {
        clustered: &clustered,
        boards: &boards,
        zone,
    };
    if args.format.json {
        let mut result = report.to_json();
        result["proposed"] = proposal.to_json(&recording.time_zone);
        result["model"] = json!(stored.as_ref().map(|choice| &choice.model));
        output::print_json(&result)?;
    } else {
        report.print();
        if args.naming.is_given() {
            print_line!();
            proposal.print(&recording.time_zone);
        }
        if lab.is_some() && !proposal.is_empty() && !args.naming.accept {
            print_how_to_accept(&clustered.dataset);
        }
    }

    report.print_warnings();
    if let Some(done) = accepted {
        eprint_line!("{done}");
    }
    if let Some(ModelChoice { node, model }) = stored {
        eprint_line!("Stored as {model}. `tacit upload` sends it to {node}.");
    }
    Ok(())
}

/// The nodes that have something to cluster between `--from` and `--to`.
fn load_recording(args: &Args, folder: &Path) -> Result<Recording> {
    let (mut recording, findings) = args.source.load_even_untimed(folder)?;
    print_assumed_period(findings.assumed_period);
    if args.span.is_given() {
        args.span.trim(&mut recording)?;
    }
    let nodes = &mut recording.nodes;
    nodes.retain(|node| !node.times.is_empty() && !node.channels.is_empty());
    Ok(recording)
}

fn find_clusters(args: &Args, recording: &Recording) -> Result<Clustered> {
    let options = args.method.options()?;
    let count = args.method.cluster_count();
    let clustered = cluster::run(recording, &args.source.features, options, count)?;
    for note in &clustered.notes {
        eprint_line!("{note}");
    }
    Ok(clustered)
}

/// The board that was named, or that of the lab's node, or else every chip. Never none.
fn boards_to_check(args: &Args, lab: Option<&Lab>, dataset: &Dataset) -> Vec<BoardSpec> {
    if let Some(board) = args.board {
        return vec![board];
    }
    if let Some(lab) = lab
        && let Some(name) = only_node(dataset)
        && let Ok(node) = lab.roster.node(name)
    {
        return vec![node.clustering_board()];
    }
    BoardSpec::CHIPS.to_vec()
}

/// The labels of the recording's nodes, if they all stood in the same zones.
fn shared_labels(recording: &Recording) -> Option<Cow<'_, ZoneLog>> {
    let first = recording.nodes.first()?;
    let is_shared = recording
        .nodes
        .iter()
        .all(|node| node.placement() == first.placement());
    recording.labels_of(first).filter(|_| is_shared)
}

/// Draws two channels against each other, or a single one against time.
fn draw(clustered: &Clustered, channels: &[String], path: &Path) -> Result<()> {
    ensure!(
        has_extension(path, "svg"),
        "{} is no name for a picture. End it in .svg",
        path.display()
    );
    let dataset = &clustered.dataset;
    let (x_column, y_column) = match dataset.positions_of(channels)?[..] {
        [only] => (only, only),
        [x, y] => (x, y),
        [x, y, ..] if channels.is_empty() => (x, y),
        ref more => bail!("--plot names {} channels. Choose one or two", more.len()),
    };
    let svg = clusters_svg(&clustered.clustering, dataset, x_column, y_column);
    output::write_file(path, |out| out.write_all(svg.as_bytes()))
}

fn accept(
    args: &Args,
    proposal: &Proposal,
    lab: Option<&Lab>,
    zone: Option<&ZoneLog>,
) -> Result<Done> {
    let lab =
        lab.ok_or_eyre("--accept needs a lab. Bring the files into one with `tacit import`")?;
    let zone = zone.ok_or_eyre(
        "labels belong to one zone. Choose a node with --node, \
         and place it with `tacit node set NODE --zone ZONE`",
    )?;
    let mut session = Session::open(lab.folder())?;
    let is_collecting = matches!(session, Session::Attached(_));
    ensure!(
        args.span.to.is_some() || !is_collecting,
        "samples are still coming, so the clusters may not be those that you looked at. \
         Run it without --accept, which gives the --to that holds them still"
    );
    session.request(Request::AcceptSpans {
        zone: zone.name.clone(),
        spans: proposal.spans(),
        by: crate::giver::user(),
    })
}

fn print_how_to_accept(dataset: &Dataset) {
    if let Some(last) = dataset.times.last() {
        let end = last.just_after().rfc3339(&dataset.time_zone);
        print_line!(
            "\nTo record them, add --accept --to {end}, and --reject N,N for any that are wrong."
        );
    }
}

fn store(args: &Args, clustered: &Clustered, lab: &Lab, board: BoardSpec) -> Result<ModelChoice> {
    let choice = clustered.store(lab, board, |classes| args.naming.rename(classes))?;
    Session::open(lab.folder())?.request(Request::SetTrained(vec![choice.clone()]))?;
    Ok(choice)
}
