//! Two runs side by side: the settings that differed, and each result with its counterpart.

use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

use super::{Figures, Run, Subject};
use crate::ScoredRows;

/// Of the first run and of the second. One of them may lack it.
pub type Pair<'a, T> = [Option<&'a T>; 2];

#[derive(Serialize)]
pub struct Comparison<'a> {
    #[serde(skip)]
    pub runs: [&'a Run; 2],
    #[serde(rename = "runs")]
    pub numbers: [u32; 2],
    pub differences: Vec<Difference<'a>>,
    /// Whether both scored the same nodes or zones, on the same rows with the same labels.
    pub same_rows: bool,
    pub subjects: Vec<SubjectPair<'a>>,
}

#[derive(Serialize)]
pub struct Difference<'a> {
    pub setting: &'a str,
    pub values: [&'a Value; 2],
}

#[derive(Serialize)]
pub struct SubjectPair<'a> {
    pub name: String,
    #[serde(skip)]
    pub subjects: Pair<'a, Subject>,
    pub rows: RowMatch,
    pub scored_rows: Pair<'a, ScoredRows>,
    /// The recommended models, or else the best.
    pub leading: Pair<'a, Figures>,
    pub results: Vec<Pair<'a, Figures>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RowMatch {
    Same,
    /// The times are the same.
    OtherLabels,
    OtherRows,
    ScoredOnce,
    NeverScored,
}

impl<'a> Comparison<'a> {
    pub fn of(first: &'a Run, second: &'a Run) -> Self {
        let runs = [first, second];
        let names = runs.into_iter().flat_map(|run| run.settings.keys());
        let differences = names.unique().filter_map(|setting| {
            let values = runs.map(|run| run.setting(setting));
            (values[0] != values[1]).then_some(Difference { setting, values })
        });

        // In a lab of one node, that node is also the room of a study.
        let pairs = match (&first.subjects[..], &second.subjects[..]) {
            ([one], [other]) if first.command != second.command => vec![[Some(one), Some(other)]],
            (ones, others) => paired(ones, others, |subject| &subject.name),
        };
        let subjects = Vec::from_iter(pairs.into_iter().map(SubjectPair::of));
        let is_alike =
            |pair: &SubjectPair| matches!(pair.rows, RowMatch::Same | RowMatch::NeverScored);
        Self {
            runs,
            numbers: runs.map(|run| run.number),
            differences: differences.collect(),
            same_rows: subjects.iter().all(is_alike),
            subjects,
        }
    }
}

impl<'a> SubjectPair<'a> {
    fn of(subjects: Pair<'a, Subject>) -> Self {
        let mut names = subjects.iter().flatten().map(|one| &one.name).dedup();
        let scored_rows = subjects.map(|subject| subject?.scored_rows.as_ref());
        let [ones, others] = subjects.map(|subject| subject.map_or(&[][..], |one| &one.results));
        Self {
            name: names.join(" and "),
            subjects,
            rows: RowMatch::of(scored_rows),
            scored_rows,
            leading: subjects.map(|subject| subject?.leading()),
            results: paired(ones, others, |result| &result.name),
        }
    }
}

impl RowMatch {
    fn of(rows: Pair<ScoredRows>) -> Self {
        match rows {
            [Some(one), Some(other)] if one == other => Self::Same,
            [Some(one), Some(other)] if one.times_checksum == other.times_checksum => {
                Self::OtherLabels
            }
            [Some(_), Some(_)] => Self::OtherRows,
            [None, None] => Self::NeverScored,
            _ => Self::ScoredOnce,
        }
    }
}

/// Each of `ones` with its namesake among `others`, and then the rest of those. Where a name is
/// repeated, the first goes with the first.
fn paired<'a, T>(
    ones: &'a [T],
    others: &'a [T],
    name_of: impl Fn(&T) -> &String,
) -> Vec<Pair<'a, T>> {
    let mut unpaired = Vec::from_iter(others);
    let mut pairs = Vec::new();
    for one in ones {
        let place = unpaired
            .iter()
            .position(|other| name_of(other) == name_of(one));
        pairs.push([Some(one), place.map(|place| unpaired.remove(place))]);
    }
    pairs.extend(unpaired.into_iter().map(|other| [None, Some(other)]));
    pairs
}
