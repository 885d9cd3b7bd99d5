//! Sensor recordings: people's logs in, aligned tables out.
//!
//! [`read`] turns files into a [`Recording`], and [`Table::of_node`] or [`Table::of_nodes`] turns that into
//! rows for a model.

mod align;
mod clean;
mod duration;
mod encoding;
mod export;
mod inspect;
mod labelling;
pub mod limits;
mod names;
mod number;
mod payload;
mod quantity;
mod read;
mod recording;
mod select;
mod table;
pub mod text;

pub use align::Alignment;
pub use duration::{DurationError, format_duration, parse_duration};
pub use encoding::Encoding;
pub use export::{EdgeImpulseSample, write_table};
pub use inspect::{
    ChannelSummary, ClassSummary, Gap, Inspection, NodeSummary, ZoneSummary, inspect,
};
pub use labelling::{TableError, class_count};
pub use payload::{NamedValue, json_values, sketch_values};
pub use read::{
    DateOrder, DecimalMark, Findings, Problem, ReadError, ReadOptions, Skipped, read, read_bytes,
};
pub use recording::{Channel, Millis, NodeLog, Origin, Recording, Span, ZoneLog, compare_classes};
pub use select::UnknownFeature;
pub use table::{Column, Table};
