//! What a recommendation promises, in words.

use tacit_learn::features::Senses;
use tacit_learn::score::Risks;
use tacit_recording::Dataset;

use super::quiet_days::has_quiet_day;
use crate::{Baseline, Errors, Score, text};

/// An hour of a working day.
const NOTABLY_FILLED: f64 = 0.125;

/// `advice`, with what to expect of a model with this `score`, or how many more days it would take
/// to know. It starts by saying so if a timetable among the `baselines` comes within `tolerance`.
pub(crate) fn promise(
    advice: &str,
    score: &Score,
    baselines: &[Baseline],
    days_needed: usize,
    tolerance: f64,
) -> String {
    let mut sentences = Vec::new();
    let mut baselines = baselines.iter();
    if let Some(timetable) = baselines.find(|baseline| baseline.name == Baseline::TIMETABLE)
        && score.deciding_f1() <= timetable.macro_f1 + tolerance
    {
        sentences.push(format!(
            "The sensors add nothing to a timetable, which scores {:.3} with no node at all.",
            timetable.macro_f1
        ));
    }
    sentences.push(advice.to_owned());
    sentences.push(expectation(score, days_needed));
    sentences.join(" ")
}

fn expectation(score: &Score, days_needed: usize) -> String {
    let Some(expected) = score.expected() else {
        return unknown_outlook(days_needed);
    };

    let doubt = if expected.is_rough {
        ", though the days differ so much that it may fall outside that"
    } else {
        ""
    };
    format!(
        "On days to come, expect an F1 of {}{doubt}.",
        text::range(&expected)
    )
}

pub(crate) fn unknown_outlook(days_needed: usize) -> String {
    format!(
        "With so few days, Tacit cannot know how it will do on others: that takes {} on which the \
         label changes.",
        text::counted(days_needed.max(1), "more day")
    )
}

/// What a model cannot do, a sentence for each. It has the `score` of classes or the `errors` of a
/// number.
pub(crate) fn limits(
    score: Option<&Score>,
    errors: Option<&Errors>,
    dataset: &Dataset,
) -> Vec<String> {
    let (features, risks) = match (score.and_then(|score| score.outlook.as_ref()), errors) {
        (Some(outlook), _) => (outlook.features, outlook.risks),
        (None, Some(errors)) => (errors.features, Risks::default()),
        (None, None) => return Vec::new(),
    };
    let mut limits = Vec::new();
    if risks.filled_on_holiday > NOTABLY_FILLED {
        limits.push(format!(
        "On days on which nobody came, the model calls {:.0}% of the usual hours busy. Its sensors \
         may feel the sun or a timer more than they feel people.",
        100.0 * risks.filled_on_holiday
    ));
    }
    if features.reads_clock() && !has_quiet_day(dataset) {
        limits.push(
            "The model reads the clock and has seen no day on which nobody came, so it may fill a \
             weekend or a holiday. Label such a day, or leave the clock out with --inputs trends."
                .to_owned(),
        );
    }
    if features.senses == Senses::Trends {
        limits.push(
            "A sensor that may drift is judged against its own recent past. It tells little if the \
             node starts in a busy room, or of a stay that lasts for days."
                .to_owned(),
        );
    }
    limits
}
