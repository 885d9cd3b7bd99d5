//! A model of a number beside the baselines that it should beat, in place of a confusion matrix.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use tacit_study::{NumberBaseline, NumberOutlook, text as figure};

use crate::ui::results::ScoredModel;
use crate::ui::theme;
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::table::{self, Column, Table};
use crate::ui::widgets::text::{self, faint};

/// The most that the other columns take. The bars get the rest.
const FIGURES_WIDTH: u16 = 42;

struct Row<'a> {
    name: &'a str,
    mae: f64,
    within_one: f64,
    style: Style,
}

pub fn height(number: &NumberOutlook) -> u16 {
    table::panel_height(1 + number.baselines.len())
}

pub fn draw(frame: &mut Frame, area: Rect, model: &ScoredModel, number: &NumberOutlook) {
    let Some(errors) = model.errors else {
        return;
    };
    let baselines = &number.baselines;
    let beats_them = NumberBaseline::best(baselines).is_none_or(|best| errors.mae < best.mae);
    let (verdict, style) = if beats_them {
        ("shorter is better", theme::GOOD)
    } else {
        ("a baseline does as well", theme::WARNING)
    };
    let inside = Panel::titled("Beside the baselines")
        .remark(faint(verdict))
        .draw(frame, area);

    let mut rows = vec![Row {
        name: &model.title,
        mae: errors.mae,
        within_one: errors.within_one,
        style,
    }];
    rows.extend(baselines.iter().map(|baseline| Row {
        name: baseline.name,
        mae: baseline.mae,
        within_one: baseline.within_one,
        style: theme::ACCENT,
    }));
    let largest = rows
        .iter()
        .map(|row| row.mae)
        .fold(f64::MIN_POSITIVE, f64::max);
    let bar_width = inside.width.saturating_sub(FIGURES_WIDTH).into();
    let columns = [
        Column::left(""),
        Column::left(""),
        Column::right("mean error"),
        Column::right("within one"),
    ];
    Table::new(&columns, rows.len()).draw(frame, inside, |position| {
        let row = &rows[position];
        vec![
            Line::from(row.name.to_owned()),
            text::bar(row.mae / largest, bar_width, row.style),
            figure::error(row.mae).into(),
            figure::share(row.within_one).into(),
        ]
    });
}
