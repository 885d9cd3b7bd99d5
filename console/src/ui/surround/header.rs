//! The tabs, the lab's name and its clock.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::Activity;
use crate::ui::screen::Screen;
use crate::ui::shared::Shared;
use crate::ui::theme;
use crate::ui::widgets::layout::is_wide;
use crate::ui::widgets::text::{self, bold};

/// Clipped any further, the lab's name is left out.
const SHORTEST_NAME: usize = 4;

/// A space on either side of it.
const NAME_MARGINS: usize = 2;

pub struct Header {
    area: Rect,
    tabs: Line<'static>,
    status: Line<'static>,
}

impl Header {
    pub fn new(area: Rect, shared: &Shared, activity: &Activity) -> Self {
        let tabs = tabs(area, shared.screen, activity);
        let mut status = clock(area, shared);
        let taken = tabs.width() + status.width() + NAME_MARGINS;
        let room = usize::from(area.width).saturating_sub(taken);
        if room >= SHORTEST_NAME {
            let name = text::clip(&shared.snapshot.name, room);
            status.spans.insert(0, bold(name + " "));
        }
        Self {
            area,
            tabs,
            status: status.right_aligned(),
        }
    }

    pub fn draw(&self, frame: &mut Frame) {
        frame.render_widget(&self.tabs, self.area);
        if self.tabs.width() + self.status.width() <= self.area.width.into() {
            frame.render_widget(&self.status, self.area);
        }
    }
}

fn tabs(area: Rect, open: Screen, activity: &Activity) -> Line<'static> {
    let mut tabs = Line::default();
    if is_wide(area) {
        tabs.push_span(Span::styled(" tacit  ", theme::KEY));
    }
    for screen in Screen::ALL {
        let share_done = match screen {
            Screen::Train => activity.training,
            Screen::Study => activity.study,
            _ => None,
        };
        let tab = match share_done {
            Some(share) if is_wide(area) => format!(" {} {:.0}% ", screen.name(), 100.0 * share),
            _ => format!(" {} ", screen.name()),
        };
        if screen == open {
            tabs.push_span(Span::styled(tab, theme::CHOSEN));
        } else {
            tabs.push_span(tab);
        }
    }
    tabs
}

fn clock(area: Rect, shared: &Shared) -> Line<'static> {
    let format = if is_wide(area) {
        "%a %-d %b %Y  %H:%M:%S "
    } else {
        "%a %H:%M:%S "
    };
    let mut line = Line::default();
    if shared.snapshot.simulated {
        line.push_span(Span::styled("simulated ", theme::WARNING));
    }
    line.push_span(shared.snapshot.now.format(shared.time_zone(), format));
    line
}
