//! A table that builds only the rows in view, and leaves out its least needed columns when narrow.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::Line;
use ratatui::widgets::{self, HighlightSpacing, Row, TableState};

use super::panel::BORDER_ROWS;
use super::text;
use crate::ui::theme;

const SPACING: u16 = 2;

/// One long name must not push every figure out.
const WIDEST_COLUMN: usize = 32;

/// Text in the last column takes whatever is left, and other columns go only to leave it this much.
const LAST_TEXT_WIDTH: usize = 28;

/// The height of a panel that holds a table of so many rows, under its titles.
pub fn panel_height(rows: usize) -> u16 {
    rows as u16 + 1 + BORDER_ROWS
}

#[derive(Clone, Copy)]
pub struct Column<'a> {
    title: &'a str,
    is_right_aligned: bool,
    least_width: usize,
    /// A column without one always stays.
    drop_rank: Option<u8>,
}

impl<'a> Column<'a> {
    pub const fn left(title: &'a str) -> Self {
        Self {
            title,
            is_right_aligned: false,
            least_width: 0,
            drop_rank: None,
        }
    }

    pub const fn right(title: &'a str) -> Self {
        let mut column = Self::left(title);
        column.is_right_aligned = true;
        column
    }

    /// Reserves room for values that change, so that the columns stay put.
    pub const fn at_least(mut self, width: usize) -> Self {
        self.least_width = width;
        self
    }

    /// It may be left out. The highest rank is the first to go.
    pub const fn optional(mut self, rank: u8) -> Self {
        self.drop_rank = Some(rank);
        self
    }

    fn heading(&self) -> Line<'a> {
        let Self {
            title, least_width, ..
        } = *self;
        let padded = if self.is_right_aligned {
            format!("{title:>least_width$}")
        } else {
            format!("{title:<least_width$}")
        };
        Line::styled(padded, theme::FAINT)
    }
}

pub struct Table<'a> {
    columns: &'a [Column<'a>],
    row_count: usize,
    selected: Option<usize>,
}

/// A column that is drawn.
struct Fitted {
    index: usize,
    width: u16,
}

impl<'a> Table<'a> {
    pub fn new(columns: &'a [Column<'a>], row_count: usize) -> Self {
        Self {
            columns,
            row_count,
            selected: None,
        }
    }

    /// Points at that row, and keeps it in view.
    pub fn selected(mut self, row: usize) -> Self {
        self.selected = Some(row);
        self
    }

    /// `cells` gives a row's cell for each column.
    pub fn draw(self, frame: &mut Frame, area: Rect, cells: impl Fn(usize) -> Vec<Line<'a>>) {
        let height = usize::from(area.height.saturating_sub(1));
        let centred = self.selected.unwrap_or(0).saturating_sub(height / 2);
        let first = centred.min(self.row_count.saturating_sub(height));
        let end = self.row_count.min(first + height);

        let mut rows = vec![self.columns.iter().map(Column::heading).collect()];
        rows.extend((first..end).map(cells));
        let fitted = self.fit_columns(&rows, area.width);

        let mut rows = rows.into_iter().map(|cells| self.row(cells, &fitted));
        let header = rows.next().unwrap_or_default();
        let table = widgets::Table::new(rows, self.constraints(&fitted))
            .header(header)
            .column_spacing(SPACING)
            .highlight_symbol(Line::styled(theme::POINTER, theme::KEY))
            .highlight_spacing(HighlightSpacing::WhenSelected)
            .row_highlight_style(theme::STRONG);
        let selected = self.selected.map(|row| row.saturating_sub(first));
        frame.render_stateful_widget(table, area, &mut TableState::new().with_selected(selected));
    }

    /// The columns that hold anything, without those that `width` has no room for.
    fn fit_columns(&self, rows: &[Vec<Line>], width: u16) -> Vec<Fitted> {
        let mut fitted: Vec<_> = (0..self.columns.len())
            .map(|index| self.measure(index, rows))
            .filter(|column| column.width > 0)
            .collect();

        // No spacing follows the last column.
        let mut room = width + SPACING;
        if self.selected.is_some() {
            room = room.saturating_sub(text::width(theme::POINTER) as u16);
        }
        while total_width(&fitted) > room
            && let Some(least_needed) = self.least_needed(&fitted)
        {
            fitted.retain(|column| column.index != least_needed);
        }
        fitted
    }

    fn measure(&self, index: usize, rows: &[Vec<Line>]) -> Fitted {
        let is_last = index + 1 == self.columns.len();
        let limit = if is_last && !self.columns[index].is_right_aligned {
            LAST_TEXT_WIDTH
        } else {
            WIDEST_COLUMN
        };
        let widest = rows.iter().map(|row| row[index].width()).max();
        let width = widest.unwrap_or(0).min(limit) as u16;
        Fitted { index, width }
    }

    fn least_needed(&self, fitted: &[Fitted]) -> Option<usize> {
        let indices = fitted.iter().map(|column| column.index);
        indices
            .filter(|&index| self.columns[index].drop_rank.is_some())
            .max_by_key(|&index| self.columns[index].drop_rank)
    }

    fn row(&self, mut cells: Vec<Line<'a>>, fitted: &[Fitted]) -> Row<'a> {
        Row::new(fitted.iter().map(|column| {
            let cell = std::mem::take(&mut cells[column.index]);
            if self.columns[column.index].is_right_aligned {
                cell.right_aligned()
            } else {
                cell
            }
        }))
    }

    fn constraints(&self, fitted: &[Fitted]) -> Vec<Constraint> {
        let widths = fitted.iter().map(|column| column.width);
        let mut constraints = Constraint::from_lengths(widths);
        if let Some(last) = fitted.last()
            && !self.columns[last.index].is_right_aligned
        {
            constraints[fitted.len() - 1] = Constraint::Fill(1);
        }
        constraints
    }
}

fn total_width(columns: &[Fitted]) -> u16 {
    columns.iter().map(|column| column.width + SPACING).sum()
}
