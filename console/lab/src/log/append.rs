//! Adding rows to a log.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::read::ends_in_utf_8;
use crate::error::{LabError, Result};
use crate::unsynced::Unsynced;

/// One line of CSV.
pub fn line(fields: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new()
        .buffer_capacity(256)
        .from_writer(Vec::new());
    writer.write_record(fields).expect("memory takes any write");
    writer.into_inner().expect("memory takes any write")
}

/// How far rows have got when [`append`] returns.
pub enum Durability<'a> {
    /// With the operating system, where they outlive this process. The rest is left to the caller.
    Written(&'a mut Unsynced),
    /// On the disk, where they outlive a power cut.
    Synced,
}

/// Adds `rows` whole or not at all.
pub fn append(
    folder: &Path,
    stem: &str,
    header: &[u8],
    rows: &[u8],
    durability: Durability,
) -> Result<()> {
    open_part(folder, stem, header, rows)
        .and_then(|(path, file)| write_or_undo(&path, file, header, rows, durability))
        .map_err(LabError::writing(&folder.join(format!("{stem}.csv"))))
}

/// The first file of the log `stem` that takes `rows` under `header`.
fn open_part(folder: &Path, stem: &str, header: &[u8], rows: &[u8]) -> io::Result<(PathBuf, File)> {
    let mut number = 1;
    loop {
        let name = match number {
            1 => format!("{stem}.csv"),
            _ => format!("{stem}.{number}.csv"),
        };
        let path = folder.join(name);
        let mut file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&path)?;
        if can_continue(&mut file, header, rows).unwrap_or(false) || file.metadata()?.len() == 0 {
            return Ok((path, file));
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
    path: &Path,
    file: File,
    header: &[u8],
    rows: &[u8],
    durability: Durability,
) -> io::Result<()> {
    let length_before = file.metadata()?.len();
    let write = |unsynced: &mut Unsynced| {
        if length_before == 0 {
            unsynced.add_name(path)?;
            (&file).write_all(&[header, rows].concat())?;
        } else {
            (&file).write_all(rows)?;
        }
        unsynced.add(&file)
    };
    let outcome = match durability {
        Durability::Written(unsynced) => write(unsynced),
        Durability::Synced => {
            let mut unsynced = Unsynced::default();
            write(&mut unsynced).and_then(|()| unsynced.sync())
        }
    };
    if outcome.is_err() {
        // A full disk takes part of a row.
        truncate(path, &file, length_before)?;
    }
    outcome
}

fn truncate(path: &Path, appending: &File, length: u64) -> io::Result<()> {
    if cfg!(windows) {
        // There, the right to append is not the right to shorten.
        return File::options().write(true).open(path)?.set_len(length);
    }
    appending.set_len(length)
}
