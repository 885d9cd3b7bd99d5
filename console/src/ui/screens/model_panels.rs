//! Scored models, as Train and Study both show them.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::{Line, Span, Text};
use tacit_study::{Cost, Score, text as figure};

use crate::ui::results::ScoredModel;
use crate::ui::widgets::layout;
use crate::ui::widgets::panel::{self, BORDER_ROWS, Panel};
use crate::ui::widgets::table::Column;
use crate::ui::widgets::text::{self, bold, faint};
use crate::ui::{format, theme};

pub const COLUMNS: [Column; 10] = [
    Column::left("  model"),
    Column::right("accuracy").optional(2),
    Column::right("macro F1"),
    Column::right("by day").optional(3),
    Column::right("packets"),
    Column::right("bytes").optional(1),
    Column::right("est. life").optional(4),
    Column::right("missed").optional(6),
    Column::right("delay").optional(7),
    Column::left("reads"),
];

const FACT_NAME_WIDTH: usize = 9;
const PROGRESS_BAR_WIDTH: u16 = 60;

/// For [`COLUMNS`].
pub fn cells(model: &ScoredModel) -> Vec<Line<'static>> {
    let score = model.score.as_ref();
    let missed = match score {
        Some(score) => format!("{} of {}", score.missed_events, score.events),
        None => "-".to_owned(),
    };
    vec![
        marked_title(model),
        format::percent_or_dash(score.map(|score| score.accuracy)).into(),
        figure::score(score.map(|score| score.macro_f1)).into(),
        figure::score(score.and_then(|score| score.macro_f1_by_day)).into(),
        figure::count(model.packets()).into(),
        figure::count(model.cost.model_bytes).into(),
        figure::battery_life(model.cost.battery_days).into(),
        missed.into(),
        figure::delay(score.and_then(|score| score.median_delay_s)).into(),
        faint(&model.reads).into(),
    ]
}

fn marked_title(model: &ScoredModel) -> Line<'static> {
    let mark = if model.is_recommended {
        Span::styled("★ ", theme::GOOD)
    } else if model.is_best_trade_off {
        Span::styled("◆ ", theme::ACCENT)
    } else {
        Span::raw("  ")
    };
    Line::from_iter([mark, Span::raw(model.title.clone())])
}

/// Its title, facts and behaviour, as one paragraph with line ends in it.
pub fn summary(model: &ScoredModel) -> Line<'static> {
    let mut lines = vec![fact("reads", model.reads.clone())];
    lines.extend(facts(model));
    if let Some(behaviour) = &model.behaviour {
        lines.push(Line::raw(behaviour.clone()));
    }

    let mut paragraph = Line::from(bold(&model.title));
    for line in lines {
        paragraph.push_span("\n");
        paragraph.extend(line);
    }
    paragraph
}

/// The whole cost, a fact to a line.
pub fn facts(model: &ScoredModel) -> Vec<Line<'static>> {
    let mut facts = cost_facts(&model.cost);
    if let Some(score) = &model.score {
        facts.extend(event_facts(score));
    }
    facts
}

pub fn fact(name: &str, fact: String) -> Line<'static> {
    Line::from_iter([faint(format!("{name:<FACT_NAME_WIDTH$}")), fact.into()])
}

fn cost_facts(cost: &Cost) -> Vec<Line<'static>> {
    let packets = figure::count(cost.traffic.packets);
    let ideal = figure::count(cost.ideal_packets);
    let heartbeats = figure::count(cost.packets_with_heartbeats);
    let acks = figure::count(cost.packets_with_acknowledgements);
    let life = figure::battery_life(cost.battery_days);
    let current = cost.current_ua;
    let bytes = figure::count(cost.model_bytes);
    let boards = if cost.fits.is_empty() {
        "no board".to_owned()
    } else {
        figure::list(&cost.fits)
    };
    vec![
        fact("packets", format!("{packets}, where {ideal} is ideal")),
        fact(
            "",
            format!("{heartbeats} with heartbeats, {acks} with acks"),
        ),
        fact("battery", format!("{life}, estimated at {current:.1} µA")),
        fact("size", format!("{bytes} bytes; fits {boards}")),
    ]
}

fn event_facts(score: &Score) -> [Line<'static>; 2] {
    let events = format!(
        "{} of {} missed, {} false changes",
        score.missed_events, score.events, score.false_changes
    );
    let median = figure::delay(score.median_delay_s);
    let worst = figure::delay(score.worst_delay_s);
    [
        fact("events", events),
        fact("delay", format!("{median} typically, {worst} at worst")),
    ]
}

pub fn draw_progress(frame: &mut Frame, area: Rect, doing: &str, share_done: f64) {
    let heading = if share_done > 0.0 {
        format!("{doing}: {:.0}%", 100.0 * share_done)
    } else {
        "Reading the log".to_owned()
    };
    let inside = Panel::untitled().draw(frame, area);
    let place = inside.centered_horizontally(Constraint::Max(PROGRESS_BAR_WIDTH));
    let lines = vec![
        bold(heading).into(),
        Line::default(),
        text::bar(share_done, place.width.into(), theme::KEY),
        Line::default(),
        text::with_keys("`esc` cancels"),
    ];
    text::draw_centred(frame, place, lines);
}

/// Draws it at the bottom of `area`, in up to `most_lines`, and gives the space above it.
pub fn draw_recommendation(
    frame: &mut Frame,
    area: Rect,
    sentence: &str,
    notes: &[String],
    most_lines: usize,
) -> Rect {
    let width = panel::inside(area).width;
    let mut lines = text::wrap_within(&Line::raw(sentence), width, most_lines);
    for note in notes {
        lines.extend(text::paragraph(note, theme::FAINT, width));
    }
    let mut panel = Panel::titled("Recommendation");
    if lines.len() > most_lines {
        lines.truncate(most_lines);
        let notes = figure::counted(notes.len(), "note");
        panel = panel.remark(text::with_keys(&format!("`i` {notes}")));
    }

    let [above, place] = layout::split_bottom(area, lines.len() as u16 + BORDER_ROWS);
    let inside = panel.draw(frame, place);
    frame.render_widget(Text::from(lines), inside);
    above
}
