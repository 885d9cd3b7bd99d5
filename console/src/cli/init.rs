//! `tacit init`

use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, ensure};
use jiff::tz::TimeZone;
use tacit_lab::{Config, Lab, Scale, Zone};
use tacit_recording::time::Length;

use super::options::values::trimmed;

/// Make a lab
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit init office
  tacit init --zones door,window --classes 0,1,2 --period 10s")]
pub struct Args {
    /// Its folder [default: this one]
    folder: Option<PathBuf>,

    /// The places that have ground truth [default: room]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    zones: Vec<String>,

    /// Their two to eight classes. The first means that nobody is there [default: empty,occupied]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    classes: Vec<String>,

    /// Their truth is a head count of any size, in place of classes
    #[arg(long, conflicts_with = "classes")]
    count: bool,

    /// The time between a new board's samples
    #[arg(long, default_value = "30s")]
    period: Length,

    /// How often a quiet node repeats its label
    #[arg(long, default_value = "1h")]
    heartbeat: Length,

    /// Where days begin, as in Europe/Paris [default: the system's]
    #[arg(long, value_parser = TimeZone::get)]
    time_zone: Option<TimeZone>,
}

pub fn run(args: Args, default_folder: &Path) -> Result<()> {
    ensure!(
        args.classes.len() != 1,
        "a zone needs at least two classes, as in --classes empty,occupied"
    );
    let folder = args.folder.as_deref().unwrap_or(default_folder);
    let mut config = Config::for_folder(folder);
    config.period = args.period;
    config.heartbeat = args.heartbeat;
    config.zones.extend(zones(&args));
    if let Some(time_zone) = args.time_zone {
        config.time_zone = time_zone;
    }

    let lab = Lab::create(folder, config)?;
    print_line!(
        "Made the lab {}. In it, `tacit run --serial PORT` collects from a board.",
        lab.folder().display()
    );
    Ok(())
}

fn zones(args: &Args) -> Vec<Zone> {
    let names = trimmed(&args.zones);
    let mut zones: Vec<_> = names.iter().map(|name| Zone::new(name)).collect();
    if args.classes.is_empty() && !args.count {
        return zones;
    }
    if zones.is_empty() {
        zones.push(Zone::new(Zone::DEFAULT_NAME));
    }
    for zone in &mut zones {
        if args.count {
            zone.set_scale(Scale::head_count());
        } else {
            zone.set_classes(trimmed(&args.classes));
        }
    }
    zones
}
