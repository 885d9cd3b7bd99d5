//! The machine's serial ports, and finding one again after it was unplugged.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::Serialize;
use serialport::{ErrorKind, SerialPort, SerialPortInfo, SerialPortType};
use tacit_lab::links::Usb;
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
    let mut ports: Vec<_> = available.into_iter().map(Port::from).collect();
    ports.sort_by_key(|port| (port.usb.is_none(), port.path.clone()));
    ports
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
    let is_usable = ["-r", path, "-a", "-w", path];
    match Command::new("test").args(is_usable).status() {
        Ok(status) if !status.success() => Err(PortError::NoPermission(path.to_owned())),
        // Windows has neither that program nor permissions on ports.
        _ => Ok(()),
    }
}

pub fn open(path: &str, baud: u32, timeout: Duration) -> Result<Box<dyn SerialPort>, PortError> {
    #[cfg(unix)]
    if is_leftover_alias(Path::new(path)).unwrap_or(false) {
        return Err(PortError::LeftoverAlias(path.to_owned()));
    }
    serialport::new(path, baud)
        .timeout(timeout)
        // Some boards send nothing until DTR is set.
        .dtr_on_open(true)
        .open()
        .map_err(|cause| explain(path.to_owned(), cause))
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

    if tacit_lab::links::is_lasting_port(&path.read_link()?.to_string_lossy()) {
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
