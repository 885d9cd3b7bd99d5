//! Which classes a model takes for which.

use tacit_learn::score::Confusion;

use crate::report::grid::Grid;
use crate::text;

/// True classes down, and given ones across. A class that is neither is left out.
pub fn confusion_grid(confusion: &Confusion, classes: &[String]) -> Grid {
    let occurring: Vec<_> = (0..classes.len())
        .filter(|&class| confusion.f1(class).is_some())
        .collect();
    let names: Vec<_> = occurring
        .iter()
        .map(|&class| classes[class].as_str())
        .collect();

    let mut grid = Grid::new(&["true \\ given"], &names);
    for (row, &truth) in occurring.iter().enumerate() {
        let mut cells = vec![classes[truth].clone()];
        for &given in &occurring {
            cells.push(text::count(confusion.count(truth, given) as usize));
        }
        grid.rows.push(cells);
        grid.embolden(row, row + 1);
    }
    grid
}
