//! What stands around every screen: tabs and alerts above; zones, the last reply and keys below.

use std::time::Duration;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use tacit_sink::{Upload, ZoneView};

use super::app::{App, Tone};
use super::dialog::Dialog;
use super::screens::Screen;
use super::widgets::{self, faint, text, title};
use super::{hint, keys, theme};

const SMALLEST: (u16, u16) = (60, 16);
const ALERT_LINES: usize = 3;
const ZONE_LINES: usize = 3;

/// Beside a zone's name and class: its key and spaces. Where there is room, also its bar and how long it has held.
const CHIP_CELLS: usize = 6;
const DETAIL_CELLS: usize = 10;

/// A collector that takes longer over a snapshot is in trouble.
const LATE: Duration = Duration::from_secs(4);

pub fn draw(frame: &mut Frame, app: &App) {
    let area = frame.area();
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        let needs = format!(
            "It needs {} columns and {} rows. Collection goes on.",
            SMALLEST.0, SMALLEST.1
        );
        return widgets::placard(frame, area, "The window is too small", &[&needs]);
    }
    let width = area.width - 2;
    let (alerts, zones, notice) = (
        alert_lines(app, width),
        zone_lines(app, width),
        notice_lines(app, width),
    );
    let lines = |lines: &[Line]| Constraint::Length(lines.len() as u16);
    let one = Constraint::Length(1);
    let heights = [
        one,
        lines(&alerts),
        Constraint::Fill(1),
        lines(&zones),
        lines(&notice),
        one,
    ];
    let [header, above, body, below, reply, footer] = area.layout(&Layout::vertical(heights));
    draw_header(frame, header, app);
    app.screen.draw(frame, body, app);
    for (lines, place) in [
        (alerts, above),
        (zones, below),
        (notice, reply),
        (vec![footer_line(app, width)], footer),
    ] {
        frame.render_widget(
            Text::from(lines),
            Rect {
                x: place.x + 1,
                width,
                ..place
            },
        );
    }
    // Without a collector, what the screen shows is no longer so.
    if app.lost.is_some() || app.dialog.as_ref().is_some_and(Dialog::stands_alone) {
        frame.buffer_mut().set_style(body, theme::FAINT);
    }
    if let Some(dialog) = &app.dialog {
        frame.buffer_mut().set_style(footer, theme::FAINT);
        dialog.draw(frame, body, app);
    }
}

fn draw_header(frame: &mut Frame, area: Rect, app: &App) {
    let (snapshot, is_wide) = (&app.snapshot, area.width >= 120);
    let mut tabs = Line::from_iter(is_wide.then(|| Span::styled(" tacit  ", theme::KEY)));
    for screen in Screen::ALL {
        let task = match screen {
            Screen::Train => app.train.task.as_ref(),
            Screen::Study => app.study.task.as_ref(),
            _ => None,
        };
        let progress = task
            .filter(|_| is_wide)
            .map(|task| format!(" {:.0}%", 100.0 * task.share_done()));
        let name = format!("{screen:?}{}", progress.unwrap_or_default());
        tabs.push_span(match screen == app.screen {
            true => Span::styled(format!(" {name} "), theme::CHOSEN),
            false => Span::raw(format!(" {name} ")),
        });
    }
    let format = if is_wide {
        "%a %-d %b %Y  %H:%M:%S "
    } else {
        "%a %H:%M:%S "
    };
    let mut status = Line::from(snapshot.now.format(app.time_zone(), format));
    if snapshot.simulated {
        status
            .spans
            .insert(0, Span::styled("simulated ", theme::WARNING));
    }
    let room = usize::from(area.width).saturating_sub(tabs.width() + status.width() + 2);
    if room >= 4 {
        status
            .spans
            .insert(0, title(text::clip(&snapshot.name, room) + " "));
    }
    frame.render_widget(tabs, area);
    frame.render_widget(status.right_aligned(), area);
}

/// All that needs a person, the gravest first. Keys stand in backticks.
pub fn alerts(app: &App) -> Vec<(Style, String)> {
    let (snapshot, silence) = (&app.snapshot, app.snapshot_taken.elapsed());
    if let Some(why) = &app.lost {
        // The client's advice is for the command line.
        let why = why.split(". ").next().unwrap_or(why);
        return vec![(
            theme::BAD,
            format!("NOT COLLECTING: {why}. `S` starts it again"),
        )];
    }
    let late = (silence > LATE)
        .then(|| format!("the collector has not answered for {}s", silence.as_secs()));
    let failures = snapshot.nodes.iter().filter_map(|node| match &node.upload {
        Upload::Failed { why } => Some(format!("the upload to {} failed: {why}", node.entry.name)),
        _ => None,
    });
    let grave = late
        .into_iter()
        .chain(snapshot.alerts.iter().cloned())
        .chain(failures)
        .map(|alert| (theme::BAD, alert));
    let queries = snapshot
        .zones
        .iter()
        .filter(|zone| zone.is_doubtful)
        .map(|zone| {
            let length = (snapshot.now - zone.truth_since.unwrap_or(snapshot.now)).roughly();
            let class = zone.truth.as_deref().unwrap_or_default();
            format!(
                "{} has been {class} for {length}. Still so? `Y` confirms, `m` backdates a change",
                zone.name
            )
        });
    let refusals = snapshot.links.iter().filter_map(|link| {
        let why = link.last_refusal.as_ref()?;
        Some(format!(
            "{} refused on {}, the last: {why}",
            text::count(link.refused),
            link.name
        ))
    });
    let mild = refusals.map(|alert| (theme::FAINT, alert));
    grave
        .chain(queries.map(|query| (theme::WARNING, query)))
        .chain(mild)
        .collect()
}

pub fn alert_line((style, alert): &(Style, String)) -> Line<'static> {
    text::with_keys(&format!("! {}", tacit_lab::names::printable(alert))).style(*style)
}

fn alert_lines(app: &App, width: u16) -> Vec<Line<'static>> {
    let wrapped = alerts(app)
        .into_iter()
        .flat_map(|alert| text::wrap(&alert_line(&alert), width));
    let mut lines: Vec<_> = wrapped.take(ALERT_LINES + 1).collect();
    if lines.len() > ALERT_LINES {
        lines.truncate(ALERT_LINES - 1);
        lines.push(text::with_keys("  … `!` shows all alerts"));
    }
    lines
}

fn zone_chip(app: &App, position: usize, zone: &ZoneView, has_room: bool) -> Line<'static> {
    let mut chip = Line::from_iter([
        Span::styled(format!("{} ", position + 1), theme::KEY),
        Span::raw(text::clip(&zone.name, 16) + if has_room { " " } else { ":" }),
    ]);
    if app.labeller.is_saving(&zone.name) {
        chip.push_span(faint(if has_room { "saving…" } else { " saving…" }));
        return chip;
    }
    chip.extend(
        theme::named_class(zone.truth.as_deref(), &zone.classes)
            .into_iter()
            .skip((!has_room).into()),
    );
    let since = zone
        .truth
        .as_ref()
        .and(zone.truth_since)
        .filter(|_| has_room);
    chip.extend(since.map(|since| faint(format!(" {}", (app.snapshot.now - since).roughly()))));
    chip.extend(zone.is_away.then(|| faint(" away")));
    chip.extend(zone.is_doubtful.then(|| Span::styled(" ?", theme::WARNING)));
    chip
}

/// The zones that have keys, in columns that stay put while their labels change.
fn zone_lines(app: &App, width: u16) -> Vec<Line<'static>> {
    let zones = &app.snapshot.zones[..app.snapshot.zones.len().min(9)];
    let longest = |zone: &ZoneView| {
        let class = zone
            .classes
            .iter()
            .map(|class| Span::raw(class).width())
            .max()
            .unwrap_or(0);
        Span::raw(&zone.name).width().min(16) + class.max("unknown".len()) + CHIP_CELLS
    };
    let has_room = zones
        .iter()
        .map(|zone| longest(zone) + DETAIL_CELLS)
        .sum::<usize>()
        <= width.into();
    let (mut lines, mut start) = (Vec::<Line>::new(), usize::from(width));
    for (position, zone) in zones.iter().enumerate() {
        if start + longest(zone) > usize::from(width) + 2 {
            lines.push(Line::default());
            start = 0;
        }
        if let Some(line) = lines.last_mut() {
            line.push_span(
                " ".repeat(
                    start
                        .saturating_sub(line.width())
                        .max(usize::from(start > 0)),
                ),
            );
            line.extend(zone_chip(app, position, zone, has_room).spans);
        }
        start += longest(zone) + if has_room { DETAIL_CELLS } else { 0 };
    }
    lines.truncate(ZONE_LINES);
    lines
}

fn notice_lines(app: &App, width: u16) -> Vec<Line<'static>> {
    let (mark, style, words) = match (app.notice(), app.labeller.since) {
        (Some(notice), _) => match notice.tone {
            Tone::Waiting => ("…", theme::FAINT, notice.text.clone()),
            Tone::Plain => ("·", theme::PLAIN, notice.text.clone()),
            Tone::Confirmed => ("✓", theme::GOOD, notice.text.clone()),
            Tone::Refused => ("✗", theme::BAD, notice.text.clone()),
        },
        (None, Some(since)) => {
            let time = since.format(app.time_zone(), "%H:%M");
            (
                "←",
                theme::WARNING,
                format!("What happened at {time}? Press a zone's key, `e` or `w`. `esc` cancels."),
            )
        }
        (None, None) => match hint::next_step(app) {
            Some(hint) => ("›", theme::PLAIN, hint),
            None => return vec![Line::default()],
        },
    };
    text::wrap_within(
        &text::with_keys(&format!("{mark} {words}")).style(style),
        width,
        4,
    )
}

/// As many keys as fit, the screen's own first. The help has the rest.
fn footer_line(app: &App, width: u16) -> Line<'static> {
    let entry = |name: &str, word: &str| {
        [
            Span::styled(name.to_owned(), theme::KEY),
            faint(format!(" {word}  ")),
        ]
    };
    let last = Line::from_iter(
        [
            entry("tab", "screen"),
            entry("?", "help"),
            entry("q", "quit"),
        ]
        .concat(),
    );
    let room = usize::from(width + 2).saturating_sub(last.width());
    let (mut line, mut taken) = (Line::default(), Vec::new());
    for binding in keys::active(app).flat_map(|group| group.bindings) {
        let entry = Line::from_iter(entry(&binding.name.replace(' ', ""), binding.word));
        let is_hidden = binding.keys.iter().any(|key| taken.contains(key));
        taken.extend(binding.keys);
        if binding.word.is_empty() || is_hidden {
            continue;
        }
        if line.width() + entry.width() > room {
            break;
        }
        line.extend(entry.spans);
    }
    line.push_span(" ".repeat(room - line.width()));
    line.extend(last.spans);
    line
}
