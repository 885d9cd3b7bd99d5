//! A study's readings and beliefs, over the stretch in which the label changed most often.

use std::ops::Range;

use plotters::style::RGBColor;
use tacit_learn::Scheme;
use tacit_protocol::Label;
use tacit_recording::{Column, Dataset};

use super::canvas::{BLUE, INK, channel_label, scheme_colour};
use super::strips::{Strip, StripFigure};
use crate::report::files::ReportError;
use crate::{SchemeResult, Study};

/// Eight hours at the paper's period, and about one row for each pixel.
const EXCERPT_ROWS: usize = 960;

const MAX_CHANNELS_SHOWN: usize = 6;

/// What the best model of each scheme but Shewhart says. `None` if there is no such scheme.
pub(crate) fn beliefs_svg(study: &Study) -> Result<Option<String>, ReportError> {
    let excerpt = Excerpt::busiest(&study.dataset);
    let strips: Vec<_> = study
        .best_of_each_experiment()
        .filter(|result| result.scheme != Scheme::Shewhart)
        .map(|result| excerpt.belief_strip(result))
        .collect();
    if strips.is_empty() {
        return Ok(None);
    }
    excerpt.svg_above_truth(strips, study).map(Some)
}

/// The first channels of `dataset`, which is the room's or one node's.
pub(crate) fn readings_svg(dataset: &Dataset, study: &Study) -> Result<String, ReportError> {
    let excerpt = Excerpt::busiest(dataset);
    let columns = dataset.columns.iter().take(MAX_CHANNELS_SHOWN);
    let strips = columns
        .map(|column| excerpt.reading_strip(column))
        .collect();
    excerpt.svg_above_truth(strips, study)
}

struct Excerpt<'a> {
    dataset: &'a Dataset,
    rows: Range<usize>,
}

impl<'a> Excerpt<'a> {
    /// The rows, without a gap among them, in which the label changes most often.
    fn busiest(dataset: &'a Dataset) -> Self {
        let changes_up_to = running_label_changes(dataset);
        let changes_in =
            |rows: &Range<usize>| changes_up_to[rows.end - 1] - changes_up_to[rows.start];

        let mut windows = Vec::new();
        for run in dataset.runs() {
            let length = run.len().min(EXCERPT_ROWS);
            windows.extend((run.start..=run.end - length).map(|start| start..start + length));
        }

        // The middle of equally busy neighbours leaves some quiet on both sides.
        let busiest = windows
            .chunk_by(|a, b| changes_in(a) == changes_in(b))
            .max_by_key(|equally_busy| changes_in(&equally_busy[0]));
        let rows = match busiest {
            Some(equally_busy) => equally_busy[equally_busy.len() / 2].clone(),
            None => 0..dataset.times.len(),
        };
        Self { dataset, rows }
    }

    fn reading_strip(&self, column: &Column) -> Strip {
        let name = format!("{}: {}", column.node, channel_label(column));
        let times = &self.dataset.times[self.rows.clone()];
        let values = &column.values[self.rows.clone()];
        Strip::of_readings(&name, BLUE, times, values)
    }

    fn belief_strip(&self, result: &SchemeResult) -> Strip {
        let predictions = &result.predictions;
        let deciding = predictions.by_day.as_ref().unwrap_or(&predictions.paper);
        self.class_strip(
            &result.title(),
            scheme_colour(result.scheme),
            deciding.iter(),
        )
    }

    fn truth_strip(&self) -> Strip {
        let labels = self.dataset.target.labels.iter();
        self.class_strip(
            "truth",
            INK,
            labels.map(|label| label.unwrap_or(Label::NONE)),
        )
    }

    /// `labels` has one for each row of the whole dataset.
    fn class_strip(
        &self,
        name: &str,
        colour: RGBColor,
        labels: impl Iterator<Item = Label>,
    ) -> Strip {
        // The figure ends where its last row starts.
        let stretches = (self.rows.start..self.rows.end - 1)
            .map(|row| self.dataset.times[row]..self.dataset.row_end(row));
        let labelled = stretches.zip(labels.skip(self.rows.start));
        Strip::of_classes(name, colour, &self.dataset.target.classes, labelled)
    }

    fn svg_above_truth(
        &self,
        mut strips: Vec<Strip>,
        study: &Study,
    ) -> Result<String, ReportError> {
        strips.push(self.truth_strip());
        let times = &self.dataset.times;
        let figure = StripFigure {
            strips,
            span: times[self.rows.start]..times[self.rows.end - 1],
            time_zone: &self.dataset.time_zone,
            is_simulated: study.simulated,
        };
        figure.svg()
    }
}

/// For each row, how often the label has changed so far. A row that lacks a reading has lost its
/// label, and that is no change.
fn running_label_changes(dataset: &Dataset) -> Vec<usize> {
    let mut running = Vec::with_capacity(dataset.times.len());
    let mut changes = 0;
    let mut previous = None;
    for (row, label) in dataset.target.labels.iter().enumerate() {
        if dataset.is_complete(row) {
            if previous.is_some_and(|previous| previous != label) {
                changes += 1;
            }
            previous = Some(label);
        }
        running.push(changes);
    }
    running
}
