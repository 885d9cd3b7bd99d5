//! A model of a number beside the baselines that it should beat, in the place of a confusion matrix.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use tacit_study::{NumberBaseline, NumberOutlook, text as figure};

use crate::ui::results::ScoredModel;
use crate::ui::theme;
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::table::{self, Column, Table};
use crate::ui::widgets::text::{self, faint};

/// What the other columns leave a bar is at least the panel's width less this.
const FIGURES_WIDTH: u16 = 42;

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

    let mut rows = vec![(model.title.as_str(), errors.mae, errors.within_one, style)];
    for baseline in baselines {
        rows.push((
            baseline.name,
            baseline.mae,
            baseline.within_one,
            theme::ACCENT,
        ));
    }
    let largest = rows
        .iter()
        .map(|&(_, mae, ..)| mae)
        .fold(f64::MIN_POSITIVE, f64::max);
    let bar_width = inside.width.saturating_sub(FIGURES_WIDTH).into();
    let columns = [
        Column::left(""),
        Column::left(""),
        Column::right("mean error"),
        Column::right("within one"),
    ];
    Table::new(&columns, rows.len()).draw(frame, inside, |row| {
        let (name, mae, within_one, style) = rows[row];
        vec![
            Line::from(name.to_owned()),
            text::bar(mae / largest, bar_width, style),
            figure::error(mae).into(),
            figure::share(within_one).into(),
        ]
    });
}
