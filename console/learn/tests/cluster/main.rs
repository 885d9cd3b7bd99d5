//! Clustering, on the console and in the node's code.

mod limits;
mod quality;
mod scheme;
mod shapes;
mod stays;
mod stream;
#[path = "../support/mod.rs"]
mod support;
