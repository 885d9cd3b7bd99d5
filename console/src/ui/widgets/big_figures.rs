//! Figures three rows tall, for the back of the room.

use ratatui::style::Style;
use ratatui::text::Line;

const ROWS: usize = 3;

pub fn lines(figure: &str, style: Style) -> [Line<'static>; ROWS] {
    std::array::from_fn(|row| {
        let parts: Vec<_> = figure.chars().map(|letter| glyph(letter)[row]).collect();
        Line::styled(parts.join(" "), style)
    })
}

/// Any other letter is a dash.
fn glyph(letter: char) -> [&'static str; ROWS] {
    match letter {
        '0' => ["█▀█", "█ █", "▀▀▀"],
        '1' => ["▀█ ", " █ ", "▀▀▀"],
        '2' => ["▀▀█", "█▀▀", "▀▀▀"],
        '3' => ["▀▀█", " ▀█", "▀▀▀"],
        '4' => ["█ █", "▀▀█", "  ▀"],
        '5' => ["█▀▀", "▀▀█", "▀▀▀"],
        '6' => ["█▀▀", "█▀█", "▀▀▀"],
        '7' => ["▀▀█", "  █", "  ▀"],
        '8' => ["█▀█", "█▀█", "▀▀▀"],
        '9' => ["█▀█", "▀▀█", "▀▀▀"],
        '.' => [" ", " ", "▀"],
        _ => ["   ", "▀▀▀", "   "],
    }
}
