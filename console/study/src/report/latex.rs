//! A table for a paper, in the style of booktabs.

use std::fmt::Write;

use itertools::Itertools;

use super::escape::for_latex;
use super::grid::Grid;

/// With a long caption, about a page. A float cannot be longer, so a long table comes in parts.
const LINES_PER_PART: usize = 36;

const OPENING: &str =
    "% Needs \\usepackage{booktabs}. With graphicx, a wide table shrinks to fit the line.\n";

pub(super) struct PaperTable {
    pub grid: Grid,
    /// It says what the figures and their ranges are, since the table is read without its page.
    pub caption: String,
}

impl PaperTable {
    /// `\ref{tab:LABEL}` finds it. The label holds no text of a user's.
    pub fn latex(&self, label: &str) -> String {
        let caption = for_latex(&self.caption);
        let mut latex = OPENING.to_owned();
        for (part, rows) in self.parts().iter().enumerate() {
            let title = if part == 0 {
                format!("\\caption{{{caption}}}\\label{{tab:{label}}}")
            } else {
                // LaTeX holds back only a few dozen floats.
                latex += "\\clearpage\n";
                "\\addtocounter{table}{-1}\\caption[]{Continued.}".to_owned()
            };
            let _ = write!(
                latex,
                "\\begin{{table}}[htbp]\n\
                 \\centering\\small\n\
                 {title}\n\
                 \\smallskip\n\
                 \\providecommand{{\\resizebox}}[3]{{#3}}\n\
                 \\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n\
                 {}}}\n\
                 \\end{{table}}\n",
                self.tabular(rows)
            );
        }
        latex
    }

    /// The text of each part's rows. One that starts within a group repeats its subheading.
    fn parts(&self) -> Vec<String> {
        let mut parts = vec![String::new()];
        let mut subheading = None;
        for row in 0..self.grid.rows.len() {
            if parts[parts.len() - 1].lines().count() >= LINES_PER_PART {
                parts.push(String::new());
            }
            let part = parts.last_mut().expect("there is a first");
            let own = self.grid.subheading(row);
            subheading = own.or(subheading);
            if let Some(text) = subheading.filter(|_| own.is_some() || part.is_empty()) {
                *part += &self.subheading(text);
            }
            *part += &self.row(row);
        }
        parts
    }

    fn subheading(&self, text: &str) -> String {
        format!(
            "\\addlinespace\\multicolumn{{{}}}{{@{{}}l}}{{\\emph{{{}}}}} \\\\\n",
            self.grid.header.len(),
            for_latex(text)
        )
    }

    fn tabular(&self, rows: &str) -> String {
        let grid = &self.grid;
        let names = "l".repeat(grid.name_columns);
        let figures = "r".repeat(grid.header.len() - grid.name_columns);
        let headings = grid.heading_lines().into_iter();
        let headings = headings
            .map(|cells| line(cells.iter().map(|cell| for_latex(cell))))
            .join("");
        format!(
            "\\begin{{tabular}}{{@{{}}{names}{figures}@{{}}}}\n\
             \\toprule\n{headings}\\midrule\n{rows}\\bottomrule\n\
             \\end{{tabular}}"
        )
    }

    /// With its ranges close below it.
    fn row(&self, row: usize) -> String {
        let grid = &self.grid;
        let columns = 0..grid.header.len();
        let mut latex = line(columns.clone().map(|column| {
            let cell = for_latex(&grid.rows[row][column]);
            if grid.is_bold(row, column) {
                format!("\\textbf{{{cell}}}")
            } else {
                cell
            }
        }));

        let ranges = Vec::from_iter(columns.map(|column| grid.range(row, column)));
        if ranges.iter().any(Option::is_some) {
            let small = |range: &str| format!("{{\\scriptsize {}}}", for_latex(range));
            let cells = ranges.into_iter().map(|range| range.map(small));
            latex += "\\noalign{\\vskip-0.6ex}";
            latex += &line(cells.map(Option::unwrap_or_default));
        }
        latex
    }
}

fn line(mut cells: impl Iterator<Item = String>) -> String {
    format!("{} \\\\\n", cells.join(" & "))
}
