//! The headline of a small screen: what is believed, how right that is, and what it took.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Line;

use super::packets::Saving;
use super::{scores, zones};
use crate::ui::shared::Shared;
use crate::ui::verdict::Verdict;
use crate::ui::widgets::layout::{row, split_left};
use crate::ui::widgets::text::{self, bold};
use crate::ui::{alerts, theme};

pub const ROWS: u16 = 3;

const ZONE_NAME_WIDTH: usize = 14;

/// In line with the text in the panels below.
const MARGIN: Margin = Margin::new(2, 0);

/// For the word that begins each line.
const TOPIC_WIDTH: u16 = 7;

pub fn draw(frame: &mut Frame, area: Rect, shared: &Shared) {
    let now = draw_topic(frame, row(area, 0), "Now");
    let now = text::draw_at_right(frame, now, alerts::in_short(shared));
    frame.render_widget(beliefs(shared, now.width), now);

    let verdict = Verdict::of(shared);
    let right = draw_topic(frame, row(area, 1), "Right");
    frame.render_widget(verdict.line(right.width), right);

    let saving = Saving::of(shared.snapshot.unretired_nodes());
    let sent = draw_topic(frame, row(area, 2), "Sent");
    frame.render_widget(saving.line(verdict.is_good(), sent.width), sent);
}

/// Begins a line with a word, and gives the rest of it.
pub fn draw_topic(frame: &mut Frame, line: Rect, topic: &str) -> Rect {
    let [word, rest] = split_left(line.inner(MARGIN), TOPIC_WIDTH);
    frame.render_widget(bold(topic), word);
    rest
}

/// Of the room if it has several zones, and of as many of those as fit.
fn beliefs(shared: &Shared, width: u16) -> Line<'static> {
    let part = |name, belief, agrees| {
        let agreement = scores::agreement_mark(agrees);
        Line::from_iter([name, belief, " ".into(), agreement, "  ".into()])
    };
    let watched = shared.snapshot.zones.iter().filter(|zone| zone.nodes > 0);
    let mut parts = Vec::from_iter(watched.map(|zone| {
        let belief = theme::class_name(zone.belief.as_deref(), &zone.classes);
        part(
            zones::name(zone, ZONE_NAME_WIDTH),
            belief,
            scores::agrees(zone),
        )
    }));
    let zones_width: usize = parts.iter().map(Line::width).sum();

    let room = &shared.snapshot.room;
    if let Some(count) = room.belief.filter(|_| parts.len() > 1) {
        let sum = part(
            bold(count.to_string()),
            " in all".into(),
            scores::room_agrees(room),
        );
        // It may be left out only where every zone is seen.
        let place = if zones_width <= width.into() {
            parts.len()
        } else {
            0
        };
        parts.insert(place, sum);
    }
    text::fitting(parts, width)
}
