//! Why a whole study or training has no result. One node's trouble is a note, and no error.

use tacit_learn::TrainError;
use tacit_recording::{DatasetError, UnknownFeature};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cancelled")]
    Cancelled,
    #[error(transparent)]
    Dataset(#[from] DatasetError),
    #[error(transparent)]
    Train(TrainError),
    #[error("a threshold names no channel")]
    ThresholdName(#[from] UnknownFeature),
    #[error(
        "{given} thresholds do not fit the channels {}. Give one for each, or name them, as in \
         {}=0.5",
        .channels.join(", "),
        .channels[0]
    )]
    ThresholdCount { given: usize, channels: Vec<String> },
    #[error("there are no samples yet. Collect and label some first")]
    NoSamples,
    #[error(
        "every label came from a cluster, so there is nothing to test on. Label some of the time \
         yourself, in each class"
    )]
    NoTruth,
    #[error(
        "\"{class}\" in {zone} is not a count, so it does not say who is present. Say which class means nobody with \
         --empty, or leave out --presence"
    )]
    NotACount { zone: String, class: String },
    #[error(
        "a node runs the schemes on-change and settled, with any model but svm-rbf. Choose among \
         those"
    )]
    NotOnNode,
    #[error(
        "a study compares schemes for classes, and these labels are numbers. `tacit train` compares \
         the models of a number, and `tacit study --presence` studies whether anybody is there"
    )]
    NumbersInStudy,
    #[error(
        "--questions takes four labelled days to train on and more to ask about, and there are \
         {0}. Label more days, or leave it out"
    )]
    TooFewDaysForUpkeep(usize),
    #[error(
        "no model could be trained on the first four labelled days, so there is none to keep up. \
         Choose later days with --from, or leave out --questions"
    )]
    NoFirstModels,
    #[error("nothing could be compared. {}", .notes.join(" "))]
    NothingToCompare { notes: Vec<String> },
    #[error("could not start threads: {0}. Close other programs, or set RAYON_NUM_THREADS=1")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl From<TrainError> for Error {
    fn from(error: TrainError) -> Self {
        match error {
            TrainError::Cancelled => Self::Cancelled,
            error => Self::Train(error),
        }
    }
}
