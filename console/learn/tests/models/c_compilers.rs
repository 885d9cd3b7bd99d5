//! Builds and runs C around an exported header.

use std::process::Command;

use tacit_learn::SavedModel;
use tacit_learn::c_header::export;
use tacit_protocol::Label;
use tempfile::TempDir;

pub const STRICT: &str = "-pedantic -Wall -Wextra -Wshadow -Werror -trigraphs";

#[derive(Clone, Copy, Debug)]
pub enum Chip {
    Host,
    /// Its `int` has 16 bits, and its `double` 32.
    Atmega,
}

pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files
            .iter()
            .for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        Self(folder)
    }

    /// What a command prints. It must succeed.
    pub fn run(&self, line: &str) -> String {
        let output = Command::new("timeout")
            .arg("300")
            .args(line.split(' '))
            .current_dir(&self.0)
            .output()
            .unwrap();
        let printed =
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(
            output.status.success(),
            "`{line}` failed; scripts/test installs the compilers.\n{printed}"
        );
        printed
    }
}

/// The header's labels for `raw` rows, and then after a restart for rows of `values`.
pub fn labels(chip: Chip, model: &SavedModel, raw: &[Vec<i16>], values: &[Vec<f64>]) -> Vec<u8> {
    let array = |kind: &str, name: &str, rows: Vec<String>| {
        let rows = rows
            .join(",\n")
            .replace('[', "{")
            .replace(']', "}")
            .replace("NaN", "NAN");
        format!("static const {kind} {name}[][ROOM_CHANNELS] ROOM_FLASH = {{{rows}}};\n")
    };
    let rows = array(
        "int16_t",
        "raw_rows",
        raw.iter().map(|row| format!("{row:?}")).collect(),
    ) + &array(
        "double",
        "value_rows",
        values.iter().map(|row| format!("{row:?}")).collect(),
    );
    let header = export(model, "room").unwrap().header;
    let folder = Folder::with(&[
        ("room.h", &header),
        ("rows.h", &rows),
        ("driver.c", include_str!("driver.c")),
    ]);
    let printed = match chip {
        Chip::Host => {
            let checks = "-Wconversion -fsanitize=undefined -fno-sanitize-recover=all";
            folder.run(&format!(
                "gcc -std=c99 {STRICT} {checks} driver.c -o driver"
            ));
            folder.run("./driver")
        }
        Chip::Atmega => {
            folder.run(&format!(
                "avr-gcc -std=c99 {STRICT} -Os -mmcu=atmega328p driver.c -o driver.elf"
            ));
            assert!(
                !folder.run("avr-nm driver.elf").contains("__do_copy_data"),
                "constants are copied to RAM"
            );
            folder.run("simavr -m atmega328p -f 16000000 driver.elf")
        }
    };
    let letters = printed.split('<').skip(1).map(|rest| rest.as_bytes()[0]);
    letters
        .map(|letter| {
            if letter == b'z' {
                Label::NONE.0
            } else {
                letter - b'a'
            }
        })
        .collect()
}
