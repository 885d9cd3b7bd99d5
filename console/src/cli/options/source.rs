//! The SOURCE of a command: a lab, or the files of one recording.

use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, ensure};
use tacit_lab::{Lab, names};
use tacit_recording::time::{LabTime, Length, SECOND};
use tacit_recording::{Findings, ReadOptions, Recording, Skipped};

use super::files::{FileOptions, HEADING};
use super::values::trimmed;
use crate::collector::open_up_to_date;
use crate::workflow::source::Selection;

// `display_order` mixes these with the options for files in the help, the commonest first.
#[derive(Clone, clap::Args)]
pub struct SourceArgs {
    /// A lab, or the files or folder of one recording
    #[arg(value_name = "SOURCE")]
    pub sources: Vec<PathBuf>,

    /// The column of ground truth, or one for each zone. In a lab, the zone
    #[arg(long = "label", value_name = "COLUMN")]
    #[arg(help_heading = HEADING, display_order = 1)]
    pub labels: Vec<String>,

    /// Take the labels as numbers to estimate, even if they are few enough to be classes
    #[arg(long, help_heading = HEADING, display_order = 1)]
    pub number: bool,

    /// The channels to use: Temp for every node's, S1_Temp for one node's, S1 for all of a node's
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    #[arg(help_heading = HEADING, display_order = 2)]
    pub features: Vec<String>,

    /// The column that says which node a row is from. In a lab, the nodes to use
    #[arg(long, value_name = "COLUMN", help_heading = HEADING, display_order = 5)]
    pub node: Option<String>,

    /// Take all channels as one node's
    #[arg(long, help_heading = HEADING, display_order = 6)]
    pub one_node: bool,

    #[command(flatten)]
    pub file_options: FileOptions,

    /// Keep sensor error codes and impossible readings
    #[arg(long, help_heading = HEADING)]
    pub raw: bool,

    /// Set by the commands that make no model, which offer it as `--uncalibrated`.
    #[arg(skip)]
    pub uncalibrated: bool,

    /// In a lab, leave out the history that quiet nodes sent
    #[arg(long, help_heading = HEADING)]
    pub exact: bool,
}

impl SourceArgs {
    /// The folder of the lab that is meant, unless files are. No SOURCE means `default_lab`.
    pub fn lab_folder<'a>(&'a self, default_lab: &'a Path) -> Option<&'a Path> {
        match &self.sources[..] {
            [] => Some(default_lab),
            [folder] if Lab::exists(folder) => Some(folder),
            _ => None,
        }
    }

    /// The lab whose files no output may replace: the source, or else `default_lab`.
    pub fn protected_lab<'a>(&'a self, default_lab: &'a Path) -> &'a Path {
        self.lab_folder(default_lab).unwrap_or(default_lab)
    }

    /// The lab that is meant, unless files are. It refuses every option that is for files.
    pub fn open_lab(&self, default_lab: &Path) -> Result<Option<Lab>> {
        let Some(folder) = self.lab_folder(default_lab) else {
            return Ok(None);
        };
        let lab = open_up_to_date(folder)?;
        self.file_options.refuse_for_lab(folder)?;
        Ok(Some(lab))
    }

    /// The source, with its channels chosen and cleaned. It says what it skipped.
    pub fn load(&self, default_lab: &Path) -> Result<Recording> {
        let (recording, findings) = self.read(default_lab, &self.read_options())?;
        print_skipped(&findings.skipped);
        Ok(recording)
    }

    /// [`load`](Self::load) for a command that needs no times. Rows that have none are a second
    /// apart, and then the findings say so.
    pub fn load_even_untimed(&self, default_lab: &Path) -> Result<(Recording, Findings)> {
        let mut options = self.read_options();
        options.assumed_period = Some(SECOND);
        let (recording, findings) = self.read(default_lab, &options)?;
        print_skipped(&findings.skipped);
        Ok((recording, findings))
    }

    /// Reads the source in silence, for a command that changes the [`read_options`].
    ///
    /// [`read_options`]: Self::read_options
    pub fn read(&self, default_lab: &Path, options: &ReadOptions) -> Result<(Recording, Findings)> {
        let Some(lab) = self.open_lab(default_lab)? else {
            return Ok(tacit_recording::read(&self.files()?, options)?);
        };
        let selection = Selection {
            raw: options.raw,
            number: options.number,
            ..self.selection()
        };
        let (recording, skipped) = selection.read(&lab, LabTime::ALWAYS)?;
        let findings = Findings {
            skipped,
            ..Findings::default()
        };
        Ok((recording, findings))
    }

    /// What the options mean for a lab.
    pub fn selection(&self) -> Selection {
        Selection {
            nodes: split_at_commas(self.node.as_slice()),
            zones: split_at_commas(&self.labels),
            features: self.features.clone(),
            one_node: self.one_node,
            raw: self.raw,
            uncalibrated: self.uncalibrated,
            exact: self.exact,
            number: self.number,
        }
    }

    /// What the options mean for files.
    pub fn read_options(&self) -> ReadOptions {
        let files = self.file_options.clone();
        ReadOptions {
            labels: split_at_commas(&self.labels),
            features: self.features.clone(),
            node: self.node.clone(),
            one_node: self.one_node,
            raw: self.raw,
            number: self.number,
            sheets: files.sheets,
            time: files.time,
            period: files.period,
            name: files.node_name,
            truth: files.truth,
            date_order: files.date_order,
            time_zone: files.time_zone,
            time_unit: files.time_unit,
            date: files.date,
            decimal: files.decimal,
            assumed_period: None,
            decoder: files.family.unwrap_or_default(),
            as_reported: false,
        }
    }

    /// Every file that is read, which no output may replace. A lab guards its own.
    pub fn input_files(&self, default_lab: &Path) -> Result<Vec<PathBuf>> {
        if self.lab_folder(default_lab).is_some() {
            return Ok(Vec::new());
        }
        let mut files = self.files()?;
        files.extend(self.file_options.truth.clone());
        Ok(files)
    }

    /// The sources, with each folder replaced by the logs in it.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for source in &self.sources {
            ensure!(
                !Lab::exists(source),
                "{} is a lab, so give it alone, or import the files into it",
                source.display()
            );
            if source.is_dir() {
                files.extend(self.file_options.logs_in(source)?);
            } else {
                files.push(source.clone());
            }
        }
        Ok(files)
    }
}

/// Says on standard error which rows and readings were left out, if any were.
pub fn print_skipped(skipped: &[Skipped]) {
    if skipped.is_empty() {
        return;
    }
    let descriptions: Vec<_> = skipped.iter().map(Skipped::to_string).collect();
    let list = names::listed(descriptions.iter().map(String::as_str));
    eprint_line!("Skipped {list}");
}

pub fn print_assumed_period(period: Option<Length>) {
    if let Some(period) = period {
        eprint_line!(
            "The rows have no times, so they are taken to be {period} apart. --period changes that."
        );
    }
}

fn split_at_commas(lists: &[String]) -> Vec<String> {
    trimmed(lists.iter().flat_map(|list| list.split(',')))
}
