use std::io::IsTerminal;
use std::path::Path;

use color_eyre::eyre::{Result, ensure};
use tacit_lab::Lab;
use tacit_lab::links::LinkConfig;

use super::link::LinkArgs;
use crate::collector::{self, Client, Collector, Request};

/// Collect from nodes, and show the console
///
/// A folder that is not a lab yet becomes one. The collector runs apart from the screen, and goes on when
/// the terminal closes.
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
    #[command(flatten)]
    links: LinkArgs,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    if !args.headless && !args.detach {
        need_terminal("tacit run --headless")?;
    }
    let links = args.links.configs(&super::open_or_make_lab(folder)?)?;
    if args.headless {
        collect(folder, links)
    } else if args.detach {
        let process = attach(folder, &links)?
            .snapshot()?
            .process
            .unwrap_or_default();
        say!("Collecting in the background, as process {process}. `tacit stop` ends it.");
        Ok(())
    } else {
        open_console(folder, &links)
    }
}

pub fn need_terminal(instead: &str) -> Result<()> {
    ensure!(
        std::io::stdout().is_terminal(),
        "the console needs a terminal. Without one, use `{instead}`"
    );
    Ok(())
}

pub fn open_console(folder: &Path, links: &[LinkConfig]) -> Result<()> {
    Lab::open(folder)?;
    need_terminal("tacit status")?;
    crate::ui::run(folder, attach(folder, links)?, false)
}

/// A link that fails leaves no collector behind that was started for it.
fn attach(folder: &Path, links: &[LinkConfig]) -> Result<Client> {
    let was_running = Client::attach(folder)?.is_some();
    let mut client = collector::launch(folder)?;
    match links
        .iter()
        .try_for_each(|link| client.request(Request::AddLink(link.clone())).map(drop))
    {
        Err(error) if !was_running => client.stop(folder).and(Err(error)),
        added => added.map(|()| client),
    }
}

fn collect(folder: &Path, links: Vec<LinkConfig>) -> Result<()> {
    // A log that the disk refuses must not end collection.
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false)
        .init();
    let mut collector = Collector::open(folder)?;
    super::stop_on_signals(&collector.stop_flag())?;
    // A closed terminal or a dropped connection must not end collection, nor a file that reaches a size limit.
    #[cfg(unix)]
    for signal in [signal_hook::consts::SIGHUP, signal_hook::consts::SIGXFSZ] {
        signal_hook::flag::register(signal, std::sync::Arc::default())?;
    }
    links
        .into_iter()
        .try_for_each(|link| collector.answer(Request::AddLink(link)).map(drop))?;
    collector.run(|collector| {
        say!(
            "Collecting into {}. `tacit` shows it, and `tacit stop` ends it.",
            collector.lab().folder().display()
        );
    })
}
