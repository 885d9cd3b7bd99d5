use std::path::{Path, PathBuf};
use std::sync::Arc;

use color_eyre::eyre::{Result, WrapErr, ensure, eyre};
use tacit_lab::Config;
use tacit_link::Transport;
use tacit_link::bridge::MqttTransport;
use tacit_recording::Recording;
use tacit_recording::time::{LabTime, Length};

use super::broker::BrokerArgs;
use super::source::SourceArgs;
use crate::sim::{self, Milestone, Playback, Room, Sampling, Testbed};

/// Run stand-in nodes: the real node code, with a recording or a simulated room for sensors
///
/// The console follows the stand-ins' clock and takes their labels as ground truth. They hold still while
/// no console listens.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit sim --port room               the simulated room; then `tacit run --serial room`
  tacit sim week1.csv --then week2.csv --label Occupancy --port desk
  tacit sim --live --nodes 20 --period 1s --mqtt mqtt://localhost")]
pub struct Args {
    /// Replay these after SOURCE, once a model has been uploaded
    #[arg(long, value_name = "FILE", num_args = 1.., requires = "sources", conflicts_with_all = ["live", "nodes"])]
    then: Vec<PathBuf>,
    /// Wait for a model after this much of the replay, as in 2d
    #[arg(long, value_name = "LENGTH", conflicts_with_all = ["live", "then"])]
    pause_after: Option<Length>,
    /// A room of your own, in the form of data/room.toml
    #[arg(long, value_name = "FILE", conflicts_with = "sources")]
    room: Option<PathBuf>,
    /// End after this long on the nodes' clock, as in 3d [default: a recording at its end, and the room never]
    #[arg(long = "for", value_name = "LENGTH")]
    length: Option<Length>,
    /// Run this many nodes, which go round the recording on their own periods
    #[arg(long, value_name = "COUNT")]
    nodes: Option<usize>,
    /// Replayed seconds in a real one, or max [default: max for a recording, 120 for the room]
    #[arg(long, value_parser = parse_speed, conflicts_with = "live")]
    speed: Option<f64>,
    /// Run on the wall clock, as real nodes do
    #[arg(long)]
    live: bool,
    /// Exit at the end, instead of staying to answer the console
    #[arg(long)]
    exit: bool,
    /// Give the pseudo-terminal this name too, which stays the same from run to run
    #[arg(long, value_name = "PATH", conflicts_with = "mqtt")]
    port: Option<PathBuf>,
    #[command(flatten)]
    broker: BrokerArgs,
    #[command(flatten)]
    source: SourceArgs,
}

/// The room starts over after this many days.
const ROOM_DAYS: u32 = 28;

pub fn parse_speed(text: &str) -> Result<f64, &'static str> {
    let number = if text == "max" {
        Ok(f64::INFINITY)
    } else {
        text.trim_end_matches('x').parse()
    };
    number
        .ok()
        .filter(|&number| number > 0.0)
        .ok_or("give a number above 0, or max")
}

pub fn run(args: Args, lab: &Path) -> Result<()> {
    let is_room = args.source.sources.is_empty();
    let (recording, resumes_at) = if is_room {
        (room(&args)?, None)
    } else {
        recordings(&args, lab)?
    };
    let time_zone = recording.time_zone.clone();
    let first = recording.covered().map_or(LabTime(0), |span| span.start);
    let (period, nodes) = (args.source.period, args.nodes);
    let sampling = if args.live {
        let now = LabTime::wall_clock();
        Sampling::Periodic {
            now,
            scene: if is_room { now } else { first },
            period,
            nodes,
        }
    } else if is_room || nodes.is_some() {
        Sampling::Periodic {
            now: first,
            scene: first,
            period,
            nodes,
        }
    } else {
        Sampling::Recorded
    };
    let mut testbed = Testbed::new(recording, sampling)?;
    let playback = Playback {
        is_live: args.live,
        speed: args
            .speed
            .or(is_room.then_some(crate::demo::SPEED))
            .filter(|speed| speed.is_finite()),
        pause_at: resumes_at.or(args.pause_after.map(|length| testbed.now() + length)),
        end_at: args.length.map(|length| testbed.now() + length),
        lingers: !args.exit,
    };
    let (mut transport, link) = connect(&args, lab)?;
    let what = if is_room {
        "the simulated room"
    } else {
        "the recording"
    };
    let start = testbed.now().readable(&time_zone);
    say!(
        "Playing {what} from {start}, as {}. Collect with `tacit run {link}`",
        tacit_lab::names::counted(testbed.node_count(), "node")
    );
    let stop = Arc::default();
    super::stop_on_signals(&stop)?;
    sim::play(
        &mut testbed,
        &mut *transport,
        playback,
        &stop,
        &mut |milestone| match milestone {
            Milestone::Started => say!("Started."),
            Milestone::Paused => {
                say!("Paused until a model is uploaded: `tacit train`, then `tacit upload`.")
            }
            Milestone::Resumed => say!("Resumed."),
            Milestone::Blinked(name) => say!("{name} blinks."),
            Milestone::Finished if args.exit => say!("Finished."),
            Milestone::Finished => say!("Finished. The nodes answer the console until Ctrl-C."),
        },
    )?;
    say!("The nodes took {} samples.", testbed.samples_taken());
    Ok(())
}

fn room(args: &Args) -> Result<Recording> {
    let room = match &args.room {
        Some(path) => Room::parse(&tacit_lab::read_text(path)?)
            .wrap_err_with(|| format!("cannot use {}", path.display()))?,
        None => Room::built_in(),
    };
    let zone = Config::default().time_zone;
    let mut recording = room.record(LabTime::wall_clock().midnight(&zone), ROOM_DAYS, zone);
    recording.select(&args.source.features)?;
    Ok(recording)
}

/// All the files as one recording, and the time at which those of `--then` begin.
fn recordings(args: &Args, lab: &Path) -> Result<(Recording, Option<LabTime>)> {
    let (opening, _) = args.source.load(lab)?;
    if args.then.is_empty() {
        return Ok((opening, None));
    }
    let both = SourceArgs {
        sources: [&args.source.sources[..], &args.then].concat(),
        ..args.source.clone()
    };
    let (mut whole, _) = both.load_with(lab, &both.options())?;
    let last = |recording: &Recording| {
        recording
            .nodes
            .iter()
            .filter_map(|node| node.times.last().copied())
            .max()
    };
    let (opening_ends, whole_ends) = (last(&opening), last(&whole));
    ensure!(
        whole_ends > opening_ends,
        "the files of --then must come later than the source. Swap them"
    );
    // A sensor's range cannot depend on readings that are still to come.
    for node in &mut whole.nodes {
        let early = opening.nodes.iter().find(|early| early.name == node.name);
        let early = early.ok_or_else(|| {
            eyre!(
                "`{}` is only in the files of --then. Both must have the same nodes",
                node.name
            )
        })?;
        node.channels.retain(|channel| {
            early
                .channels
                .iter()
                .any(|early| early.name == channel.name)
        });
        for channel in &mut node.channels {
            channel.encoding = early
                .channels
                .iter()
                .position(|early| early.name == channel.name)
                .map(|at| early.encoding(at));
        }
    }
    Ok((whole, opening_ends.map(|time| time + Length::MILLISECOND)))
}

/// The stand-ins' link, and the option that reaches it.
fn connect(args: &Args, folder: &Path) -> Result<(Box<dyn Transport>, String)> {
    if args.broker.is_given() {
        // They sign with the lab's key.
        let lab = super::open_or_make_lab(folder)?;
        let link = format!("--mqtt {}", args.broker.config(Some(&lab))?.url);
        return Ok((
            Box::new(MqttTransport::connect(
                args.broker.broker(Some(&lab))?,
                &lab,
            )?),
            link,
        ));
    }
    #[cfg(unix)]
    return sim::pty::Pty::open(args.port.as_deref()).map(|pty| {
        let link = format!("--serial {}", pty.port());
        (Box::new(pty) as _, link)
    });
    #[cfg(not(unix))]
    color_eyre::eyre::bail!("this system has no pseudo-terminals. Use --mqtt, or `tacit demo`");
}
