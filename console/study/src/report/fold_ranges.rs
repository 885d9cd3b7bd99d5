//! How far a study's scores spread over its folds.

use tacit_learn::folds::Folds;
use tacit_learn::score::Confusion;
use tacit_protocol::Label;

use crate::{Interval, SchemeResult, Study};

pub(super) fn f1_on_ten_folds(study: &Study, result: &SchemeResult) -> Option<Interval> {
    f1_range(&on_ten_folds(study, result))
}

pub(super) fn accuracy_on_ten_folds(study: &Study, result: &SchemeResult) -> Option<Interval> {
    Interval::of(on_ten_folds(study, result).iter().map(Confusion::accuracy))
}

pub(super) fn f1_by_day(study: &Study, result: &SchemeResult) -> Option<Interval> {
    let folds = study.folds.by_day.as_ref()?;
    let given = result.predictions.by_day.as_ref()?.iter();
    f1_range(&on_each_fold(study, folds, given))
}

fn on_ten_folds(study: &Study, result: &SchemeResult) -> Vec<Confusion> {
    on_each_fold(study, &study.folds.paper, result.predictions.paper.iter())
}

fn on_each_fold(
    study: &Study,
    folds: &Folds,
    given: impl Iterator<Item = Label>,
) -> Vec<Confusion> {
    let mut confusions = vec![Confusion::default(); folds.count()];
    for (row, (&fold, given)) in folds.of_rows().iter().zip(given).enumerate() {
        if let Some(truth) = study.dataset.target.truth_of(row) {
            confusions[usize::from(fold)].add(truth, given, 1);
        }
    }
    confusions
}

/// A fold of one class, such as a Sunday, has no macro F1 to speak of.
fn f1_range(folds: &[Confusion]) -> Option<Interval> {
    let has_several_classes = |fold: &&Confusion| {
        let classes = (0..fold.classes()).filter(|&class| fold.support(class) > 0);
        classes.count() > 1
    };
    let folds = folds.iter().filter(has_several_classes);
    Interval::of(folds.map(Confusion::macro_f1))
}
