//! The keys that work on the open screen, and what the marks mean.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::popup;
use super::scroll::Scroll;
use crate::ui::command::{Command, Dialog, DialogEvent};
use crate::ui::keys::{Group, KeyContext};
use crate::ui::shared::Shared;
use crate::ui::theme;
use crate::ui::widgets::text::{bold, faint};

const KEY_WIDTH: usize = 9;
const COLUMN_WIDTH: usize = 54;

/// The keys that work everywhere, and the marks.
const RIGHT_COLUMN_SECTIONS: usize = 2;

type Lines = Vec<Line<'static>>;

pub struct Help {
    keys: KeyContext,
    scroll: Scroll,
}

impl Help {
    pub fn new(keys: KeyContext) -> Self {
        Self {
            keys,
            scroll: Scroll::default(),
        }
    }

    /// In two columns if `area` holds them.
    fn lines(&self, area: Rect, shared: &Shared) -> Lines {
        // An upload may change the screen while the help is open.
        let keys = KeyContext {
            screen: shared.screen,
            ..self.keys
        };
        let mut sections: Vec<_> = keys.groups().map(keys_section).collect();
        sections.push(marks_section());

        let gap = Line::default();
        if usize::from(popup::widest_text(area)) < 2 * COLUMN_WIDTH {
            return sections.join(&gap);
        }
        let (left, right) = sections.split_at(sections.len() - RIGHT_COLUMN_SECTIONS);
        side_by_side(left.join(&gap), right.join(&gap))
    }
}

impl Dialog for Help {
    fn handle(&mut self, event: DialogEvent, shared: &Shared) -> Vec<Command> {
        let lines = self.lines(shared.body, shared);
        self.scroll.handle(event, &lines, shared.body)
    }

    fn draw(&self, frame: &mut Frame, area: Rect, shared: &Shared) {
        let lines = self.lines(area, shared);
        let width = lines.iter().map(Line::width).max().unwrap_or(0);
        self.scroll.draw(frame, area, "Keys", width as u16, &lines);
    }
}

fn keys_section(group: &Group) -> Lines {
    let mut lines = vec![bold(group.title).into()];
    for binding in &group.bindings {
        lines.push(entry(binding.name, binding.help));
    }
    lines
}

fn marks_section() -> Lines {
    vec![
        bold("Marks").into(),
        entry("▁ ▄ ▇", "A class, by its place among the zone's"),
        entry("⠒⠒ ⠂⠂", "A zone's number, and a model's"),
        entry("·", "Unknown: not watched, or not heard"),
        entry("×", "Excluded from training and scores"),
        entry("▒", "Labelled from a cluster"),
        entry("▲", "Model and label disagree"),
        entry("★", "Recommended"),
    ]
}

fn entry(key: &str, meaning: &'static str) -> Line<'static> {
    Line::from_iter([
        Span::styled(format!("{key:>KEY_WIDTH$}  "), theme::KEY),
        Span::raw(meaning),
    ])
}

fn side_by_side(mut left: Lines, right: Lines) -> Lines {
    left.resize(left.len().max(right.len()), Line::default());
    for (line, beside) in left.iter_mut().zip(right) {
        let padding = COLUMN_WIDTH.saturating_sub(line.width());
        line.push_span(faint(" ".repeat(padding)));
        line.extend(beside);
    }
    left
}
