//! The `tacit` program: runs a command, and prints its error on one line.

use std::io::Write;
use std::process::ExitCode;

use tacit::cli::NeedsAttention;
use tacit_lab::names::printable;

fn main() -> ExitCode {
    let Err(error) = color_eyre::install().and_then(|()| tacit::cli::run()) else {
        return ExitCode::SUCCESS;
    };
    if error.is::<NeedsAttention>() {
        return ExitCode::from(NeedsAttention::EXIT_CODE);
    }
    let message = printable(&format!("{error:#}"));
    // The terminal may be gone.
    let _ = writeln!(std::io::stderr(), "error: {message}");
    ExitCode::FAILURE
}
