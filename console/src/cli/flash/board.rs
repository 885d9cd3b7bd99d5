//! The boards that can be flashed: each one's image, and the tool that writes it.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

const OPTIBOOT_BAUD: &str = "115200";
const OLD_BOOT_LOADER_BAUD: &str = "57600";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Board {
    Uno,
    Nano,
    /// A Nano with the old boot loader, as most clones have
    NanoOld,
    /// The 5 V, 16 MHz Pro Mini
    ProMini,
    /// The 3.3 V, 8 MHz Pro Mini
    #[value(name = "pro-mini-8mhz")]
    ProMini8Mhz,
    /// The original ESP32, as in the WROOM-32
    Esp32,
    Esp32c3,
}

/// An ATmega's flash holds one or the other.
#[derive(Clone, Copy)]
pub enum Inference {
    Classifiers,
    Clusters,
}

/// A file that `scripts/firmware` builds.
pub struct Image {
    /// From the root of the checkout.
    pub path: String,
    pub extension: &'static str,
    /// The script's argument that builds it.
    pub build_target: &'static str,
}

impl Board {
    pub fn image(self, inference: Inference) -> Image {
        match self {
            Self::Uno | Self::Nano | Self::NanoOld | Self::ProMini => atmega_image(16, inference),
            Self::ProMini8Mhz => atmega_image(8, inference),
            Self::Esp32 => esp_image("esp32"),
            Self::Esp32c3 => esp_image("esp32c3"),
        }
    }

    pub fn flash_command(self, port: &str, image: &Path) -> Command {
        match self {
            Self::Uno | Self::Nano => avrdude(port, OPTIBOOT_BAUD, image),
            Self::NanoOld | Self::ProMini | Self::ProMini8Mhz => {
                avrdude(port, OLD_BOOT_LOADER_BAUD, image)
            }
            Self::Esp32 => espflash("esp32", port, image),
            Self::Esp32c3 => espflash("esp32c3", port, image),
        }
    }

    pub fn tool_installer(self) -> &'static str {
        match self {
            Self::Esp32 | Self::Esp32c3 => "cargo install",
            _ => "sudo apt install",
        }
    }

    /// What to try after a write has failed.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Esp32 | Self::Esp32c3 => "Hold BOOT while you plug the board in, and try again",
            Self::Nano => "Take any XBee off the board. Most clones need --board nano-old",
            Self::NanoOld => "Take any XBee off the board. A newer Nano needs --board nano",
            _ => "Take any XBee off the board, and check --board",
        }
    }
}

fn atmega_image(clock_mhz: u32, inference: Inference) -> Image {
    let contents = match inference {
        Inference::Classifiers => "classifiers",
        Inference::Clusters => "clusters",
    };
    Image {
        path: format!("target/firmware/atmega328p-{clock_mhz}mhz-{contents}.hex"),
        extension: "hex",
        build_target: "avr",
    }
}

fn esp_image(chip: &'static str) -> Image {
    Image {
        path: format!("node/esp32/target/tacit-{chip}.bin"),
        extension: "bin",
        build_target: chip,
    }
}

fn avrdude(port: &str, baud: &str, image: &Path) -> Command {
    let mut write_intel_hex = OsString::from("flash:w:");
    write_intel_hex.push(image);
    write_intel_hex.push(":i");

    let mut command = Command::new("avrdude");
    command.args(["-p", "atmega328p", "-c", "arduino"]);
    command.args(["-P", port, "-b", baud]);
    // A boot loader erases page by page, so -D skips the erasing of the chip.
    command.arg("-D");
    command.arg("-U").arg(write_intel_hex);
    command
}

fn espflash(chip: &str, port: &str, image: &Path) -> Command {
    let mut command = Command::new("espflash");
    command.args(["write-bin", "--chip", chip, "--port", port]);
    command.arg("0x0").arg(image);
    command
}
