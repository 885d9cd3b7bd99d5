use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span, Text};
use tacit_sink::NodeView;

use super::NodeResults;
use crate::ui::app::App;
use crate::ui::screens::results::{self, COLUMNS};
use crate::ui::screens::{is_tall, is_wide, status};
use crate::ui::theme;
use crate::ui::widgets::{self, confusion, faint, table, text, title};

pub fn draw(frame: &mut Frame, mut area: Rect, app: &App) {
    if let Some(task) = &app.train.task {
        return results::draw_progress(frame, area, "Training every model on ten folds", task);
    }
    if app.train.results.is_empty() {
        return draw_invitation(frame, area, app);
    }
    let Some(node) = app.node() else {
        return status::draw_no_match(frame, area);
    };
    let is_large = is_tall(area) && is_wide(area);
    if is_tall(area) {
        let rows = app.nodes.listed.len().min(usize::from(area.height / 6)) as u16;
        let nodes;
        [nodes, area] = area.layout(&Layout::vertical([
            Constraint::Length(rows + 3),
            Constraint::Fill(1),
        ]));
        draw_nodes(frame, nodes, app);
    }
    let results = app.train.results.get(&node.entry.number);
    let Some((results, selected)) = results.and_then(|it| Some((it, it.figures.get(it.selected)?)))
    else {
        let inside = widgets::panel(
            frame,
            area,
            title(&node.entry.name),
            status::place_in_list(app),
        );
        let why = results.map_or(
            "It had no samples when the others were trained.",
            |results| &results.sentence,
        );
        return widgets::placard(
            frame,
            inside,
            "No model for this node",
            &[why, "`← →` show the other nodes."],
        );
    };

    area = results::draw_sentence(
        frame,
        area,
        &results.sentence,
        &results.notes,
        if is_large { 5 } else { 3 },
    );
    let matrix_rows = results.classes.len() as u16 + 3;
    let spare = area.height.saturating_sub(results.figures.len() as u16 + 3);
    let rows = if is_large {
        spare.max(matrix_rows).max(11)
    } else {
        matrix_rows
    };
    let heights = [Constraint::Fill(1), Constraint::Length(rows)];
    let [models, mut matrix] = area.layout(&Layout::vertical(heights));
    draw_models(frame, models, app, node, results);
    if is_large {
        let facts;
        [matrix, facts] = matrix.layout(&Layout::horizontal([Constraint::Fill(1); 2]));
        let inside = widgets::panel(
            frame,
            facts,
            title(format!("{}, {}", selected.title, selected.scheme)),
            "",
        );
        let mut lines = selected.facts();
        lines.push(Line::default());
        lines.extend(
            selected
                .behaviour
                .iter()
                .flat_map(|it| text::paragraph(it, theme::PLAIN, inside.width)),
        );
        frame.render_widget(Text::from(lines), inside);
    }
    let remark = faint(format!("of {}, in rows", selected.title));
    let inside = widgets::panel(frame, matrix, title("Confusion"), remark);
    match &selected.score {
        Some(score) => confusion::draw(frame, inside, &score.confusion, &results.classes),
        None => frame.render_widget(faint("Labels from clusters are no test."), inside),
    }
}

fn draw_invitation(frame: &mut Frame, area: Rect, app: &App) {
    let inside = widgets::panel(frame, area, "", "");
    let what = "Every model that a node can run is scored on ten unshuffled folds, by the integer code that the chip \
                runs. The longest battery life among the most accurate is recommended.";
    match &app.train.failure {
        Some(why) => widgets::placard(
            frame,
            inside,
            "Nothing was trained",
            &[why, "`t` tries again."],
        ),
        None => widgets::placard(
            frame,
            inside,
            "Train a model for each node",
            &[what, "`t` starts."],
        ),
    }
}

fn draw_nodes(frame: &mut Frame, area: Rect, app: &App) {
    let inside = widgets::panel(
        frame,
        area,
        title("Recommended for each node"),
        status::place_in_list(app),
    );
    let columns = [&[("node", 0)], &COLUMNS[..]].concat();
    table::draw(
        frame,
        inside,
        &columns,
        (app.nodes.listed.len(), Some(app.nodes.selected)),
        |row| {
            let node = &app.snapshot.nodes[app.nodes.listed[row]].entry;
            let figures = app
                .train
                .results
                .get(&node.number)
                .into_iter()
                .flat_map(|results| &results.figures);
            let best = figures.into_iter().find(|figures| figures.is_recommended);
            let mut cells = best.map_or(vec![faint("  none").into()], |best| best.cells());
            cells.insert(0, node.name.clone().into());
            cells.resize(columns.len(), Line::default());
            cells
        },
    );
}

fn draw_models(frame: &mut Frame, area: Rect, app: &App, node: &NodeView, results: &NodeResults) {
    let scheme = results.figures[0].scheme;
    let about = format!("  {scheme}, on {} rows", text::count(results.rows as u64));
    let heading = Line::from_iter([
        title(format!("Models for {}", node.entry.name)),
        faint(about),
    ]);
    let inside = widgets::panel(frame, area, heading, status::place_in_list(app));
    let has_bars = is_wide(area);
    let mut columns = COLUMNS.to_vec();
    columns.insert(1, ("", 8));
    // From what guessing gives to a perfect score.
    let guessing = 1.0 / results.classes.len() as f64;
    table::draw(
        frame,
        inside,
        &columns,
        (results.figures.len(), Some(results.selected)),
        |row| {
            let figures = &results.figures[row];
            let style = if figures.is_recommended {
                theme::GOOD
            } else {
                theme::ACCENT
            };
            let bar: [Span; 2] = widgets::bar(
                (figures.f1() - guessing) / (1.0 - guessing),
                if has_bars { 30 } else { 0 },
                style,
            );
            let mut cells = figures.cells();
            cells.insert(1, Line::from_iter(bar));
            cells
        },
    );
}
