//! Reading a log of any length to look at it: its outline, its coverage, and where model and labels differ.

mod answers;
mod coverage;
mod disagreement;
mod overview;
mod scan;
mod tail;

pub use answers::{Answers, Heard};
pub use coverage::{DayCoverage, coverage};
pub use disagreement::disagreements;
pub use overview::{BIN, Overview};
pub use scan::Scan;
use tacit_lab::time::Millis;
use tacit_protocol::GAP_PERIODS;
pub use tail::Tail;

/// The longest step between samples that is no gap.
pub fn longest_step(period: Millis) -> Millis {
    period * Millis::from(GAP_PERIODS)
}
