//! Try Tacit's firmware without hardware.

mod prompt;

use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use clap::Parser;
use tacit_board::{Board, Costs, Error, Image, Port, Sensor, Server, XbeePair, workout};
use tacit_protocol::xbee::Mode;

const FLASH_LIMIT: usize = 28 * 1_024;
const RAM_LIMIT: usize = 1_792;

/// How often the EEPROM's file is brought up to date.
const SAVE_INTERVAL: Duration = Duration::from_millis(100);

/// Runs Tacit's ATmega328P firmware in simavr, with its sensors, on a pseudo-terminal.
#[derive(Parser)]
struct Arguments {
    /// An image from `scripts/firmware avr`
    #[arg(default_value = "target/firmware/atmega328p-16mhz-classifiers.elf")]
    image: PathBuf,
    /// Keep the node's name, settings and model in this file
    #[arg(long, value_name = "FILE")]
    eeprom: Option<PathBuf>,
    /// Add an XBee and its coordinator, in this API mode
    #[arg(long, value_name = "AP", value_parser = clap::value_parser!(u8).range(1..=2))]
    xbee: Option<u8>,
    /// The percentage of packets that the XBees lose
    #[arg(long, default_value = "0", requires = "xbee", value_parser = clap::value_parser!(u8).range(..=100))]
    loss: u8,
    /// Add this boot loader, so that `tacit flash` works
    #[arg(long, value_name = "HEX")]
    loader: Option<PathBuf>,
    /// Measure the image's flash and RAM, and fail if either is over its budget
    #[arg(long, conflicts_with_all = ["eeprom", "xbee", "loader"])]
    measure: bool,
    /// Print what a wake-up takes, as CSV
    #[arg(long, conflicts_with_all = ["eeprom", "xbee", "loader", "measure"])]
    costs: bool,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let done = Image::load(&arguments.image).and_then(|image| match arguments {
        Arguments { measure: true, .. } => Ok(measure(&image)),
        Arguments { costs: true, .. } => Ok(print_costs(&image)),
        _ => serve(image, &arguments),
    });
    done.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn measure(image: &Image) -> ExitCode {
    let (flash, statics, stack) = (
        image.flash_bytes,
        image.static_bytes,
        workout::peak_stack_bytes(image),
    );
    let ram = statics + stack;
    println!(
        "flash {flash} of {FLASH_LIMIT} B, RAM {ram} of {RAM_LIMIT} B ({statics} static, {stack} stack)"
    );
    if flash > FLASH_LIMIT || ram > RAM_LIMIT {
        eprintln!(
            "error: the image is over its budget. `avr-nm --size-sort -C` lists its largest parts"
        );
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn print_costs(image: &Image) -> ExitCode {
    let (costs, mhz) = (Costs::of(image), image.mhz);
    println!("mhz,part,figure,value");
    println!(
        "{mhz},chip,awake_ms,{:.2}\n{mhz},chip,wake_ups,{:.1}",
        costs.awake_ms, costs.wake_ups
    );
    for (sensor, costs) in Sensor::ALL.iter().zip(costs.sensors) {
        let part = format!("{sensor:?}").to_uppercase();
        println!(
            "{mhz},{part},awake_ms,{:.2}\n{mhz},{part},powered_ms,{:.0}",
            costs.awake_ms, costs.powered_ms
        );
    }
    println!("{mhz},radio,ms_per_packet,{:.0}", costs.radio_ms_per_packet);
    ExitCode::SUCCESS
}

fn serve(mut image: Image, arguments: &Arguments) -> Result<ExitCode, Error> {
    if let Some(loader) = &arguments.loader {
        image = image.with_loader(loader)?;
    }
    let mut board = Board::new(&image);
    let mode = arguments.xbee.map(|mode| {
        if mode == 1 {
            Mode::Plain
        } else {
            Mode::Escaped
        }
    });
    board.xbee = mode.map(|mode| XbeePair::new(mode, f64::from(arguments.loss) / 100.0));
    let mut store = arguments
        .eeprom
        .as_deref()
        .map(|path| Store::open(path, board.eeprom()))
        .transpose()?;

    let server = Server::start(board, 1.0)?;
    println!("On USB:   tacit run --serial {}", server.path(Port::Usb));
    if mode.is_some() {
        println!(
            "By radio: tacit run --xbee {}",
            server.path(Port::Coordinator)
        );
    }
    println!("Type `enter` or `leave` to change the room, and `help` for the rest.");

    // Without a terminal, the board runs on after its input ends.
    let (typed, lines) = mpsc::channel();
    let _keep_open = typed.clone();
    std::thread::spawn(move || {
        io::stdin()
            .lines()
            .map_while(Result::ok)
            .try_for_each(|line| typed.send(line))
    });
    loop {
        let line = lines.recv_timeout(SAVE_INTERVAL);
        let board = &mut *server.board();
        board
            .faults
            .drain(..)
            .for_each(|fault| eprintln!("fault: {fault}"));
        if let Some(store) = &mut store {
            store.save(board.eeprom())?;
        }
        if line != Err(RecvTimeoutError::Timeout)
            && !line.is_ok_and(|line| prompt::obey(&line, board))
        {
            return Ok(ExitCode::SUCCESS);
        }
    }
}

/// The EEPROM's file.
struct Store {
    path: PathBuf,
    file: File,
    saved: Vec<u8>,
}

impl Store {
    /// Fills `eeprom` from the file, unless that is new.
    fn open(path: &Path, eeprom: &mut [u8]) -> Result<Self, Error> {
        let failed = |source| Error::Eeprom {
            path: path.into(),
            source,
        };
        let file = OpenOptions::new()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path);
        let (file, mut saved) = (file.map_err(failed)?, Vec::new());
        (&file)
            .take(eeprom.len() as u64 + 1)
            .read_to_end(&mut saved)
            .map_err(failed)?;
        if saved.len() == eeprom.len() {
            eeprom.copy_from_slice(&saved);
        } else if !saved.is_empty() {
            return Err(Error::NotEeprom(path.into()));
        }
        Ok(Self {
            path: path.into(),
            file,
            saved,
        })
    }

    fn save(&mut self, eeprom: &[u8]) -> Result<(), Error> {
        if self.saved != eeprom {
            self.saved = eeprom.to_vec();
            self.file
                .write_all_at(eeprom, 0)
                .map_err(|source| Error::Eeprom {
                    path: self.path.clone(),
                    source,
                })?;
        }
        Ok(())
    }
}
