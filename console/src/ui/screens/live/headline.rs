//! The whole room at a glance: what is believed, how right that is, and what it took.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Text};
use tacit_sink::{RoomView, ZoneView};

use super::packets::Saving;
use super::{scores, zones};
use crate::ui::shared::Shared;
use crate::ui::verdict::{Figures, Verdict};
use crate::ui::widgets::big_figures;
use crate::ui::widgets::layout::{row, split_left};
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::table::{Column, Table};
use crate::ui::widgets::text::{self, bold, faint};
use crate::ui::{alerts, format, theme};

/// As cards with large figures, or as lines of text.
pub const CARD_ROWS: u16 = 7;
pub const BRIEF_ROWS: u16 = 3;

const ZONE_NAME: usize = 14;

/// In line with the text in the panels below.
const BRIEF_MARGIN: Margin = Margin::new(2, 0);

/// For the word that begins each line.
const TOPIC_WIDTH: u16 = 7;

const COUNT_CARD_WIDTH: u16 = 32;
const SCORE_FIGURE_WIDTH: u16 = 30;

/// The titles, the models and a constant answer.
const COMPARISON_ROWS: u16 = 3;

pub fn draw(frame: &mut Frame, area: Rect, shared: &Shared) {
    let verdict = Verdict::of(shared);
    let saving = Saving::of(shared.snapshot.unretired_nodes());
    if area.height < CARD_ROWS {
        let [now, right, sent] = [(0, "Now"), (1, "Right"), (2, "Sent")]
            .map(|(line, topic)| draw_topic(frame, row(area, line), topic));
        let now = text::draw_at_right(frame, now, alerts::in_short(shared));
        frame.render_widget(beliefs(shared, now.width), now);
        frame.render_widget(verdict.line(right.width), right);
        frame.render_widget(saving.line(verdict.is_good(), sent.width), sent);
    } else {
        let [count, score] = split_left(area, COUNT_CARD_WIDTH);
        draw_count_card(frame, count, shared);
        draw_score_card(frame, score, &verdict, &saving, shared);
    }
}

/// Begins a line with a word, and gives the rest of it.
pub fn draw_topic(frame: &mut Frame, line: Rect, topic: &str) -> Rect {
    let [word, rest] = split_left(line.inner(BRIEF_MARGIN), TOPIC_WIDTH);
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
        part(zones::name(zone, ZONE_NAME), belief, scores::agrees(zone))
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

/// The head count, or the number of the selected node's zone.
fn draw_count_card(frame: &mut Frame, area: Rect, shared: &Shared) {
    let selected = shared.selected_node().and_then(|node| shared.zone_of(node));
    let count = match selected.filter(|zone| zone.number.is_some()) {
        Some(zone) => Count::of_zone(zone),
        None => Count::of_room(&shared.snapshot.room, &shared.snapshot.zones),
    };
    let caption = match count.truth {
        Some(truth) => Line::from_iter([
            faint("the truth is "),
            bold(truth + " "),
            scores::agreement_mark(count.agrees),
        ]),
        None => faint("the truth is not known").into(),
    };
    let (heading, style) = match count.belief {
        _ if count.is_degraded => (format!("{}, degraded", count.place), theme::WARNING),
        Some(_) => (format!("{}, by the sink", count.place), theme::ACCENT),
        None => (format!("{}, by the sink", count.place), theme::FAINT),
    };
    let inside = Panel::titled(heading).draw(frame, area);
    draw_figure(frame, inside, count.belief.as_deref(), style, caption);
}

struct Count {
    place: String,
    belief: Option<String>,
    truth: Option<String>,
    agrees: Option<bool>,
    is_degraded: bool,
}

impl Count {
    fn of_zone(zone: &ZoneView) -> Self {
        Self {
            place: text::clip(&zone.name, ZONE_NAME),
            belief: zone.belief.clone(),
            truth: zone.truth.clone(),
            agrees: scores::agrees(zone),
            is_degraded: zone.degraded.is_some(),
        }
    }

    fn of_room(room: &RoomView, zones: &[ZoneView]) -> Self {
        Self {
            place: "In the room".to_owned(),
            belief: room.belief.map(|count| count.to_string()),
            truth: room.truth.map(|count| count.to_string()),
            agrees: scores::room_agrees(room),
            is_degraded: zones.iter().any(|zone| zone.degraded.is_some()),
        }
    }
}

/// The packets stand beside the scores, since sending none is no merit by itself.
fn draw_score_card(
    frame: &mut Frame,
    area: Rect,
    verdict: &Verdict,
    saving: &Saving,
    shared: &Shared,
) {
    let inside = Panel::titled("Is it right?").draw(frame, area);
    let [figure, words] = split_left(inside, SCORE_FIGURE_WIDTH);
    let first = text::draw_at_right(frame, row(words, 0), alerts::in_short(shared));
    frame.render_widget(&verdict.conclusion, first);
    let saving_line = saving.line(verdict.is_good(), words.width);
    frame.render_widget(saving_line, row(words, 1 + COMPARISON_ROWS));

    let Some(figures) = &verdict.figures else {
        return draw_figure(frame, figure, None, theme::FAINT, Line::default());
    };
    let Figures { main, judged, .. } = figures;
    let of_zone = figures.zone.as_ref().map(|zone| format!(" of {zone}"));
    let caption = format!(
        "{}{} over {}",
        main.name,
        of_zone.unwrap_or_default(),
        judged.roughly()
    );
    draw_figure(
        frame,
        figure,
        Some(&main.of_models),
        verdict.conclusion.style,
        faint(caption).into(),
    );
    let table = row(words, 1).union(row(words, COMPARISON_ROWS));
    draw_comparison(frame, table, figures, saving);
}

fn draw_comparison(frame: &mut Frame, area: Rect, figures: &Figures, saving: &Saving) {
    let Figures { main, share, .. } = figures;
    let columns = [
        Column::left(""),
        Column::right(main.name).at_least(7),
        Column::right(share.name).at_least(8),
        Column::right("packets").at_least(9),
    ];
    let sent = format::count(saving.sent);
    let rows = [
        ["the models", &main.of_models, &share.of_models, &sent].map(bold),
        [
            "a constant answer",
            &main.of_constant,
            &share.of_constant,
            "0",
        ]
        .map(faint),
    ];
    Table::new(&columns, rows.len()).draw(frame, area, |row| {
        rows[row].iter().cloned().map(Line::from).collect()
    });
}

fn draw_figure(frame: &mut Frame, area: Rect, figure: Option<&str>, style: Style, caption: Line) {
    let mut lines = vec![Line::default()];
    lines.extend(big_figures::lines(figure.unwrap_or("-"), style));
    lines.push(caption);
    frame.render_widget(Text::from(lines).centered(), area);
}
