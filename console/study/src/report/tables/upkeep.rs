//! The tables of upkeep.

use crate::deployment::Deployment;
use crate::report::grid::Grid;
use crate::text;
use crate::upkeep::Upkeep;

/// Each zone's score on each day. Columns that no day has a figure for are left out.
pub fn day_grid(deployment: &Deployment) -> Grid {
    const FIGURES: [&str; 5] = [
        "judged",
        "accuracy",
        "F1",
        "mean\nerror",
        "random answers\nright",
    ];
    let mut rows = Vec::new();
    for zone in &deployment.zones {
        for day in &zone.days {
            let figures = [
                day.accuracy.map(|_| text::delay(Some(day.judged_s))),
                day.accuracy.map(|share| text::score(Some(share))),
                day.macro_f1.map(|f1| text::score(Some(f1))),
                day.mae.map(text::error),
                day.answers_text(),
            ];
            rows.push((
                [zone.name.clone(), day.date.strftime("%a %F").to_string()],
                figures,
            ));
        }
    }

    let mut columns = Vec::from_iter(0..FIGURES.len());
    columns.retain(|&column| rows.iter().any(|(_, figures)| figures[column].is_some()));
    let headings = Vec::from_iter(columns.iter().map(|&column| FIGURES[column]));
    let mut grid = Grid::new(&["zone", "day"], &headings);
    for (names, figures) in rows {
        let cell = |&column: &usize| text::or_dash(figures[column].clone());
        grid.rows
            .push(names.into_iter().chain(columns.iter().map(cell)).collect());
    }
    grid
}

/// What each way to keep the models up would have scored.
pub fn upkeep_grid(upkeep: &Upkeep) -> Grid {
    let mut grid = Grid::new(&["after the first days"], &["F1", "worst run", "uploads"]);
    let runs = upkeep.runs.iter();
    let uploads = runs.clone().map(|run| run.uploads).sum::<usize>() as f64 / runs.len() as f64;
    let mut add = |name: String, f1, worst, uploads| {
        grid.rows.push(vec![
            name,
            text::score(Some(f1)),
            text::score(worst),
            uploads,
        ]);
    };
    add(
        "nothing more".to_owned(),
        upkeep.frozen,
        None,
        "0".to_owned(),
    );
    add(
        format!(
            "{} a day",
            text::counted(upkeep.questions_a_day, "question")
        ),
        upkeep.with_questions,
        runs.map(|run| run.macro_f1).reduce(f64::min),
        format!("{uploads:.0}"),
    );
    let uploads = upkeep.all_labels_uploads.to_string();
    add("every label".to_owned(), upkeep.all_labels, None, uploads);
    grid
}
