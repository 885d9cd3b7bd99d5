//! The real images on the virtual board. A session fails any test in which a data sheet's timing is broken.

#[path = "../common/mod.rs"]
mod common;
mod console;
mod energy;
mod links;
mod resets;
mod scores;
mod sensors;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use tacit_board::{Image, Session, models};
use tacit_protocol::Label;
use tacit_protocol::uplink::{Answer, Outcome, Uplink};
use tacit_sensors::id;

const SECOND: Duration = Duration::from_secs(1);
const MINUTE: Duration = Duration::from_secs(60);

/// The boot loaders that Arduinos are sold with, from Debian's arduino-core-avr.
const OPTIBOOT: &str = "optiboot/optiboot.c";
const OLD_LOADER: &str = "atmega/ATmegaBOOT_168_atmega328.hex";
const LOADER_8_MHZ: &str = "atmega/ATmegaBOOT_168_atmega328_pro_8MHz.hex";

fn image(mhz: u32) -> Image {
    common::image(&format!("{mhz}mhz-classifiers"))
}

fn with_loader(image: Image, loader: &str) -> Image {
    let path = Path::new("/usr/share/arduino/hardware/arduino/avr/bootloaders").join(loader);
    assert!(path.exists(), "install arduino-core-avr for {loader}");
    if loader != OPTIBOOT {
        return image.with_loader(&path).unwrap();
    }
    // Debian's own build of Optiboot runs past the end of the flash, so this one starts lower.
    let flags = "-Os -mmcu=atmega328p -DF_CPU=16000000L -DBAUD_RATE=115200 -DLED_START_FLASHES=3 -nostartfiles \
        -Wl,--section-start=.text=0x7C00,--section-start=.version=0x7FFE -o";
    let folder = tempfile::tempdir().unwrap();
    let (elf, hex) = (folder.path().join("elf"), folder.path().join("hex"));
    let run = |command: &mut Command| {
        let done = command.output().unwrap();
        assert!(
            done.status.success(),
            "{}",
            String::from_utf8_lossy(&done.stderr)
        );
    };
    run(Command::new("avr-gcc")
        .args(flags.split(' '))
        .args([&elf, &path]));
    run(Command::new("avr-objcopy")
        .args(["-O", "ihex"])
        .args([&elf, &hex]));
    image.with_loader(&hex).unwrap()
}

/// Occupied above 200 lx.
fn light_model() -> Vec<u8> {
    models::threshold(id::LIGHT, 200 - 30_000)
}

/// A node on USB that runs [`light_model`] and has given its first answer.
fn quiet_node(mhz: u32) -> Session {
    let mut session = Session::start(&image(mhz), Session::SETTINGS);
    assert_eq!(session.upload(&light_model()), Outcome::Running);
    assert_eq!(next_answer(&mut session), Answer::of(Label(0)));
    session
}

#[track_caller]
fn next_answer(session: &mut Session) -> Answer {
    let answer = session.wait_for(5 * MINUTE, |packet| match packet {
        Uplink::Report(report) => Some(report.answer),
        _ => None,
    });
    answer.expect("a report")
}
