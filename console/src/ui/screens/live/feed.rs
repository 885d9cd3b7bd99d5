//! Each packet as it arrives, newest first.

use std::cmp::Reverse;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span, Text};
use tacit_lab::{Event, ReportRow, names};
use tacit_recording::time::LabTime;

use crate::ui::app::App;
use crate::ui::theme;
use crate::ui::widgets::{self, faint, text, title};

type Entry<'a> = (LabTime, &'a str, Vec<Span<'static>>);

pub fn draw(frame: &mut Frame, area: Rect, app: &App) {
    let inside = widgets::panel(frame, area, title("Packets"), faint("newest first"));
    let (rows, is_narrow) = (usize::from(inside.height), inside.width < 44);
    let reports = app
        .snapshot
        .recent
        .iter()
        .take(rows)
        .map(|row| report(row, app, is_narrow));
    let mut entries: Vec<_> = reports.chain(samples(app, rows)).collect();
    entries.sort_by_key(|entry| Reverse(entry.0));
    entries.truncate(rows);

    let width = entries
        .iter()
        .map(|entry| Span::raw(entry.1).width())
        .max()
        .unwrap_or(0)
        .min(12);
    let lines = entries.into_iter().map(|(time, name, what)| {
        let name = Span::raw(text::clip(name, width));
        let gap = Span::raw(" ".repeat(width + 1 - name.width()));
        let start = [faint(time.format(app.time_zone(), "%H:%M:%S ")), name, gap];
        // Only whole words and figures.
        text::wrap(
            &Line::from_iter(start.into_iter().chain(what)),
            inside.width,
        )
        .swap_remove(0)
    });
    frame.render_widget(Text::from_iter(lines), inside);
}

fn report<'a>(row: &'a ReportRow, app: &App, is_narrow: bool) -> Entry<'a> {
    let style = match row.event {
        Event::Change | Event::First => theme::KEY,
        Event::Stale | Event::Gap | Event::Reset | Event::Stop => theme::WARNING,
        Event::Heartbeat | Event::Moved | Event::Centre => theme::FAINT,
        Event::Upload | Event::Start | Event::Link => theme::PLAIN,
    };
    let mut what = vec![Span::styled(format!("{:<6}", row.event.name()), style)];
    if !row.class.is_empty() {
        let node = app
            .snapshot
            .nodes
            .iter()
            .find(|node| Some(node.entry.number) == row.node);
        let [bar, name] = theme::named_class(
            Some(&row.class),
            node.map_or(&[], |node| app.classes_of(node)),
        );
        what.extend(
            [Span::raw(" "), bar]
                .into_iter()
                .filter(|_| !is_narrow)
                .chain([name]),
        );
    }
    what.push(faint(format!(" {}", names::printable(&row.detail))));
    (row.heard, &row.name, what)
}

/// The last samples that the nodes in view have streamed. A Shewhart node's are among the reports already.
fn samples(app: &App, rows: usize) -> impl Iterator<Item = Entry<'_>> {
    let nodes = app
        .nodes
        .last_page()
        .iter()
        .map(|&node| &app.snapshot.nodes[node]);
    let streaming = nodes.filter(|node| {
        node.running_title
            .as_deref()
            .is_none_or(|it| !it.ends_with("shewhart"))
    });
    streaming
        .filter_map(|node| Some((node, &app.readings.tail(node)?.samples)))
        .flat_map(move |(node, samples)| {
            let collected = samples.times.iter().enumerate().rev().take(rows);
            collected
                .take_while(|&(_, &time)| Some(time) >= app.snapshot.started)
                .map(move |(row, &time)| {
                    let values = samples
                        .channels
                        .iter()
                        .map(|channel| format!("{:>6}", text::reading(channel, row)));
                    (
                        time,
                        node.entry.name.as_str(),
                        vec![faint(format!(
                            "sample {}",
                            Vec::from_iter(values).join(" ")
                        ))],
                    )
                })
        })
}
