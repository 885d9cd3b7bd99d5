//! Why a clustering cannot run.

use tacit_protocol::{MAX_CHANNELS, MAX_CLUSTERS};
use tacit_recording::time::Length;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ClusterError {
    #[error(
        "there are no complete samples to cluster. Collect some first, or choose channels that \
         have readings"
    )]
    NoSamples,

    #[error(
        "clustering takes 1 to {MAX_CHANNELS} channels, and there are {0}. Choose some with \
         --features"
    )]
    Channels(usize),

    #[error("k is {0}, and a node keeps 1 to {MAX_CLUSTERS} clusters. Choose a k in that range")]
    Clusters(usize),

    #[error(
        "k is {k}, but the number of distinct points is {distinct}. Choose a k of at most \
         {distinct}, or more channels"
    )]
    FewPoints { k: usize, distinct: usize },

    #[error(
        "a window of {window} points is too small for k = {k}. Choose a W of at least {}",
        k + 1
    )]
    SmallWindow { window: usize, k: usize },

    #[error(
        "p is {evict}, and a window of {window} can evict 1 to {}. Choose a p in that range",
        window - 1
    )]
    Evict { evict: usize, window: usize },

    #[error(
        "W is {window}, but the {board} holds at most {limit} points of {channels} channels with \
         k = {k}. Choose a W of at most {limit}, or the summary method"
    )]
    LargeWindow {
        window: usize,
        limit: usize,
        channels: usize,
        k: usize,
        board: &'static str,
    },

    #[error(
        "a summary for k = {k} and {channels} channels needs at least {needed} bytes, and has \
         {bytes}. Choose a smaller k, fewer channels or more memory"
    )]
    SmallSummary {
        k: usize,
        channels: usize,
        needed: usize,
        bytes: usize,
    },

    #[error(
        "the summary is to take {bytes} bytes, but the {board} has {limit}. Choose at most {limit}"
    )]
    LargeSummary {
        bytes: usize,
        limit: usize,
        board: &'static str,
    },

    #[error(
        "a node can keep the centres of at most {limit} clusters of {channels} channels across a \
         reboot, and k is {k}. Choose a smaller k, or fewer channels"
    )]
    TooManyCentresToSave {
        k: usize,
        channels: usize,
        limit: usize,
    },

    #[error(
        "a half-life of {half_life} is under {least_samples} samples, too few to cluster. Choose \
         at least {shortest}"
    )]
    ShortHalfLife {
        half_life: Length,
        least_samples: i64,
        shortest: Length,
    },

    #[error(
        "the window method keeps no weights, so it has no half-life. Leave it out, or use the \
         summary method"
    )]
    WindowForgets,

    #[error(
        "the channels come from several nodes ({}), and a node can only cluster its own. Choose \
         one node",
        .0.join(", ")
    )]
    SeveralNodes(Vec<String>),

    #[error("there is no cluster {cluster}: they are numbered 0 to {}", k - 1)]
    NoCluster { cluster: usize, k: usize },

    #[error(
        "a point has {found} values, and the stream has {expected} channels. Send one number for \
         each"
    )]
    Width { found: usize, expected: usize },

    #[error("{0:e} cannot be clustered. Send numbers between -1e100 and 1e100")]
    Value(f64),
}
