//! What the machine knows of time apart from its wall clock, which may be wrong and may be set.

use tacit_recording::time::Length;

pub use system::{boot_id, is_synchronised};

/// How long the machine has been up, asleep or not. Nothing sets it.
///
/// Readings of two processes can be compared only if both have the same [`boot_id`].
pub fn uptime() -> Length {
    system::uptime().into()
}

#[cfg(target_os = "linux")]
mod system {
    use std::fs;
    use std::time::Duration;

    use rustix::time::{ClockId, clock_gettime};

    /// `Instant` stands still while Linux is suspended.
    pub fn uptime() -> Duration {
        Duration::try_from(clock_gettime(ClockId::Boottime)).unwrap_or_default()
    }

    /// New each time that the machine starts. `None` where the system has none.
    pub fn boot_id() -> Option<String> {
        let id = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
        Some(id.trim().to_owned())
    }

    /// Whether a time service has set the wall clock, and keeps it right.
    pub fn is_synchronised() -> bool {
        // SAFETY: `timex` holds only integers. With no mode set, the call only fills it in.
        let state = unsafe { libc::adjtimex(&mut std::mem::zeroed()) };
        state >= 0 && state != libc::TIME_ERROR
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::sync::LazyLock;
    use std::time::Duration;

    use boot_time::Instant;

    /// Since it was first asked.
    pub fn uptime() -> Duration {
        static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
        ORIGIN.elapsed()
    }

    pub fn boot_id() -> Option<String> {
        None
    }

    /// Windows and macOS come with a time service, on machines whose clocks have batteries.
    pub fn is_synchronised() -> bool {
        true
    }
}
