//! A table that builds only the rows in view, and leaves out its least needed columns when narrow.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::Line;
use ratatui::widgets::{HighlightSpacing, Row, Table, TableState};

use crate::ui::theme;

const SPACING: u16 = 2;
const POINTER: &str = "▸ ";

/// One long name must not push every figure out.
const WIDEST_COLUMN: usize = 32;

/// Text in the last column takes whatever is left, and other columns go only to leave it this much.
const LAST_COLUMN: usize = 28;

/// A title, and a rank: the highest is the first to go. A title that starts with `>` is set to the right, and
/// spaces in it reserve room for values that change.
pub type Column<'a> = (&'a str, u8);

pub fn draw<'a>(
    frame: &mut Frame,
    area: Rect,
    columns: &[Column<'a>],
    (count, selected): (usize, Option<usize>),
    cells: impl Fn(usize) -> Vec<Line<'a>>,
) {
    let height = usize::from(area.height.saturating_sub(1));
    let first = selected
        .unwrap_or(0)
        .saturating_sub(height / 2)
        .min(count.saturating_sub(height));
    let titles = columns
        .iter()
        .map(|(title, _)| Line::styled(title.trim_start_matches('>'), theme::FAINT));
    let mut rows: Vec<Vec<_>> = vec![titles.collect()];
    rows.extend((first..count.min(first + height)).map(cells));

    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].width())
            .max()
            .unwrap_or(0)
    };
    let is_right = |column: usize| columns[column].0.starts_with('>');
    let widest = |column: usize| {
        if column + 1 == columns.len() && !is_right(column) {
            LAST_COLUMN
        } else {
            WIDEST_COLUMN
        }
    };
    let widths: Vec<_> = (0..columns.len())
        .map(|column| width(column).min(widest(column)) as u16)
        .collect();
    let room = (area.width + SPACING).saturating_sub(if selected.is_some() { 2 } else { 0 });
    let mut kept: Vec<_> = (0..columns.len())
        .filter(|&column| widths[column] > 0)
        .collect();
    while kept
        .iter()
        .map(|&column| widths[column] + SPACING)
        .sum::<u16>()
        > room
        && let Some(least) = kept
            .iter()
            .copied()
            .filter(|&it| columns[it].1 > 0)
            .max_by_key(|&it| columns[it].1)
    {
        kept.retain(|&column| column != least);
    }

    let mut rows = rows.into_iter().map(|row| {
        let cells = row
            .into_iter()
            .enumerate()
            .filter(|(column, _)| kept.contains(column));
        Row::new(cells.map(|(column, cell)| {
            if is_right(column) {
                cell.right_aligned()
            } else {
                cell
            }
        }))
    });
    let constraints =
        kept.iter().map(
            |&column| match Some(&column) == kept.last() && !is_right(column) {
                true => Constraint::Fill(1),
                false => Constraint::Length(widths[column]),
            },
        );
    let header = rows.next().unwrap_or_default();
    let table = Table::new(rows, constraints)
        .header(header)
        .column_spacing(SPACING)
        .highlight_symbol(Line::styled(POINTER, theme::KEY))
        .highlight_spacing(HighlightSpacing::WhenSelected)
        .row_highlight_style(theme::STRONG);
    let mut state =
        TableState::new().with_selected(selected.map(|selected| selected.saturating_sub(first)));
    frame.render_stateful_widget(table, area, &mut state);
}
