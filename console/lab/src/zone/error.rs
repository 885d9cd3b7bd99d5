//! Why a zone, or a label for it, is refused.

use tacit_protocol::MAX_CLASSES;
use tacit_recording::LabelNumber;

use crate::names::{self, NameError};
use crate::scale::ScaleError;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ZoneError {
    #[error("there is no zone `{name}` (the lab has {known}). Add it with `tacit zone set`")]
    Unknown { name: String, known: String },
    #[error("zone `{zone}` has no class `{class}` (it has {known}). Add it with `tacit zone set`")]
    UnknownClass {
        zone: String,
        class: String,
        known: String,
    },
    #[error(
        "zone `{zone}` has no class `{count}` (it has {known}). `tacit zone set {zone} --count` \
         lets it take any count, and keeps its labels"
    )]
    UnknownCount {
        zone: String,
        count: LabelNumber,
        known: String,
    },
    #[error(
        "zone `{zone}` has {count} classes, and the most is {MAX_CLASSES}. If they are numbers, \
         use `tacit zone set {zone} --count` or `--number`"
    )]
    TooManyClasses { zone: String, count: usize },
    #[error(
        "zone `{zone}` would have {} classes ({}), and the most is {MAX_CLASSES}. \
         They cannot be numbers either, since `{word}` is none. Is that column really a label?",
        classes.len(),
        names::listed(classes.iter().map(String::as_str))
    )]
    TooManyToLearn {
        zone: String,
        classes: Vec<String>,
        word: String,
    },
    #[error(
        "zone `{zone}` has the class `{class}`, so it cannot take numbers. \
         Name another zone with --zone"
    )]
    NamesAndNumbers { zone: String, class: String },
    #[error(
        "it is not known which class of `{zone}` means that nobody is there (it has {known}). \
         Say so with `tacit zone set {zone} --empty CLASS`"
    )]
    NoEmptyClass { zone: String, known: String },
    #[error("zone `{0}` has both classes and `number`. Take one of them out")]
    ClassesAndScale(String),
    #[error("zone `{zone}`: {cause}")]
    Scale { zone: String, cause: ScaleError },
    #[error(
        "zone `{zone}` is a count, which is whole and not below 0, so it cannot be {number}. \
         `tacit zone set {zone} --number` lets it take any number"
    )]
    NotACount { zone: String, number: LabelNumber },
    #[error("zone `{zone}` has the class `{class}` twice")]
    RepeatedClass { zone: String, class: String },
    #[error(transparent)]
    Name(#[from] NameError),
}
