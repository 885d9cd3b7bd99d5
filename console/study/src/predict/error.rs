//! Why saved models cannot run on a source.

use tacit_learn::run::LoadError;
use tacit_recording::DatasetError;
use tacit_recording::time::Length;

use crate::text::list;

#[derive(Debug, thiserror::Error)]
pub enum PredictError {
    #[error(
        "the models are for {}, and the source has {}. Say which node is which, as in --rename {}={}",
        quoted(.wanted), quoted(.found), .found[0], .wanted[0]
    )]
    NoNodeMatches {
        wanted: Vec<String>,
        found: Vec<String>,
    },
    #[error(
        "the model reads {}, which `{node}` lacks: it has {}. If only the name differs, give \
         --rename THEIRS={}. Otherwise train with --features on the channels that both have",
        list(.missing), list(.found), .missing[0]
    )]
    MissingChannels {
        node: String,
        missing: Vec<String>,
        found: Vec<String>,
    },
    #[error(
        "the model reads {channel} in {wanted}, and `{node}` has it in {found}. Convert the column, \
         and correct the unit in its heading"
    )]
    OtherUnit {
        node: String,
        channel: String,
        wanted: String,
        found: String,
    },
    #[error(
        "`{node}` has a sample every {found}, and its model takes one every {wanted}, so each would \
         be followed by a gap. Train on a recording with a sample every {found}"
    )]
    TooSlow {
        node: String,
        wanted: Length,
        found: Length,
    },
    #[error("--rename: the source has no node or channel called `{name}`. It has {}", list(.found))]
    NothingToRename { name: String, found: Vec<String> },
    #[error("there are no samples to predict from. Collect or import some first")]
    NoSamples,
    #[error("the model for `{node}` cannot predict: {cause}")]
    CannotRun { node: String, cause: LoadError },
    #[error(transparent)]
    Dataset(#[from] DatasetError),
}

fn quoted(names: &[String]) -> String {
    list(&Vec::from_iter(
        names.iter().map(|name| format!("`{name}`")),
    ))
}
