//! Studies, training and reports, on a small invented room and on the public recordings.

mod agreement;
mod clusters;
mod deployment;
mod faults;
mod lasting;
mod public;
mod report;
mod room;
mod study;
mod traffic;
mod train;
mod upkeep;
mod wide;
mod zones;
