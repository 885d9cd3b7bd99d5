//! `tacit family`

use color_eyre::eyre::Result;
use tacit_lab::names;
use tacit_recording::BUILT_IN_FAMILIES;

use super::output;

/// Print the rules by which a family of devices is read, to copy for your own
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit family                        the families that are built in
  tacit family shelly > mine.toml     then edit it, and give --family mine.toml")]
pub struct Args {
    name: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let Some(name) = args.name else {
        for (name, _) in BUILT_IN_FAMILIES {
            print_line!("{name}");
        }
        return Ok(());
    };
    let (_, rules) = names::choose(&name, &BUILT_IN_FAMILIES, |(name, _)| name)?;
    output::print_bytes(rules.as_bytes())
}
