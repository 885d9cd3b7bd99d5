//! Study's panels.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Span, Text};

use super::{Study, trade_offs};
use crate::ui::results::StudyResults;
use crate::ui::screens::model_columns::ModelColumns;
use crate::ui::screens::run_panels::{self, OTHER_KEYS};
use crate::ui::screens::{advice_panel, model_panels};
use crate::ui::theme;
use crate::ui::widgets::confusion;
use crate::ui::widgets::layout::{
    is_large, is_tall, is_wide, split_bottom, split_right, split_top,
};
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::table::{self, Table};
use crate::ui::widgets::text::{self, faint};

const INTRODUCTION: &str = "Sending every sample, Shewhart's thresholds, and models on the nodes, \
                            each with every kind of model: how right is the sink on later days, \
                            and for how many packets?";

/// Of the recommendation, on a low screen and on a tall one.
const FEW_LINES: usize = 1;
const MANY_LINES: usize = 3;

const FEWEST_LISTED: usize = 3;
const READS_LINES: usize = 2;
const SIDE_WIDTH: u16 = 56;
const FACTS_HEIGHT: u16 = 15;

impl Study {
    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        let area = run_panels::draw_settings(frame, area, &self.settings);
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
            Some(why) => (
                "Nothing was compared",
                [why, "`s` tries again.", OTHER_KEYS],
            ),
            None => (
                "What should these nodes run?",
                [INTRODUCTION, "`s` starts.", OTHER_KEYS],
            ),
        };
        let inside = Panel::untitled().draw(frame, area);
        text::draw_placeholder(frame, inside, heading, &paragraphs);
    }
}

fn draw_results(frame: &mut Frame, screen: Rect, results: &StudyResults) {
    let advice = &results.advice;
    let lines = if is_tall(screen) {
        MANY_LINES
    } else {
        FEW_LINES
    };
    let area = advice_panel::draw(frame, screen, advice, &advice.baselines, lines);
    let list_height = (area.height / 3).max(table::panel_height(FEWEST_LISTED));
    let [top, list] = split_bottom(area, list_height);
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

    let mut model_columns = ModelColumns::of(results.models());
    if !is_wide(area) {
        // Thresholds are long.
        model_columns = model_columns.without_reads();
    }
    let rows = &results.rows;
    Table::new(&model_columns.columns(), rows.len())
        .selected(results.selected)
        .draw(frame, inside, |row| model_columns.cells(&rows[row].model));
}

fn draw_selected(frame: &mut Frame, area: Rect, results: &StudyResults) {
    let model = &results.selected_row().model;
    let [facts, matrix] = split_top(area, FACTS_HEIGHT);

    let inside = Panel::titled(&model.title).draw(frame, facts);
    let reads = model_panels::fact("reads", model.reads.replace(',', ", "));
    let mut lines = text::wrap_within(&reads, inside.width, READS_LINES);
    lines.push(model_panels::fact("shown", model.features.to_string()));
    lines.extend(model_panels::facts(model));
    frame.render_widget(Text::from(lines), inside);

    let inside = Panel::titled("Confusion")
        .remark(faint("of the room, on the paper's folds"))
        .draw(frame, matrix);
    if let Some(score) = &model.score {
        confusion::draw(frame, inside, &score.confusion, &results.classes);
    }
}
