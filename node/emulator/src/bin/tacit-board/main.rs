//! Try Tacit's firmware without hardware.

mod eeprom_file;
mod prompt;
mod reports;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use clap::{Parser, value_parser};
use eeprom_file::EepromFile;
use tacit_board::{Board, Error, Image, Port, Server, XbeePair};
use tacit_protocol::xbee::Mode;

/// How often the EEPROM's file is brought up to date.
const SAVE_INTERVAL: Duration = Duration::from_millis(100);

const REAL_TIME: f64 = 1.0;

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
    #[arg(long, value_name = "AP", value_parser = value_parser!(u8).range(1..=2))]
    xbee: Option<u8>,
    /// The percentage of packets that the XBees lose
    #[arg(long, default_value = "0", requires = "xbee")]
    #[arg(value_parser = value_parser!(u8).range(..=100))]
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
    run(&Arguments::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn run(arguments: &Arguments) -> Result<ExitCode, Error> {
    let image = Image::load(&arguments.image)?;
    if arguments.measure {
        return Ok(reports::check_budgets(&image));
    }
    if arguments.costs {
        reports::print_costs(&image);
    } else {
        serve(assemble_board(image, arguments)?, arguments)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn assemble_board(mut image: Image, arguments: &Arguments) -> Result<Board, Error> {
    if let Some(loader) = &arguments.loader {
        image = image.with_loader(loader)?;
    }
    let mut board = Board::new(&image);
    if let Some(api_mode) = arguments.xbee {
        let mode = match api_mode {
            1 => Mode::Plain,
            _ => Mode::Escaped,
        };
        let loss = f64::from(arguments.loss) / 100.0;
        board.xbee = Some(XbeePair::new(mode, loss));
    }
    Ok(board)
}

/// Runs the board until the user quits.
fn serve(mut board: Board, arguments: &Arguments) -> Result<(), Error> {
    let mut eeprom_file = match &arguments.eeprom {
        Some(path) => Some(EepromFile::open(path, board.eeprom())?),
        None => None,
    };
    let server = Server::start(board, REAL_TIME)?;
    print_greeting(&server, arguments);

    // One sender stays here, so that without a terminal the board runs on after its input ends.
    let (line_sender, lines) = mpsc::channel();
    forward_typed_lines(line_sender.clone());
    loop {
        let line = lines.recv_timeout(SAVE_INTERVAL);
        let mut board = server.board();
        for fault in board.faults.drain(..) {
            eprintln!("fault: {fault}");
        }
        if let Some(file) = &mut eeprom_file {
            file.save(board.eeprom())?;
        }
        if let Ok(line) = line
            && prompt::obey(&line, &mut board).is_break()
        {
            return Ok(());
        }
    }
}

fn print_greeting(server: &Server, arguments: &Arguments) {
    println!("On USB:   tacit run --serial {}", server.path(Port::Usb));
    if arguments.xbee.is_some() {
        let path = server.path(Port::Coordinator);
        println!("By radio: tacit run --xbee {path}");
    }
    println!("Type `enter` or `leave` to change the room, and `help` for the rest.");
}

fn forward_typed_lines(sender: Sender<String>) {
    std::thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            if sender.send(line).is_err() {
                return;
            }
        }
    });
}
