//! `tacit demo`

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use color_eyre::eyre::Result;

use super::options::values::parse_speed;
use super::{output, signals};
use crate::demo::{Demo, SPEED};

const STOP_POLL: Duration = Duration::from_millis(100);

/// Try the console on a simulated room, with no hardware
#[derive(Default, clap::Args)]
#[command(after_help = "Examples:
  tacit demo
  tacit demo --keep my-demo --headless &   then `tacit train --lab my-demo`")]
pub struct Args {
    /// Make the demo's lab in this new folder, and keep it
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,

    /// Simulated seconds in a real one [default: 120]
    #[arg(long, value_parser = parse_speed)]
    speed: Option<f64>,

    /// Run without a screen, until Ctrl-C or `tacit stop`
    #[arg(long)]
    headless: bool,
}

pub fn run(args: Args) -> Result<()> {
    if !args.headless {
        output::require_terminal("tacit demo --headless")?;
    }
    let scratch = tempfile::Builder::new().prefix("tacit-demo-").tempdir()?;
    let folder = args.keep.as_deref().unwrap_or(scratch.path());
    let demo = Demo::start(folder, args.speed.unwrap_or(SPEED))?;
    let client = demo.client()?;

    if args.headless {
        wait_until_stopped(&demo, folder)
    } else {
        crate::ui::run(folder, client, true)
    }
}

fn wait_until_stopped(demo: &Demo, folder: &Path) -> Result<()> {
    let stop = demo.stop_flag();
    signals::set_on_interrupt(&stop)?;
    print_line!("The simulated room runs in {}", folder.display());
    while !stop.load(Ordering::Relaxed) {
        std::thread::sleep(STOP_POLL);
    }
    Ok(())
}
