//! The zones that have keys, in columns that stay put while their labels change.

use ratatui::text::{Line, Span};
use tacit_recording::time::LabTime;
use tacit_sink::ZoneView;

use crate::ui::labeller::Labeller;
use crate::ui::shared::Shared;
use crate::ui::theme;
use crate::ui::widgets::text::{self, faint};

/// The keys are 1 to 9.
const MOST_ZONES: usize = 9;
const MOST_LINES: usize = 3;
const LONGEST_NAME: usize = 16;

/// Beside a zone's name and class: its key and spaces.
const KEY_AND_SPACES: usize = 6;

/// The spaces that end a column, which the last on a line can do without.
const TRAILING_SPACES: usize = 2;

/// For the class's mark, and for how long it has held.
const DETAIL_CELLS: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    Brief,
    Full,
}

pub fn lines(shared: &Shared, labeller: &Labeller, width: u16) -> Vec<Line<'static>> {
    let width = usize::from(width);
    let zones = &shared.snapshot.zones;
    let zones = &zones[..zones.len().min(MOST_ZONES)];
    let full_widths = zones.iter().map(|zone| column_width(zone, Detail::Full));
    let detail = if full_widths.sum::<usize>() <= width {
        Detail::Full
    } else {
        Detail::Brief
    };

    let mut lines = Vec::new();
    let mut line = Line::default();
    let mut column_start = 0;
    for (position, zone) in zones.iter().enumerate() {
        let column_width = column_width(zone, detail);
        if column_start > 0 && column_start + column_width > width + TRAILING_SPACES {
            lines.push(std::mem::take(&mut line));
            column_start = 0;
        }
        if column_start > 0 {
            let gap = column_start.saturating_sub(line.width()).max(1);
            line.push_span(" ".repeat(gap));
        }
        line.push_span(Span::styled(format!("{} ", position + 1), theme::KEY));
        line.push_span(text::clip(&zone.name, LONGEST_NAME));
        if labeller.is_saving(zone) {
            line.extend(saving(detail));
        } else {
            line.extend(label(zone, detail, shared.snapshot.now));
        }
        column_start += column_width;
    }
    if !zones.is_empty() {
        lines.push(line);
    }
    lines.truncate(MOST_LINES);
    lines
}

/// Enough for any of the zone's classes.
fn column_width(zone: &ZoneView, detail: Detail) -> usize {
    let name = text::width(&zone.name).min(LONGEST_NAME);
    let classes = zone.classes.iter().map(|class| text::width(class));
    let class = classes.fold("unknown".len(), usize::max);
    match detail {
        Detail::Brief => name + class + KEY_AND_SPACES,
        Detail::Full => name + class + KEY_AND_SPACES + DETAIL_CELLS,
    }
}

fn saving(detail: Detail) -> [Span<'static>; 2] {
    match detail {
        Detail::Brief => [":".into(), faint(" saving…")],
        Detail::Full => [" ".into(), faint("saving…")],
    }
}

fn label(zone: &ZoneView, detail: Detail, now: LabTime) -> Line<'static> {
    let class = zone.truth.as_deref();
    let mut line = Line::default();
    match detail {
        Detail::Brief => {
            line.push_span(":");
            line.push_span(theme::class_name(class, &zone.classes));
        }
        Detail::Full => {
            line.push_span(" ");
            line.extend(theme::class_mark_and_name(class, &zone.classes));
            if class.is_some()
                && let Some(since) = zone.truth_since
            {
                line.push_span(faint(format!(" {}", (now - since).roughly())));
            }
        }
    }
    if zone.is_away {
        line.push_span(faint(" away"));
    }
    if zone.is_doubtful {
        line.push_span(Span::styled(" ?", theme::WARNING));
    }
    line
}
