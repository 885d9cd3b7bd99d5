//! A confusion matrix: as tiles where there is room, and else as a table.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Text};
use tacit_learn::score::Confusion;
use tacit_study::text as figure;

use super::{faint, table, text};
use crate::ui::theme;

/// True classes down, and the model's across.
pub fn draw(frame: &mut Frame, area: Rect, confusion: &Confusion, classes: &[String]) {
    let count = classes.len().max(1) as u16;
    let tile = (
        (area.width / (count + 1)).min(22),
        (area.height.saturating_sub(1) / count).min(6),
    );
    match tile {
        (11.., 4..) => draw_tiles(frame, area, tile, confusion, classes),
        _ => draw_matrix(frame, area, confusion, classes),
    }
}

fn count_style(confusion: &Confusion, truth: usize, given: usize) -> Style {
    match confusion.count(truth, given) {
        0 => theme::FAINT,
        _ if given == truth => theme::GOOD,
        _ => theme::PLAIN.red(),
    }
}

fn draw_tiles(
    frame: &mut Frame,
    area: Rect,
    (width, height): (u16, u16),
    confusion: &Confusion,
    classes: &[String],
) {
    let middle = |place: Rect, lines: Vec<Line<'static>>| {
        (
            place.centered_vertically(Constraint::Length(lines.len() as u16)),
            Text::from(lines).centered(),
        )
    };
    for (truth, class) in classes.iter().enumerate() {
        let (name, along) = (text::clip(class, usize::from(width) - 5), truth as u16);
        let start = Rect::new(area.x, area.y + 1 + along * height, width, height);
        let f1 = faint(format!("F1 {}", figure::score(confusion.f1(truth))));
        let mut texts = vec![
            middle(
                Rect::new(area.x + (along + 1) * width, area.y, width, 1),
                vec![format!("said {name}").into()],
            ),
            middle(start, vec![format!("was {name}").into(), f1.into()]),
        ];
        for given in 0..classes.len() {
            let (count, style) = (
                confusion.count(truth, given),
                count_style(confusion, truth, given),
            );
            let share = faint(text::percent(
                count as f64 / confusion.support(truth).max(1) as f64,
            ));
            let place = Rect {
                x: start.x + (given as u16 + 1) * width,
                ..start
            };
            super::framed(frame, place, style, Line::default(), Line::default());
            texts.push(middle(
                place,
                vec![Line::styled(text::count(count), style.bold()), share.into()],
            ));
        }
        texts
            .into_iter()
            .for_each(|(place, text)| frame.render_widget(text, place));
    }
}

fn draw_matrix(frame: &mut Frame, area: Rect, confusion: &Confusion, classes: &[String]) {
    let width = (usize::from(area.width) / (classes.len() + 1))
        .saturating_sub(2)
        .max(3);
    let titles: Vec<_> = classes
        .iter()
        .map(|class| format!(">{}", text::clip(class, width)))
        .collect();
    let columns = [("was \\ said", 0)]
        .into_iter()
        .chain(titles.iter().map(|title| (title.as_str(), 0)));
    let columns: Vec<_> = columns.chain([(">F1", 1), ("", 2)]).collect();
    table::draw(frame, area, &columns, (classes.len(), None), |truth| {
        let counts = (0..classes.len()).map(|given| {
            Line::styled(
                text::count(confusion.count(truth, given)),
                count_style(confusion, truth, given),
            )
        });
        let f1 = confusion.f1(truth);
        let last = [
            figure::score(f1).into(),
            Line::from_iter(super::bar(f1.unwrap_or(0.0), 12, theme::GOOD)),
        ];
        [text::clip(&classes[truth], width).into()]
            .into_iter()
            .chain(counts)
            .chain(last)
            .collect()
    });
}
