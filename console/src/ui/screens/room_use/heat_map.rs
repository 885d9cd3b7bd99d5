//! Use by weekday and hour. Its shades are shapes, so it reads without colour.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use tacit_study::room_use::{LEGEND, PlaceUse, Tally, WEEKDAYS};

use crate::ui::theme;
use crate::ui::widgets::layout::is_large;
use crate::ui::widgets::panel::BORDER_ROWS;
use crate::ui::widgets::text::faint;

/// A weekday's name and a space.
const GUTTER: usize = 4;

/// The hours above, and the legend below.
const OTHER_ROWS: u16 = 2;

/// Of its panel, on a screen with this `body`. A large one has a figure under each shade.
pub fn height(body: Rect) -> u16 {
    let rows_a_day = if is_large(body) { 2 } else { 1 };
    WEEKDAYS.len() as u16 * rows_a_day + OTHER_ROWS + BORDER_ROWS
}

pub fn style(tally: &Tally) -> Style {
    match tally.share() {
        Some(0.0) | None => theme::FAINT,
        Some(_) => theme::GOOD,
    }
}

pub fn draw(frame: &mut Frame, area: Rect, place: &PlaceUse) {
    let width = (usize::from(area.width).saturating_sub(GUTTER) / 24).max(2);
    let has_figures = area.height >= 2 * WEEKDAYS.len() as u16 + OTHER_ROWS;

    // Where two digits would run into the next, every other hour is named.
    let step = if width > 2 { 1 } else { 2 };
    let hours = (0..24).step_by(step);
    let hours = hours.map(|hour| format!("{:<1$}", format!("{hour:02}"), width * step));
    let mut lines = vec![Line::from(faint(
        " ".repeat(GUTTER) + &String::from_iter(hours),
    ))];

    for (weekday, tallies) in WEEKDAYS.iter().zip(&place.week.0) {
        let mut shades = Line::from(format!("{weekday:<GUTTER$}"));
        let mut figures = Line::from(" ".repeat(GUTTER));
        for tally in tallies {
            shades.push_span(Span::styled(tally.shade().repeat(width - 1), style(tally)));
            shades.push_span(Span::styled(tally.doubt(), theme::WARNING));
            figures.push_span(format!("{:<width$}", figure(tally, place)));
        }
        lines.push(shades);
        lines.extend(has_figures.then_some(figures));
    }

    let mut legend = format!("{:GUTTER$}{LEGEND}", "");
    if has_figures && place.has_head_count {
        legend += ".  The figures are the mean count";
    }
    lines.push(Line::from(faint(legend)));
    frame.render_widget(Text::from(lines), area);
}

/// None for an hour that was empty or unknown, as its shade says that.
fn figure(tally: &Tally, place: &PlaceUse) -> String {
    match (tally.share(), tally.mean_people()) {
        (None | Some(0.0), _) => String::new(),
        (_, Some(mean @ 10.0..)) => format!("{mean:.0}"),
        (_, Some(mean)) => format!("{mean:.1}"),
        _ if place.has_head_count => "?".to_owned(),
        _ => tally.share_text(),
    }
}
