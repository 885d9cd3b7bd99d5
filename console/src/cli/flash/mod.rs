mod greet;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use color_eyre::eyre::{Result, WrapErr, bail, ensure, eyre};
use tacit_lab::names;
use tacit_link::ports;
use tacit_protocol::frame;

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
    /// Write this file: .hex for an ATmega, .bin for an ESP32-C3
    #[arg(long, value_name = "FILE", conflicts_with = "clusters")]
    image: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Board {
    Uno,
    Nano,
    /// A Nano with the old boot loader, as most clones have
    NanoOld,
    /// The 5 V, 16 MHz Pro Mini
    ProMini,
    /// The 3.3 V, 8 MHz Pro Mini
    #[value(name = "pro-mini-8mhz")]
    ProMini8Mhz,
    Esp32c3,
}

impl Board {
    /// Where `scripts/firmware` puts its image, and the argument that builds it.
    fn image(self, clusters: bool) -> (String, &'static str) {
        let mhz = if self == Self::ProMini8Mhz { 8 } else { 16 };
        let inference = if clusters { "clusters" } else { "classifiers" };
        match self {
            Self::Esp32c3 => ("node/esp32/target/tacit-esp32c3.bin".to_owned(), "esp32"),
            _ => (
                format!("target/firmware/atmega328p-{mhz}mhz-{inference}.hex"),
                "avr",
            ),
        }
    }

    fn writer(self, port: &str, image: &Path) -> Command {
        if self == Self::Esp32c3 {
            let mut espflash = Command::new("espflash");
            espflash
                .args(["write-bin", "--chip", "esp32c3", "--port", port, "0x0"])
                .arg(image);
            return espflash;
        }
        let loader_baud = if matches!(self, Self::Uno | Self::Nano) {
            "115200"
        } else {
            "57600"
        };
        let operation: OsString = ["flash:w:".as_ref(), image.as_os_str(), ":i".as_ref()]
            .into_iter()
            .collect();
        let mut avrdude = Command::new("avrdude");
        // A boot loader erases page by page, so -D skips the erasing of the chip.
        avrdude
            .args([
                "-p",
                "atmega328p",
                "-c",
                "arduino",
                "-P",
                port,
                "-b",
                loader_baud,
                "-D",
                "-U",
            ])
            .arg(operation);
        avrdude
    }

    fn advice(self) -> &'static str {
        match self {
            Self::Esp32c3 => "Hold BOOT while you plug the board in, and try again",
            Self::Nano => "Take any XBee off the board. Most clones need --board nano-old",
            Self::NanoOld => "Take any XBee off the board. A newer Nano needs --board nano",
            _ => "Take any XBee off the board, and check --board",
        }
    }
}

pub fn run(args: Args, _lab: &Path) -> Result<()> {
    let image = find_image(&args)?;
    let port = args.port.map_or_else(only_port, Ok)?;
    // The writers' own messages about a missing or busy port name no next step.
    drop(ports::open(&port, frame::BAUD, Duration::ZERO)?);

    let mut writer = args.board.writer(&port, &image);
    let tool = writer.get_program().to_string_lossy().into_owned();
    note!("Writing {} to {port} with {tool}.", image.display());
    let status = match writer.stdout(std::io::stderr()).status() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let install = if args.board == Board::Esp32c3 {
                "cargo install"
            } else {
                "sudo apt install"
            };
            bail!("{tool} is not installed. Install it, as with `{install} {tool}`")
        }
        status => status.wrap_err_with(|| format!("cannot run {tool}"))?,
    };
    ensure!(
        status.success(),
        "{tool} could not write to the board. {}",
        args.board.advice()
    );

    let channels = greet::channels(&port)?;
    if channels.is_empty() {
        say!("The node answers, and found no sensor. docs/hardware.md shows the wiring.");
    } else {
        say!("The node answers, and measures {}.", channels.join(", "));
    }
    say!("Collect from it with `tacit run --serial {port}`.");
    Ok(())
}

/// Looks in this folder, and in the checkout that this program was built from.
fn find_image(args: &Args) -> Result<PathBuf> {
    let (built, target) = args.board.image(args.clusters);
    if let Some(image) = &args.image {
        let kind = Path::new(&built).extension().unwrap_or_default();
        ensure!(image.is_file(), "there is no file {}", image.display());
        let is_right_kind = image
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case(kind));
        ensure!(
            is_right_kind,
            "this board takes a .{} file, such as {built}",
            kind.display()
        );
        return Ok(std::path::absolute(image)?);
    }
    let roots = [Path::new(".")]
        .into_iter()
        .chain(Path::new(env!("CARGO_MANIFEST_DIR")).parent());
    let found = roots
        .map(|root| root.join(&built))
        .find(|image| image.is_file());
    found.ok_or_else(|| {
        eyre!(
            "{built} is not built yet. Run `scripts/firmware {target}`, or name a file with --image"
        )
    })
}

fn only_port() -> Result<String> {
    let usb: Vec<_> = ports::list()
        .into_iter()
        .filter(|port| port.usb.is_some())
        .collect();
    match &usb[..] {
        [only] => Ok(only.path.clone()),
        [] => {
            bail!("there is no USB serial port. Plug the board in with a cable that carries data")
        }
        _ => bail!(
            "name the board's port: {}",
            names::listed(usb.iter().map(|port| port.path.as_str()))
        ),
    }
}
