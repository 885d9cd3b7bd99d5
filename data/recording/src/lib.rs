//! Sensor recordings: people's logs in, aligned datasets out.
//!
//! [`read`] turns files into a [`Recording`], and [`Dataset::of_node`] or [`Dataset::of_nodes`] turns that into
//! rows for a model.

mod align;
mod clean;

mod dataset;
mod encoding;
mod export;
mod inspect;
mod labelling;
pub mod limits;
mod mark;
mod names;
mod number;
mod payload;
mod quantity;
mod read;
mod recording;
mod select;

pub mod text;
pub mod time;
mod timeline;

pub use align::Alignment;
pub use dataset::{Column, Dataset, Target};
pub use encoding::Encoding;
pub use export::{EdgeImpulseSample, write_table};
pub use inspect::{
    ChannelSummary, ClassSummary, Gap, Inspection, NodeSummary, ZoneSummary, inspect,
};
pub use labelling::{DatasetError, class_count};
pub use mark::Mark;
pub use payload::{NamedValue, json_values, sketch_values};
pub use read::{
    DateOrder, DecimalMark, Findings, Problem, ReadError, ReadOptions, Skipped, read, read_bytes,
};
pub use recording::{Channel, NodeLog, Origin, Recording, Span, ZoneLog, compare_classes};
pub use select::UnknownFeature;
pub use timeline::Timeline;
