//! Studies, training and reports, on a small invented room and on the public recordings.

mod clusters;
mod deployment;
mod public;
mod report;
mod room;
mod schemes;
mod train;
