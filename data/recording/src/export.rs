//! Recordings as CSV for other tools.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::ops::Range;

use crate::align::{align, all_times};
use crate::{Dataset, Recording};

/// Text that a spreadsheet shows as text, and a terminal prints as it is.
fn as_text(text: &str) -> String {
    let plain = text.replace(char::is_control, " ");
    let is_formula = plain
        .trim_start()
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        && plain.parse::<f64>().is_err();
    // A spreadsheet set to semicolons would start a new cell in the middle of this one.
    format!(
        "{}{}",
        if is_formula { "'" } else { "" },
        plain.replace(';', ",")
    )
}

fn heading(node: Option<&str>, channel: &str) -> String {
    node.map_or_else(|| channel.to_owned(), |node| format!("{node}_{channel}"))
}

/// Writes one dataset with every channel and a label column for each zone, and returns its number of rows.
///
/// Rows are aligned as in [`Dataset::unlabelled`], but none is dropped: a missing reading is an empty cell.
pub fn write_table(recording: &Recording, out: impl Write) -> io::Result<usize> {
    write_aligned(recording, out).map_err(io_error)
}

/// Unlike the CSV library's own conversion, this keeps the kind, by which a closed pipe is known.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

fn write_aligned(recording: &Recording, mut out: impl Write) -> csv::Result<usize> {
    let nodes: Vec<_> = recording.nodes.iter().collect();
    let times = all_times(&nodes);
    let channels = align(&nodes, &times);
    let mut headings = vec!["time".to_owned()];
    for aligned in &channels {
        let channel = &aligned.node.channels[aligned.position];
        let name = heading(
            (nodes.len() > 1).then_some(&aligned.node.name),
            &channel.name,
        );
        headings.push(if channel.unit.is_empty() {
            name
        } else {
            format!("{name} ({})", channel.unit)
        });
    }
    let zones = &recording.zones;
    headings.extend(
        zones
            .iter()
            .map(|zone| heading((zones.len() > 1).then_some(&zone.name), "label")),
    );

    // Excel takes a file as UTF-8 only if it has this mark, and some scripts trip over the mark.
    let mut classes = zones
        .iter()
        .flat_map(|zone| &zone.spans)
        .map(|span| &span.class);
    if !headings.concat().is_ascii() || classes.any(|class| !class.is_ascii()) {
        out.write_all("\u{feff}".as_bytes())?;
    }
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(headings.iter().map(|heading| as_text(heading)))?;
    // pandas parses a column of times only if they all have one offset.
    let offset = recording
        .time_zone
        .to_offset(times.first().copied().unwrap_or_default().timestamp());
    let digits = if times.iter().all(|time| time.0 % 1000 == 0) {
        0
    } else {
        3
    };
    let mut labels: Vec<_> = zones.iter().map(|zone| zone.along(&times)).collect();
    let mut cell = String::new();
    for (row, &time) in times.iter().enumerate() {
        write_cell(
            &mut csv,
            &mut cell,
            format_args!("{:.digits$}", time.timestamp().display_with_offset(offset)),
        )?;
        for value in channels.iter().map(|channel| channel.values[row]) {
            if value.is_nan() {
                csv.write_field("")?
            } else {
                write_cell(&mut csv, &mut cell, value)?
            }
        }
        csv.write_record(labels.iter_mut().map(|spans| {
            spans
                .next()
                .flatten()
                .map_or(String::new(), |it| as_text(&it.class))
        }))?;
    }
    csv.flush()?;
    Ok(times.len())
}

fn write_cell(
    csv: &mut csv::Writer<impl Write>,
    cell: &mut String,
    value: impl std::fmt::Display,
) -> csv::Result<()> {
    cell.clear();
    write!(cell, "{value}").map_err(io::Error::other)?;
    csv.write_field(cell)
}

/// A stretch of rows with one label and no gap: what Edge Impulse calls a sample.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EdgeImpulseSample {
    /// `label.number.csv`, from which the uploader takes the label. It is safe in a path.
    pub file_name: String,
    pub rows: Range<usize>,
}

impl Dataset {
    /// The labelled stretches, or all of them if there are no labels. A lone row is not a time series.
    pub fn edge_impulse_samples(&self) -> Vec<EdgeImpulseSample> {
        let safe = |class: &String| {
            class
                .chars()
                .take(48)
                .map(|it| if it.is_alphanumeric() { it } else { '_' })
                .collect()
        };
        let mut names: Vec<String> = Vec::new();
        for (at, name) in self.target.classes.iter().map(safe).enumerate() {
            names.push(if names.contains(&name) {
                format!("{name}-{at}")
            } else {
                name
            });
        }
        let mut samples = Vec::new();
        for run in self.runs() {
            let mut start = run.start;
            for labels in self.target.labels[run].chunk_by(|a, b| a == b) {
                let name = labels[0]
                    .map(|class| names[class.index()].as_str())
                    .or(names.is_empty().then_some("unlabelled"));
                if let Some(name) = name.filter(|_| labels.len() > 1) {
                    let file_name = format!("{name}.{}.csv", samples.len() + 1);
                    samples.push(EdgeImpulseSample {
                        file_name,
                        rows: start..start + labels.len(),
                    });
                }
                start += labels.len();
            }
        }
        samples
    }

    /// Writes `rows` in Edge Impulse's layout, with a label column if its CSV Wizard is to split them.
    ///
    /// `timestamp` counts milliseconds from 0 in steps of the period, because the format allows no jitter.
    pub fn write_edge_impulse(
        &self,
        rows: Range<usize>,
        with_labels: bool,
        out: impl Write,
    ) -> io::Result<()> {
        self.write_steps(rows, with_labels, out).map_err(io_error)
    }

    fn write_steps(
        &self,
        rows: Range<usize>,
        with_labels: bool,
        out: impl Write,
    ) -> csv::Result<()> {
        let several = self
            .columns
            .iter()
            .any(|column| column.node != self.columns[0].node);
        let names = self
            .columns
            .iter()
            .map(|column| as_text(&heading(several.then_some(&column.node), &column.name)));
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(
            ["timestamp".to_owned()]
                .into_iter()
                .chain(names)
                .chain(with_labels.then(|| "label".to_owned())),
        )?;
        let (classes, mut cell) = (
            self.target
                .classes
                .iter()
                .map(|class| as_text(class))
                .collect::<Vec<_>>(),
            String::new(),
        );
        for (step, row) in rows
            .filter(|&row| !with_labels || self.target.labels[row].is_some())
            .enumerate()
        {
            write_cell(&mut csv, &mut cell, (step as i64 * self.period).0)?;
            self.columns
                .iter()
                .try_for_each(|column| write_cell(&mut csv, &mut cell, column.values[row]))?;
            csv.write_record(
                self.target.labels[row]
                    .filter(|_| with_labels)
                    .map(|class| &classes[class.index()]),
            )?;
        }
        Ok(csv.flush()?)
    }
}
