//! The firmware's images, and the boot loaders that Arduinos are sold with.

use std::path::{Path, PathBuf};
use std::process::Command;

use tacit_board::Image;

/// From Debian's arduino-core-avr.
const LOADERS: &str = "/usr/share/arduino/hardware/arduino/avr/bootloaders";

/// Debian's own build of Optiboot runs past the end of the flash, so this one starts lower.
const OPTIBOOT_FLAGS: [&str; 7] = [
    "-Os",
    "-mmcu=atmega328p",
    "-DF_CPU=16000000L",
    "-DBAUD_RATE=115200",
    "-DLED_START_FLASHES=3",
    "-nostartfiles",
    "-Wl,--section-start=.text=0x7C00,--section-start=.version=0x7FFE",
];

#[derive(Clone, Copy, Debug)]
pub enum Loader {
    Optiboot,
    Old16Mhz,
    Old8Mhz,
}

pub fn classifiers(mhz: u32) -> Image {
    load(&format!("atmega328p-{mhz}mhz-classifiers.elf"))
}

pub fn clusters(mhz: u32) -> Image {
    load(&format!("atmega328p-{mhz}mhz-clusters.elf"))
}

fn load(name: &str) -> Image {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/firmware");
    Image::load(&folder.join(name)).unwrap_or_else(|error| panic!("{error}"))
}

pub fn with_loader(image: Image, loader: Loader) -> Image {
    let scratch = tempfile::tempdir().unwrap();
    let hex = match loader {
        Loader::Optiboot => build_optiboot(scratch.path()),
        Loader::Old16Mhz => installed("atmega/ATmegaBOOT_168_atmega328.hex"),
        Loader::Old8Mhz => installed("atmega/ATmegaBOOT_168_atmega328_pro_8MHz.hex"),
    };
    image.with_loader(&hex).unwrap()
}

fn installed(file: &str) -> PathBuf {
    let path = Path::new(LOADERS).join(file);
    assert!(path.exists(), "install arduino-core-avr for {file}");
    path
}

fn build_optiboot(folder: &Path) -> PathBuf {
    let source = installed("optiboot/optiboot.c");
    let elf = folder.join("optiboot.elf");
    let hex = folder.join("optiboot.hex");
    run(Command::new("avr-gcc")
        .args(OPTIBOOT_FLAGS)
        .arg("-o")
        .args([&elf, &source]));
    run(Command::new("avr-objcopy")
        .args(["-O", "ihex"])
        .args([&elf, &hex]));
    hex
}

fn run(command: &mut Command) {
    let output = command.output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{complaint}");
}
