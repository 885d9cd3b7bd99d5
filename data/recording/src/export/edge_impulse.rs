//! A dataset in the layouts that Edge Impulse takes.

use std::io::{self, Write};
use std::ops::Range;

use super::{CsvWriter, heading, marked};
use crate::Dataset;
use crate::time::Length;

/// A stretch of rows with one label and no gap: what Edge Impulse calls a sample.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EdgeImpulseSample {
    /// `label.number.csv`, from which the uploader takes the label. It is safe in a path.
    pub file_name: String,
    pub rows: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelColumn {
    /// For the CSV Wizard, which splits the rows by it. Those without a label are left out.
    Included,
    Omitted,
}

impl Dataset {
    /// What each class is called in the names of files: distinct, and safe in a path.
    pub fn edge_impulse_labels(&self) -> Vec<String> {
        const MOST_LETTERS: usize = 48;
        let classes = &self.target.classes;
        if self.target.holds_numbers() {
            return Vec::new();
        }
        let mut names = Vec::new();
        for class in classes {
            let start: String = class.chars().take(MOST_LETTERS).collect();
            let in_words = start.replace('<', "lt").replace('>', "gt");
            let mut name = in_words.replace(
                |letter: char| !letter.is_alphanumeric() && letter != '-',
                "_",
            );
            while name != *class && (names.contains(&name) || classes.contains(&name)) {
                name.push('_');
            }
            names.push(name);
        }
        names
    }

    /// The labelled stretches, or all of them if there are no labels.
    pub fn edge_impulse_samples(&self) -> Vec<EdgeImpulseSample> {
        let names = self.edge_impulse_labels();
        let mut samples = Vec::new();
        for run in self.runs() {
            let mut end = run.start;
            let texts = Vec::from_iter(run.map(|row| self.target.text_of(row)));
            for texts in texts.chunk_by(|text, next| text == next) {
                let rows = end..end + texts.len();
                end = rows.end;
                let name = match self.target.labels[rows.start] {
                    // A lone row is not a time series.
                    _ if rows.len() == 1 => continue,
                    Some(_) if self.target.holds_numbers() => {
                        // The label is all before the name's first point.
                        &texts[0].as_deref().unwrap_or_default().replace('.', "_")
                    }
                    Some(label) => &names[label.index()],
                    None if self.target.classes.is_empty() => "unlabelled",
                    None => continue,
                };
                let file_name = format!("{name}.{}.csv", samples.len() + 1);
                samples.push(EdgeImpulseSample { file_name, rows });
            }
        }
        samples
    }

    /// `timestamp` counts milliseconds from 0 in steps of the period, as jitter is not allowed.
    pub fn write_edge_impulse(
        &self,
        rows: Range<usize>,
        label_column: LabelColumn,
        out: impl Write,
    ) -> io::Result<()> {
        let mut csv = CsvWriter::new(out);
        let has_several_nodes = self
            .columns
            .iter()
            .any(|column| column.node != self.columns[0].node);
        csv.text("timestamp")?;
        for column in &self.columns {
            let name = heading(has_several_nodes.then_some(&column.node), &column.name);
            csv.text(&marked(name, column.simulated))?;
        }
        if label_column == LabelColumn::Included {
            csv.text("label")?;
        }
        csv.end_row()?;

        let mut elapsed = Length::ZERO;
        for row in rows {
            let class = match (label_column, self.target.text_of(row)) {
                (LabelColumn::Omitted, _) => None,
                (LabelColumn::Included, Some(text)) => Some(text),
                (LabelColumn::Included, None) => continue,
            };
            csv.value(elapsed / Length::MILLISECOND)?;
            for value in self.values(row) {
                csv.value(value)?;
            }
            if let Some(class) = class {
                csv.text(&class)?;
            }
            csv.end_row()?;
            elapsed += self.period;
        }
        csv.finish()
    }
}
