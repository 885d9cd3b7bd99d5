//! Two runs side by side.

use itertools::Itertools;
use jiff::tz::TimeZone;

use super::details::origin;
use super::{Block, cells};
use crate::report::grid::Grid;
use crate::report::page::SIMULATED_NOTE;
use crate::runs::{Comparison, Figures, RowMatch, SubjectPair};
use crate::text;

/// A wider cell would push the second run's column out of a narrow terminal.
const WIDEST_NAME: usize = 26;

pub fn of_comparison(comparison: &Comparison, time_zone: &TimeZone) -> Vec<Block> {
    let origins = comparison.runs.map(|run| origin(run, time_zone));
    let mut blocks = vec![Block::Paragraph(origins.join("\n"))];
    if comparison.runs.iter().any(|run| run.simulated) {
        blocks.push(Block::Warning(SIMULATED_NOTE.to_owned()));
    }
    blocks.extend(rows_verdict(comparison));

    let titles = comparison.numbers.map(|number| format!("run {number}"));
    blocks.push(differences(comparison, &titles));
    for pair in &comparison.subjects {
        blocks.push(Block::Heading(cells::capitalised(&pair.name)));
        if pair.rows != RowMatch::Same {
            blocks.push(Block::Paragraph(rows_of_each(pair, &titles, time_zone)));
        }
        let grids = [leading_grid(pair, &titles), shared_grid(pair, &titles)];
        let grids = grids.into_iter().filter(|grid| !grid.rows.is_empty());
        blocks.extend(grids.map(Block::Table));
    }
    blocks
}

/// `None` if neither run scored anything.
fn rows_verdict(comparison: &Comparison) -> Option<Block> {
    let any = |rows| comparison.subjects.iter().any(|pair| pair.rows == rows);
    let warning = if any(RowMatch::OtherRows) {
        "They were scored on different rows, so the rows may explain a difference in the figures."
    } else if any(RowMatch::OtherLabels) {
        "They were scored on the same rows with different labels, so the labels may explain a \
         difference in the figures."
    } else if any(RowMatch::ScoredOnce) && any(RowMatch::Same) {
        "They were scored on the same rows where both were scored, but one has nodes or zones that \
         the other lacks."
    } else if any(RowMatch::ScoredOnce) {
        "They were scored on different rows, and have no node or zone in common."
    } else {
        let same = Block::Paragraph("They were scored on the same rows.".to_owned());
        return any(RowMatch::Same).then_some(same);
    };
    Some(Block::Warning(warning.to_owned()))
}

fn differences(comparison: &Comparison, [first, second]: &[String; 2]) -> Block {
    if comparison.differences.is_empty() {
        return Block::Paragraph("Their settings are the same.".to_owned());
    }
    let mut grid = Grid::new(&["setting", first, second], &[]);
    for difference in &comparison.differences {
        let [one, other] = difference.values.map(cells::setting_text);
        add_pair(&mut grid, difference.setting, [one, other]);
    }
    Block::Table(grid)
}

fn rows_of_each(pair: &SubjectPair, titles: &[String; 2], time_zone: &TimeZone) -> String {
    let lines = titles.iter().zip(pair.scored_rows).map(|(title, rows)| {
        let rows = rows.map_or("nothing".to_owned(), |rows| cells::rows(rows, time_zone));
        format!("{} scored {rows}.", cells::capitalised(title))
    });
    let is_relabelled = pair.rows == RowMatch::OtherLabels;
    let labels = is_relabelled.then(|| "Their labels differ.".to_owned());
    lines.chain(labels).join("\n")
}

/// What each run recommends.
fn leading_grid(pair: &SubjectPair, [first, second]: &[String; 2]) -> Grid {
    let mut grid = Grid::new(&["", first, second], &[]);
    let mut add = |name: &str, cell: &dyn Fn(&Figures) -> Option<String>| {
        let both = pair.leading.map(|model| cell(model?));
        if both.iter().any(Option::is_some) {
            add_pair(&mut grid, name, both.map(text::or_dash));
        }
    };
    add("recommends", &|model| {
        Some(if model.is_recommended {
            model.name.clone()
        } else {
            format!("nothing; the best is {}", model.name)
        })
    });
    add("reads", &|model| model.reads.clone());
    add("shown", &|model| model.inputs.clone());
    add("F1", &|model| model.macro_f1.map(|_| cells::score(model)));
    add("mean error", &|model| model.mae.map(text::error));
    add("to expect", &cells::expected);
    add("packets", &|model| Some(cells::packets(model)));
    add("bytes", &|model| Some(cells::bytes(model)));
    add("battery", &|model| Some(cells::battery(model)));

    let tests = pair.subjects.map(|subject| subject?.test.clone());
    if tests.iter().any(Option::is_some) {
        add_pair(&mut grid, "tested", tests.map(text::or_dash));
    }
    grid
}

/// A long cell goes on in the rows below.
fn add_pair(grid: &mut Grid, name: &str, cells: [String; 2]) {
    let [ones, others] = cells.map(|cell| wrapped(&cell));
    for line in 0..ones.len().max(others.len()) {
        let name = if line == 0 { name } else { "" };
        let [one, other] = [&ones, &others].map(|lines| lines.get(line).cloned());
        let cells = [Some(name.to_owned()), one, other];
        grid.rows.push(cells.map(Option::unwrap_or_default).into());
    }
}

fn wrapped(cell: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in cell.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDEST_NAME => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

/// The models and baselines that both runs have, by the same measure.
fn shared_grid(pair: &SubjectPair, [first, second]: &[String; 2]) -> Grid {
    let [Some(subject), Some(other)] = pair.subjects else {
        return Grid::default();
    };
    let score = cells::score_name(subject);
    if score != cells::score_name(other) {
        return Grid::default();
    }
    let headings = [
        &format!("{score}\n{first}"),
        &format!("{score}\n{second}"),
        "change",
        &format!("packets\n{first}"),
        &format!("packets\n{second}"),
    ];
    let mut grid = Grid::new(&["in both"], &headings);
    let mut last_groups = None;
    for results in &pair.results {
        let &[Some(one), Some(other)] = results else {
            continue;
        };
        let groups = [one, other].map(cells::group);
        if last_groups.replace(groups.clone()).as_ref() != Some(&groups) {
            let groups = groups.iter().dedup().join("; against ");
            grid.add_subheading(format!("{}:", cells::capitalised(&groups)));
        }
        grid.rows.push(vec![
            format!("  {}", one.name),
            cells::score(one),
            cells::score(other),
            text::or_dash(change(one, other)),
            cells::packets(one),
            cells::packets(other),
        ]);
    }
    grid
}

/// With a sign, unless it rounds to nothing.
fn change(one: &Figures, other: &Figures) -> Option<String> {
    let change = other.score()? - one.score()?;
    let size = match one.mae {
        Some(_) => text::error(change.abs()),
        None => text::score(Some(change.abs())),
    };
    let sign = match change {
        _ if size.parse() == Ok(0.0) => "",
        ..0.0 => "-",
        _ => "+",
    };
    Some(format!("{sign}{size}"))
}
