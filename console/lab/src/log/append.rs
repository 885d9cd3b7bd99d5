//! Adding rows to a log.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::read::ends_in_utf_8;
use crate::error::{LabError, Result};

/// How far rows have got when [`append`] returns.
#[derive(Clone, Copy)]
pub enum Durability {
    /// With the operating system, where they outlive this process.
    Written,
    /// On the disk, where they outlive a power cut.
    Synced,
}

/// One line of CSV.
pub fn line(fields: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new()
        .buffer_capacity(256)
        .from_writer(Vec::new());
    writer.write_record(fields).expect("memory takes any write");
    writer.into_inner().expect("memory takes any write")
}

/// Adds `rows` whole or not at all.
pub fn append(
    folder: &Path,
    stem: &str,
    header: &[u8],
    rows: &[u8],
    durability: Durability,
) -> Result<()> {
    let opened = open_part(folder, stem, header, rows).or_else(|_| {
        fs::create_dir_all(folder)?;
        open_part(folder, stem, header, rows)
    });
    opened
        .and_then(|mut file| write_or_undo(&mut file, header, rows, durability))
        .map_err(LabError::writing(&folder.join(format!("{stem}.csv"))))
}

/// The first file of the log `stem` that takes `rows` under `header`.
fn open_part(folder: &Path, stem: &str, header: &[u8], rows: &[u8]) -> io::Result<File> {
    let mut number = 1;
    loop {
        let name = match number {
            1 => format!("{stem}.csv"),
            _ => format!("{stem}.{number}.csv"),
        };
        let mut file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(folder.join(name))?;
        if can_continue(&mut file, header, rows).unwrap_or(false) || file.metadata()?.len() == 0 {
            return Ok(file);
        }
        number += 1;
    }
}

/// Whether the file starts with `header`, ends with a whole row, and has the encoding of `rows`.
fn can_continue(file: &mut File, header: &[u8], rows: &[u8]) -> io::Result<bool> {
    let mut start = vec![0; header.len()];
    file.read_exact(&mut start)?;

    let mut last_byte = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last_byte)?;

    Ok(start == header && last_byte == *b"\n" && (rows.is_ascii() || ends_in_utf_8(file)?))
}

fn write_or_undo(
    file: &mut File,
    header: &[u8],
    rows: &[u8],
    durability: Durability,
) -> io::Result<()> {
    let length_before = file.metadata()?.len();
    let outcome = match length_before {
        0 => write(file, &[header, rows].concat(), durability),
        _ => write(file, rows, durability),
    };
    if outcome.is_err() {
        // A full disk takes part of a row.
        file.set_len(length_before)?;
    }
    outcome
}

fn write(file: &mut File, bytes: &[u8], durability: Durability) -> io::Result<()> {
    file.write_all(bytes)?;
    match durability {
        Durability::Written => Ok(()),
        Durability::Synced => file.sync_data(),
    }
}
