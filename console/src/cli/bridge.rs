use std::path::{Path, PathBuf};
use std::sync::Arc;

use color_eyre::eyre::{Result, ensure};
use tacit_link::bridge::{self, Pass};

use super::link::PortArgs;

/// Join this machine's serial and XBee nodes to a lab's broker
///
/// It needs no lab here. Through an outage it holds their packets in the folder FILE.backlog.
#[derive(clap::Args)]
#[command(after_help = "Example:
  tacit provision --bridge floor2.pass        in the lab; then copy the file to the bridge
  tacit bridge floor2.pass --serial /dev/ttyUSB0 --xbee /dev/ttyUSB1")]
pub struct Args {
    /// The file from `tacit provision --bridge`
    file: PathBuf,
    #[command(flatten)]
    ports: PortArgs,
}

pub fn run(args: Args, _lab: &Path) -> Result<()> {
    let (pass, links, stop) = (
        Pass::read(&args.file)?,
        args.ports.configs(),
        Arc::default(),
    );
    ensure!(
        !links.is_empty(),
        "a bridge needs nodes. Name their ports with --serial or --xbee"
    );
    super::stop_on_signals(&stop)?;
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGHUP, Arc::default())?;
    bridge::run(
        pass,
        &args.file.with_added_extension("backlog"),
        &links,
        &stop,
        &mut |news| say!("{news}"),
    )
}
