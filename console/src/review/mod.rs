//! Reading a log of any length to look at it: its outline, its coverage, and where model and labels
//! differ.

mod answers;
mod coverage;
mod disagreement;
mod overview;
mod scan;
mod tail;
mod zone_scan;

pub use answers::{NodeReports, RecentReports};
pub use coverage::{DayCoverage, coverage};
pub use disagreement::disagreements;
pub use overview::{BIN, Overview};
pub use scan::Scan;
pub use tail::Tail;
