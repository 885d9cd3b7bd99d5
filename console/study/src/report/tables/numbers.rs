//! The table of a training whose labels are numbers.

use super::BASELINES;
use crate::report::grid::{Grid, choice_mark};
use crate::{Cost, Errors, NumberBaseline, text};

/// A node's model, or a way to decide a zone.
pub(super) struct NumberRow<'a> {
    /// What it reads and is shown. Neighbours that agree share this line.
    pub inputs: String,
    pub name: String,
    pub errors: Errors,
    pub cost: &'a Cost,
}

/// `rows` were all tested alike, and `heading` says what they are. `>` marks the one at `chosen`.
pub(super) fn number_grid(
    heading: &str,
    rows: &[NumberRow],
    chosen: Option<usize>,
    baselines: &[NumberBaseline],
) -> Grid {
    let has_expected = rows.iter().any(|row| row.errors.expected.is_some());
    let test = rows.first().map_or("", |row| row.errors.test());
    let error_heading = format!("mean error\n{test}");
    let mut headings = vec![error_heading.as_str()];
    headings.extend(has_expected.then_some("error to\nexpect"));
    headings.extend(["within\none", "packets", "bytes", "battery\n(estimate)"]);
    let mut grid = Grid::new(&["", heading], &headings);

    for (index, row) in rows.iter().enumerate() {
        grid.group_under(row.inputs.clone());
        let NumberRow {
            name, errors, cost, ..
        } = row;
        let mut cells = vec![
            choice_mark(chosen == Some(index)),
            name.clone(),
            text::error(errors.mae),
        ];
        cells.extend(errors.expected.as_ref().map(text::error_range));
        cells.extend([
            text::share(errors.within_one),
            text::count(cost.traffic.packets),
            cost.model_bytes.to_string(),
            text::battery_life(cost.battery_days),
        ]);
        grid.rows.push(cells);
    }

    grid.add_subheading(BASELINES.to_owned());
    for baseline in baselines {
        let mut cells = vec![
            String::new(),
            baseline.name.to_owned(),
            text::error(baseline.mae),
        ];
        cells.extend(has_expected.then(String::new));
        cells.push(text::share(baseline.within_one));
        grid.add_short_row(cells);
    }
    grid
}
