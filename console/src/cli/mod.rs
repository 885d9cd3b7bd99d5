//! The commands, a file each. They parse, call the library and print.

#[macro_use]
mod output;

mod bridge;
mod broker;
mod cluster;
mod demo;
mod doctor;
mod export;
mod flash;
mod import;
mod init;
mod inspect;
mod label;
mod link;
mod models;
mod node;
mod ports;
mod provision;
mod report;
mod run;
mod sim;
mod source;
mod status;
mod stop;
mod study;
mod train;
mod trial;
mod upload;
mod zone;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::{CommandFactory, Parser, Subcommand};
use color_eyre::eyre::Result;
use signal_hook::consts::{SIGINT, SIGTERM};
use tacit_lab::{Config, Lab};

/// A terminal lab console for wireless sensor testbeds
///
/// With no command, it opens the console for the lab in this folder, or the demo if there is none.
#[derive(Parser)]
#[command(
    name = "tacit",
    version,
    after_help = "Examples:
  tacit demo                           a simulated room, with nothing to plug in
  tacit study log.csv --label Occupancy   what nodes could save on your own recording
  tacit run --serial /dev/ttyUSB0      collect from a board into this folder"
)]
struct Cli {
    /// The lab's folder [default: this one]
    #[arg(
        long,
        global = true,
        env = "TACIT_LAB",
        value_name = "DIR",
        display_order = 100
    )]
    lab: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

macro_rules! commands {
    ($($variant:ident => $module:ident),* $(,)?) => {
        #[derive(Subcommand)]
        enum Command {
            $($variant(Box<$module::Args>),)*
            /// Print a script that completes commands in a shell
            #[command(after_help = "Example:\n  tacit completions bash > ~/.local/share/bash-completion/completions/tacit")]
            Completions { shell: clap_complete::Shell },
        }

        impl Command {
            fn run(self, lab: &Path) -> Result<()> {
                match self {
                    $(Self::$variant(args) => $module::run(*args, lab),)*
                    Self::Completions { shell } => {
                        let mut script = Vec::new();
                        clap_complete::generate(shell, &mut Cli::command(), "tacit", &mut script);
                        output::raw(&script)
                    }
                }
            }
        }
    };
}

commands! {
    Demo => demo, Init => init, Run => run, Stop => stop, Status => status,
    Ports => ports, Link => link, Node => node, Zone => zone,
    Label => label, Train => train, Upload => upload, Models => models, Report => report,
    Sim => sim, Study => study, Cluster => cluster,
    Inspect => inspect, Import => import, Export => export,
    Flash => flash, Provision => provision, Bridge => bridge, Doctor => doctor,
}

pub fn run() -> Result<()> {
    let Cli { lab, command } = Cli::parse();
    let folder = lab.clone().unwrap_or_else(|| PathBuf::from("."));
    match command {
        Some(command) => command.run(&folder),
        None if lab.is_some() || Lab::exists(&folder) => run::open_console(&folder, &[]),
        None => demo::run(demo::Args::default(), &folder),
    }
}

fn open_or_make_lab(folder: &Path) -> Result<Lab> {
    if Lab::exists(folder) {
        return Lab::open(folder);
    }
    let lab = Lab::create(folder, Config::for_folder(folder))?;
    note!("Made a lab in {}.", lab.folder().display());
    Ok(lab)
}

/// Makes Ctrl-C and a polite kill set `flag`. A second one ends the process at once.
fn stop_on_signals(flag: &Arc<AtomicBool>) -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(signal, 1, Arc::clone(flag))?;
        signal_hook::flag::register(signal, Arc::clone(flag))?;
    }
    Ok(())
}

#[test]
fn the_commands_are_consistent() {
    Cli::command().debug_assert();
}
