//! Dividing an area.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

/// Whether panels fit side by side.
pub fn is_wide(area: Rect) -> bool {
    area.width >= 120
}

/// Whether there is room for a further panel above or below.
pub fn is_tall(area: Rect) -> bool {
    area.height >= 32
}

pub fn is_large(area: Rect) -> bool {
    is_wide(area) && is_tall(area)
}

/// One row of `area`, or none of it if it has too few.
pub fn row(area: Rect, row: u16) -> Rect {
    Rect::new(area.x, area.y + row, area.width, 1).intersection(area)
}

/// `area` without so many columns on its left.
pub fn indented(area: Rect, columns: u16) -> Rect {
    let x = area.x + columns;
    Rect { x, ..area }.intersection(area)
}

/// So many rows, and the rest below them.
pub fn split_top(area: Rect, rows: u16) -> [Rect; 2] {
    area.layout(&Layout::vertical([Length(rows), Fill(1)]))
}

/// The rest, and so many rows below it.
pub fn split_bottom(area: Rect, rows: u16) -> [Rect; 2] {
    area.layout(&Layout::vertical([Fill(1), Length(rows)]))
}

/// So many parts, one above the other, whose heights differ by a row at most.
pub fn split_evenly(area: Rect, parts: usize) -> Vec<Rect> {
    let edge = |part: usize| area.y + (usize::from(area.height) * part / parts) as u16;
    let place = |part| Rect::new(area.x, edge(part), area.width, edge(part + 1) - edge(part));
    (0..parts).map(place).collect()
}

/// So many columns, and the rest to their right.
pub fn split_left(area: Rect, columns: u16) -> [Rect; 2] {
    area.layout(&Layout::horizontal([Length(columns), Fill(1)]))
}

/// The rest, and so many columns to its right.
pub fn split_right(area: Rect, columns: u16) -> [Rect; 2] {
    area.layout(&Layout::horizontal([Fill(1), Length(columns)]))
}
