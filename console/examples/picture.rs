//! Turns the output of `tmux capture-pane -e -p` into an SVG: `picture [--light] < capture > picture.svg`.
//!
//! Dots, blocks and lines are drawn as shapes, so the picture needs no particular font. `scripts/picture` makes
//! the README's with it.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io;

use ratatui::text::Span;

/// A cell, in pixels.
const WIDTH: f64 = 8.0;
const HEIGHT: f64 = 16.0;
const MARGIN: f64 = 12.0;

/// The background, red to cyan in the terminal's order, and the foreground.
type Palette = [&'static str; 8];
const DARK: Palette = [
    "#14171f", "#f7768e", "#9ece6a", "#e0af68", "#7aa2f7", "#bb9af7", "#7dcfff", "#d5daea",
];
const LIGHT: Palette = [
    "#ffffff", "#cc0000", "#3e8a06", "#b08a00", "#3465a4", "#85508b", "#06888a", "#202428",
];

/// Each line-drawing letter, as a path within its cell and the path's thickness.
const LINES: [(char, &str, u8); 17] = [
    ('─', "m0 8h8", 1),
    ('━', "m0 8h8", 4),
    ('│', "m4 0v16", 1),
    ('┃', "m4 0v16", 3),
    ('┊', "m4 1v3m0 5v3", 1),
    ('╭', "m8 8q-4 0-4 4v4", 1),
    ('╮', "m0 8q4 0 4 4v4", 1),
    ('╰', "m8 8q-4 0-4-4v-4", 1),
    ('╯', "m0 8q4 0 4-4v-4", 1),
    ('┐', "m0 8h4v8", 1),
    ('┘', "m0 8h4v-8", 1),
    ('└', "m8 8h-4v-8", 1),
    ('┤', "m0 8h4m0-8v16", 1),
    ('┬', "m0 8h8m-4 0v8", 1),
    ('╵', "m4 0v8", 1),
    ('╷', "m4 8v8", 1),
    ('▀', "m0 4h8", 8),
];

/// The column and row of each of a Braille letter's bits.
const DOTS: [(u8, u8); 8] = [
    (0, 0),
    (0, 1),
    (0, 2),
    (1, 0),
    (1, 1),
    (1, 2),
    (0, 3),
    (1, 3),
];

#[derive(Clone, Copy, Default)]
struct Pen {
    colour: Option<usize>,
    is_bold: bool,
    is_dim: bool,
    is_reversed: bool,
}

impl Pen {
    /// Takes the numbers of an SGR sequence.
    fn set(&mut self, codes: &str) {
        let mut codes = codes.split(';').map(|code| code.parse().unwrap_or(0));
        while let Some(code) = codes.next() {
            match code {
                0 => *self = Self::default(),
                1 => self.is_bold = true,
                2 => self.is_dim = true,
                7 => self.is_reversed = true,
                30..=37 => self.colour = Some(code - 30),
                38 => self.colour = codes.nth(1).map(|colour| colour % 8),
                39 => self.colour = None,
                _ => {}
            }
        }
    }
}

/// Shapes and letters, gathered by their attributes to keep the file small.
#[derive(Default)]
struct Picture {
    paths: BTreeMap<String, String>,
    /// By row and attributes: each letter's place, and the letters.
    texts: BTreeMap<(usize, String), (String, String)>,
}

impl Picture {
    fn stroke(&mut self, attributes: &str, thickness: f64, path: String) {
        *self
            .paths
            .entry(format!("{attributes} stroke-width=\"{thickness}\""))
            .or_default() += &path;
    }

    fn add(&mut self, letter: char, (column, row): (usize, usize), pen: Pen, palette: Palette) {
        let (x, y) = (column as f64 * WIDTH, row as f64 * HEIGHT);
        let (mut colour, opacity) = (
            palette[pen.colour.unwrap_or(7)],
            if pen.is_dim { 0.5 } else { 1.0 },
        );
        let ink = |opacity| format!("stroke=\"{colour}\" opacity=\"{opacity}\"");
        let block = |height: f64| format!("M{x} {}h{WIDTH}", y + HEIGHT - height / 2.0);
        let (solid, shaded) = (ink(opacity), ink(0.55 * opacity));
        if pen.is_reversed {
            self.stroke(&solid, HEIGHT, block(HEIGHT));
            colour = palette[0];
        }
        match letter {
            ' ' => {}
            '░' | '▒' => self.stroke(&shaded, HEIGHT - 2.0, block(HEIGHT)),
            '▁'..='█' => {
                let height = f64::from(u32::from(letter) - u32::from('▁') + 1) * HEIGHT / 8.0;
                self.stroke(&solid, height, block(height));
            }
            '\u{2800}'..='\u{28ff}' => {
                for (_, (across, down)) in (0..)
                    .zip(DOTS)
                    .filter(|(bit, _)| u32::from(letter) >> bit & 1 == 1)
                {
                    let path = format!(
                        "M{} {}h0",
                        x + f64::from(2 + 4 * across),
                        y + f64::from(2 + 4 * down)
                    );
                    self.stroke(&format!("{solid} stroke-linecap=\"round\""), 2.8, path);
                }
            }
            _ if let Some((_, path, thickness)) = LINES.iter().find(|line| line.0 == letter) => {
                self.stroke(&solid, f64::from(*thickness), format!("M{x} {y}{path}"));
            }
            _ => {
                let weight = if pen.is_bold { "bold" } else { "normal" };
                let attributes =
                    format!("fill=\"{colour}\" opacity=\"{opacity}\" font-weight=\"{weight}\"");
                let (places, letters) = self.texts.entry((row, attributes)).or_default();
                *places += &format!("{x} ");
                *letters += &letter
                    .to_string()
                    .replace('&', "&amp;")
                    .replace('<', "&lt;");
            }
        }
    }

    fn svg(
        &self,
        (columns, rows): (usize, usize),
        palette: Palette,
    ) -> Result<String, std::fmt::Error> {
        let (width, height) = (
            columns as f64 * WIDTH + 2.0 * MARGIN,
            rows as f64 * HEIGHT + 2.0 * MARGIN,
        );
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\">\n<rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"{}\"/>\n\
             <g transform=\"translate({MARGIN} {MARGIN})\" fill=\"none\" font-size=\"13\" \
             font-family=\"DejaVu Sans Mono,Menlo,Consolas,monospace\">\n",
            palette[0]
        );
        for (attributes, path) in &self.paths {
            writeln!(svg, "<path {attributes} d=\"{path}\"/>")?;
        }
        for ((row, attributes), (places, letters)) in &self.texts {
            let baseline = (*row as f64 + 0.78) * HEIGHT;
            writeln!(
                svg,
                "<text x=\"{places}\" y=\"{baseline:.1}\" {attributes}>{letters}</text>"
            )?;
        }
        Ok(svg + "</g>\n</svg>\n")
    }
}

fn main() -> color_eyre::Result<()> {
    let palette = if std::env::args().any(|argument| argument == "--light") {
        LIGHT
    } else {
        DARK
    };
    let capture = io::read_to_string(io::stdin())?;
    let (mut picture, mut pen, mut columns) = (Picture::default(), Pen::default(), 0);
    for (row, line) in capture.lines().enumerate() {
        let (mut letters, mut column) = (line.chars(), 0);
        while let Some(letter) = letters.next() {
            if letter == '\x1b' {
                pen.set(&String::from_iter(
                    letters.by_ref().skip(1).take_while(|&letter| letter != 'm'),
                ));
            } else {
                picture.add(letter, (column, row), pen, palette);
                column += Span::raw(letter.to_string()).width();
            }
        }
        columns = columns.max(column);
    }
    print!(
        "{}",
        picture.svg((columns, capture.lines().count()), palette)?
    );
    Ok(())
}
