//! Why a model cannot become a node's program.

use tacit_protocol::{MAX_CHANNELS, MAX_CLASSES, MAX_FEATURES};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QuantiseError {
    #[error(
        "the model takes {bytes} bytes and the node holds {limit}. Use fewer channels, or a \
         smaller kind of model such as lda, svm or tree"
    )]
    TooBig { bytes: usize, limit: usize },

    #[error(
        "a node's model reads 1 to {MAX_CHANNELS} channels, not {0}. Choose them with --features"
    )]
    Channels(usize),

    #[error(
        "a node's model has at most {MAX_FEATURES} features, not {0}. Use fewer channels or less \
         memory"
    )]
    Features(usize),

    #[error("a node's model has 2 to {MAX_CLASSES} classes, not {0}. Merge some, or label more")]
    Classes(usize),

    #[error(
        "training gave parameters that a node cannot use. Check the channels for wild values, and \
         train again"
    )]
    Parameters,

    #[error(
        "these bytes are not a classifier that this version of Tacit can run. Train the model again"
    )]
    NotAClassifier,
}
