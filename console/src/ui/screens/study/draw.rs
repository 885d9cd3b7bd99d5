use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Color;
use ratatui::text::{Line, Span, Text};
use tacit_learn::Scheme;

use super::Outcome;
use crate::ui::app::App;
use crate::ui::screens::results::{self, COLUMNS, Figures};
use crate::ui::screens::{is_tall, is_wide};
use crate::ui::theme;
use crate::ui::widgets::plot::{Bounds, Dots, Plot};
use crate::ui::widgets::{self, confusion, faint, table, text, title};

/// Results this far below the best F1 stand on the plot's floor, so that the good ones have room.
const F1_RANGE: f64 = 0.15;

const SIDE_WIDTH: u16 = 56;

pub fn draw(frame: &mut Frame, mut area: Rect, app: &App) {
    if let Some(task) = &app.study.task {
        return results::draw_progress(frame, area, "Comparing schemes and models", task);
    }
    let Some(outcome) = &app.study.outcome else {
        return draw_invitation(frame, area, app);
    };
    let (_, selected) = &outcome.results[outcome.selected];
    if is_tall(area) {
        area = results::draw_sentence(frame, area, &outcome.sentence, &outcome.notes, 2);
    }
    let [mut plot, list] = area.layout(&Layout::vertical([
        Constraint::Fill(2),
        Constraint::Fill(1),
    ]));
    if is_wide(area) && is_tall(area) {
        let side;
        [plot, side] = plot.layout(&Layout::horizontal([
            Constraint::Fill(1),
            Constraint::Length(SIDE_WIDTH),
        ]));
        draw_selected(frame, side, selected, &outcome.classes);
    }
    draw_plot(frame, plot, outcome);

    let remark = Line::from_iter([
        Span::styled("★", theme::GOOD),
        faint(" recommended  "),
        Span::styled("◆", theme::ACCENT),
        faint(" best trade-off"),
    ]);
    let inside = widgets::panel(frame, list, title("Results"), remark);
    let columns = &COLUMNS[..COLUMNS.len() - usize::from(!is_wide(area))];
    let rows = (outcome.results.len(), Some(outcome.selected));
    table::draw(frame, inside, columns, rows, |row| {
        outcome.results[row].1.cells()
    });
}

fn draw_invitation(frame: &mut Frame, area: Rect, app: &App) {
    let inside = widgets::panel(frame, area, "", "");
    let what = "Sending every sample, Shewhart's thresholds, and models on the nodes, each with seven kinds of model: \
                how right is the sink, and for how many packets?";
    match &app.study.failure {
        Some(why) => widgets::placard(
            frame,
            inside,
            "Nothing was compared",
            &[why, "`s` tries again."],
        ),
        None => widgets::placard(
            frame,
            inside,
            "What should these nodes run?",
            &[what, "`s` starts."],
        ),
    }
}

fn draw_selected(frame: &mut Frame, area: Rect, selected: &Figures, classes: &[String]) {
    let [facts, matrix] = area.layout(&Layout::vertical([
        Constraint::Length(10),
        Constraint::Fill(1),
    ]));
    let inside = widgets::panel(frame, facts, title(&selected.title), "");
    let mut lines = selected.facts();
    let reads = Line::from_iter([
        faint(format!("{:<9}", "reads")),
        selected.reads.replace(',', ", ").into(),
    ]);
    lines.extend(text::wrap(&reads, inside.width));
    frame.render_widget(Text::from(lines), inside);
    let inside = widgets::panel(
        frame,
        matrix,
        title("Confusion"),
        faint("of the room's label"),
    );
    if let Some(score) = &selected.score {
        confusion::draw(frame, inside, &score.confusion, classes);
    }
}

fn marker(scheme: Scheme) -> Span<'static> {
    match scheme {
        Scheme::Full | Scheme::Clusters => Span::styled("■", Color::Magenta),
        Scheme::Shewhart => Span::styled("△", Color::Yellow),
        Scheme::OnChange => Span::styled("○", Color::Blue),
        Scheme::Settled => Span::styled("●", Color::Green),
    }
}

/// Packets go on a scale of powers of ten.
fn point(figures: &Figures) -> [f64; 2] {
    [
        (figures.cost.traffic.packets.max(1) as f64).log10(),
        figures.f1(),
    ]
}

fn draw_plot(frame: &mut Frame, area: Rect, outcome: &Outcome) {
    let legend = Scheme::WITH_LABELS
        .into_iter()
        .flat_map(|scheme| [" ".into(), marker(scheme), faint(format!(" {scheme}"))]);
    let results = || outcome.results.iter().map(|(_, figures)| figures);
    let by_day = results().any(|it| {
        it.score
            .as_ref()
            .is_some_and(|score| score.macro_f1_by_day.is_some())
    });
    let heading = title(if by_day {
        "F1 by day against packets"
    } else {
        "Macro F1 against packets"
    });
    let inside = widgets::panel(frame, area, heading, Line::from_iter(legend.skip(1)));
    let [Some(across), Some(up)] =
        [0, 1].map(|axis| Bounds::of(results().map(|it| point(it)[axis])))
    else {
        return;
    };

    let across = Bounds {
        low: across.low - 0.15,
        high: across.high + 0.15,
    };
    let powers = (across.low.ceil() as u32..=across.high as u32)
        .map(|power| (power.into(), text::count(10u64.pow(power))));
    let floor = up.low.max(up.high - F1_RANGE);
    let (is_cut, up) = (
        up.low < floor,
        Bounds {
            low: (floor * 10.0).floor() / 10.0,
            high: (up.high * 50.0).ceil() / 50.0,
        },
    );
    let mut scores = up.ticks(inside.height / 3);
    if let Some((_, lowest)) = scores
        .first_mut()
        .filter(|(score, _)| is_cut && *score < up.low + 1e-6)
    {
        lowest.insert(0, '≤');
    }
    let plot = Plot::new(frame, inside, [across, up], [powers.collect(), scores]);

    // The best F1 to be had for each number of packets.
    let corners: Vec<_> = results()
        .filter(|it| it.is_best_trade_off)
        .map(|it| plot.dot(point(it)))
        .collect();
    let ends = corners.iter().skip(1).copied().chain(
        corners
            .last()
            .map(|last| (plot.dot([across.high, 0.0]).0, last.1)),
    );
    let stairs = corners
        .iter()
        .zip(ends)
        .flat_map(|(&(x, y), (next_x, next_y))| {
            (x..next_x)
                .map(move |x| (x, y, Color::Cyan))
                .chain((next_y..y).map(move |y| (next_x, y, Color::Cyan)))
        });
    Dots(stairs.collect()).show(frame, plot.area);
    // Where marks share a cell, Shewhart's many give way.
    let mut marked: Vec<_> = results().collect();
    marked.sort_by_key(|it| {
        (
            it.is_recommended,
            it.is_best_trade_off,
            it.scheme != Scheme::Shewhart,
        )
    });
    for figures in marked {
        let mark = marker(figures.scheme);
        let mark = match figures {
            Figures {
                is_recommended: true,
                ..
            } => mark.content("★"),
            Figures {
                is_best_trade_off: true,
                ..
            } => mark.content("◆"),
            _ => mark,
        };
        plot.mark(frame, point(figures), mark, None);
    }
    let (_, selected) = &outcome.results[outcome.selected];
    let label = Span::styled(format!(" {} ", selected.title), theme::CHOSEN);
    plot.mark(
        frame,
        point(selected),
        Span::styled("◉", theme::KEY),
        Some(label),
    );
}
