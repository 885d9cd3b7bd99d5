//! Checking this machine's ports and programs.

use std::process::{Command, Stdio};

use tacit_link::ports::{Port, check_permission};

use super::check::{Check, Verdict};
use crate::cli::ports::usb_ports;

struct Tool {
    program: &'static str,
    /// An argument that makes it do nothing.
    harmless_argument: &'static str,
    needed_for: &'static str,
    how_to_get: &'static str,
}

const TOOLS: [Tool; 5] = [
    Tool {
        program: "avrdude",
        harmless_argument: "-?",
        needed_for: "flashing an ATmega",
        how_to_get: "apt install avrdude",
    },
    Tool {
        program: "espflash",
        harmless_argument: "--version",
        needed_for: "flashing an ESP32",
        how_to_get: "cargo install espflash --locked",
    },
    Tool {
        program: "avr-gcc",
        harmless_argument: "--version",
        needed_for: "building the ATmega firmware",
        how_to_get: "apt install gcc-avr avr-libc",
    },
    Tool {
        program: "cargo",
        harmless_argument: "--version",
        needed_for: "building either firmware",
        how_to_get: "see rustup.rs",
    },
    Tool {
        program: "mosquitto",
        harmless_argument: "-h",
        needed_for: "a broker on this machine",
        how_to_get: "apt install mosquitto",
    },
];

pub fn check_ports() -> Vec<Check> {
    let ports = usb_ports();
    if ports.is_empty() {
        let finding = "no USB serial port; a charging cable carries no data";
        return vec![Check::new(Verdict::Note, "ports", finding)];
    }
    ports.iter().map(check_port).collect()
}

fn check_port(port: &Port) -> Check {
    let product = port.product.as_deref().unwrap_or("a USB serial port");
    Check::of(&port.path, check_permission(&port.path).map(|()| product))
}

pub fn check_tools() -> Vec<Check> {
    TOOLS.iter().map(Tool::check).collect()
}

impl Tool {
    fn check(&self) -> Check {
        let job = self.needed_for;
        // Debian keeps servers off an ordinary user's path.
        if self.runs_as(self.program) || self.runs_as(&format!("/usr/sbin/{}", self.program)) {
            return Check::new(Verdict::Ok, self.program, format!("for {job}"));
        }
        let finding = format!("missing; only {job} needs it ({})", self.how_to_get);
        Check::new(Verdict::Note, self.program, finding)
    }

    fn runs_as(&self, path: &str) -> bool {
        let mut command = Command::new(path);
        command.arg(self.harmless_argument).stdin(Stdio::null());
        command.output().is_ok()
    }
}
