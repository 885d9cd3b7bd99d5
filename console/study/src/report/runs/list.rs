//! A line for each run.

use itertools::Itertools;
use jiff::tz::TimeZone;

use super::cells;
use crate::report::grid::Grid;
use crate::runs::{Figures, Run};
use crate::text;

const HEADINGS: [&str; 7] = [
    "run",
    "made",
    "by",
    "recommends",
    "score",
    "packets",
    "settings",
];

pub fn list_grid(runs: &[Run], time_zone: &TimeZone) -> Grid {
    let mut grid = Grid::new(&HEADINGS, &[]);
    for run in runs {
        let deciding = run.subjects.iter().filter(|subject| !subject.is_up_to_zone);
        let leading = Vec::from_iter(deciding.filter_map(|subject| subject.leading()));
        grid.rows.push(vec![
            run.number.to_string(),
            cells::time(run.created, time_zone),
            run.command.name().to_owned(),
            recommendation(&leading),
            worst_score(&leading),
            text::count(leading.iter().filter_map(|model| model.packets).sum()),
            changed_settings(run),
        ]);
    }
    grid
}

fn recommendation(leading: &[&Figures]) -> String {
    let recommended = leading.iter().filter(|model| model.is_recommended);
    let names = Vec::from_iter(recommended.map(|model| model.name.as_str()));
    match names[..] {
        [] => "nothing".to_owned(),
        [name, ..] if names.iter().all_equal() => name.to_owned(),
        _ => text::counted(names.len(), "model"),
    }
}

/// Of several nodes or zones it says so, as in `F1 ≥0.943`.
fn worst_score(leading: &[&Figures]) -> String {
    let f1s = Vec::from_iter(leading.iter().filter_map(|model| model.macro_f1));
    let errors = Vec::from_iter(leading.iter().filter_map(|model| model.mae));
    let sign = |scores: &[f64], sign| if scores.len() > 1 { sign } else { "" };
    if let Some(lowest) = f1s.iter().copied().reduce(f64::min) {
        return format!("F1 {}{}", sign(&f1s, "≥"), text::score(Some(lowest)));
    }
    let highest = errors.iter().copied().reduce(f64::max);
    text::or_dash(highest.map(|mae| format!("error {}{}", sign(&errors, "≤"), text::error(mae))))
}

fn changed_settings(run: &Run) -> String {
    let describe = |name: &String| format!("{name} {}", cells::setting_text(run.setting(name)));
    match run.changed.iter().map(describe).join("; ") {
        settings if settings.is_empty() => cells::UNSET.to_owned(),
        settings => settings,
    }
}
