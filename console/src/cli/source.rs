//! The SOURCE of a command: a lab, or recordings.

use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, WrapErr, ensure, eyre};
use jiff::civil::Date;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use tacit_lab::{Lab, names};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{DateOrder, DecimalMark, Findings, ReadOptions, Recording};

use crate::workflow::source::Selection;

const HEADING: &str = "Reading the source";

/// What a folder's logs end in.
const EXTENSIONS: [&str; 9] = [
    "csv", "tsv", "txt", "log", "dat", "json", "jsonl", "ndjson", "gz",
];

#[derive(clap::Args, Clone, Default)]
pub struct SourceArgs {
    /// A lab, or the files or folder of one recording
    #[arg(value_name = "SOURCE")]
    pub sources: Vec<PathBuf>,
    /// The column of ground truth, or one for each zone. In a lab, the zone
    #[arg(long = "label", value_name = "COLUMN", help_heading = HEADING)]
    pub labels: Vec<String>,
    /// The channels to use: Temp for every node's, S1_Temp for one node's, S1 for all of a node's
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = HEADING)]
    pub features: Vec<String>,
    /// The time column, or DATE,TIME where they are apart
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    pub time: Option<String>,
    /// The time between rows that have none, such as 30s
    #[arg(long, value_name = "30s", help_heading = HEADING)]
    pub period: Option<Length>,
    /// The column that says which node a row is from. In a lab, the nodes to use
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    pub node: Option<String>,
    /// Take all channels as one node's
    #[arg(long, help_heading = HEADING)]
    pub one_node: bool,
    /// What to call a node that the files do not name
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    pub node_name: Option<String>,
    /// Ground truth as a file of intervals: start, end, label and, if there are several, zone
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    pub truth: Option<PathBuf>,
    /// How to read 03/04/2026: dmy, mdy or ymd
    #[arg(long, value_name = "ORDER", help_heading = HEADING)]
    pub date_order: Option<DateOrder>,
    /// The zone of times without an offset: Europe/Paris, +05:30 or local
    #[arg(long, alias = "timezone", value_name = "ZONE", value_parser = parse_zone, allow_hyphen_values = true, help_heading = HEADING)]
    pub time_zone: Option<TimeZone>,
    /// The unit of a time column that counts from the start: s, ms, us, min or h
    #[arg(long, value_name = "UNIT", value_parser = parse_unit, help_heading = HEADING)]
    pub time_unit: Option<f64>,
    /// The first day of a log that has no dates
    #[arg(long, value_name = "YYYY-MM-DD", help_heading = HEADING)]
    pub date: Option<Date>,
    /// How to read 1,234: comma or point is the decimal mark
    #[arg(long, value_name = "MARK", help_heading = HEADING)]
    pub decimal: Option<DecimalMark>,
    /// Keep sensor error codes and impossible readings
    #[arg(long, help_heading = HEADING)]
    pub raw: bool,
}

fn parse_zone(text: &str) -> Result<TimeZone, &'static str> {
    let zone = if text == "local" {
        TimeZone::try_system()
    } else {
        DateTimeParser::new().parse_time_zone(text)
    };
    zone.map_err(|_| "give a name such as Europe/Paris, an offset such as +05:30, or local")
}

fn parse_unit(text: &str) -> Result<f64, &'static str> {
    // A million of them, since a length of time is whole milliseconds.
    let million = (format!("1000000{text}"))
        .parse::<Length>()
        .ok()
        .filter(|_| text.starts_with(char::is_alphabetic));
    million
        .map(|length| length.0 as f64 / 1e6)
        .ok_or("choose s, ms, us, min or h")
}

impl SourceArgs {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            labels: self
                .labels
                .iter()
                .flat_map(|names| names.split(','))
                .map(|name| name.trim().to_owned())
                .collect(),
            features: self.features.clone(),
            time: self.time.clone(),
            period: self.period.map(|period| period.0),
            node: self.node.clone(),
            one_node: self.one_node,
            name: self.node_name.clone(),
            date_order: self.date_order,
            time_zone: self.time_zone.clone(),
            time_unit: self.time_unit,
            date: self.date,
            decimal: self.decimal,
            truth: self.truth.clone(),
            raw: self.raw,
            as_reported: false,
        }
    }

    /// The lab that is meant, which is `lab` if there is no SOURCE. Recordings are none.
    pub fn lab<'a>(&'a self, lab: &'a Path) -> Option<&'a Path> {
        match &self.sources[..] {
            [] => Some(lab),
            [folder] if Lab::exists(folder) => Some(folder),
            _ => None,
        }
    }

    /// The source, with its channels chosen and cleaned. What was skipped is said on standard error.
    pub fn load(&self, lab: &Path) -> Result<(Recording, Findings)> {
        let (recording, findings) = self.load_with(lab, &self.options())?;
        let skipped = findings
            .skipped
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>();
        if !skipped.is_empty() {
            note!(
                "Skipped {}",
                names::listed(skipped.iter().map(String::as_str))
            );
        }
        Ok((recording, findings))
    }

    /// The same in silence, under other options than [`options`](Self::options).
    pub fn load_with(&self, lab: &Path, options: &ReadOptions) -> Result<(Recording, Findings)> {
        match self.lab(lab) {
            Some(folder) => from_lab(folder, options),
            None => Ok(tacit_recording::read(&self.files()?, options)?),
        }
    }

    /// The sources, with each folder replaced by the logs in it.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for source in &self.sources {
            if !source.is_dir() {
                files.push(source.clone());
                continue;
            }
            ensure!(
                !Lab::exists(source),
                "{} is a lab, so give it alone, or import the files into it",
                source.display()
            );
            let entries = source
                .read_dir()
                .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
            let mut logs: Vec<_> =
                entries.wrap_err_with(|| format!("cannot list {}", source.display()))?;
            let truth = self
                .truth
                .as_ref()
                .and_then(|truth| truth.canonicalize().ok());
            logs.retain(|path| is_log(path) && path.canonicalize().ok() != truth);
            ensure!(
                !logs.is_empty(),
                "{} is no lab, and has no file ending in {}",
                source.display(),
                EXTENSIONS.join(", ")
            );
            logs.sort();
            files.extend(logs);
        }
        Ok(files)
    }
}

fn is_log(path: &Path) -> bool {
    let is_hidden = path
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let is_known = path.extension().is_some_and(|own| {
        EXTENSIONS
            .iter()
            .any(|known| own.eq_ignore_ascii_case(known))
    });
    is_known && !is_hidden && path.is_file()
}

pub fn selection(options: &ReadOptions) -> Selection {
    let nodes = options.node.iter().flat_map(|names| names.split(','));
    Selection {
        nodes: nodes.map(|name| name.trim().to_owned()).collect(),
        zones: options.labels.clone(),
        features: options.features.clone(),
        one_node: options.one_node,
        raw: options.raw,
    }
}

fn from_lab(folder: &Path, options: &ReadOptions) -> Result<(Recording, Findings)> {
    let lab = Lab::open(folder)?;
    let for_files = [
        ("--truth", options.truth.is_some()),
        ("--time", options.time.is_some()),
        ("--date", options.date.is_some()),
        ("--node-name", options.name.is_some()),
    ];
    if let Some((option, _)) = for_files.iter().find(|(_, is_given)| *is_given) {
        return Err(eyre!(
            "{option} is for files, and {} is a lab. Leave it out, or name the files",
            folder.display()
        ));
    }
    let (recording, skipped) = selection(options).read(&lab, LabTime::ALWAYS)?;
    Ok((
        recording,
        Findings {
            skipped,
            ..Findings::default()
        },
    ))
}
