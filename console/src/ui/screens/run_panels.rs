//! What Train and Study both say of a run: its settings, and that it was kept.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::ui::command::Command;
use crate::ui::prompts::run_settings;
use crate::ui::theme;
use crate::ui::widgets::layout::split_top;
use crate::ui::widgets::text;
use crate::workflow::runs::Kept;
use crate::workflow::settings::RunSettings;

/// For a screen that has no results to show.
pub const OTHER_KEYS: &str = "`c` changes the settings, and `r` lists earlier runs.";

/// Settings outlast a run, so any that are set take the top line. Gives the space below.
pub fn draw_settings(frame: &mut Frame, area: Rect, settings: &RunSettings) -> Rect {
    const HEADING: &str = " Settings ";
    let summary = run_settings::summary(settings);
    if summary.is_empty() {
        return area;
    }
    let [top, below] = split_top(area, 1);
    let room = usize::from(top.width).saturating_sub(HEADING.len() + 1);
    let heading = Span::styled(HEADING, theme::WARNING);
    let line = Line::from_iter([heading, text::clip(&summary, room).into()]);
    frame.render_widget(line, top);
    below
}

pub fn kept_notice(kept: &Kept) -> Command {
    match kept {
        // The first has nothing to be compared with, and the hint on what to do next matters more.
        None | Some(Ok(1)) => Command::ClearNotice,
        Some(Ok(number)) => Command::confirm(format!(
            "Kept as run {number}. `c` tries other settings, and `r` compares runs."
        )),
        Some(Err(error)) => Command::report(error),
    }
}
