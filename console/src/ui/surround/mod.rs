//! What stands around every screen: tabs and alerts above; zones, the last reply and keys below.

mod footer;
mod header;
mod hint;
mod zones;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect, Size};
use ratatui::style::Style;
use ratatui::text::{Line, Text};

use self::header::Header;
use super::keys::KeyContext;
use super::labeller::Labeller;
use super::notice::{Notice, Tone};
use super::shared::Shared;
use super::widgets::text;
use super::{alerts, theme};

const SMALLEST_WINDOW: Size = Size::new(60, 16);

/// All but the header is indented by this.
const MARGIN: Margin = Margin::new(1, 0);

const MOST_ALERT_LINES: usize = 3;
const MOST_NOTICE_LINES: usize = 4;

/// What the screens and the labeller are doing.
pub struct Activity<'a> {
    pub keys: KeyContext,
    pub notice: Option<&'a Notice>,
    pub labeller: &'a Labeller,
    /// The share that is done, while it runs.
    pub training: Option<f64>,
    pub study: Option<f64>,
    pub has_training_results: bool,
    pub has_study_results: bool,
    pub proposal_question: Option<String>,
}

pub struct Surround {
    /// What it leaves for the screen.
    pub body: Rect,
    header: Header,
    alerts: Band,
    zones: Band,
    notice: Band,
    footer: Band,
}

/// Lines across the window.
struct Band {
    area: Rect,
    text: Text<'static>,
}

impl Surround {
    /// A window that is too small is laid out as the smallest.
    pub fn new(window: Rect, shared: &Shared, activity: &Activity) -> Self {
        let window = window.union(Rect::from(SMALLEST_WINDOW));
        let width = window.inner(MARGIN).width;
        let alerts = alert_lines(shared, width);
        let zones = zones::lines(shared, activity.labeller, width);
        let notice = notice_lines(shared, activity, width);
        let footer = vec![footer::line(activity.keys, window.width)];

        let [
            header_area,
            alerts_area,
            body,
            zones_area,
            notice_area,
            footer_area,
        ] = window.layout(&Layout::vertical([
            Constraint::Length(1),
            Constraint::Length(alerts.len() as u16),
            Constraint::Fill(1),
            Constraint::Length(zones.len() as u16),
            Constraint::Length(notice.len() as u16),
            Constraint::Length(1),
        ]));
        Self {
            body,
            header: Header::new(header_area, shared, activity),
            alerts: Band::new(alerts_area, alerts),
            zones: Band::new(zones_area, zones),
            notice: Band::new(notice_area, notice),
            footer: Band::new(footer_area, footer),
        }
    }

    pub fn draw(&self, frame: &mut Frame) {
        self.header.draw(frame);
        for band in [&self.alerts, &self.zones, &self.notice, &self.footer] {
            frame.render_widget(&band.text, band.area.inner(MARGIN));
        }
    }

    /// Its keys do not work while a dialog is open.
    pub fn dim_footer(&self, frame: &mut Frame) {
        frame.buffer_mut().set_style(self.footer.area, theme::FAINT);
    }
}

impl Band {
    fn new(area: Rect, lines: Vec<Line<'static>>) -> Self {
        let text = Text::from(lines);
        Self { area, text }
    }
}

pub fn is_too_small(window: Rect) -> bool {
    window.width < SMALLEST_WINDOW.width || window.height < SMALLEST_WINDOW.height
}

pub fn draw_too_small(frame: &mut Frame) {
    let Size { width, height } = SMALLEST_WINDOW;
    let needs = format!("It needs {width} columns and {height} rows. Collection goes on.");
    text::draw_placeholder(frame, frame.area(), "The window is too small", &[&needs]);
}

fn alert_lines(shared: &Shared, width: u16) -> Vec<Line<'static>> {
    let mut lines: Vec<_> = alerts::lines(shared)
        .iter()
        .flat_map(|alert| text::wrap(alert, width))
        .take(MOST_ALERT_LINES + 1)
        .collect();
    if lines.len() > MOST_ALERT_LINES {
        lines.truncate(MOST_ALERT_LINES - 1);
        lines.push(text::with_keys("  … `!` shows all alerts"));
    }
    lines
}

/// The answer to the last key, or else what a backdating waits for, or else the next step.
fn notice_lines(shared: &Shared, activity: &Activity, width: u16) -> Vec<Line<'static>> {
    let line = if let Some(notice) = activity.notice {
        notice_line(notice)
    } else if let Some(time) = activity.labeller.backdated_to() {
        let time = time.format(shared.time_zone(), "%H:%M");
        let question =
            format!("What happened at {time}? Press a zone's key, `e` or `w`. `esc` cancels.");
        marked("←", theme::WARNING, &question)
    } else if let Some(hint) = hint::next_step(shared, activity) {
        marked("›", theme::PLAIN, &hint)
    } else {
        Line::default()
    };
    text::wrap_within(&line, width, MOST_NOTICE_LINES)
}

fn notice_line(notice: &Notice) -> Line<'static> {
    match notice.tone {
        Tone::Waiting => marked("…", theme::FAINT, &notice.text),
        Tone::Plain => marked("·", theme::PLAIN, &notice.text),
        Tone::Confirmed => marked("✓", theme::GOOD, &notice.text),
        Tone::Refused => marked("✗", theme::BAD, &notice.text),
    }
}

fn marked(mark: &str, style: Style, sentence: &str) -> Line<'static> {
    text::with_keys(&format!("{mark} {sentence}")).style(style)
}
