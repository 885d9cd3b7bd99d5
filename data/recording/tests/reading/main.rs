//! The reader and what is made from its recordings, through the public interface.

mod alignment;
mod cleaning;
mod datasets;
mod devices;
mod dialects;
mod distinct;
mod exports;
mod labels;
mod large;
mod limits;
mod little_doubt;
mod live;
mod loggers;
mod nodes;
mod numbers;
mod parquet_files;
mod payloads;
mod properties;
mod public;
mod shapes;
mod support;
mod times;
mod which_time;
mod workbooks;
