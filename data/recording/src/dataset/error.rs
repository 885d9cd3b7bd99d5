//! Why a recording gives no dataset.

use tacit_protocol::MAX_CLASSES;

use crate::LabelNumber;
use crate::names::{listed, shown};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DatasetError {
    #[error(
        "there are no readings from {0}. Collect some, or choose other channels with --features"
    )]
    NoSamples(String),
    #[error(
        "there are no labels to learn from. For a file, name their column with --label or a file \
         of intervals with --truth; in a lab, label some of the collected time"
    )]
    NoLabels,
    #[error(
        "{} is in no zone, so it has no label to learn. Put it in one, or name its column with \
         --label",
        shown(.0)
    )]
    NoZone(String),
    #[error(
        "no label of {0} covers a sample. Label some of the collected time, or check the labels' \
         time zone"
    )]
    NothingLabelled(String),
    #[error(
        "{zone} was \"{}\" whenever it was labelled, so there is nothing to tell apart. Label some \
         time in another class",
        shown(.class)
    )]
    OneClass { zone: String, class: String },
    #[error(
        "{zone} has {} classes ({}), and a node tells at most {MAX_CLASSES} apart. Merge some, or \
         choose another column with --label{}",
        .classes.len(), listed(.classes), words_among_numbers(.classes)
    )]
    TooManyClasses { zone: String, classes: Vec<String> },
    #[error(
        "the zones do not add up to a room, because \"{}\" in {} is not a count. Add --presence, \
         or take one zone at a time, with --label or --features",
        shown(.class), shown(.zone)
    )]
    NotACount { zone: String, class: String },
}

/// One stray word keeps a column of numbers from being read as such, and sorts out of sight.
fn words_among_numbers(classes: &[String]) -> String {
    let is_word = |class: &&String| LabelNumber::value_of(class).is_none();
    let words: Vec<_> = classes.iter().filter(is_word).collect();
    if words.is_empty() || words.len() * 2 > classes.len() {
        return String::new();
    }
    format!(". They would be read as numbers without: {}", listed(words))
}
