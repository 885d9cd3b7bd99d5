use std::io::Write;
use std::process::ExitCode;

fn main() -> ExitCode {
    match color_eyre::install().and_then(|()| tacit::cli::run()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // The terminal may be gone.
            let _ = writeln!(
                std::io::stderr(),
                "error: {}",
                tacit_lab::names::printable(&format!("{error:#}"))
            );
            ExitCode::FAILURE
        }
    }
}
