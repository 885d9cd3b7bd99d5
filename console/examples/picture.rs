//! Turns the output of `tmux capture-pane -e -p` into an SVG:
//! `picture [--light] < capture > picture.svg`.
//!
//! Dots, blocks and lines are drawn as shapes, so the picture needs no particular font.
//! `scripts/picture` makes the manual's with it.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::ops::Range;
use std::{env, io};

use ratatui::text::Span;

/// In pixels.
const CELL_WIDTH: f64 = 8.0;
const CELL_HEIGHT: f64 = 16.0;
const MARGIN: f64 = 12.0;
const DOT_DIAMETER: f64 = 2.8;

/// From the top of a cell, as a share of its height.
const BASELINE: f64 = 0.78;

const DIM_OPACITY: f64 = 0.6;

/// Of `░`, `▒` and `▓`.
const SHADE_OPACITIES: [f64; 3] = [0.3, 0.55, 0.78];

/// The usual fixed-width fonts fill a cell at this size, and `textLength` stretches the others.
const FONT: &str = r#"font-size="13.3" font-family="DejaVu Sans Mono,Menlo,Consolas,monospace""#;

#[derive(Clone, Copy)]
struct Palette {
    background: &'static str,
    foreground: &'static str,
}

const DARK: Palette = Palette {
    background: "#0c0e12",
    foreground: "#e4e7ee",
};
const LIGHT: Palette = Palette {
    background: "#ffffff",
    foreground: "#202428",
};

/// The terminal's colours from 16 on are a cube with these levels of red, green and blue.
const FIRST_OF_CUBE: usize = 16;
const CUBE_LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];

/// For each of a Braille letter's bits, how far its dot is from the cell's left and top.
const BRAILLE_DOTS: [(f64, f64); 8] = [
    (2.0, 2.0),
    (2.0, 6.0),
    (2.0, 10.0),
    (6.0, 2.0),
    (6.0, 6.0),
    (6.0, 10.0),
    (2.0, 14.0),
    (6.0, 14.0),
];

fn main() -> io::Result<()> {
    let is_light = env::args().any(|argument| argument == "--light");
    let mut picture = Picture::new(if is_light { LIGHT } else { DARK });
    for line in io::read_to_string(io::stdin())?.lines() {
        picture.add_line(line);
    }
    print!("{picture}");
    Ok(())
}

/// The terminal's present style.
#[derive(Clone, Copy, Default)]
struct Pen {
    /// A place in the cube.
    colour: Option<usize>,
    is_bold: bool,
    is_dim: bool,
    is_reversed: bool,
}

impl Pen {
    /// Takes the numbers of an SGR sequence.
    fn set(&mut self, codes: &str) {
        let mut codes = codes.split(';').map(|code| code.parse().unwrap_or(0_usize));
        while let Some(code) = codes.next() {
            match code {
                0 => *self = Self::default(),
                1 => self.is_bold = true,
                2 => self.is_dim = true,
                7 => self.is_reversed = true,
                // `38;5;N`
                38 => self.colour = codes.nth(1).and_then(|n| n.checked_sub(FIRST_OF_CUBE)),
                39 => self.colour = None,
                _ => {}
            }
        }
    }

    fn opacity(self) -> f64 {
        if self.is_dim { DIM_OPACITY } else { 1.0 }
    }
}

/// The top left corner of a cell, in pixels.
#[derive(Clone, Copy)]
struct Corner {
    x: f64,
    y: f64,
}

/// Letters that follow each other on a row, with single spaces at most.
struct TextRun {
    row: usize,
    columns: Range<usize>,
    letters: String,
}

/// Shapes and letters, gathered by their attributes to keep the file small.
struct Picture {
    palette: Palette,
    pen: Pen,
    columns: usize,
    rows: usize,
    paths: BTreeMap<String, String>,
    texts: BTreeMap<String, Vec<TextRun>>,
}

impl Picture {
    fn new(palette: Palette) -> Self {
        Self {
            palette,
            pen: Pen::default(),
            columns: 0,
            rows: 0,
            paths: BTreeMap::new(),
            texts: BTreeMap::new(),
        }
    }

    fn add_line(&mut self, line: &str) {
        let mut letters = line.chars();
        let mut column = 0;
        while let Some(letter) = letters.next() {
            if letter == '\x1b' {
                // As in `ESC [ 1 ; 7 m`.
                let after_bracket = letters.by_ref().skip(1);
                let codes: String = after_bracket.take_while(|&letter| letter != 'm').collect();
                self.pen.set(&codes);
            } else {
                self.add_cell(letter, column);
                column += Span::raw(letter.to_string()).width();
            }
        }
        self.columns = self.columns.max(column);
        self.rows += 1;
    }

    fn add_cell(&mut self, letter: char, column: usize) {
        let corner = Corner {
            x: column as f64 * CELL_WIDTH,
            y: self.rows as f64 * CELL_HEIGHT,
        };
        let ink = self.ink(1.0);
        if self.pen.is_reversed {
            self.stroke(&ink, CELL_HEIGHT, &bar(corner, CELL_HEIGHT));
        }
        match letter {
            ' ' => {}
            '░'..='▓' => {
                let shade = self.ink(SHADE_OPACITIES[letter as usize - '░' as usize]);
                self.stroke(&shade, CELL_HEIGHT - 2.0, &bar(corner, CELL_HEIGHT));
            }
            '▁'..='█' => {
                let eighths = u32::from(letter) - u32::from('▁') + 1;
                let height = f64::from(eighths) * CELL_HEIGHT / 8.0;
                self.stroke(&ink, height, &bar(corner, height));
            }
            '\u{2800}'..='\u{28ff}' => self.add_dots(letter, corner),
            _ => match line_shape(letter) {
                Some((path, thickness)) => {
                    self.stroke(
                        &ink,
                        thickness,
                        &format!("M{} {}{path}", corner.x, corner.y),
                    );
                }
                None => self.add_text(letter, column),
            },
        }
    }

    fn add_dots(&mut self, braille: char, corner: Corner) {
        let ink = format!(r#"{} stroke-linecap="round""#, self.ink(1.0));
        for (bit, (across, down)) in BRAILLE_DOTS.into_iter().enumerate() {
            if u32::from(braille) & (1 << bit) != 0 {
                let dot = format!("M{} {}h0", corner.x + across, corner.y + down);
                self.stroke(&ink, DOT_DIAMETER, &dot);
            }
        }
    }

    fn add_text(&mut self, letter: char, column: usize) {
        let colour = if self.pen.is_reversed {
            self.palette.background.to_owned()
        } else {
            self.colour()
        };
        let opacity = self.pen.opacity();
        let weight = if self.pen.is_bold { "bold" } else { "normal" };
        let attributes = format!(r#"fill="{colour}" opacity="{opacity}" font-weight="{weight}""#);

        let row = self.rows;
        let runs = self.texts.entry(attributes).or_default();
        let earlier = runs.pop_if(|run| run.row == row && column <= run.columns.end + 1);
        let mut run = earlier.unwrap_or(TextRun {
            row,
            columns: column..column,
            letters: String::new(),
        });
        if column > run.columns.end {
            run.letters.push(' ');
        }
        match letter {
            '&' => run.letters += "&amp;",
            '<' => run.letters += "&lt;",
            _ => run.letters.push(letter),
        }
        run.columns.end = column + 1;
        runs.push(run);
    }

    fn colour(&self) -> String {
        let Some(place) = self.pen.colour else {
            return self.palette.foreground.to_owned();
        };
        let [red, green, blue] = [36, 6, 1].map(|step| CUBE_LEVELS[place / step % 6]);
        format!("#{red:02x}{green:02x}{blue:02x}")
    }

    /// The attributes of a stroke with the pen, at a share of its opacity.
    fn ink(&self, strength: f64) -> String {
        let opacity = strength * self.pen.opacity();
        format!(r#"stroke="{}" opacity="{opacity}""#, self.colour())
    }

    fn stroke(&mut self, ink: &str, thickness: f64, path: &str) {
        let attributes = format!(r#"{ink} stroke-width="{thickness}""#);
        self.paths.entry(attributes).or_default().push_str(path);
    }
}

impl Display for Picture {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let width = self.columns as f64 * CELL_WIDTH + 2.0 * MARGIN;
        let height = self.rows as f64 * CELL_HEIGHT + 2.0 * MARGIN;
        let size = format!(r#"width="{width}" height="{height}" viewBox="0 0 {width} {height}""#);
        let background = self.palette.background;
        writeln!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" {size}>"#)?;
        writeln!(
            out,
            r#"<rect width="100%" height="100%" rx="8" fill="{background}"/>"#
        )?;
        writeln!(
            out,
            r#"<g transform="translate({MARGIN} {MARGIN})" fill="none" {FONT}>"#
        )?;

        for (attributes, path) in &self.paths {
            writeln!(out, r#"<path {attributes} d="{path}"/>"#)?;
        }
        for (attributes, runs) in &self.texts {
            writeln!(out, "<g {attributes}>")?;
            for run in runs {
                let x = run.columns.start as f64 * CELL_WIDTH;
                let y = (run.row as f64 + BASELINE) * CELL_HEIGHT;
                let length = run.columns.len() as f64 * CELL_WIDTH;
                let place = format!(r#"x="{x}" y="{y:.1}" textLength="{length}""#);
                writeln!(out, "<text {place}>{}</text>", run.letters)?;
            }
            writeln!(out, "</g>")?;
        }
        writeln!(out, "</g>\n</svg>")
    }
}

/// The path which, stroked `height` thick, fills the cell from its bottom up to that height.
fn bar(corner: Corner, height: f64) -> String {
    let middle = corner.y + CELL_HEIGHT - height / 2.0;
    format!("M{} {middle}h{CELL_WIDTH}", corner.x)
}

/// A line-drawing letter, as a path within its cell and the path's thickness.
fn line_shape(letter: char) -> Option<(&'static str, f64)> {
    Some(match letter {
        '─' => ("m0 8h8", 1.0),
        '━' => ("m0 8h8", 4.0),
        '│' => ("m4 0v16", 1.0),
        '┃' => ("m4 0v16", 3.0),
        '┊' => ("m4 1v3m0 5v3", 1.0),
        '╭' => ("m8 8q-4 0-4 4v4", 1.0),
        '╮' => ("m0 8q4 0 4 4v4", 1.0),
        '╰' => ("m8 8q-4 0-4-4v-4", 1.0),
        '╯' => ("m0 8q4 0 4-4v-4", 1.0),
        '┐' => ("m0 8h4v8", 1.0),
        '┘' => ("m0 8h4v-8", 1.0),
        '└' => ("m8 8h-4v-8", 1.0),
        '┤' => ("m0 8h4m0-8v16", 1.0),
        '┬' => ("m0 8h8m-4 0v8", 1.0),
        '╵' => ("m4 0v8", 1.0),
        '╷' => ("m4 8v8", 1.0),
        '▀' => ("m0 4h8", 8.0),
        _ => return None,
    })
}
