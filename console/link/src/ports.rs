//! The machine's serial ports, and finding one again after it was unplugged.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::Serialize;
use serialport::{ErrorKind, SerialPort, SerialPortInfo, SerialPortType};
use tacit_lab::links::{Usb, is_lasting_port};
use tacit_lab::names;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Port {
    pub path: String,
    pub usb: Option<Usb>,
    pub product: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum PortError {
    #[error("there is no port {0}. Plug the board in, and find its port with `tacit ports`")]
    NotFound(String),
    #[error("the board that was on {0} is unplugged. It is picked up when it returns")]
    Unplugged(String),
    #[error(
        "no permission to open {0}. Join the group that owns it (`sudo usermod -aG dialout \
         $USER`), and log in again"
    )]
    NoPermission(String),
    #[error(
        "{path} is busy or gone ({cause}). Close the serial monitor or the other lab that has it \
         open"
    )]
    Busy {
        path: String,
        cause: serialport::Error,
    },
    #[error("cannot use {path} as a serial port ({cause}). `tacit ports` lists the ports")]
    Unusable {
        path: String,
        cause: serialport::Error,
    },
    #[error("{0} is left from a stand-in that has ended. Start that again")]
    LeftoverAlias(String),
    #[error(
        "no XBee in API mode answers on {path} at {baud} baud. Set its AP to 1 or 2 and its BD to \
         5 (38400) as in docs/hardware.md, or give its speed with --baud"
    )]
    NoXbee { path: String, baud: u32 },
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<SerialPortInfo> for Port {
    fn from(info: SerialPortInfo) -> Self {
        let mut port = Self {
            path: info.port_name,
            usb: None,
            product: None,
        };
        if let SerialPortType::UsbPort(usb) = info.port_type {
            port.product = usb.product.as_deref().map(names::printable);
            port.usb = Some(Usb {
                vendor: usb.vid,
                product: usb.pid,
                serial: usb.serial_number,
            });
        }
        port
    }
}

/// USB ports first.
pub fn list() -> Vec<Port> {
    // serialport panics without this folder, which some containers lack.
    if cfg!(target_os = "linux") && !Path::new("/sys/class/tty").exists() {
        return Vec::new();
    }
    let available = serialport::available_ports().unwrap_or_default();
    arrange(available.into_iter().map(Port::from).collect())
}

fn arrange(mut ports: Vec<Port>) -> Vec<Port> {
    for port in &mut ports {
        port.path = usual_name(&port.path);
    }
    ports.sort_by_key(|port| (port.usb.is_none(), port.path.clone()));
    ports.dedup();
    ports
}

/// The name under which [`list`] has a port that goes by several.
pub(crate) fn usual_name(path: &str) -> String {
    // macOS has each port twice. The `tty.` one is for a modem that waits for calls.
    if let Some(device) = path.strip_prefix("/dev/tty.") {
        return format!("/dev/cu.{device}");
    }
    if cfg!(windows) {
        return path.trim_start_matches(r"\\.\").to_ascii_uppercase();
    }
    path.to_owned()
}

/// Where the device that was at `path` is now. One without a serial number is looked for only among
/// the ports that are not in `others`, so that an unrelated device with the same chip is left
/// alone.
pub(crate) fn find(path: &str, usb: &Usb, ports: &[Port], others: &[Port]) -> Option<String> {
    let mut alike = ports.iter().filter(|port| port.usb.as_ref() == Some(usb));
    if alike.clone().any(|port| port.path == path) {
        return Some(path.to_owned());
    }
    let moved = alike.find(|port| usb.serial.is_some() || !others.contains(port))?;
    Some(moved.path.clone())
}

/// Without opening the port, which would reset an Arduino.
pub fn check_permission(path: &str) -> Result<(), PortError> {
    // Windows has no permissions on ports, and the `test` of Git Bash would say no to all of them.
    if cfg!(windows) {
        return Ok(());
    }
    let is_usable = ["-r", path, "-a", "-w", path];
    match Command::new("test").args(is_usable).status() {
        Ok(status) if !status.success() => Err(PortError::NoPermission(path.to_owned())),
        _ => Ok(()),
    }
}

pub fn open(path: &str, baud: u32, timeout: Duration) -> Result<Box<dyn SerialPort>, PortError> {
    #[cfg(unix)]
    if is_leftover_alias(Path::new(path)).unwrap_or(false) {
        return Err(PortError::LeftoverAlias(path.to_owned()));
    }
    // macOS refuses to set a pseudo-terminal's speed, and serialport sets none when it is 0.
    let has_no_speed = cfg!(target_os = "macos") && is_pseudo_terminal(Path::new(path));
    serialport::new(path, if has_no_speed { 0 } else { baud })
        .timeout(timeout)
        // Some boards send nothing until DTR is set.
        .dtr_on_open(true)
        .open()
        .map_err(|cause| explain(path.to_owned(), cause))
}

/// Also behind an alias.
fn is_pseudo_terminal(path: &Path) -> bool {
    path.canonicalize()
        .is_ok_and(|device| !is_lasting_port(&device.to_string_lossy()))
}

fn explain(path: String, cause: serialport::Error) -> PortError {
    match cause.kind() {
        ErrorKind::Io(io::ErrorKind::NotFound) => PortError::NotFound(path),
        ErrorKind::Io(io::ErrorKind::PermissionDenied) => PortError::NoPermission(path),
        ErrorKind::NoDevice => PortError::Busy { path, cause },
        _ => PortError::Unusable { path, cause },
    }
}

/// Whether `path` links to a pseudo-terminal that was made after the link, and so is somebody
/// else's.
#[cfg(unix)]
fn is_leftover_alias(path: &Path) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;

    if is_lasting_port(&path.read_link()?.to_string_lossy()) {
        return Ok(false);
    }
    let alias_made_s = path.symlink_metadata()?.mtime();
    let terminal_made_s = path.metadata()?.ctime();
    Ok(terminal_made_s > alias_made_s + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ch340(serial: Option<&str>) -> Usb {
        Usb {
            vendor: 0x1a86,
            product: 0x7523,
            serial: serial.map(str::to_owned),
        }
    }

    fn port(path: &str, usb: &Usb) -> Port {
        Port {
            path: path.to_owned(),
            usb: Some(usb.clone()),
            product: None,
        }
    }

    #[test]
    #[cfg(unix)]
    fn each_port_of_a_mac_is_listed_once() {
        let usb = ch340(None);
        let found = ["tty.usb-2", "cu.usb-1", "tty.usb-1", "cu.usb-2", "ttyUSB0"];
        let found = found.map(|name| port(&format!("/dev/{name}"), &usb));

        let listed = arrange(found.into()).into_iter().map(|port| port.path);
        let listed: Vec<_> = listed.collect();
        assert_eq!(listed, ["/dev/cu.usb-1", "/dev/cu.usb-2", "/dev/ttyUSB0"]);
    }

    #[test]
    #[cfg(unix)]
    fn a_pseudo_terminal_is_known_behind_an_alias() {
        let (_ours, theirs) = serialport::TTYPort::pair().unwrap();
        let folder = tempfile::tempdir().unwrap();
        let alias = folder.path().join("room");
        std::os::unix::fs::symlink(theirs.name().unwrap(), &alias).unwrap();

        assert!(is_pseudo_terminal(&alias));
        assert!(!is_pseudo_terminal(Path::new("/dev/null")));
    }

    #[test]
    fn a_serial_number_is_followed_even_if_another_board_has_the_old_name() {
        let ours = ch340(Some("ours"));
        let ports = [port("usb0", &ch340(Some("other"))), port("usb1", &ours)];
        assert_eq!(find("usb0", &ours, &ports, &ports).unwrap(), "usb1");
    }

    #[test]
    fn without_a_serial_number_only_a_new_port_is_taken() {
        let usb = ch340(None);
        let unplugged = [port("usb1", &usb)];
        assert_eq!(find("usb0", &usb, &unplugged, &unplugged), None);

        let returned = [port("usb1", &usb), port("usb2", &usb)];
        assert_eq!(find("usb0", &usb, &returned, &unplugged).unwrap(), "usb2");
    }
}
