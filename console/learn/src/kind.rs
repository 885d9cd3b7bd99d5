//! The families of models, and where each of them runs.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Lda,
    Qda,
    Gnb,
    Svm,
    Logistic,
    Tree,
    /// At the sink, 30 trees. On a node, as many small ones as its bytes allow.
    Forest,
    /// Small trees that each correct those before. On a node, as many as its bytes allow.
    Boost,
    SvmRbf,
    Ridge,
    Lasso,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Runs {
    OnNode,
    AtSink,
    Anywhere,
    /// It tells no classes.
    OnlyForNumbers,
}

struct Entry {
    kind: Kind,
    name: &'static str,
    runs: Runs,
}

/// In the order of a study's tables. The sink runs the paper's seven, and `boost`.
#[rustfmt::skip]
const KINDS: &[Entry] = &[
    Entry { kind: Kind::Lda,      name: "lda",      runs: Runs::Anywhere },
    Entry { kind: Kind::Qda,      name: "qda",      runs: Runs::Anywhere },
    Entry { kind: Kind::Gnb,      name: "gnb",      runs: Runs::Anywhere },
    Entry { kind: Kind::Svm,      name: "svm",      runs: Runs::Anywhere },
    Entry { kind: Kind::Logistic, name: "logistic", runs: Runs::OnNode },
    Entry { kind: Kind::Tree,     name: "tree",     runs: Runs::Anywhere },
    Entry { kind: Kind::SvmRbf,   name: "svm-rbf",  runs: Runs::AtSink },
    Entry { kind: Kind::Forest,   name: "forest",   runs: Runs::Anywhere },
    Entry { kind: Kind::Boost,    name: "boost",    runs: Runs::Anywhere },
    Entry { kind: Kind::Ridge,    name: "ridge",    runs: Runs::OnlyForNumbers },
    Entry { kind: Kind::Lasso,    name: "lasso",    runs: Runs::OnlyForNumbers },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the models are {}, and for numbers {}",
    Vec::from_iter(Kind::all().map(Kind::name)).join(", "),
    Kind::FOR_NUMBERS.map(Kind::name).join(", ")
)]
pub struct UnknownKind;

impl Kind {
    /// Those that estimate a number. A node runs each.
    pub const FOR_NUMBERS: [Self; 3] = [Self::Ridge, Self::Lasso, Self::Boost];

    /// The classifiers that a node runs, and then the others.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let sink_only = Self::at_sink().filter(|kind| !kind.runs_on_node());
        Self::on_node().chain(sink_only)
    }

    pub fn on_node() -> impl Iterator<Item = Self> + Clone {
        let kinds = KINDS.iter().map(|entry| entry.kind);
        kinds.filter(|kind| kind.runs_on_node())
    }

    pub fn at_sink() -> impl Iterator<Item = Self> + Clone {
        let kinds = KINDS.iter().map(|entry| entry.kind);
        kinds.filter(|kind| kind.runs_at_sink())
    }

    pub fn name(self) -> &'static str {
        self.entry().name
    }

    pub fn tells_classes(self) -> bool {
        self.entry().runs != Runs::OnlyForNumbers
    }

    pub(crate) fn estimates_numbers(self) -> bool {
        Self::FOR_NUMBERS.contains(&self)
    }

    /// As a classifier.
    pub fn runs_on_node(self) -> bool {
        matches!(self.entry().runs, Runs::OnNode | Runs::Anywhere)
    }

    pub fn runs_at_sink(self) -> bool {
        matches!(self.entry().runs, Runs::AtSink | Runs::Anywhere)
    }

    /// Whether its scores are sums over nodes. An SVM of more classes has a score for each pair,
    /// which no packet holds.
    pub fn can_fuse(self, classes: usize) -> bool {
        matches!(
            self,
            Self::Lda | Self::Logistic | Self::Boost | Self::Ridge | Self::Lasso
        ) || self == Self::Svm && classes == 2
    }

    fn entry(self) -> &'static Entry {
        let entry = KINDS.iter().find(|entry| entry.kind == self);
        entry.expect("every kind has a line in KINDS")
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Kind {
    type Err = UnknownKind;

    fn from_str(name: &str) -> Result<Self, UnknownKind> {
        Self::all()
            .chain(Self::FOR_NUMBERS)
            .find(|kind| kind.name().eq_ignore_ascii_case(name))
            .ok_or(UnknownKind)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_parse_in_any_case_and_an_unknown_one_lists_them() {
        assert_eq!("SVM-rbf".parse(), Ok(Kind::SvmRbf));
        assert_eq!(
            "knn".parse::<Kind>().unwrap_err().to_string(),
            "the models are lda, qda, gnb, svm, logistic, tree, forest, boost, svm-rbf, and for \
             numbers ridge, lasso, boost"
        );
    }
}
