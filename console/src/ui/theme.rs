//! Colours and marks. Only the terminal's own palette is used and no background is set, so that they suit dark
//! and light terminals. Whatever a colour says, a shape or a word says too.

use ratatui::style::{Color, Style};
use ratatui::text::Span;
use tacit_lab::names;
use tacit_sink::NodeState;

pub const PLAIN: Style = Style::new();
pub const FAINT: Style = Style::new().dim();
pub const STRONG: Style = Style::new().bold();
pub const ACCENT: Style = Style::new().cyan();
pub const KEY: Style = Style::new().cyan().bold();
pub const CHOSEN: Style = Style::new().cyan().bold().reversed();
pub const GOOD: Style = Style::new().green();
pub const WARNING: Style = Style::new().yellow().bold();
pub const BAD: Style = Style::new().red().bold();

const PALETTE: [Color; 6] = [
    Color::Green,
    Color::Magenta,
    Color::Yellow,
    Color::Blue,
    Color::Red,
    Color::Cyan,
];
const CHANNELS: [Color; 4] = [Color::Magenta, Color::Blue, Color::Yellow, Color::Cyan];

/// A full block would run into the strip above it.
const LEVELS: [&str; 7] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇"];

pub fn channel(position: usize) -> Color {
    CHANNELS[position % CHANNELS.len()]
}

pub fn series(position: usize) -> Color {
    PALETTE[position % PALETTE.len()]
}

/// The bar for a share above nothing.
pub fn level(share: f64) -> &'static str {
    LEVELS[((share * 6.0).ceil() as usize).clamp(1, 6)]
}

/// A class is a bar whose height is its place among the zone's `classes`.
pub fn class(class: &str, classes: &[String]) -> Span<'static> {
    match classes.iter().position(|known| names::same(known, class)) {
        Some(0) => Span::styled(LEVELS[0], FAINT),
        Some(place) => Span::styled(
            level(place as f64 / (classes.len() - 1) as f64),
            series(place - 1),
        ),
        // A cluster, which goes by its number.
        None => {
            let number = class
                .rsplit(' ')
                .next()
                .and_then(|number| number.parse().ok());
            number.map_or(Span::styled("?", FAINT), cluster)
        }
    }
}

/// The class's bar, and its name.
pub fn named_class(name: Option<&str>, classes: &[String]) -> [Span<'static>; 2] {
    let Some(name) = name else {
        return [Span::styled("·", FAINT), Span::styled(" unknown", FAINT)];
    };
    let bar = class(name, classes);
    let style = if bar.style == FAINT {
        PLAIN
    } else {
        bar.style.bold()
    };
    [bar, Span::styled(format!(" {name}"), style)]
}

pub fn cluster(number: u8) -> Span<'static> {
    Span::styled(format!("{number:x}"), series(number.into()))
}

pub fn state(state: NodeState) -> Span<'static> {
    let (mark, style) = match state {
        NodeState::Streaming => ("»", ACCENT),
        NodeState::Auditing => ("»", GOOD),
        NodeState::Quiet => ("●", GOOD),
        NodeState::Joining | NodeState::Unheard => ("○", WARNING),
        NodeState::Fault | NodeState::Stale | NodeState::Offline => ("!", BAD),
        NodeState::Imported | NodeState::Retired => ("·", FAINT),
    };
    Span::styled(format!("{mark} {}", state.name()), style)
}
