//! The table of a training whose labels are numbers.

use crate::report::grid::Grid;
use crate::{Cost, Errors, NumberBaseline, text};

/// Its rows are models, and then baselines.
pub(super) struct NumberGrid {
    pub grid: Grid,
    has_expected: bool,
}

impl NumberGrid {
    /// For models that were all tested as the one with these `errors` was.
    pub fn like(errors: Option<&Errors>) -> Self {
        let has_expected = errors.is_some_and(|errors| errors.expected.is_some());
        let mut headings = vec!["mean error on\nlater days"];
        headings.extend(has_expected.then_some("error to\nexpect"));
        headings.extend(["within\none", "packets", "bytes", "battery\n(estimate)"]);
        Self {
            grid: Grid::new(&["", "model"], &headings),
            has_expected,
        }
    }

    pub fn add_model(&mut self, is_chosen: bool, name: String, errors: &Errors, cost: &Cost) {
        let mark = if is_chosen { ">" } else { "" };
        let mut cells = vec![mark.to_owned(), name, text::error(errors.mae)];
        cells.extend(errors.expected.as_ref().map(text::error_range));
        cells.extend([
            text::share(errors.within_one),
            text::count(cost.traffic.packets),
            cost.model_bytes.to_string(),
            text::battery_life(cost.battery_days),
        ]);
        self.grid.rows.push(cells);
    }

    pub fn finish(mut self, baselines: &[NumberBaseline]) -> Grid {
        self.grid
            .add_subheading("Baselines, which a model should beat:".to_owned());
        for baseline in baselines {
            let mut cells = vec![
                String::new(),
                baseline.name.to_owned(),
                text::error(baseline.mae),
            ];
            cells.extend(self.has_expected.then(String::new));
            cells.push(text::share(baseline.within_one));
            cells.resize(self.grid.header.len(), String::new());
            self.grid.rows.push(cells);
        }
        self.grid
    }
}
