//! Several real nodes, and the real sink with a model that spans them.

mod foreign;
mod lost_nodes;
mod models;
mod rig;
mod uploads;
