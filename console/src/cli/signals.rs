//! How a command that runs for long takes signals.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

const FORCED_EXIT_CODE: i32 = 1;

const INTERRUPTS: &[i32] = &[
    SIGINT,
    SIGTERM,
    // Ctrl-Break, which is also how one Windows program asks another to end.
    #[cfg(windows)]
    signal_hook::consts::SIGBREAK,
];

/// Makes Ctrl-C and a polite kill set `stop`. A second one ends the process at once.
pub fn set_on_interrupt(stop: &Arc<AtomicBool>) -> io::Result<()> {
    for &signal in INTERRUPTS {
        flag::register_conditional_shutdown(signal, FORCED_EXIT_CODE, Arc::clone(stop))?;
        flag::register(signal, Arc::clone(stop))?;
    }
    Ok(())
}

/// Outlives a closed terminal or a dropped connection.
pub fn ignore_hang_up() -> io::Result<()> {
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGHUP, Arc::default())?;
    Ok(())
}

/// A write past the limit on a file's size then fails, and does not end the process.
pub fn ignore_file_size_limit() -> io::Result<()> {
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    Ok(())
}
