//! Why a node cannot have a model, or did not take it.

use tacit_learn::Scheme;
use tacit_protocol::uplink::Scores;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UploadError {
    #[error(
        "`{node}` has no board or device yet. Connect one, and if it gets another name, give it \
         this place with `tacit node replace {node} NAME`"
    )]
    NoBoard { node: String },
    #[error(
        "`{node}` does not run Tacit's firmware, so it cannot hold samples back. \
         `tacit study` shows what Shewhart would save"
    )]
    ShewhartOnForeignDevice { node: String },
    #[error(
        "the firmware on `{node}` cannot run `{scheme}`. Write the other image with `tacit flash`"
    )]
    WrongImage { node: String, scheme: Scheme },
    #[error(
        "the firmware on `{node}` is too old for `{scheme}`. \
         Run `tacit flash`, which keeps its id, settings and model, and upload again"
    )]
    PredatesScheme { node: String, scheme: Scheme },
    #[error(
        "the model takes {bytes} bytes and `{node}` holds {capacity}. \
         Train with fewer channels, or choose lda, svm or tree"
    )]
    TooLarge {
        node: String,
        bytes: usize,
        capacity: usize,
    },
    #[error(
        "the model reads `{channel}`, which `{node}` lacks (it has {available}). \
         Check the sensor, or train without it"
    )]
    MissingChannel {
        node: String,
        channel: String,
        available: String,
    },
    #[error(
        "the model was made for another sensor's `{channel}` than the one on `{node}`. \
         Train it on this node's samples"
    )]
    OtherSensor { node: String, channel: String },
    #[error("the model is too large for the node. Train with fewer channels")]
    RefusedAsTooLarge,
    #[error(
        "the node read back other bytes than it was sent. \
         Upload again; if that fails too, its memory is worn"
    )]
    Corrupt,
    #[error("the node's firmware cannot run this kind of model. Update it with `tacit flash`")]
    Unsupported,
    #[error(
        "the node's firmware is too old for this model, so it goes on with the one that it had. \
         Run `tacit flash`, which keeps its id, settings and model, and upload again"
    )]
    OldFirmware,
    #[error("the node found the model invalid. Update it with `tacit flash`, and train again")]
    Invalid,
    #[error(
        "the node scored a test sample {:?}, and the console {:?}. \
         Update its firmware with `tacit flash`",
        .node.scores,
        .console.scores
    )]
    ScoresDiffer {
        node: Box<Scores>,
        console: Box<Scores>,
    },
}
