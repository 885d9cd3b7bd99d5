//! Turns repeated runs of AVR instructions into shared routines, and proves that nothing else
//! changed.
//!
//! LLVM has neither an outliner for the AVR nor GCC's `-mcall-prologues`, and a sixth of what it
//! emits saves and restores registers. A shared run costs up to 10 cycles and 2 bytes of stack, so
//! interrupts, inline assembly and the functions that `--spare` names are left alone.

mod assembly;
mod error;
mod outline;
mod piece;
mod proof;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::error::Error;
use crate::piece::Spared;

/// Shares repeated code in AVR assembly, from standard input to standard output.
#[derive(Parser)]
struct Arguments {
    /// Leave the functions alone whose symbols contain one of these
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
    let statements = assembly::parse(&original)?;
    let shrunk = outline::outline(piece::pieces(&statements, spared)?);
    proof::check(&statements, &shrunk)?;
    Ok(shrunk)
}
