//! Train's panels.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span, Text};
use tacit_sink::NodeView;
use tacit_study::Baseline;
use tacit_study::report::captions;

use super::{Train, errors};
use crate::ui::results::{NodeResults, ScoredModel};
use crate::ui::screens::model_columns::ModelColumns;
use crate::ui::screens::node_panels::{self, place_in_list};
use crate::ui::screens::run_panels::{self, OTHER_KEYS};
use crate::ui::screens::{advice_panel, model_panels};
use crate::ui::shared::Shared;
use crate::ui::widgets::confusion;
use crate::ui::widgets::layout::{is_large, is_tall, is_wide, split_bottom, split_top};
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::table::{self, Column, Table};
use crate::ui::widgets::text::{self, bold, faint};
use crate::ui::{format, theme};

const INTRODUCTION: &str = "Every model that a node can run learns from the past and is tested on \
                            what follows, by the integer code that the chip runs. The longest \
                            battery life among the most accurate is recommended.";

/// Of the recommendation, on a small screen and on a large one.
const FEW_LINES: usize = 3;
const MANY_LINES: usize = 5;

/// What the panel with a model's facts needs.
const FACTS_HEIGHT: u16 = 11;
const F1_BAR_WIDTH: usize = 16;

impl Train {
    pub fn draw(&self, frame: &mut Frame, area: Rect, shared: &Shared) {
        let area = run_panels::draw_settings(frame, area, &self.settings);
        if let Some(share_done) = self.share_done() {
            let doing = "Training and testing every model";
            model_panels::draw_progress(frame, area, doing, share_done);
        } else if self.results.is_empty() {
            self.draw_invitation(frame, area);
        } else if let Some(node) = shared.selected_node() {
            self.draw_results(frame, area, node, shared);
        } else {
            node_panels::draw_no_match(frame, area, shared);
        }
    }

    fn draw_invitation(&self, frame: &mut Frame, area: Rect) {
        let (heading, paragraphs) = match &self.failure {
            Some(why) => ("Nothing was trained", [why, "`t` tries again.", OTHER_KEYS]),
            None => (
                "Train a model for each node",
                [INTRODUCTION, "`t` starts.", OTHER_KEYS],
            ),
        };
        let inside = Panel::untitled().draw(frame, area);
        text::draw_placeholder(frame, inside, heading, &paragraphs);
    }

    fn draw_results(&self, frame: &mut Frame, screen: Rect, node: &NodeView, shared: &Shared) {
        let mut area = screen;
        if is_tall(screen) {
            let rows = shared.listed_count().min(usize::from(screen.height / 6));
            let [top, rest] = split_top(screen, table::panel_height(rows));
            self.draw_all_nodes(frame, top, shared);
            area = rest;
        }

        let Some(results) = self.results.get(&node.entry.number) else {
            let why =
                "It had no samples, or none that the settings allow, when the others were trained.";
            draw_no_model(frame, area, node, why, shared);
            return;
        };
        let Some(model) = results.selected_model() else {
            draw_no_model(frame, area, node, &results.advice.sentence, shared);
            return;
        };

        let advice = &results.advice;
        let baselines = advice.baselines.as_slice();
        let matrix_height = match &advice.number {
            Some(number) => errors::height(number),
            None => table::panel_height(results.classes.len()),
        };
        // The baselines stand under the models where there is room, and otherwise in one line.
        if is_large(screen) {
            let area = advice_panel::draw(frame, area, advice, &[], MANY_LINES);
            let rows = results.models.len() + baselines.len();
            let spare = area.height.saturating_sub(table::panel_height(rows));
            let [models, below] = split_bottom(area, spare.max(matrix_height).max(FACTS_HEIGHT));
            let [matrix, facts] = below.layout(&Layout::horizontal([Constraint::Fill(1); 2]));
            draw_models(frame, models, node, results, baselines, shared);
            draw_mistakes(frame, matrix, model, results);
            draw_facts(frame, facts, model);
        } else {
            let area = advice_panel::draw(frame, area, advice, baselines, FEW_LINES);
            let [models, matrix] = split_bottom(area, matrix_height);
            draw_models(frame, models, node, results, &[], shared);
            draw_mistakes(frame, matrix, model, results);
        }
    }

    fn draw_all_nodes(&self, frame: &mut Frame, area: Rect, shared: &Shared) {
        let recommended = self
            .results
            .values()
            .filter_map(NodeResults::recommended_model);
        let model_columns = ModelColumns::of(recommended);
        let mut columns = vec![Column::left("node")];
        columns.extend(model_columns.columns());
        let inside = Panel::titled("Recommended for each node")
            .remark(place_in_list(shared))
            .draw(frame, area);
        let table = Table::new(&columns, shared.listed_count());
        let table = table.selected(shared.node_list.selected_row());
        table.draw(frame, inside, |row| {
            let node = &shared.listed_node(row).entry;
            let results = self.results.get(&node.number);
            let mut cells = vec![Line::from(node.name.clone())];
            match results.and_then(NodeResults::recommended_model) {
                Some(_) if results.is_some_and(|results| results.is_idle) => {
                    cells.push(faint("  idle").into())
                }
                Some(model) => cells.extend(model_columns.cells(model)),
                None => cells.push(faint("  none").into()),
            }
            cells.resize(columns.len(), Line::default());
            cells
        });
    }
}

fn draw_no_model(frame: &mut Frame, area: Rect, node: &NodeView, why: &str, shared: &Shared) {
    let inside = Panel::titled(&node.entry.name)
        .remark(place_in_list(shared))
        .draw(frame, area);
    let paragraphs = [why, "`← →` show the other nodes."];
    text::draw_placeholder(frame, inside, "No model for this node", &paragraphs);
}

fn draw_models(
    frame: &mut Frame,
    area: Rect,
    node: &NodeView,
    results: &NodeResults,
    baselines: &[Baseline],
    shared: &Shared,
) {
    let inside = Panel::new(models_heading(area, node, results))
        .remark(place_in_list(shared))
        .draw(frame, area);

    let has_bars = is_wide(area) && results.advice.number.is_none();
    let bar_width = if has_bars { F1_BAR_WIDTH } else { 0 };
    let model_columns = ModelColumns::of(results.models.iter());
    let mut columns = model_columns.columns();
    columns.insert(1, Column::left("").optional(9));
    let model_count = results.models.len();
    let table = Table::new(&columns, model_count + baselines.len()).selected(results.selected);
    table.draw(frame, inside, |row| {
        let (mut cells, bar) = match results.models.get(row) {
            Some(model) => (
                model_columns.cells(model),
                f1_bar(model, results.classes.len(), bar_width),
            ),
            None => (
                model_columns.baseline_cells(&baselines[row - model_count]),
                Line::default(),
            ),
        };
        cells.insert(1, bar);
        cells
    });
}

fn models_heading(area: Rect, node: &NodeView, results: &NodeResults) -> Vec<Span<'static>> {
    let selected = &results.models[results.selected];
    // A narrow table has no column for what a model is shown.
    let detail = if is_wide(area) {
        format!("on {} rows", format::count(results.rows as u64))
    } else {
        format!("shown {}", selected.features)
    };
    match &results.zone {
        Some(zone) => vec![
            bold(format!("Ways to decide {zone}")),
            faint(format!("  {detail}")),
        ],
        None => vec![
            bold(format!("Models for {}", node.entry.name)),
            faint(format!("  {}, {detail}", selected.scheme)),
        ],
    }
}

/// From what guessing gives to a perfect score.
fn f1_bar(model: &ScoredModel, classes: usize, width: usize) -> Line<'static> {
    let guessing = 1.0 / classes as f64;
    let share = (model.deciding_f1() - guessing) / (1.0 - guessing);
    if model.is_recommended {
        text::bar(share, width, theme::GOOD)
    } else {
        text::bar(share, width, theme::ACCENT)
    }
}

fn draw_facts(frame: &mut Frame, area: Rect, model: &ScoredModel) {
    let inside = Panel::titled(model.title_with_scheme()).draw(frame, area);
    let mut lines = model_panels::facts(model);
    if let Some(behaviour) = &model.behaviour {
        lines.push(Line::default());
        lines.extend(text::paragraph(behaviour, theme::PLAIN, inside.width));
    }
    frame.render_widget(Text::from(lines), inside);
}

fn draw_mistakes(frame: &mut Frame, area: Rect, model: &ScoredModel, results: &NodeResults) {
    match &results.advice.number {
        Some(number) => errors::draw(frame, area, model, number),
        None => draw_confusion(frame, area, model, &results.classes),
    }
}

fn draw_confusion(frame: &mut Frame, area: Rect, model: &ScoredModel, classes: &[String]) {
    let unit = model.score.as_ref().map_or("in rows", captions::confusion);
    let inside = Panel::titled("Confusion")
        .remark(faint(format!("of {}, {unit}", model.title)))
        .draw(frame, area);
    match &model.score {
        Some(score) => confusion::draw(frame, inside, &score.confusion, classes),
        None => frame.render_widget(faint("Labels from clusters are no test."), inside),
    }
}
