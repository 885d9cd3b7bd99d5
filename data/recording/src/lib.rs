//! Sensor recordings: people's logs in, aligned datasets out.
//!
//! [`read`] turns files into a [`Recording`], and [`Dataset::of_node`] or [`Dataset::of_nodes`]
//! turns that into rows for a model.

mod align;
mod clean;
mod dataset;
pub mod decode;
mod encoding;
mod export;
mod extremes;
mod field_names;
mod findings;
mod inspect;
mod label_number;
pub mod limits;
mod link_detail;
mod mark;
mod message;
mod names;
mod number;
mod number_zones;
mod placement;
mod quantity;
mod read;
mod recording;
mod select;
mod states;
mod steps;
pub mod text;
pub mod time;
mod time_name;
mod timeline;
pub mod unit;

pub use dataset::{
    ANSWER_WEIGHT, Alignment, Column, Dataset, DatasetError, Target, Watch, class_count,
};
pub use encoding::Encoding;
pub use export::{EdgeImpulseSample, LabelColumn, write_labels, write_table, write_untimed_table};
pub use findings::{Findings, Skipped};
pub use inspect::{
    ChannelSummary, ClassSummary, Gap, Inspection, NodeSummary, NumberSummary, ZoneSummary, inspect,
};
pub use label_number::{LabelNumber, NumberError};
pub use link_detail::{is_link_detail, is_signal_strength};
pub use mark::Mark;
pub use message::{
    BUILT_IN_FAMILIES, Decoder, Device, FamilyError, Heard, Listener, NamedValue, OwnLabel, Sample,
    payload_values,
};
pub use number::{DecimalMark, UnknownDecimalMark};
pub use number_zones::NotNumbers;
pub use placement::{EarlierZone, Placement};
pub use read::{
    DateOrder, IntervalFault, Problem, ReadError, ReadOptions, UnknownDateOrder, read, read_bytes,
};
pub use recording::{
    Channel, HistoryStretch, NodeLog, Origin, Recording, Span, ZoneLog, compare_classes,
};
pub use select::{UnknownFeature, find_channels};
pub use timeline::Timeline;
