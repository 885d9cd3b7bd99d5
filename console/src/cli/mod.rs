//! The commands, a file or a folder each. A command parses its arguments, calls one
//! [workflow](crate::workflow) or sends one [request](crate::collector::Request), and prints.
//!
//! `options` holds the arguments that several commands share, and `output` how they print.

// It comes first, so that every command sees its macros.
#[macro_use]
mod output;

mod bridge;
mod calibration;
mod cluster;
mod demo;
mod device;
mod doctor;
mod empty_class;
mod export;
mod family;
mod flash;
mod import;
mod init;
mod inspect;
mod lab_folder;
mod label;
mod link;
mod link_survey;
mod models;
mod node;
mod node_removal;
mod note;
mod options;
mod ports;
mod predict;
mod provision;
mod questions;
mod report;
mod retrain;
mod run;
mod runs;
mod signals;
mod sim;
mod status;
mod stop;
mod study;
mod train;
mod upload;
mod zone;

use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use color_eyre::eyre::Result;
pub use status::NeedsAttention;
use tacit_lab::Lab;

/// A terminal lab console for wireless sensor testbeds
///
/// With no command, it opens the console for the lab in this folder, or the demo if there is none.
#[derive(Parser)]
#[command(name = "tacit", version)]
#[command(after_help = "Examples:
  tacit demo                           a simulated room, with nothing to plug in
  tacit study log.csv --label Occupancy   what nodes could save on your own recording
  tacit run --serial /dev/ttyUSB0      collect from a board into this folder")]
struct Cli {
    /// The lab's folder [default: this one]
    #[arg(long, value_name = "DIR", env = "TACIT_LAB")]
    #[arg(global = true, display_order = 100)]
    lab: Option<PathBuf>,

    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Init(init::Args),
    Run(run::Args),
    /// End the lab's collector, once it has saved everything
    Stop,
    Status(status::Args),
    Ports(ports::Args),
    Link(link::Args),
    Node(node::Args),
    #[command(alias = "calibrate")]
    Calibration(calibration::Args),
    Zone(zone::Args),
    Label(label::Args),
    #[command(alias = "notes")]
    Note(note::Args),
    Train(train::Args),
    Predict(predict::Args),
    Upload(upload::Args),
    Questions(questions::Args),
    Retrain(retrain::Args),
    Models(models::Args),
    Report(report::Args),
    Sim(sim::Args),
    Study(study::Args),
    Runs(runs::Args),
    Cluster(cluster::Args),
    Inspect(inspect::Args),
    Family(family::Args),
    Import(import::Args),
    Export(export::Args),
    Flash(flash::Args),
    Provision(provision::Args),
    Bridge(bridge::Args),
    Device(device::Args),
    Doctor(doctor::Args),
    /// Print a script that completes commands in a shell
    #[command(after_help = "Example:
  tacit completions bash > ~/.local/share/bash-completion/completions/tacit")]
    Completions {
        shell: Shell,
    },
}

/// Runs the command that the process's arguments name.
pub fn run() -> Result<()> {
    let cli = Cli::parse();
    let folder = cli.lab.as_deref().unwrap_or(Path::new("."));
    match cli.command {
        Some(command) => command.run(folder),
        None if cli.lab.is_some() || Lab::exists(folder) => run::open_console(folder, &[]),
        None => demo::run(demo::Args::default()),
    }
}

impl Command {
    /// `folder` is the lab's, though no lab need be there.
    fn run(self, folder: &Path) -> Result<()> {
        match self {
            Self::Demo(args) => demo::run(args),
            Self::Init(args) => init::run(args, folder),
            Self::Run(args) => run::run(args, folder),
            Self::Stop => stop::run(folder),
            Self::Status(args) => status::run(args, folder),
            Self::Ports(args) => ports::run(args),
            Self::Link(args) => link::run(args, folder),
            Self::Node(args) => node::run(args, folder),
            Self::Calibration(args) => calibration::run(args, folder),
            Self::Zone(args) => zone::run(args, folder),
            Self::Label(args) => label::run(args, folder),
            Self::Note(args) => note::run(args, folder),
            Self::Train(args) => train::run(args, folder),
            Self::Predict(args) => predict::run(args, folder),
            Self::Upload(args) => upload::run(args, folder),
            Self::Questions(args) => questions::run(args, folder),
            Self::Retrain(args) => retrain::run(args, folder),
            Self::Models(args) => models::run(args, folder),
            Self::Report(args) => report::run(args, folder),
            Self::Sim(args) => sim::run(args, folder),
            Self::Study(args) => study::run(args, folder),
            Self::Runs(args) => runs::run(args, folder),
            Self::Cluster(args) => cluster::run(args, folder),
            Self::Inspect(args) => inspect::run(args, folder),
            Self::Family(args) => family::run(args),
            Self::Import(args) => import::run(args, folder),
            Self::Export(args) => export::run(args, folder),
            Self::Flash(args) => flash::run(args),
            Self::Provision(args) => provision::run(args, folder),
            Self::Bridge(args) => bridge::run(args),
            Self::Device(args) => device::run(args, folder),
            Self::Doctor(args) => doctor::run(args, folder),
            Self::Completions { shell } => print_completions(shell),
        }
    }
}

fn print_completions(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tacit", &mut script);
    output::print_bytes(&script)
}

#[test]
fn the_commands_are_consistent() {
    Cli::command().debug_assert();
}

#[test]
fn the_manual_s_examples_are_commands() {
    let manual = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs");
    let mut examples = 0;
    for entry in std::fs::read_dir(manual).unwrap() {
        // Folders and pictures have none.
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap_or_default();
        let lines = text.lines().map(|line| line.trim_start_matches("$ "));
        for line in lines.filter(|line| line.starts_with("tacit ")) {
            let command = line.split(['#', '&', '|', '>']).next().unwrap();
            // A family is read as it is parsed, so a built-in one stands for the reader's own.
            let command = command.replace("--family mine", "--family ../data/families/shelly");
            if let Err(error) = Cli::try_parse_from(command.split_whitespace()) {
                panic!("{line}\n{error}");
            }
            examples += 1;
        }
    }
    assert!(examples > 0);
}
