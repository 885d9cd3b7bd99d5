//! A study's page: the forward test that decides, and then the paper's table 2 and figures 4 and 5
//! on the user's own data.

use super::figures::{MAX_NODES, beliefs_svg, packet_bars_svg, readings_svg, trade_off_svg};
use super::files::{Report, ReportError};
use super::page::{Page, SIMULATED_NOTE};
use super::study_latex::{FORWARD_TABLE, PAPER_TABLES, ScoreTable};
use super::tables::{
    baseline_grid, confusion_grid, cost_grids, highlights, paper_grid, score_grid, threshold_grid,
    upkeep_grid,
};
use super::{captions, study_csv, study_latex};
use crate::{Options, Provenance, Study};

pub fn of_study(
    study: &Study,
    options: &Options,
    provenance: &Provenance,
) -> Result<Report, ReportError> {
    let mut page = Page::new("study", "What should these nodes run?");
    add_introduction(&mut page, study);

    add_deciding_test(&mut page, study);
    add_trade_off(&mut page, study)?;
    add_highlights(&mut page, study, options);
    if let Some(upkeep) = &study.upkeep {
        page.section("Upkeep", &upkeep.method());
        page.table(&upkeep_grid(upkeep));
    }

    add_reproduction(&mut page, study);
    add_packets(&mut page, study)?;
    add_beliefs(&mut page, study)?;
    add_readings(&mut page, study)?;
    add_confusion(&mut page, study);

    add_every_result(&mut page, study);
    page.attach_table(
        "results",
        study_csv::results(study),
        &study_latex::results(study),
    );
    page.attach_table("nodes", study_csv::nodes(study), &study_latex::nodes(study));
    Ok(page.finish(provenance))
}

fn add_introduction(page: &mut Page, study: &Study) {
    let dataset = &study.dataset;
    let date = |row: usize| dataset.times[row].format(&dataset.time_zone, "%-d %b %Y");
    let first_day = date(0);
    let last_day = date(study.rows - 1);
    page.paragraph(&format!(
        "{} From {first_day} to {last_day}.",
        study.summary()
    ));

    page.lead(&study.sentence);
    if study.simulated {
        page.note(SIMULATED_NOTE);
    }
    for note in &study.notes {
        page.note(note);
    }
}

fn add_deciding_test(page: &mut Page, study: &Study) {
    let score = study.any_score();
    let (heading, caption) = captions::first_test(study);
    page.section(heading, caption);
    add_score_table(page, study, &FORWARD_TABLE);
    page.paragraph(
        "Under full and shewhart the model runs at the sink, and otherwise on the nodes.",
    );
    for line in captions::shown_by_scheme(study) {
        page.paragraph(&line);
    }
    if !study.baselines.is_empty() {
        page.table(&baseline_grid(study));
        page.attach_table(
            "baselines",
            study_csv::baselines(study),
            &study_latex::baselines(study),
        );
    }
    if let Some(line) = captions::unusual_days(score) {
        page.paragraph(&line);
    }

    let thresholds = threshold_grid(study);
    if !thresholds.rows.is_empty() {
        page.table(&thresholds);
    }
}

fn add_trade_off(page: &mut Page, study: &Study) -> Result<(), ReportError> {
    page.subsection(
        "Packets against F1",
        "Each dot is one model in one experiment. A ring marks a best trade-off: no other result \
         has both as few packets and as high an F1. Each experiment's best is named in full, and \
         other dots by their model where there is room. Results far below every experiment's best \
         are left out.",
    );
    page.figure("trade-off", trade_off_svg(study)?);
    Ok(())
}

fn add_highlights(page: &mut Page, study: &Study, options: &Options) {
    page.subsection("The whole cost", &options.conditions());
    page.paragraph(captions::MARKS);
    for grid in cost_grids(study, &highlights(study)) {
        page.table(&grid);
    }
}

fn add_reproduction(page: &mut Page, study: &Study) {
    page.section("The reproduction of the paper", captions::PAPER);
    page.paragraph(
        "The folds are stratified and not shuffled, as in Singh and Chaudhari's table 2. Whole \
         days are left out where there are three or more.",
    );
    for table in &PAPER_TABLES {
        add_score_table(page, study, table);
    }
    page.table(&paper_grid(study, &highlights(study)));
}

/// Adds nothing if the study has no such score.
fn add_score_table(page: &mut Page, study: &Study, table: &ScoreTable) {
    if (table.pick_score)(study.any_score()).is_some() {
        let mut grid = score_grid(study, table.pick_score);
        let csv = grid.clone().without_dashes().csv();
        page.attach_table(table.file, csv, &table.for_paper(study));
        grid.header[0] = table.heading.to_owned();
        page.table(&grid);
    }
}

fn add_packets(page: &mut Page, study: &Study) -> Result<(), ReportError> {
    page.subsection(
        "Packets by node",
        "On the paper's folds, without heartbeats. On a node, the model is the scheme's best in the \
         first test.",
    );
    page.figure("packets", packet_bars_svg(study)?);
    Ok(())
}

fn add_beliefs(page: &mut Page, study: &Study) -> Result<(), ReportError> {
    if let Some(svg) = beliefs_svg(study)? {
        page.subsection(
            "What the sink believes",
            "Each scheme's best model while the label changed most often: with that day left out, \
             or on the ten folds if the days are too few.",
        );
        page.figure("beliefs", svg);
    }
    Ok(())
}

/// The page shows the first node, and the folder has the others too.
fn add_readings(page: &mut Page, study: &Study) -> Result<(), ReportError> {
    page.subsection(
        "Readings and truth",
        "The stretch in which the label changed most often, as in the paper's figure 4.",
    );
    let first = study
        .learners
        .first()
        .map_or(&study.dataset, |node| &node.dataset);
    page.figure("readings-1", readings_svg(first, study)?);

    for (number, node) in (1..=MAX_NODES).zip(&study.learners).skip(1) {
        let svg = readings_svg(&node.dataset, study)?;
        page.attach(&format!("readings-{number}.svg"), svg);
    }
    Ok(())
}

fn add_confusion(page: &mut Page, study: &Study) {
    if let Some(result) = study.recommended_result() {
        page.subsection(
            &format!("Where {} errs", result.title()),
            "Rows by true and given class, on the paper's folds.",
        );
        page.table(&confusion_grid(&result.score.confusion, &study.classes));
    }
}

fn add_every_result(page: &mut Page, study: &Study) {
    let all: Vec<_> = (0..study.results.len()).collect();
    page.section("Every result in the first test", captions::MARKS);
    for grid in cost_grids(study, &all) {
        page.table(&grid);
    }
    page.section("Every result in the reproduction", captions::PAPER);
    page.table(&paper_grid(study, &all));
}
