//! `tacit sim`

mod scene;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use color_eyre::eyre::Result;
use itertools::Itertools;
use tacit_lab::names::counted;
use tacit_link::Transport;
use tacit_link::bridge::MqttTransport;
use tacit_protocol::MAX_CLASSES;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Recording, ZoneLog};

use self::scene::Scene;
use super::options::broker::BrokerArgs;
use super::options::source::SourceArgs;
use super::options::values::{parse_share, parse_speed};
use super::{lab_folder, signals};
use crate::sim::{self, Milestone, Outage, Playback, Sampling, Testbed};

/// Run stand-in nodes: the real node code, with a recording or a simulated room for sensors
///
/// The console follows the stand-ins' clock and takes their labels as ground truth. They hold
/// still while no console listens.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit sim --port room               the simulated room; then `tacit run --serial room`
  tacit sim week1.csv --then week2.csv --label Occupancy --port desk
  tacit sim --port room --loss 10% --kill door=3d
  tacit sim --live --nodes 20 --period 1s --mqtt mqtt://localhost")]
pub struct Args {
    /// Replay these after SOURCE, once a model has been uploaded
    #[arg(long, value_name = "FILE", num_args = 1..)]
    #[arg(requires = "sources", conflicts_with_all = ["live", "nodes"])]
    then: Vec<PathBuf>,

    /// Wait for a model after this much of the replay, as in 2d
    #[arg(long, value_name = "LENGTH", conflicts_with_all = ["live", "then"])]
    pause_after: Option<Length>,

    /// A room of your own, in the form of data/room.toml
    #[arg(long, value_name = "FILE", conflicts_with = "sources")]
    room: Option<PathBuf>,

    /// End after this long on the nodes' clock, as in 3d [default: a recording at its end, and the
    /// room never]
    #[arg(long = "for", value_name = "LENGTH")]
    length: Option<Length>,

    /// Run this many nodes, which go round the recording on their own periods
    #[arg(long, value_name = "COUNT")]
    nodes: Option<usize>,

    /// Replayed seconds in a real one, or max [default: max for a recording, 120 for the room]
    #[arg(long, value_parser = parse_speed, conflicts_with = "live")]
    speed: Option<f64>,

    /// Lose this share of the packets each way, as in 10%. Commands are lost only with --live
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    loss: Option<f64>,

    /// Cut a node's power so long after the start, as in door=2d, or for a while, as in door=2d..3d
    #[arg(long, value_name = "NODE=LENGTH")]
    kill: Vec<Outage>,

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

/// The stand-ins' end of a link.
struct Endpoint {
    transport: Box<dyn Transport>,
    /// The option with which `tacit run` reaches it.
    run_option: String,
}

pub fn run(mut args: Args, folder: &Path) -> Result<()> {
    if let Some(path) = &args.port {
        tacit_lab::check_destination(path, folder)?;
    }
    let scene = args.scene(folder)?;
    let time_zone = scene.recording.time_zone.clone();
    let sampling = args.sampling(&scene.recording);
    scene.recording.zones.iter().for_each(note_few_numbers);
    let mut testbed = Testbed::new(scene.recording, sampling)?;
    for outage in &args.kill {
        testbed.plan_outage(outage)?;
    }
    let playback = args.playback(testbed.now(), scene.sequel_start);
    let mut endpoint = args.open_endpoint(folder)?;

    print_line!(
        "Playing {} from {}, as {}. Collect with `tacit run {}`",
        scene.title,
        testbed.now().readable(&time_zone),
        counted(testbed.node_count(), "node"),
        endpoint.run_option
    );
    let stop = Arc::default();
    signals::set_on_interrupt(&stop)?;
    sim::play(
        &mut testbed,
        &mut *endpoint.transport,
        playback,
        &stop,
        &mut args,
    )?;
    print_line!("The nodes took {} samples.", testbed.samples_taken());
    Ok(())
}

impl Args {
    fn plays_the_room(&self) -> bool {
        self.source.sources.is_empty()
    }

    /// Whether the nodes sample on their own period, and not at the recording's times.
    fn is_periodic(&self) -> bool {
        self.plays_the_room() || self.live || self.nodes.is_some()
    }

    fn scene(&self, folder: &Path) -> Result<Scene> {
        if self.plays_the_room() {
            return Scene::of_room(self.room.as_deref(), &self.source.features);
        }
        let mut source = self.source.clone();
        if self.is_periodic() && source.lab_folder(folder).is_some() {
            // Here --period is the stand-ins' own, so the lab must not refuse it.
            source.file_options.period = None;
        }
        Scene::of_source(source, &self.then, folder)
    }

    fn sampling(&self, recording: &Recording) -> Sampling {
        if !self.is_periodic() {
            return Sampling::Recorded;
        }
        let covered = recording.covered();
        let start = covered.map(|span| span.start).unwrap_or_default();
        let now = if self.live {
            LabTime::wall_clock()
        } else {
            start
        };
        Sampling::Periodic {
            now,
            // A live room keeps the real time of day.
            scene: if self.plays_the_room() { now } else { start },
            period: self.source.file_options.period,
            nodes: self.nodes,
        }
    }

    fn playback(&self, start: LabTime, sequel_start: Option<LabTime>) -> Playback {
        let speed = match self.speed {
            Some(speed) if speed.is_finite() => Some(speed),
            None if self.plays_the_room() => Some(crate::demo::SPEED),
            _ => None,
        };
        Playback {
            is_live: self.live,
            speed,
            pause_at: sequel_start.or(self.pause_after.map(|length| start + length)),
            end_at: self.length.map(|length| start + length),
            lingers: !self.exit,
            loss: self.loss.unwrap_or(0.0),
        }
    }

    fn open_endpoint(&self, folder: &Path) -> Result<Endpoint> {
        if !self.broker.is_given() {
            return open_pseudo_terminal(self.port.as_deref());
        }
        // The stand-ins seal their messages with the lab's key.
        let lab = lab_folder::open_or_create(folder)?;
        let broker = self.broker.log_in(Some(&lab))?;
        Ok(Endpoint {
            run_option: format!("--mqtt {}", broker.url),
            transport: Box::new(MqttTransport::connect(broker, &lab)?),
        })
    }
}

impl sim::Director for Args {
    fn on_milestone(&mut self, milestone: Milestone) {
        match milestone {
            Milestone::Started => print_line!("Started."),
            Milestone::Paused => {
                print_line!("Paused until a model is uploaded: `tacit train`, then `tacit upload`.")
            }
            Milestone::Resumed => print_line!("Resumed."),
            Milestone::Blinked(node) => print_line!("{node} blinks."),
            Milestone::Finished if self.exit => print_line!("Finished."),
            Milestone::Finished => {
                print_line!("Finished. The nodes answer the console until Ctrl-C.");
            }
        }
    }
}

#[cfg(unix)]
fn open_pseudo_terminal(name: Option<&Path>) -> Result<Endpoint> {
    let terminal = sim::pty::Pty::open(name)?;
    Ok(Endpoint {
        run_option: format!("--serial {}", terminal.port()),
        transport: Box::new(terminal),
    })
}

#[cfg(not(unix))]
fn open_pseudo_terminal(_name: Option<&Path>) -> Result<Endpoint> {
    color_eyre::eyre::bail!("this system has no pseudo-terminals. Use --mqtt, or `tacit demo`")
}

/// Stand-ins send labels as text, which the collector takes for classes while they are few.
fn note_few_numbers(zone: &ZoneLog) {
    let labels = zone.spans.iter().map(|span| &span.class).unique();
    if zone.holds_numbers && labels.count() <= MAX_CLASSES {
        print_line!(
            "A lab takes so few numbers for classes. `tacit zone set {} --count` or `--number` \
             changes that.",
            zone.name
        );
    }
}
