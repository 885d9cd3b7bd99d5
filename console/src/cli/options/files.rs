//! The options that only files take, and finding the files in a folder.

use std::io;
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, WrapErr, ensure};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use tacit_recording::time::Length;
use tacit_recording::{DateOrder, DecimalMark, Decoder, FamilyError};

use super::values::{parse_time_unit, parse_time_zone};

pub const HEADING: &str = "Reading the source";

/// What a folder's logs end in.
const LOG_EXTENSIONS: [&str; 15] = [
    "csv", "tsv", "txt", "log", "dat", "json", "jsonl", "ndjson", "gz", "xlsx", "xlsm", "xlsb",
    "xls", "ods", "parquet",
];

/// How to read people's files. A lab's own files leave nothing to choose.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = HEADING)]
pub struct FileOptions {
    /// The time column, or DATE,TIME where they are apart
    #[arg(long, value_name = "COLUMN", display_order = 3)]
    pub time: Option<String>,

    /// The time between rows that have none, such as 30s
    #[arg(long, value_name = "30s", display_order = 4)]
    pub period: Option<Length>,

    /// The sheet of a workbook to read. Repeat it for several
    #[arg(long = "sheet", value_name = "NAME")]
    pub sheets: Vec<String>,

    /// What to call a node that the files do not name
    #[arg(long, value_name = "NAME")]
    pub node_name: Option<String>,

    /// Ground truth as a file of intervals: start, end, label and, if there are several, zone
    #[arg(long, value_name = "FILE")]
    pub truth: Option<PathBuf>,

    /// How to read 03/04/2026: dmy, mdy or ymd
    #[arg(long, value_name = "ORDER")]
    pub date_order: Option<DateOrder>,

    /// The zone of times without an offset: Europe/Paris, +05:30 or local
    #[arg(long, alias = "timezone", value_name = "ZONE")]
    #[arg(value_parser = parse_time_zone, allow_hyphen_values = true)]
    pub time_zone: Option<TimeZone>,

    /// The unit of a time column that counts from the start: s, ms, us, min or h
    #[arg(long, value_name = "UNIT", value_parser = parse_time_unit)]
    pub time_unit: Option<f64>,

    /// The first day of a log that has no dates
    #[arg(long, value_name = "YYYY-MM-DD")]
    pub date: Option<Date>,

    /// How to read 1,234: comma or point is the decimal mark
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<DecimalMark>,

    /// Rules for your own devices' lines or messages, like those that `tacit family` prints
    #[arg(long, value_name = "FILE", value_parser = parse_family)]
    pub family: Option<Decoder>,
}

impl FileOptions {
    /// Fails if any was given, since the lab in `folder` would ignore it.
    pub fn refuse_for_lab(&self, folder: &Path) -> Result<()> {
        // Without `..`, an option that is added above cannot be forgotten here.
        let Self {
            time,
            period,
            sheets,
            node_name,
            truth,
            date_order,
            time_zone,
            time_unit,
            date,
            decimal,
            family,
        } = self;
        for (option, is_given) in [
            ("--time", time.is_some()),
            ("--period", period.is_some()),
            ("--sheet", !sheets.is_empty()),
            ("--node-name", node_name.is_some()),
            ("--truth", truth.is_some()),
            ("--date-order", date_order.is_some()),
            ("--time-zone", time_zone.is_some()),
            ("--time-unit", time_unit.is_some()),
            ("--date", date.is_some()),
            ("--decimal", decimal.is_some()),
            ("--family", family.is_some()),
        ] {
            ensure!(
                !is_given,
                "{option} is for files, and {} is a lab. Leave it out, or name the files",
                folder.display()
            );
        }
        Ok(())
    }

    /// The logs in a folder, in the order of their names. The file of `--truth` is not one.
    pub fn logs_in(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let mut logs =
            list_folder(folder).wrap_err_with(|| format!("cannot list {}", folder.display()))?;
        logs.retain(|path| is_log(path) && !self.is_truth(path));
        ensure!(
            !logs.is_empty(),
            "{} is no lab, and has no file ending in {}",
            folder.display(),
            LOG_EXTENSIONS.join(", ")
        );
        logs.sort();
        Ok(logs)
    }

    fn is_truth(&self, path: &Path) -> bool {
        let truth = self.truth.as_ref();
        truth.is_some_and(|truth| is_same_file(truth, path))
    }
}

fn parse_family(path: &str) -> Result<Decoder, FamilyError> {
    Decoder::new(Some(Path::new(path)))
}

fn list_folder(folder: &Path) -> io::Result<Vec<PathBuf>> {
    folder.read_dir()?.map(|entry| Ok(entry?.path())).collect()
}

fn is_log(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    // Excel keeps `~$log.xlsx` beside a workbook that is open.
    let is_hidden = matches!(name.as_encoded_bytes(), [b'.', ..] | [b'~', b'$', ..]);
    let is_known = LOG_EXTENSIONS
        .iter()
        .any(|known| has_extension(path, known));
    is_known && !is_hidden && path.is_file()
}

/// In any letter case.
pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub fn is_same_file(first: &Path, second: &Path) -> bool {
    match (first.canonicalize(), second.canonicalize()) {
        (Ok(first), Ok(second)) => first == second,
        _ => false,
    }
}
