//! The headline of a large screen, with figures for the back of the room.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use tacit_sink::{RoomView, ZoneView};

use super::packets::Saving;
use super::scores;
use crate::ui::shared::Shared;
use crate::ui::verdict::{Figures, Verdict};
use crate::ui::widgets::big_figures;
use crate::ui::widgets::layout::{row, split_left};
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::table::{Column, Table};
use crate::ui::widgets::text::{self, bold, faint};
use crate::ui::{alerts, format, theme};

pub const ROWS: u16 = 7;

const ZONE_NAME_WIDTH: usize = 11;
const COUNT_CARD_WIDTH: u16 = 28;
const SCORE_FIGURE_WIDTH: u16 = 26;

/// The titles, the models and a constant answer.
const COMPARISON_ROWS: u16 = 3;

pub fn draw(frame: &mut Frame, area: Rect, shared: &Shared) {
    let [count, score] = split_left(area, COUNT_CARD_WIDTH);
    draw_count_card(frame, count, shared);
    draw_score_card(frame, score, shared);
}

/// The head count, or the number of the selected node's zone.
fn draw_count_card(frame: &mut Frame, area: Rect, shared: &Shared) {
    let count = match shared.selected_zone().filter(|zone| zone.number.is_some()) {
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
    let (remark, style) = match count.belief {
        _ if count.is_degraded => (Span::styled("degraded", theme::WARNING), theme::WARNING),
        Some(_) => (faint("believed"), theme::ACCENT),
        None => (faint("believed"), theme::FAINT),
    };
    let inside = Panel::titled(count.place).remark(remark).draw(frame, area);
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
            place: text::clip(&zone.name, ZONE_NAME_WIDTH),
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
fn draw_score_card(frame: &mut Frame, area: Rect, shared: &Shared) {
    let verdict = Verdict::of(shared);
    let saving = Saving::of(shared.snapshot.unretired_nodes());
    let inside = Panel::titled("Is it right?")
        .remark(alerts::in_short(shared))
        .draw(frame, area);
    let [figure, words] = split_left(inside, SCORE_FIGURE_WIDTH);
    frame.render_widget(&verdict.conclusion, row(words, 0));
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
    draw_comparison(frame, table, figures, &saving);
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
