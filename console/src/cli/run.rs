//! `tacit run`

use std::path::Path;

use color_eyre::eyre::Result;
use tacit_lab::Lab;
use tacit_lab::links::LinkConfig;

use super::options::links::LinkArgs;
use super::{lab_folder, output, signals};
use crate::collector::{self, Client, Collector, Request, Session};

/// Collect from nodes, and show the console
///
/// A folder that is not a lab yet becomes one. The collector runs apart from the screen, and goes
/// on when the terminal closes.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit run --serial /dev/ttyUSB0 --serial /dev/ttyUSB1
  tacit run --headless      in the foreground, as a service runs it
  tacit run --detach        in the background, until `tacit stop`")]
pub struct Args {
    /// Collect in this process, with no screen
    #[arg(long)]
    headless: bool,

    /// Collect in the background, and return
    #[arg(long, conflicts_with = "headless")]
    detach: bool,

    /// Believe the system's clock, although the lab's files lie in its future. Those rows are then
    /// kept apart, and no longer trained on
    #[arg(long)]
    trust_clock: bool,

    #[command(flatten)]
    links: LinkArgs,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    if !args.headless && !args.detach {
        output::require_terminal("tacit run --headless")?;
    }
    let lab = lab_folder::open_or_create(folder)?;
    let links = args.links.configs(&lab)?;

    if args.trust_clock {
        Session::open(folder)?.request(Request::TrustClock)?;
    }

    if args.headless {
        collect_in_foreground(folder, links)
    } else if args.detach {
        collect_in_background(folder, &links)
    } else {
        open_console(folder, &links)
    }
}

pub fn open_console(folder: &Path, links: &[LinkConfig]) -> Result<()> {
    // A missing or broken lab is the first thing to hear of.
    Lab::open(folder)?;
    output::require_terminal("tacit status")?;
    let client = launch_with_links(folder, links)?;
    crate::ui::run(folder, client, false)
}

fn collect_in_background(folder: &Path, links: &[LinkConfig]) -> Result<()> {
    let mut client = launch_with_links(folder, links)?;
    let process = client.snapshot()?.process.unwrap_or_default();
    print_line!("Collecting in the background, as process {process}. `tacit stop` ends it.");
    Ok(())
}

/// A link that fails leaves no collector behind that was started for it.
fn launch_with_links(folder: &Path, links: &[LinkConfig]) -> Result<Client> {
    let was_running = Client::attach(folder)?.is_some();
    let mut client = collector::launch(folder)?;
    for link in links {
        if let Err(error) = client.request(Request::AddLink(link.clone())) {
            if !was_running {
                client.stop(folder)?;
            }
            return Err(error);
        }
    }
    Ok(client)
}

fn collect_in_foreground(folder: &Path, links: Vec<LinkConfig>) -> Result<()> {
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_target(false)
        // A log that the disk refuses must not end collection.
        .log_internal_errors(false)
        .init();

    let mut collector = Collector::open(folder)?;
    signals::set_on_interrupt(&collector.stop_flag())?;
    signals::ignore_hang_up()?;
    signals::ignore_file_size_limit()?;
    for link in links {
        collector.answer(Request::AddLink(link))?;
    }
    collector.run(|collector| {
        let folder = collector.lab().folder().display();
        print_line!("Collecting into {folder}. `tacit` shows it, and `tacit stop` ends it.");
    })
}
