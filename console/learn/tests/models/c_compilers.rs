//! Builds and runs C around an exported header.

use std::fmt::Debug;
use std::process::Command;

use tacit_learn::SavedModel;
use tacit_learn::c_header::export;
use tacit_protocol::Label;
use tempfile::TempDir;

pub const STRICT: &str = "-pedantic -Wall -Wextra -Wshadow -Werror -trigraphs";

const HOST_CHECKS: &str = "-Wconversion -fsanitize=undefined -fno-sanitize-recover=all";
const TIMEOUT_SECONDS: &str = "300";

#[derive(Clone, Copy, Debug)]
pub enum Chip {
    Host,
    /// Its `int` has 16 bits, and its `double` 32.
    Atmega,
}

pub struct Folder(TempDir);

impl Folder {
    /// Takes each file's name and text.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        Self(folder)
    }

    /// What a command prints. It must succeed.
    pub fn run(&self, line: &str) -> String {
        let output = Command::new("timeout")
            .arg(TIMEOUT_SECONDS)
            .args(line.split(' '))
            .current_dir(&self.0)
            .output()
            .unwrap();
        let printed = [output.stdout, output.stderr].concat();
        let printed = String::from_utf8_lossy(&printed).into_owned();
        assert!(
            output.status.success(),
            "`{line}` failed; scripts/test installs the compilers.\n{printed}"
        );
        printed
    }
}

/// The header's labels for `raw` rows, and then after a restart for rows of `values`.
pub fn header_labels(
    chip: Chip,
    model: &SavedModel,
    raw: &[Vec<i16>],
    values: &[Vec<f64>],
) -> Vec<Label> {
    let rows = c_array("int16_t raw_rows[][ROOM_CHANNELS]", raw)
        + &c_array("double value_rows[][ROOM_CHANNELS]", values);
    driver_labels(chip, model, include_str!("driver.c"), &rows)
}

/// The labels that the C of `driver` prints, with `rows` as its `rows.h`.
pub fn driver_labels(chip: Chip, model: &SavedModel, driver: &str, rows: &str) -> Vec<Label> {
    let printed = driver_output(chip, model, driver, rows);
    let after_brackets = printed.split('<').skip(1);
    after_brackets
        .map(|rest| match rest.as_bytes()[0] {
            b'z' => Label::NONE,
            letter => Label(letter - b'a'),
        })
        .collect()
}

pub fn driver_output(chip: Chip, model: &SavedModel, driver: &str, rows: &str) -> String {
    let folder = Folder::with(&[
        ("room.h", &export(model, "room").unwrap().header),
        ("rows.h", rows),
        ("output.h", include_str!("output.h")),
        ("driver.c", driver),
    ]);
    match chip {
        Chip::Host => run_on_host(&folder),
        Chip::Atmega => run_on_atmega(&folder),
    }
}

pub fn c_array(declaration: &str, rows: &[Vec<impl Debug>]) -> String {
    let initialiser = format!("{rows:?}")
        .replace('[', "{")
        .replace(']', "}\n")
        .replace("NaN", "NAN");
    format!("static const {declaration} ROOM_FLASH = {initialiser};\n")
}

fn run_on_host(folder: &Folder) -> String {
    folder.run(&format!(
        "gcc -std=c99 {STRICT} {HOST_CHECKS} driver.c -o driver"
    ));
    folder.run("./driver")
}

fn run_on_atmega(folder: &Folder) -> String {
    folder.run(&format!(
        "avr-gcc -std=c99 {STRICT} -Os -mmcu=atmega328p driver.c -o driver.elf"
    ));
    let symbols = folder.run("avr-nm driver.elf");
    assert!(
        !symbols.contains("__do_copy_data"),
        "constants are copied to RAM"
    );
    folder.run("simavr -m atmega328p -f 16000000 driver.elf")
}
