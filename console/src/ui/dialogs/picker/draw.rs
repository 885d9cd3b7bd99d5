//! The picker's box: its list, and under that the last messages as they came.

use std::collections::VecDeque;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use tacit_lab::names;
use tacit_link::survey::{Findings, RawMessage, SurveyedChannel, SurveyedNode};

use super::Picker;
use super::rows::{Row, readings_first};
use crate::ui::dialogs::popup::{self, Popup};
use crate::ui::theme;
use crate::ui::widgets::layout;
use crate::ui::widgets::panel::BORDER_ROWS;
use crate::ui::widgets::table::{Column, Table};
use crate::ui::widgets::text::{self, faint};

/// The box keeps its size while nodes come, so that nothing jumps.
const WIDEST: u16 = 140;
const TALLEST: u16 = 38;

/// The cells that are neither a name nor readings.
const FIXED_CELLS: usize = 28;

/// Names get what readings can spare, within these bounds.
const LEAST_FOR_READINGS: usize = 28;
const SHORTEST_NAME: usize = 16;
const LONGEST_NAME: usize = 30;

/// A gap, and perhaps an ellipsis.
const AFTER_READING: usize = 3;

/// The box has so many lines for each raw message of one kind.
const LINES_TO_MESSAGE: u16 = 8;

const KEYS: &str = "`space` tick  `a` all  `← →` channels  `/` search";
const LISTENING: &str = "Listening. Nodes appear here as they speak, which some do only every few \
                         minutes.";

const COLUMNS: [Column; 4] = [
    Column::left("log"),
    Column::left("speaks").at_least(10),
    Column::left("time").at_least(7).optional(1),
    Column::left("latest"),
];

impl Picker {
    pub(super) fn draw_findings(&self, frame: &mut Frame, area: Rect, findings: &Findings) {
        let width = popup::widest_text(area).min(WIDEST);
        let name = text::clip(&names::printable(&self.name), usize::from(width) / 2);
        let popup = Popup {
            title: &name,
            keys: popup::ACCEPT_OR_CANCEL,
            width,
            lines: area.height.saturating_sub(BORDER_ROWS).min(TALLEST).into(),
        };
        let inside = popup.draw(frame, area);

        let rows = self.outline.rows(findings);
        let position = self.outline.position(&rows);
        let selected = rows.get(position).map(|row| row.node);
        let below = messages(findings, selected, inside);
        let [above, footer] = layout::split_bottom(inside, 1);
        let [list, below_list] = layout::split_bottom(above, below.len() as u16);
        frame.render_widget(Text::from(below), below_list);
        frame.render_widget(self.keys(), footer);
        frame.render_widget(self.tally(findings).right_aligned(), footer);

        if findings.nodes.is_empty() {
            let lines = text::paragraph(LISTENING, theme::PLAIN, width);
            return frame.render_widget(Text::from(lines), list);
        }
        Table::new(&COLUMNS, rows.len())
            .selected(position)
            .draw(frame, list, |row| self.cells(rows[row], width));
    }

    fn keys(&self) -> Line<'static> {
        let search = &self.outline.search;
        let keys = match (self.is_typing_search, search.is_empty()) {
            (false, true) => return text::with_keys(KEYS),
            (false, false) => "  `space` tick  `a` all these  `esc` show all",
            (true, _) => "▏ `enter` done",
        };
        let mut line = Line::from(text::bold(format!("/{search}")));
        line.extend(text::with_keys(keys));
        line
    }

    fn tally(&self, findings: &Findings) -> Line<'static> {
        let ticked = findings.nodes.iter().filter(|node| self.picks.takes(node));
        let all = names::counted(findings.nodes.len(), "node");
        Line::from(format!(" {} of {all}", ticked.count()))
    }

    fn cells(&self, row: Row, width: u16) -> Vec<Line<'static>> {
        let room = usize::from(width).saturating_sub(FIXED_CELLS);
        let spare = room.saturating_sub(LEAST_FOR_READINGS);
        let name_width = spare.clamp(SHORTEST_NAME, LONGEST_NAME);
        let tick = match self.is_ticked(row) {
            true => Span::styled("● ", theme::GOOD),
            false => faint("○ "),
        };
        let Row { node, channel } = row;
        let Some(channel) = channel else {
            let name = format!("{:name_width$}", clip_start(&node.name, name_width));
            return vec![
                Line::from_iter([tick, name.into()]),
                node.pace().into(),
                faint(node.time_in_words()).into(),
                self.summary(node, room.saturating_sub(name_width)),
            ];
        };
        let style = style_of(channel);
        let remark = if channel.is_link_detail {
            "  (link detail)"
        } else {
            ""
        };
        let name = clip_start(&channel.name, name_width.saturating_sub(2));
        vec![
            Line::from_iter(["  ".into(), tick, Span::styled(name, style)]),
            Line::default(),
            Line::default(),
            Line::styled(format!("{}{remark}", channel.latest()), style),
        ]
    }

    /// The channels that would be logged. None is cut, since half a number misleads.
    fn summary(&self, node: &SurveyedNode, width: usize) -> Line<'static> {
        if node.is_removed {
            return faint("removed; see tacit node restore").into();
        }
        let is_taken = |channel: &&SurveyedChannel| self.picks.takes_channel(node, channel);
        let mut line = Line::default();
        for channel in readings_first(node).filter(is_taken) {
            let latest = channel.latest();
            let name = clip_start(
                &channel.name,
                width.saturating_sub(text::width(&latest) + 1 + AFTER_READING),
            );
            let reading = format!("{name} {latest}");
            if line.width() + text::width(&reading) + AFTER_READING > width {
                line.push_span(faint("…"));
                break;
            }
            line.push_span(Span::styled(reading + "  ", style_of(channel)));
        }
        line
    }
}

fn style_of(channel: &SurveyedChannel) -> Style {
    match channel.is_link_detail {
        true => theme::FAINT,
        false => theme::PLAIN,
    }
}

/// The ends of names tell them apart, as in `floor-2/east/desk-14`.
fn clip_start(name: &str, cells: usize) -> String {
    let reversed = |text: &str| String::from_iter(text.chars().rev());
    reversed(&text::clip(&reversed(name), cells))
}

/// The hint, the selected node's last messages, and the last that gave no reading.
fn messages(
    findings: &Findings,
    selected: Option<&SurveyedNode>,
    area: Rect,
) -> Vec<Line<'static>> {
    let most = usize::from(area.height / LINES_TO_MESSAGE).max(1);
    let mut lines = Vec::new();
    if let Some(hint) = findings.hint() {
        let hint = Line::styled(hint.replace('`', ""), theme::WARNING);
        lines.extend(text::wrap_within(&hint, area.width, 3));
    }
    if let Some(node) = selected {
        let title = format!("As it came from {}", node.name);
        lines.extend(section(&title, &node.last_messages, most, area.width));
    }
    if findings.unread_count > 0 {
        let title = findings.unread_heading();
        let most = if selected.is_some() { most } else { 3 * most };
        lines.extend(section(&title, &findings.unread, most, area.width));
    }
    lines
}

fn section(
    title: &str,
    messages: &VecDeque<RawMessage>,
    height: usize,
    width: u16,
) -> Vec<Line<'static>> {
    let width = usize::from(width);
    let mut lines = vec![faint(format!("{:─<width$}", format!("── {title} "))).into()];
    for raw in messages.iter().skip(messages.len().saturating_sub(height)) {
        lines.push(text::clip(&raw.to_string(), width).into());
    }
    lines.resize(1 + height, Line::default());
    lines
}
