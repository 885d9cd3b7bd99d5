use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, ensure};
use jiff::tz::TimeZone;
use tacit_lab::{Config, Lab, Zone};
use tacit_recording::time::Length;

/// Make a lab
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tacit init office\n  tacit init --zones door,window --classes 0,1,2 --period 10s"
)]
pub struct Args {
    /// Its folder [default: this one]
    folder: Option<PathBuf>,
    /// The places that have ground truth [default: room]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    zones: Vec<String>,
    /// Their two to eight classes. The first means that nobody is there [default: empty,occupied]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    classes: Vec<String>,
    /// The time between a new board's samples
    #[arg(long, default_value = "30s")]
    period: Length,
    /// How often a quiet node repeats its label
    #[arg(long, default_value = "1h")]
    heartbeat: Length,
    /// Where days begin, as in Europe/Paris [default: the system's]
    #[arg(long, value_parser = |name: &str| TimeZone::get(name))]
    time_zone: Option<TimeZone>,
}

pub fn run(mut args: Args, lab: &Path) -> Result<()> {
    let folder = args.folder.as_deref().unwrap_or(lab);
    let mut config = Config {
        period: args.period,
        heartbeat: args.heartbeat,
        ..Config::for_folder(folder)
    };
    config.time_zone = args.time_zone.unwrap_or(config.time_zone);
    ensure!(
        args.classes.len() != 1,
        "a zone needs at least two classes, as in --classes empty,occupied"
    );
    if args.zones.is_empty() && !args.classes.is_empty() {
        args.zones.push(Zone::DEFAULT_NAME.to_owned());
    }
    for name in &args.zones {
        let mut zone = Zone::new(name.trim());
        if !args.classes.is_empty() {
            zone.classes = args
                .classes
                .iter()
                .map(|class| class.trim().to_owned())
                .collect();
        }
        config.zones.push(zone);
    }
    let lab = Lab::create(folder, config)?;
    say!(
        "Made the lab {}. In it, `tacit run --serial PORT` collects from a board.",
        lab.folder().display()
    );
    Ok(())
}
