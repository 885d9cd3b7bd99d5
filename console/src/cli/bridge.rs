//! `tacit bridge`

use std::path::PathBuf;
use std::sync::Arc;

use color_eyre::eyre::{Result, ensure};
use tacit_link::bridge::{self, Pass};

use super::options::links::PortArgs;
use super::signals;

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

pub fn run(args: Args) -> Result<()> {
    let pass = Pass::read(&args.file)?;
    let backlog = args.file.with_added_extension("backlog");
    let links = args.ports.configs();
    ensure!(
        !links.is_empty(),
        "a bridge needs nodes. Name their ports with --serial or --xbee"
    );

    let stop = Arc::default();
    signals::set_on_interrupt(&stop)?;
    signals::ignore_hang_up()?;
    bridge::run(pass, &backlog, &links, &stop, &mut |news| {
        print_line!("{news}");
    })?;
    Ok(())
}
