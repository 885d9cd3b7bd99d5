//! The list of runs, and the text about one or two.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use tacit_lab::names::printable;
use tacit_study::report::runs::{Block, list_grid};

use super::{RunText, Runs};
use crate::ui::dialogs::popup::{self, Popup};
use crate::ui::shared::Shared;
use crate::ui::theme;
use crate::ui::widgets::layout::{row, split_bottom};
use crate::ui::widgets::table::{Column, Table};
use crate::ui::widgets::text::{self, faint};

const WIDEST_LIST: u16 = 130;
const WIDEST_TEXT: u16 = 90;

/// Under the list: a gap, the selected run's settings, and the keys.
const FOOTNOTE_LINES: u16 = 3;

/// Where the list has these among its cells.
const TIME_COLUMN: usize = 1;
const SETTINGS_COLUMN: usize = 6;

impl Runs {
    pub(super) fn draw_list(&self, frame: &mut Frame, area: Rect, shared: &Shared) {
        let runs = self.runs();
        let popup = Popup {
            title: "Runs of Train and Study",
            keys: popup::CLOSE,
            width: popup::widest_text(area).min(WIDEST_LIST),
            lines: 1 + runs.len() + usize::from(FOOTNOTE_LINES),
        };
        let inside = popup.draw(frame, area);
        if runs.is_empty() {
            let why = match self.runs {
                Some(_) => "None yet. Each training and each study is kept here.",
                None => "Reading",
            };
            return text::draw_centred(frame, inside, vec![why.into()]);
        }

        let grid = list_grid(runs, shared.time_zone());
        let mut columns = Vec::from_iter(grid.header.iter().map(|title| Column::left(title)));
        columns[TIME_COLUMN] = columns[TIME_COLUMN].optional(1);
        columns.insert(0, Column::left("").at_least(1));

        let [list, footnote] = split_bottom(inside, FOOTNOTE_LINES);
        let table = Table::new(&columns, runs.len()).selected(self.selected);
        table.draw(frame, list, |index| {
            let is_marked = self.marked == Some(runs[index].number);
            let mark = Span::styled(if is_marked { "●" } else { "" }, theme::ACCENT);
            let cells = grid.rows[index].iter().map(|cell| printable(cell).into());
            [mark.into()].into_iter().chain(cells).collect()
        });

        let selected = &grid.rows[self.selected];
        let about = format!("{}, {}", selected[TIME_COLUMN], selected[SETTINGS_COLUMN]);
        let about = text::clip(&printable(&about), footnote.width.into());
        frame.render_widget(faint(about), row(footnote, 1));
        frame.render_widget(text::with_keys(&self.next_steps()), row(footnote, 2));
    }

    fn next_steps(&self) -> String {
        if self.is_asking_to_remove {
            let number = self.runs()[self.selected].number;
            return format!(
                "Remove run {number}? Its models stay. `y` removes it, and `n` keeps it."
            );
        }
        let compare = match self.counterpart() {
            Some(run) => format!("`c` compare with {}  ", run.number),
            None => String::new(),
        };
        format!("`enter` show  {compare}`space` mark to compare  `x` remove")
    }
}

impl RunText {
    pub(super) fn draw(&self, frame: &mut Frame, area: Rect) {
        let lines = self.lines(area);
        self.scroll
            .draw(frame, area, &self.title, text_width(area), &lines);
    }

    pub(super) fn lines(&self, area: Rect) -> Vec<Line<'static>> {
        let wrapped = |text: &str, style: Style| {
            let span = Span::styled(printable(text.trim_end()), style);
            text::wrap(&span.into(), text_width(area))
        };
        let blocks = self.blocks.iter().map(|block| match block {
            Block::Heading(text) => wrapped(text, theme::KEY),
            Block::Paragraph(text) => wrapped(text, theme::PLAIN),
            Block::Warning(text) => wrapped(text, theme::WARNING),
            Block::Table(grid) => wrapped(&grid.to_string(), theme::PLAIN),
        });
        Vec::from_iter(blocks).join(&Line::default())
    }
}

fn text_width(area: Rect) -> u16 {
    popup::widest_text(area).min(WIDEST_TEXT)
}
