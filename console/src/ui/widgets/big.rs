//! Figures three rows tall, for the back of the room.

use ratatui::style::Style;
use ratatui::text::Line;

const GLYPHS: [(char, [&str; 3]); 12] = [
    ('0', ["█▀█", "█ █", "▀▀▀"]),
    ('1', ["▀█ ", " █ ", "▀▀▀"]),
    ('2', ["▀▀█", "█▀▀", "▀▀▀"]),
    ('3', ["▀▀█", " ▀█", "▀▀▀"]),
    ('4', ["█ █", "▀▀█", "  ▀"]),
    ('5', ["█▀▀", "▀▀█", "▀▀▀"]),
    ('6', ["█▀▀", "█▀█", "▀▀▀"]),
    ('7', ["▀▀█", "  █", "  ▀"]),
    ('8', ["█▀█", "█▀█", "▀▀▀"]),
    ('9', ["█▀█", "▀▀█", "▀▀▀"]),
    ('.', [" ", " ", "▀"]),
    ('%', ["▀ ▄▀", "▄▀ ▄", "    "]),
];

const DASH: [&str; 3] = ["   ", "▀▀▀", "   "];

pub fn figure(text: &str, style: Style) -> [Line<'static>; 3] {
    let glyph = |letter| {
        GLYPHS
            .iter()
            .find(|glyph| glyph.0 == letter)
            .map_or(DASH, |glyph| glyph.1)
    };
    [0, 1, 2].map(|row| {
        Line::styled(
            text.chars()
                .map(|it| glyph(it)[row])
                .collect::<Vec<_>>()
                .join(" "),
            style,
        )
    })
}
