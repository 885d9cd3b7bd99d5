//! Why there is no output.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "`{0}` is new to tacit-shrink, which cannot tell whether code may move around it. \
         Add it to node/shrink/src/assembly.rs, or build with an older compiler"
    )]
    UnknownStatement(String),

    #[error(
        "`{0}` counts bytes to its target, and would miss it once code has moved. \
         Give the target a label"
    )]
    RelativeTarget(String),

    #[error(
        "no function's symbol contains `{0}`, so code whose timing matters might be slowed. \
         If it was renamed, correct scripts/firmware"
    )]
    NothingToSpare(String),

    #[error(
        "`{routine}` would not act as the code that it replaces: {reason}. \
         This is a bug in tacit-shrink"
    )]
    UnsoundRoutine {
        routine: String,
        reason: &'static str,
    },

    #[error(
        "with its routines expanded, the output has `{found}` where the compiler wrote \
         `{expected}`. This is a bug in tacit-shrink"
    )]
    Differs { expected: String, found: String },

    #[error(transparent)]
    Io(#[from] io::Error),
}
