//! Braille dots, for drawing finer than a cell.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::symbols::Marker;
use ratatui::widgets::canvas::{Canvas, Painter, Shape};

/// The dots in each cell.
pub const DOTS_ACROSS: usize = 2;
pub const DOTS_DOWN: usize = 4;

/// Counted from the top left.
#[derive(Clone, Copy)]
pub struct Dot {
    pub x: usize,
    pub y: usize,
}

/// A cell takes the colour of the last dot that was added to it.
#[derive(Default)]
pub struct Dots(Vec<(Dot, Color)>);

impl Dots {
    pub fn add(&mut self, dot: Dot, colour: Color) {
        self.0.push((dot, colour));
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        let canvas = Canvas::default()
            .marker(Marker::Braille)
            .paint(|canvas| canvas.draw(self));
        frame.render_widget(canvas, area);
    }
}

impl Shape for Dots {
    fn draw(&self, painter: &mut Painter) {
        for &(dot, colour) in &self.0 {
            painter.paint(dot.x, dot.y, colour);
        }
    }
}

/// Whether a cell holds no more than dots.
pub fn is_blank_or_dots(symbol: &str) -> bool {
    symbol
        .chars()
        .all(|letter| matches!(letter, ' ' | '\u{2800}'..='\u{28ff}'))
}
