//! Colours and marks. No background is set, so that they suit dark and light terminals. Whatever a
//! colour says, a shape or a word says too.

use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use tacit_lab::names;
use tacit_recording::LabelNumber;

// The terminal's own blue is lost on black, and its yellow and cyan on white. These are from the
// fixed part of the 256 colours, and are of a brightness that shows on both.
pub const BLUE: Color = Color::Indexed(33);
pub const TEAL: Color = Color::Indexed(30);
pub const GREEN: Color = Color::Indexed(28);
pub const AMBER: Color = Color::Indexed(136);
pub const ORANGE: Color = Color::Indexed(166);
pub const RED: Color = Color::Indexed(196);
pub const PINK: Color = Color::Indexed(169);
pub const PURPLE: Color = Color::Indexed(135);

pub const PLAIN: Style = Style::new();
/// Never with a colour, which would be too dark on black.
pub const FAINT: Style = Style::new().dim();
pub const STRONG: Style = Style::new().bold();
pub const ACCENT: Style = Style::new().fg(BLUE);
pub const KEY: Style = ACCENT.bold();
pub const CHOSEN: Style = KEY.reversed();
pub const GOOD: Style = Style::new().fg(GREEN);
pub const WARNING: Style = Style::new().fg(ORANGE).bold();
pub const BAD: Style = Style::new().fg(RED).bold();

/// Stands before whatever is selected in a list.
pub const POINTER: &str = "▸ ";

/// For classes and clusters.
const SERIES_COLOURS: [Color; 6] = [GREEN, PURPLE, AMBER, BLUE, PINK, TEAL];
const CHANNEL_COLOURS: [Color; 4] = [PURPLE, TEAL, AMBER, PINK];

/// A full block would run into the strip above it.
const LEVELS: [&str; 7] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇"];
pub const LOWEST_LEVEL: &str = LEVELS[0];

/// The pointer before what is selected, or as much space before what is not.
pub fn pointer(is_selected: bool) -> Span<'static> {
    Span::styled(if is_selected { POINTER } else { "  " }, KEY)
}

pub fn channel_colour(position: usize) -> Color {
    CHANNEL_COLOURS[position % CHANNEL_COLOURS.len()]
}

pub fn cluster_colour(cluster: u8) -> Color {
    series_colour(cluster.into())
}

fn series_colour(position: usize) -> Color {
    SERIES_COLOURS[position % SERIES_COLOURS.len()]
}

/// The bar for a share above nothing.
pub fn level(share: f64) -> &'static str {
    let highest = LEVELS.len() - 1;
    let level = (share * highest as f64).ceil() as usize;
    LEVELS[level.clamp(1, highest)]
}

/// A class is a bar whose height is its place among the zone's `classes`. A number is `#`.
pub fn class_mark(class: &str, classes: &[String]) -> Span<'static> {
    match classes.iter().position(|known| names::same(known, class)) {
        Some(0) => Span::styled(LEVELS[0], FAINT),
        Some(place) => {
            let share = place as f64 / (classes.len() - 1) as f64;
            Span::styled(level(share), series_colour(place - 1))
        }
        None if LabelNumber::value_of(class).is_some() => Span::styled("#", ACCENT),
        None => match cluster_number(class) {
            Some(cluster) => cluster_mark(cluster),
            None => Span::styled("?", FAINT),
        },
    }
}

/// A cluster without a name is a class such as `cluster 2`.
fn cluster_number(class: &str) -> Option<u8> {
    class.rsplit(' ').next()?.parse().ok()
}

/// The class's name after a space, in the colour of its mark.
pub fn class_name(class: Option<&str>, classes: &[String]) -> Span<'static> {
    let Some(class) = class else {
        return Span::styled(" unknown", FAINT);
    };
    let mark = class_mark(class, classes);
    let style = if mark.style == FAINT {
        PLAIN
    } else {
        mark.style.bold()
    };
    Span::styled(format!(" {class}"), style)
}

pub fn class_mark_and_name(class: Option<&str>, classes: &[String]) -> Line<'static> {
    let mark = match class {
        Some(class) => class_mark(class, classes),
        None => unknown_mark(),
    };
    Line::from_iter([mark, class_name(class, classes)])
}

pub fn unknown_mark() -> Span<'static> {
    Span::styled("·", FAINT)
}

pub fn cluster_mark(cluster: u8) -> Span<'static> {
    Span::styled(format!("{cluster:x}"), cluster_colour(cluster))
}
