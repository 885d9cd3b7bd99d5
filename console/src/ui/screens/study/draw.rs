//! Study's panels.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Span, Text};

use super::{Study, trade_offs};
use crate::ui::results::StudyResults;
use crate::ui::screens::model_panels::{self, COLUMNS};
use crate::ui::theme;
use crate::ui::widgets::confusion;
use crate::ui::widgets::layout::{is_large, is_tall, is_wide, split_right, split_top};
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::table::Table;
use crate::ui::widgets::text::{self, faint};

const INTRODUCTION: &str = "Sending every sample, Shewhart's thresholds, and models on the nodes, \
                            each with eight kinds of model: how right is the sink, and for how \
                            many packets?";

const RECOMMENDATION_LINES: usize = 2;
const SIDE_WIDTH: u16 = 56;
const FACTS_HEIGHT: u16 = 10;

impl Study {
    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        if let Some(share_done) = self.share_done() {
            model_panels::draw_progress(frame, area, "Comparing schemes and models", share_done);
        } else if let Some(results) = &self.results {
            draw_results(frame, area, results);
        } else {
            self.draw_invitation(frame, area);
        }
    }

    fn draw_invitation(&self, frame: &mut Frame, area: Rect) {
        let (heading, paragraphs) = match &self.failure {
            Some(why) => ("Nothing was compared", [why, "`s` tries again."]),
            None => (
                "What should these nodes run?",
                [INTRODUCTION, "`s` starts."],
            ),
        };
        let inside = Panel::untitled().draw(frame, area);
        text::draw_placeholder(frame, inside, heading, &paragraphs);
    }
}

fn draw_results(frame: &mut Frame, mut area: Rect, results: &StudyResults) {
    if is_tall(area) {
        let StudyResults {
            sentence, notes, ..
        } = results;
        area =
            model_panels::draw_recommendation(frame, area, sentence, notes, RECOMMENDATION_LINES);
    }
    let [top, list] = area.layout(&Layout::vertical(Constraint::from_fills([2, 1])));
    if is_large(area) {
        let [plot, side] = split_right(top, SIDE_WIDTH);
        trade_offs::draw(frame, plot, results);
        draw_selected(frame, side, results);
    } else {
        trade_offs::draw(frame, top, results);
    }
    draw_list(frame, list, results);
}

fn draw_list(frame: &mut Frame, area: Rect, results: &StudyResults) {
    let legend = vec![
        Span::styled("★", theme::GOOD),
        faint(" recommended  "),
        Span::styled("◆", theme::ACCENT),
        faint(" best trade-off"),
    ];
    let inside = Panel::titled("Results").remark(legend).draw(frame, area);

    // The thresholds in the last column are long.
    let [without_reads @ .., _] = &COLUMNS;
    let columns: &[_] = if is_wide(area) {
        &COLUMNS
    } else {
        without_reads
    };
    let rows = &results.rows;
    Table::new(columns, rows.len())
        .selected(results.selected)
        .draw(frame, inside, |row| model_panels::cells(&rows[row].model));
}

fn draw_selected(frame: &mut Frame, area: Rect, results: &StudyResults) {
    let model = &results.selected_row().model;
    let [facts, matrix] = split_top(area, FACTS_HEIGHT);

    let inside = Panel::titled(&model.title).draw(frame, facts);
    let mut lines = model_panels::facts(model);
    let reads = model_panels::fact("reads", model.reads.replace(',', ", "));
    lines.extend(text::wrap(&reads, inside.width));
    frame.render_widget(Text::from(lines), inside);

    let inside = Panel::titled("Confusion")
        .remark(faint("of the room's label"))
        .draw(frame, matrix);
    if let Some(score) = &model.score {
        confusion::draw(frame, inside, &score.confusion, &results.classes);
    }
}
