//! Starting a collector that outlives the terminal.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use color_eyre::eyre::{Result, WrapErr, bail};
use tacit_lab::Lab;

use super::Client;
use super::lock::{PATIENCE, POLL};

/// Attaches to the lab's collector, after starting one in the background if there is none.
pub fn launch(folder: &Path) -> Result<Client> {
    if let Some(client) = Client::attach(folder)? {
        return Ok(client);
    }
    let lab = Lab::open(folder)?;
    let log_path = lab.private_folder()?.join("collector.log");
    let log = create_log(&log_path).wrap_err_with(|| {
        format!(
            "cannot write {}. Free some space or mend the permissions",
            log_path.display()
        )
    })?;
    let mut collector = spawn_detached(&lab, log).wrap_err("cannot start the collector")?;

    let start = Instant::now();
    loop {
        let has_ended = collector.try_wait()?.is_some();
        if let Some(client) = Client::attach(folder)? {
            return Ok(client);
        }
        if has_ended || start.elapsed() > PATIENCE {
            let said = fs::read_to_string(&log_path)?;
            bail!(
                "the collector did not start: {}",
                said.trim().trim_start_matches("error: ")
            );
        }
        std::thread::sleep(POLL);
    }
}

/// A full disk takes an empty file, but the collector could not say in it why it gave up.
fn create_log(path: &Path) -> io::Result<File> {
    let mut log = File::create(path)?;
    log.write_all(b"\n")?;
    Ok(log)
}

fn spawn_detached(lab: &Lab, log: File) -> io::Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["run", "--headless", "--lab"])
        .arg(lab.folder());
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(log);
    detach(&mut command)
}

#[cfg(unix)]
fn detach(command: &mut Command) -> io::Result<Child> {
    use std::os::unix::process::CommandExt;

    // In a group of its own, it gets neither the terminal's Ctrl-C nor its hang-up.
    command.process_group(0).spawn()
}

#[cfg(windows)]
fn detach(command: &mut Command) -> io::Result<Child> {
    use std::os::windows::io::AsRawHandle;
    use std::os::windows::process::CommandExt;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    use windows_sys::Win32::System::Threading::{
        CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS,
    };

    // A child would get these beside its own, and a script that reads our output would wait for it.
    for stream in [
        io::stdin().as_raw_handle(),
        io::stdout().as_raw_handle(),
        io::stderr().as_raw_handle(),
    ] {
        // SAFETY: it only clears a flag, and fails harmlessly on a stream that we were not given.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }

    let mut spawn = |flags| command.creation_flags(flags).spawn();
    let detached = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    // An SSH session ends every process of its job. Not every job may be left.
    spawn(detached | CREATE_BREAKAWAY_FROM_JOB).or_else(|_| spawn(detached))
}
