//! A study's tables for a paper. Each goes beside a CSV file, which has every row and column.

use super::captions::{NO_RANGES, OVER_STARTS};
use super::fold_ranges;
use super::latex::PaperTable;
use super::model_table::{self, Group};
use super::tables::{highlights, score_grid};
use crate::runs::Figures;
use crate::{Interval, SchemeResult, Score, Study};

/// One of the scores, by experiment and model.
pub(super) struct ScoreTable {
    pub heading: &'static str,
    pub file: &'static str,
    pub pick_score: fn(&Score) -> Option<f64>,
    pick_range: fn(&Study, &SchemeResult) -> Option<Interval>,
    what_scores_are: &'static str,
    what_ranges_are: &'static str,
}

pub(super) const FORWARD_TABLE: ScoreTable = ScoreTable {
    heading: "macro F1, forward in time",
    file: "f1-forward",
    pick_score: |score| Some(score.outlook.as_ref()?.macro_f1),
    pick_range: |_, result| result.score.f1_over_starts(),
    what_scores_are: "Macro F1 on rows that came after all that the model had learned from.",
    what_ranges_are: OVER_STARTS,
};

pub(super) const PAPER_TABLES: [ScoreTable; 3] = [
    ScoreTable {
        heading: "macro F1, ten folds",
        file: "f1",
        pick_score: |score| Some(score.macro_f1),
        pick_range: fold_ranges::f1_on_ten_folds,
        what_scores_are: "Macro F1 over ten stratified folds, which are not shuffled.",
        what_ranges_are: "Ranges run from the worst fold to the best.",
    },
    ScoreTable {
        heading: "accuracy, ten folds",
        file: "accuracy",
        pick_score: |score| Some(score.accuracy),
        pick_range: fold_ranges::accuracy_on_ten_folds,
        what_scores_are: "Accuracy over ten stratified folds, which are not shuffled.",
        what_ranges_are: "Ranges run from the worst fold to the best.",
    },
    ScoreTable {
        heading: "macro F1, days left out",
        file: "f1-by-day",
        pick_score: |score| score.macro_f1_by_day,
        pick_range: fold_ranges::f1_by_day,
        what_scores_are: "Macro F1 with each day left out in turn, or each block of days in a \
                          recording of over a month.",
        what_ranges_are: "Ranges run from the worst of those to the best, among those with more \
                          than one class.",
    },
];

impl ScoreTable {
    pub fn for_paper(&self, study: &Study) -> PaperTable {
        let mut grid = score_grid(study, self.pick_score);
        for (row, results) in study.experiments().enumerate() {
            for result in results {
                let mut headings = grid.header.iter();
                let column = headings.position(|heading| heading == result.model.name());
                if let Some((column, range)) = column.zip((self.pick_range)(study, result)) {
                    grid.add_range(row, column, range.score_text());
                }
            }
        }
        let ranges = if grid.has_ranges() {
            self.what_ranges_are
        } else {
            NO_RANGES
        };
        let scores = self.what_scores_are;
        let caption = format!(
            "{scores} {} Each row's best is bold. {ranges}",
            study.summary()
        );
        PaperTable { grid, caption }
    }
}

pub(super) fn results(study: &Study) -> PaperTable {
    let rows = highlights(study).into_iter().map(|index| Figures {
        is_recommended: study.recommended == Some(index),
        ..Figures::of_result(&study.results[index])
    });
    let caption = format!(
        "Each experiment's best result and the best trade-offs, scored {}.",
        study.any_score().deciding_test()
    );
    table(study, "result", rows, &caption)
}

pub(super) fn nodes(study: &Study) -> PaperTable {
    let best = SchemeResult::best(&study.results).unwrap_or(&study.results[0]);
    let result = study.recommended_result().unwrap_or(best);
    let any_score = result.nodes.iter().find_map(|node| node.score.as_ref());
    let scoring = match any_score {
        Some(score) => format!("Each is scored on its own zone, {}.", score.deciding_test()),
        None => "They share one model, and have no scores of their own.".to_owned(),
    };
    let caption = format!("The nodes under {}. {scoring}", result.title());
    table(
        study,
        "node",
        result.nodes.iter().map(Figures::of_node),
        &caption,
    )
}

pub(super) fn baselines(study: &Study) -> PaperTable {
    let caption = "Answers that need no sensor, in the same forward test as the models.";
    let rows = study.baselines.iter().map(Figures::of_baseline);
    table(study, "baseline", rows, caption)
}

fn table(
    study: &Study,
    heading: &str,
    rows: impl Iterator<Item = Figures>,
    caption: &str,
) -> PaperTable {
    let group = Group {
        subheading: None,
        rows: &Vec::from_iter(rows),
    };
    model_table::of_groups(heading, &[group], &format!("{caption} {}", study.summary()))
}
