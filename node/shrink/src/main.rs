//! Shortens the AVR assembly that LLVM writes, and proves that it acts as before.
//!
//! | Step | What it does |
//! |---|---|
//! | [`tidy`] | Drops instructions that change nothing that matters, and adds none |
//! | [`outline`] | Turns repeated runs into shared routines, which [`proof`] checks |
//! | [`reach`] | Lengthens the branches that need it |
//! | [`placement`] | Orders the functions so that most calls are short |
//!
//! A shared run costs up to 10 cycles and 2 bytes of stack, so interrupts, inline assembly and the
//! functions that `--spare` names share nothing.
//!
//! As LLVM writes them, the images would need over 35,000 bytes of flash, and 28,672 are allowed.
//! `scripts/firmware` leaves the text before and after in `node/avr/target`, as `IMAGE.s` and
//! `IMAGE.shrunk.s`.

mod assembly;
mod error;
mod outline;
mod piece;
mod placement;
mod proof;
mod reach;
#[cfg(test)]
mod tests;
mod tidy;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::error::Error;
use crate::piece::Spared;

/// Shortens AVR assembly, from standard input to standard output.
#[derive(Parser)]
struct Arguments {
    /// Share no code of the functions whose symbols contain one of these
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    spare: Vec<String>,
    /// But not those whose symbols contain one of these
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    except: Vec<String>,
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> Result<(), Error> {
    let spared = Spared {
        names: arguments.spare,
        exceptions: arguments.except,
    };
    let shrunk = shrink(&io::read_to_string(io::stdin())?, &spared)?;
    Ok(io::stdout().write_all(shrunk.as_bytes())?)
}

fn shrink(compiled: &str, spared: &Spared) -> Result<String, Error> {
    let original = assembly::for_gnu_assembler(compiled);
    let tidied = tidy::tidy(&assembly::parse(&original)?);
    let shared = share(&tidied, spared)?;
    let finished = reach::lengthen_branches(&assembly::parse(&shared)?);
    Ok(placement::section_list(&assembly::parse(&finished)?) + &finished)
}

fn share(code: &str, spared: &Spared) -> Result<String, Error> {
    let statements = assembly::parse(code)?;
    let shared = outline::outline(piece::pieces(&statements, spared)?);
    proof::check(&statements, &shared)?;
    Ok(shared)
}
