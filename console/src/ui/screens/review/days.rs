//! Each day on a line: its labels, its gaps, and how much of it has samples and labels.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tacit_recording::time::{DAY, LabTime, Length};
use tacit_sink::NodeView;

use crate::review;
use crate::ui::app::App;
use crate::ui::theme;
use crate::ui::widgets::time_axis::TimeAxis;
use crate::ui::widgets::{self, chart, faint, row, strip, text, title};

const FIGURES_WIDTH: u16 = 17;

/// A day counts as covered from this share on.
const WHOLE: f64 = 0.95;

fn count(app: &App) -> i64 {
    let [first, last] = [app.log_start(), app.log_end()].map(|time| time.midnight(app.time_zone()));
    (last - first + DAY / 2) / DAY + 1
}

/// The rows that all days would take.
pub fn height(app: &App) -> u16 {
    count(app).clamp(1, 100) as u16 + 3
}

pub fn draw(frame: &mut Frame, area: Rect, app: &App, node: &NodeView) {
    let remark = faint(format!(
        "{}; blank where there are no samples",
        tacit_study::text::counted(count(app) as usize, "day")
    ));
    let inside = widgets::panel(frame, area, title("Coverage"), remark);
    let Some(overview) = app.overview().filter(|_| inside.height > 1) else {
        return;
    };
    let (labels, zone, end) = (
        app.readings.truth(&node.entry),
        app.time_zone(),
        app.log_end(),
    );
    let rows = i64::from(inside.height - 1);
    // From noon, since a day that changes the clocks is an hour off.
    let noon = |time: LabTime| time.midnight(zone) + DAY / 2;
    let first = (noon(app.cursor()) - rows / 2 * DAY)
        .min(noon(end) - (rows - 1) * DAY)
        .max(noon(app.log_start()));
    let span = first.midnight(zone)..(first + rows * DAY).min(end + Length::MILLISECOND);
    let days = review::coverage(&overview.sampled, labels, span, zone);

    let cells = chart::time_area(inside)
        .width
        .saturating_sub(FIGURES_WIDTH)
        .max(1);
    let axis_of = |day: &std::ops::Range<LabTime>| TimeAxis {
        start: day.start,
        cell: (day.end - day.start) / i64::from(cells),
        cells,
    };
    let hours = (0..24)
        .step_by(if cells >= 96 { 3 } else { 6 })
        .fold(String::new(), |line, hour| {
            format!("{line:0$}╷{hour:02}:00", usize::from(cells) * hour / 24)
        });
    chart::strip(frame, row(inside, 0), "", faint(hours).into());
    frame.render_widget(
        Line::from(faint("samples  labels")).right_aligned(),
        row(inside, 0),
    );
    for (line, day) in (1..inside.height).zip(&days) {
        let (axis, is_here) = (axis_of(&day.day), day.day.contains(&app.cursor()));
        let mut marks = strip::classes(labels, app.classes_of(node), axis, end);
        let sampled = strip::of(&overview.sampled, axis, end, |&is_sampled| {
            Span::raw(if is_sampled { "" } else { " " })
        });
        for (mark, gap) in marks
            .spans
            .iter_mut()
            .zip(sampled.spans)
            .filter(|(_, gap)| gap.width() > 0)
        {
            *mark = gap;
        }
        let date = day.day.start.format(zone, "%a %e %b %Y");
        let date = if is_here {
            Span::styled(format!("▸ {date}"), theme::KEY)
        } else {
            Span::raw(format!("  {date}"))
        };
        let share = |share| {
            Span::styled(
                format!("{:>8}", text::percent(share)),
                if share < WHOLE {
                    theme::WARNING
                } else {
                    theme::PLAIN
                },
            )
        };
        chart::strip(frame, row(inside, line), date, marks);
        frame.render_widget(
            Line::from_iter([share(day.sampled), share(day.labelled)]).right_aligned(),
            row(inside, line),
        );
    }
}
