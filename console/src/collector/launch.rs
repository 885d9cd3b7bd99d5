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
    // In a group of its own, it gets neither the terminal's Ctrl-C nor its hang-up.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    // DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0000_0208);
    command.spawn()
}
