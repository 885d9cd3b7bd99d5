//! The machine's serial ports, and finding one again after it was unplugged.

use std::io;
use std::path::Path;
use std::time::Duration;

use color_eyre::eyre::{Result, eyre};
use serde::Serialize;
use serialport::{ErrorKind, SerialPort, SerialPortType};
use tacit_lab::links::Usb;
use tacit_lab::names;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Port {
    pub path: String,
    pub usb: Option<Usb>,
    pub product: Option<String>,
}

/// USB ports first.
pub fn list() -> Vec<Port> {
    // serialport panics without this folder, which some containers lack.
    if cfg!(target_os = "linux") && !Path::new("/sys/class/tty").exists() {
        return Vec::new();
    }
    let ports = serialport::available_ports()
        .unwrap_or_default()
        .into_iter()
        .map(|port| match port.port_type {
            SerialPortType::UsbPort(usb) => Port {
                path: port.port_name,
                product: usb.product.as_deref().map(names::printable),
                usb: Some(Usb {
                    vendor: usb.vid,
                    product: usb.pid,
                    serial: usb.serial_number,
                }),
            },
            _ => Port {
                path: port.port_name,
                usb: None,
                product: None,
            },
        });
    let mut ports: Vec<_> = ports.collect();
    ports.sort_by_key(|port| (port.usb.is_none(), port.path.clone()));
    ports
}

/// Where the device that was at `path` is now. One without a serial number is looked for only among the
/// ports that are not in `others`, so that an unrelated device with the same chip is left alone.
pub fn find(path: &str, usb: &Usb, ports: &[Port], others: &[Port]) -> Option<String> {
    let alike = || ports.iter().filter(|port| port.usb.as_ref() == Some(usb));
    let moved = || alike().find(|port| usb.serial.is_some() || !others.contains(port));
    alike()
        .find(|port| port.path == path)
        .or_else(moved)
        .map(|port| port.path.clone())
}

/// Whether `path` links to a pseudo-terminal that was made after the link, and so is somebody else's.
#[cfg(unix)]
fn is_leftover_alias(path: &str) -> bool {
    use std::os::unix::fs::MetadataExt;

    let path = Path::new(path);
    let made = path
        .symlink_metadata()
        .and_then(|link| Ok((link.mtime(), path.metadata()?.ctime())));
    path.read_link()
        .is_ok_and(|target| !tacit_lab::links::is_lasting_port(&target.to_string_lossy()))
        && made.is_ok_and(|(link, terminal)| terminal > link + 1)
}

fn no_permission(path: &str) -> color_eyre::Report {
    eyre!(
        "no permission to open {path}. Join the group that owns it (`sudo usermod -aG dialout $USER`), and log in again"
    )
}

/// Without opening the port, which would reset an Arduino.
pub fn check_permission(path: &str) -> Result<()> {
    let test = std::process::Command::new("test")
        .args(["-r", path, "-a", "-w", path])
        .status();
    // Windows has neither that program nor permissions on ports.
    if test.is_ok_and(|status| !status.success()) {
        Err(no_permission(path))
    } else {
        Ok(())
    }
}

pub fn open(path: &str, baud: u32, timeout: Duration) -> Result<Box<dyn SerialPort>> {
    #[cfg(unix)]
    color_eyre::eyre::ensure!(
        !is_leftover_alias(path),
        "{path} is left from a stand-in that has ended. Start that again"
    );
    // Some boards send nothing until DTR is set.
    serialport::new(path, baud).timeout(timeout).dtr_on_open(true).open().map_err(|error| match error.kind() {
        ErrorKind::Io(io::ErrorKind::NotFound) => {
            eyre!("there is no port {path}. Plug the board in, and find its port with `tacit ports`")
        }
        ErrorKind::Io(io::ErrorKind::PermissionDenied) => no_permission(path),
        ErrorKind::NoDevice => {
            eyre!("{path} is busy or gone ({error}). Close the serial monitor or the other lab that has it open")
        }
        _ => eyre!("cannot use {path} as a serial port ({error}). `tacit ports` lists the ports"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn port(path: &str, serial: Option<&str>) -> Port {
        let usb = Usb {
            vendor: 0x1a86,
            product: 0x7523,
            serial: serial.map(str::to_owned),
        };
        Port {
            path: path.to_owned(),
            usb: Some(usb),
            product: None,
        }
    }

    #[test]
    fn a_serial_number_is_followed_even_if_another_board_has_the_old_name() {
        let ports = [port("usb0", Some("other")), port("usb1", Some("ours"))];
        assert_eq!(
            find("usb0", ports[1].usb.as_ref().unwrap(), &ports, &ports).as_deref(),
            Some("usb1")
        );
    }

    #[test]
    fn without_a_serial_number_only_a_new_port_is_taken() {
        let (printer, board) = (port("usb1", None), port("usb2", None));
        let (usb, others) = (board.usb.clone().unwrap(), [printer.clone()]);
        assert_eq!(find("usb0", &usb, &others, &others), None);
        assert_eq!(
            find("usb0", &usb, &[printer, board], &others).as_deref(),
            Some("usb2")
        );
    }
}
