//! The families of models.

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
    SvmRbf,
}

impl Kind {
    pub const ON_NODE: [Self; 7] = [
        Self::Lda,
        Self::Qda,
        Self::Gnb,
        Self::Svm,
        Self::Logistic,
        Self::Tree,
        Self::Forest,
    ];

    /// The paper's seven.
    pub const AT_SINK: [Self; 7] = [
        Self::Lda,
        Self::Qda,
        Self::Gnb,
        Self::Svm,
        Self::Tree,
        Self::SvmRbf,
        Self::Forest,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lda => "lda",
            Self::Qda => "qda",
            Self::Gnb => "gnb",
            Self::Svm => "svm",
            Self::Logistic => "logistic",
            Self::Tree => "tree",
            Self::Forest => "forest",
            Self::SvmRbf => "svm-rbf",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let all = || Self::ON_NODE.into_iter().chain([Self::SvmRbf]);
        all()
            .find(|kind| kind.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| {
                format!(
                    "the models are {}",
                    all().map(Self::name).collect::<Vec<_>>().join(", ")
                )
            })
    }
}
