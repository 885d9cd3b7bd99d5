//! One run in full.

use jiff::tz::TimeZone;

use super::{Block, cells};
use crate::report::grid::{Grid, choice_mark};
use crate::report::page::SIMULATED_NOTE;
use crate::runs::{Run, Subject};
use crate::text;

pub fn of_run(run: &Run, time_zone: &TimeZone) -> Vec<Block> {
    let mut blocks = vec![Block::Paragraph(origin(run, time_zone))];
    if run.simulated {
        blocks.push(Block::Warning(SIMULATED_NOTE.to_owned()));
    }
    blocks.push(Block::Table(settings_grid(run)));

    for subject in &run.subjects {
        blocks.push(Block::Heading(cells::capitalised(&subject.name)));
        if let Some((test, rows)) = subject.test.as_ref().zip(subject.scored_rows.as_ref()) {
            let rows = cells::rows(rows, time_zone);
            blocks.push(Block::Paragraph(format!("Scored {test}: {rows}.")));
        }
        blocks.push(Block::Paragraph(subject.sentence.clone()));
        if !subject.results.is_empty() {
            blocks.push(Block::Table(result_grid(subject)));
        }
        blocks.extend(subject.notes.iter().cloned().map(Block::Paragraph));
    }
    blocks
}

pub(super) fn origin(run: &Run, time_zone: &TimeZone) -> String {
    format!(
        "Run {} was made by {} at {}.",
        run.number,
        run.command.name(),
        cells::time(run.created, time_zone)
    )
}

/// Without those that were left empty or off.
fn settings_grid(run: &Run) -> Grid {
    let mut grid = Grid::new(&["setting", "value"], &[]);
    for (name, value) in &run.settings {
        let text = cells::setting_text(value);
        if run.changed.contains(name) || (text != cells::UNSET && !value.is_boolean()) {
            grid.rows.push(vec![name.clone(), text]);
        }
    }
    grid
}

/// `>` marks the recommended one.
fn result_grid(subject: &Subject) -> Grid {
    let score = cells::score_name(subject);
    let figures = [score, "to expect", "packets", "bytes", "battery"];
    let mut grid = Grid::new(&["", "model"], &figures);
    for (group, results) in cells::groups(subject) {
        grid.add_subheading(format!("{}:", cells::capitalised(&group)));
        for result in results {
            grid.rows.push(vec![
                choice_mark(result.is_recommended),
                result.name.clone(),
                cells::score(result),
                text::or_dash(cells::expected(result)),
                cells::packets(result),
                cells::bytes(result),
                cells::battery(result),
            ]);
        }
    }
    grid
}
