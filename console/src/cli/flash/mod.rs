//! `tacit flash`

mod board;
mod greet;
mod restart;

use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use color_eyre::eyre::{Result, WrapErr, bail, ensure};
use tacit_lab::links::Usb;
use tacit_lab::names;
use tacit_link::serial;
use tacit_protocol::frame;

use self::board::{Board, Image, Inference};
use super::options::files::has_extension;
use super::ports::usb_ports;

/// Write Tacit's firmware to a board, and check that it answers
///
/// An ATmega keeps its name, settings and model. `scripts/firmware` builds the images.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit flash --board uno
  tacit flash /dev/ttyUSB0 --board pro-mini-8mhz --clusters
  tacit flash /dev/ttyACM0 --board esp32c3")]
pub struct Args {
    /// The board's port [default: the only USB serial port]
    port: Option<String>,

    #[arg(long)]
    board: Board,

    /// On an ATmega, the image that clusters in place of the one that classifies
    #[arg(long)]
    clusters: bool,

    /// Write this file: .hex for an ATmega, .bin for an ESP32
    #[arg(long, value_name = "FILE", conflicts_with = "clusters")]
    image: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let inference = if args.clusters {
        Inference::Clusters
    } else {
        Inference::Classifiers
    };
    let usual_image = args.board.image(inference);
    let image = match &args.image {
        Some(file) => check_own_image(file, &usual_image)?,
        None => find_built_image(&usual_image)?,
    };
    let port = match args.port {
        Some(port) => port,
        None => only_usb_port()?,
    };

    // Looked up now, since an ESP32's port is gone for a moment after the write.
    let device = serial::config_for(&port, frame::BAUD);
    let usb = device.usb.as_ref();
    write_image(args.board, &port, usb, &image)?;

    let Some(channels) = greet::channel_names(&device)? else {
        let advice = restart::advice(args.board, usb);
        bail!("the firmware is written, but the node does not answer. {advice}");
    };
    if channels.is_empty() {
        print_line!("The node answers, and found no sensor. docs/hardware.md shows the wiring.");
    } else {
        print_line!("The node answers, and measures {}.", channels.join(", "));
    }
    let ports = usb_ports();
    let port = restart::port_afterwards(&device, &ports);
    print_line!("Collect from it with `tacit run --serial {port}`.");
    Ok(())
}

fn check_own_image(file: &Path, usual: &Image) -> Result<PathBuf> {
    ensure!(file.is_file(), "there is no file {}", file.display());
    ensure!(
        has_extension(file, usual.extension),
        "this board takes a .{} file, such as {}",
        usual.extension,
        usual.path
    );
    Ok(path::absolute(file)?)
}

/// Looks in this folder, and in the checkout that this program was built from.
fn find_built_image(image: &Image) -> Result<PathBuf> {
    let mut roots = vec![Path::new(".")];
    roots.extend(Path::new(env!("CARGO_MANIFEST_DIR")).parent());
    for root in roots {
        let file = root.join(&image.path);
        if file.is_file() {
            return Ok(file);
        }
    }
    bail!(
        "{} is not built yet. Run `scripts/firmware {}`, or name a file with --image",
        image.path,
        image.build_target
    )
}

fn only_usb_port() -> Result<String> {
    match &usb_ports()[..] {
        [only] => Ok(only.path.clone()),
        [] => {
            bail!("there is no USB serial port. Plug the board in with a cable that carries data")
        }
        several => bail!(
            "name the board's port: {}",
            names::listed(several.iter().map(|port| port.path.as_str()))
        ),
    }
}

fn write_image(board: Board, port: &str, usb: Option<&Usb>, image: &Path) -> Result<()> {
    // The tools' own messages about a missing or busy port name no next step.
    tacit_link::ports::open(port, frame::BAUD, Duration::ZERO)?;

    let mut command = board.flash_command(port, image);
    command.args(restart::tool_options(board, usb));
    let tool = command.get_program().display().to_string();
    eprint_line!("Writing {} to {port} with {tool}.", image.display());
    let status = match command.stdout(io::stderr()).status() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let installer = board.tool_installer();
            bail!("{tool} is not installed. Install it, as with `{installer} {tool}`")
        }
        status => status.wrap_err_with(|| format!("cannot run {tool}"))?,
    };
    ensure!(
        status.success(),
        "{tool} could not write to the board. {}",
        board.advice()
    );
    Ok(())
}
