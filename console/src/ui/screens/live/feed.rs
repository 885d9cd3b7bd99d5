//! Each packet as it arrives, newest first.

use std::cmp::Reverse;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use tacit_lab::{Event, ReportRow, names};
use tacit_recording::NodeLog;
use tacit_recording::time::LabTime;
use tacit_sink::NodeView;

use crate::ui::shared::Shared;
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::text::{self, faint};
use crate::ui::{format, theme};

const LONGEST_NAME: usize = 12;

/// A narrower feed names a class without its mark.
const WIDTH_WITH_MARKS: u16 = 44;

struct Entry<'a> {
    time: LabTime,
    node: &'a str,
    content: Line<'static>,
}

/// The reports of all nodes in use, and the samples of those in view.
pub fn draw(frame: &mut Frame, area: Rect, in_view: &[&NodeView], shared: &Shared) {
    let inside = Panel::titled("Packets")
        .remark(faint("newest first"))
        .draw(frame, area);
    let rows = usize::from(inside.height);

    let retired = shared
        .snapshot
        .nodes
        .iter()
        .filter(|node| node.is_retired());
    let retired = Vec::from_iter(retired.map(|node| Some(node.entry.number)));
    let reports = shared.snapshot.recent.iter();
    let reports = reports
        .filter(|report| !retired.contains(&report.node))
        .take(rows);
    let mut entries: Vec<_> = reports
        .map(|report| report_entry(report, shared, inside.width))
        .collect();
    for node in in_view {
        entries.extend(sample_entries(node, shared, rows));
    }
    entries.sort_by_key(|entry| Reverse(entry.time));
    entries.truncate(rows);

    let widest_name = entries.iter().map(|entry| text::width(entry.node)).max();
    let name_width = widest_name.unwrap_or(0).min(LONGEST_NAME);
    let lines = entries.into_iter().map(|entry| {
        let line = entry.into_line(name_width, shared);
        // The first line of its wrapping has only whole words and figures.
        text::wrap(&line, inside.width).swap_remove(0)
    });
    frame.render_widget(Text::from_iter(lines), inside);
}

impl Entry<'_> {
    fn into_line(self, name_width: usize, shared: &Shared) -> Line<'static> {
        let time = faint(self.time.format(shared.time_zone(), "%H:%M:%S "));
        let name = Span::raw(text::clip(self.node, name_width));
        let gap = Span::raw(" ".repeat(name_width + 1 - name.width()));
        let mut line = Line::from_iter([time, name, gap]);
        line.extend(self.content);
        line
    }
}

fn report_entry<'a>(report: &'a ReportRow, shared: &Shared, width: u16) -> Entry<'a> {
    let event = format!("{:<6}", report.event.name());
    let mut content = Line::from(Span::styled(event, event_style(report.event)));
    if !report.class.is_empty() {
        let mut nodes = shared.snapshot.nodes.iter();
        let node = nodes.find(|node| Some(node.entry.number) == report.node);
        let zone = match node {
            Some(node) => shared.zone_of(node),
            None => shared.zone(&report.name),
        };
        let classes = zone.map_or(&[][..], |zone| &zone.classes);
        if width >= WIDTH_WITH_MARKS {
            content.push_span(" ");
            content.push_span(theme::class_mark(&report.class, classes));
        }
        content.push_span(theme::class_name(Some(&report.class), classes));
    }
    content.push_span(faint(format!(" {}", names::printable(&report.detail))));
    Entry {
        time: report.heard,
        node: &report.name,
        content,
    }
}

fn event_style(event: Event) -> Style {
    match event {
        Event::Change | Event::First | Event::Zone => theme::KEY,
        Event::Alert => theme::BAD,
        Event::Clear => theme::GOOD,
        Event::Stale | Event::Gap | Event::Reset | Event::Stop | Event::Degraded => theme::WARNING,
        Event::Heartbeat | Event::Moved | Event::Centre | Event::History => theme::FAINT,
        Event::Upload | Event::Start | Event::Link | Event::Count | Event::Vote => theme::PLAIN,
    }
}

/// Up to `count` of the last samples that the node has streamed to this collector.
fn sample_entries<'a>(node: &'a NodeView, shared: &Shared, count: usize) -> Vec<Entry<'a>> {
    let Some(tail) = shared.tails.of_node(node) else {
        return Vec::new();
    };
    // A Shewhart node's samples are among the reports already.
    let title = node.running_title.as_deref();
    if title.is_some_and(|title| title.ends_with("shewhart")) {
        return Vec::new();
    }
    let newest_first = tail.streamed_rows().rev();
    newest_first
        .take(count)
        .take_while(|&(_, time)| Some(time) >= shared.snapshot.started)
        .map(|(row, time)| Entry {
            time,
            node: &node.entry.name,
            content: describe_sample(&tail.samples, row),
        })
        .collect()
}

fn describe_sample(samples: &NodeLog, row: usize) -> Line<'static> {
    let readings: Vec<_> = samples
        .channels
        .iter()
        .map(|channel| format!("{:>6}", format::reading(channel, row)))
        .collect();
    faint(format!("sample {}", readings.join(" "))).into()
}
