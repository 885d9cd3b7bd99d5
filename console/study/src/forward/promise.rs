//! What a recommendation promises, in words.

use crate::{Baseline, Score, text};

/// What to expect of a model with this `score`, or how many more days it would take to know, and
/// whether a timetable among the `baselines` comes within `tolerance` of it.
pub(crate) fn promise(
    score: &Score,
    baselines: &[Baseline],
    days_needed: usize,
    tolerance: f64,
) -> String {
    let Some(expected) = score.expected() else {
        return format!(
            "With so few days, Tacit cannot know how it will do on others: that takes {} on which \
             the label changes.",
            text::counted(days_needed.max(1), "more day")
        );
    };

    let mut sentences = format!(
        "On days to come, expect an F1 of {}",
        text::range(&expected)
    );
    if expected.is_rough {
        sentences += ", though the days differ so much that it may fall outside that";
    }
    sentences += ".";

    let mut baselines = baselines.iter();
    if let Some(timetable) = baselines.find(|baseline| baseline.name == Baseline::TIMETABLE)
        && score.deciding_f1() <= timetable.macro_f1 + tolerance
    {
        sentences += &format!(
            " The sensors add nothing to a timetable, which scores {:.3} with no node at all.",
            timetable.macro_f1
        );
    }
    sentences
}
