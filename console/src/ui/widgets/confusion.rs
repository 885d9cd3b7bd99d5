//! A confusion matrix: as tiles where there is room, and else as a table.

use ratatui::Frame;
use ratatui::layout::{Rect, Size};
use ratatui::style::Style;
use ratatui::text::Line;
use tacit_learn::score::Confusion;
use tacit_study::text::score;

use super::panel::Panel;
use super::table::{Column, Table};
use super::text::{self, faint};
use crate::ui::{format, theme};

const SMALLEST_TILE: Size = Size::new(11, 4);
const LARGEST_TILE: Size = Size::new(22, 6);
const SHORTEST_NAME: usize = 3;
const F1_BAR_WIDTH: usize = 12;

/// True classes down, and the model's across.
pub fn draw(frame: &mut Frame, area: Rect, confusion: &Confusion, classes: &[String]) {
    // The names take a column of tiles, and one row of cells.
    let count = classes.len().max(1) as u16;
    let tile = Size {
        width: LARGEST_TILE.width.min(area.width / (count + 1)),
        height: LARGEST_TILE
            .height
            .min(area.height.saturating_sub(1) / count),
    };
    if tile.width >= SMALLEST_TILE.width && tile.height >= SMALLEST_TILE.height {
        draw_tiles(frame, area, tile, confusion, classes);
    } else {
        draw_table(frame, area, confusion, classes);
    }
}

fn count_style(confusion: &Confusion, truth: usize, answer: usize) -> Style {
    if confusion.count(truth, answer) == 0 {
        theme::FAINT
    } else if answer == truth {
        theme::GOOD
    } else {
        theme::RED.into()
    }
}

fn draw_tiles(
    frame: &mut Frame,
    area: Rect,
    tile: Size,
    confusion: &Confusion,
    classes: &[String],
) {
    let Size { width, height } = tile;
    let x_of = |answer: usize| area.x + (answer as u16 + 1) * width;
    for (truth, class) in classes.iter().enumerate() {
        let name = text::clip(class, usize::from(width) - "said ".len());
        let above = Rect::new(x_of(truth), area.y, width, 1);
        text::draw_centred(frame, above, vec![format!("said {name}").into()]);

        let y = area.y + 1 + truth as u16 * height;
        let f1 = faint(format!("F1 {}", score(confusion.f1(truth))));
        let beside = Rect::new(area.x, y, width, height);
        text::draw_centred(frame, beside, vec![format!("was {name}").into(), f1.into()]);

        for answer in 0..classes.len() {
            let place = Rect::new(x_of(answer), y, width, height);
            draw_tile(frame, place, confusion, truth, answer);
        }
    }
}

fn draw_tile(frame: &mut Frame, area: Rect, confusion: &Confusion, truth: usize, answer: usize) {
    let count = confusion.count(truth, answer);
    let share = count as f64 / confusion.support(truth).max(1) as f64;
    let style = count_style(confusion, truth, answer);
    let lines = vec![
        Line::styled(format::count(count), style.bold()),
        faint(format::percent(share)).into(),
    ];
    Panel::untitled().border(style).draw(frame, area);
    text::draw_centred(frame, area, lines);
}

fn draw_table(frame: &mut Frame, area: Rect, confusion: &Confusion, classes: &[String]) {
    let column_width = usize::from(area.width) / (classes.len() + 1);
    let name_width = column_width.saturating_sub(2).max(SHORTEST_NAME);
    let names: Vec<_> = classes
        .iter()
        .map(|class| text::clip(class, name_width))
        .collect();

    let mut columns = vec![Column::left("was \\ said")];
    columns.extend(names.iter().map(|name| Column::right(name)));
    columns.push(Column::right("F1").optional(1));
    columns.push(Column::left("").optional(2));

    Table::new(&columns, classes.len()).draw(frame, area, |truth| {
        let mut cells = vec![Line::raw(&names[truth])];
        for answer in 0..classes.len() {
            let count = format::count(confusion.count(truth, answer));
            cells.push(Line::styled(count, count_style(confusion, truth, answer)));
        }
        let f1 = confusion.f1(truth);
        cells.push(score(f1).into());
        cells.push(text::bar(f1.unwrap_or(0.0), F1_BAR_WIDTH, theme::GOOD));
        cells
    });
}
