//! Append-only CSV logs.
//!
//! A log is `STEM.csv`, and goes on in `STEM.2.csv` and so on when a file cannot be added to: its columns
//! are others, a spreadsheet has saved it again, or a power cut left half a row.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, WrapErr, eyre};
use csv::StringRecord;
use jiff::Timestamp;
use tacit_recording::time::LabTime;

/// One line of CSV.
pub fn line(fields: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new()
        .buffer_capacity(256)
        .from_writer(Vec::new());
    writer.write_record(fields).expect("memory takes any write");
    writer.into_inner().expect("memory takes any write")
}

/// The first file of the log `stem` that takes rows under `header`.
fn open_part(folder: &Path, stem: &str, header: &[u8]) -> io::Result<File> {
    let mut part = 1;
    loop {
        let name = if part == 1 {
            format!("{stem}.csv")
        } else {
            format!("{stem}.{part}.csv")
        };
        let mut file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(folder.join(name))?;
        let (mut start, mut end) = (vec![0; header.len()], [0]);
        let mut is_ours = || {
            file.read_exact(&mut start)?;
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut end)?;
            io::Result::Ok(start == header && end == *b"\n")
        };
        if is_ours().unwrap_or(false) || file.metadata()?.len() == 0 {
            return Ok(file);
        }
        part += 1;
    }
}

/// Adds `rows` whole or not at all. With `sync`, they are on the disk when this returns.
pub fn append(folder: &Path, stem: &str, header: &[u8], rows: &[u8], sync: bool) -> Result<()> {
    let write = || {
        let mut file = open_part(folder, stem, header).or_else(|_| {
            fs::create_dir_all(folder)?;
            open_part(folder, stem, header)
        })?;
        let length = file.metadata()?.len();
        let written = file.write_all(&[if length == 0 { header } else { &[] }, rows].concat());
        let written = written.and_then(|()| if sync { file.sync_data() } else { Ok(()) });
        if written.is_err() {
            // A full disk takes part of a row.
            file.set_len(length)?;
        }
        written
    };
    write().wrap_err_with(|| {
        format!(
            "cannot write {}",
            folder.join(stem).with_added_extension("csv").display()
        )
    })
}

/// The CSV files in `folder` with their stems, in order.
pub fn files(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.wrap_err_with(|| format!("cannot list {}", folder.display()))?,
    };
    let mut files = Vec::new();
    for entry in entries {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(name) = name.strip_suffix(".csv") {
            files.push((
                name.split('.').next().unwrap_or_default().to_owned(),
                path.clone(),
            ));
        }
    }
    files.sort();
    Ok(files)
}

/// One file of a log, as Tacit wrote it or as a spreadsheet saved it again.
pub struct LogFile<'a> {
    path: &'a Path,
    text: String,
    /// The byte of the file at which `text` goes on after its header, if it is only the end.
    resumes_at: u64,
    delimiter: u8,
    pub header: StringRecord,
}

impl<'a> LogFile<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        Self::new(path, super::read_text(path)?)
    }

    /// Reads the header and about the last `bytes`.
    pub fn read_end(path: &'a Path, bytes: u64) -> Result<Self> {
        let mut file = io::BufReader::new(File::open(path)?);
        let length = file.get_ref().metadata()?.len();
        let mut kept = Vec::new();
        let header = io::BufRead::read_until(&mut file, b'\n', &mut kept)? as u64;
        if length <= header + bytes || !kept.is_ascii() {
            return Self::read(path);
        }
        file.seek(SeekFrom::Start(length - bytes))?;
        let resumes_at = length - bytes + io::BufRead::skip_until(&mut file, b'\n')? as u64;
        file.read_to_end(&mut kept)?;
        Ok(Self {
            resumes_at,
            ..Self::new(path, String::from_utf8_lossy(&kept).into_owned())?
        })
    }

    fn new(path: &'a Path, text: String) -> Result<Self> {
        // No name of a first column holds any of these.
        let delimiter = text
            .bytes()
            .find(|byte| b",;\t".contains(byte))
            .unwrap_or(b',');
        let mut file = Self {
            path,
            text,
            resumes_at: 0,
            delimiter,
            header: StringRecord::new(),
        };
        file.header = file
            .reader()
            .headers()
            .wrap_err_with(|| format!("cannot read {}", path.display()))?
            .clone();
        file.header.trim();
        Ok(file)
    }

    fn reader(&self) -> csv::Reader<&[u8]> {
        csv::ReaderBuilder::new()
            .delimiter(self.delimiter)
            .flexible(true)
            .from_reader(self.text.as_bytes())
    }

    fn lines_left_out(&self) -> io::Result<u64> {
        let mut start = Vec::new();
        File::open(self.path)?
            .take(self.resumes_at)
            .read_to_end(&mut start)?;
        Ok(start.iter().filter(|&&byte| byte == b'\n').skip(1).count() as u64)
    }

    /// Leaves out a last row without a line end, in which a number may be cut short.
    pub fn without_cut_row(mut self) -> Self {
        self.text
            .truncate(self.text.rfind(['\n', '\r']).map_or(0, |end| end + 1));
        self
    }

    /// Calls `take` on every row. An error names the line, unless that is a last one which was cut short.
    pub fn for_each_row(&self, mut take: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut reader = self.reader();
        let mut row = Row {
            header: &self.header,
            fields: StringRecord::new(),
        };
        while reader.read_record(&mut row.fields)? {
            // A file system may fill what a power cut lost with zeros.
            if row.fields.as_slice().trim_matches([' ', '\0']).is_empty() {
                continue;
            }
            let (found, expected) = (row.fields.len(), self.header.len());
            let taken = if found == expected {
                take(&row)
            } else {
                Err(eyre!("it has {found} fields, not {expected}"))
            };
            let is_cut =
                || reader.position().byte() == self.text.len() as u64 && !self.text.ends_with('\n');
            if taken.is_err() && !is_cut() {
                let line =
                    row.fields.position().map_or(0, csv::Position::line) + self.lines_left_out()?;
                return taken.wrap_err(format!(
                    "mend or delete line {line} of {}",
                    self.path.display()
                ));
            }
        }
        Ok(())
    }
}

pub struct Row<'a> {
    header: &'a StringRecord,
    pub fields: StringRecord,
}

impl Row<'_> {
    pub fn get(&self, column: &str) -> Result<&str> {
        let position = self
            .header
            .iter()
            .position(|name| name.eq_ignore_ascii_case(column));
        position
            .map(|position| self.fields[position].trim())
            .ok_or_else(|| eyre!("the column `{column}` is missing"))
    }

    pub fn parse<T: std::str::FromStr>(&self, column: &str) -> Result<Option<T>> {
        // pandas saves a column of whole numbers with gaps as 1.0.
        let text = self.get(column)?.trim_end_matches(".0");
        (!text.is_empty())
            .then(|| {
                text.parse()
                    .map_err(|_| eyre!("`{text}` is not a valid {column}"))
            })
            .transpose()
    }

    pub fn time(&self, column: &str) -> Result<LabTime> {
        parse_time(self.get(column)?)
    }

    /// A variant of an enum, by its name in serde.
    pub fn word<T: serde::de::DeserializeOwned>(&self, column: &str) -> Result<T> {
        Ok(serde_json::from_value(
            self.get(column)?.to_lowercase().into(),
        )?)
    }
}

/// The name of an enum's variant in serde.
pub fn word(variant: impl serde::Serialize) -> String {
    serde_json::json!(variant)
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

pub fn parse_time(text: &str) -> Result<LabTime> {
    let time: Timestamp = text.parse().map_err(|_| {
        eyre!("`{text}` is not a time with an offset, like 2026-03-14T12:58:00+01:00")
    })?;
    Ok(time.into())
}
