//! Sensor recordings: people's logs in, aligned datasets out.
//!
//! [`read`] turns files into a [`Recording`], and [`Dataset::of_node`] or [`Dataset::of_nodes`]
//! turns that into rows for a model.

mod align;
mod calibration;
mod clean;
mod dataset;
pub mod decode;
mod encoding;
mod export;
mod extremes;
mod field_names;
mod findings;
mod heading;
mod inspect;
mod label_number;
pub mod limits;
mod link_detail;
mod mark;
mod message;
mod names;
mod number;
mod number_zones;
mod outage;
mod pairing;
mod parallel;
mod placement;
mod presence;
mod quantity;
mod read;
mod recording;
mod select;
mod stamp;
mod states;
mod steps;
mod stillness;
pub mod text;
pub mod time;
mod time_name;
mod timeline;
pub mod unit;

pub use calibration::Calibration;
pub use dataset::{ANSWER_WEIGHT, Alignment, Column, Dataset, DatasetError, Target, Watch};
pub use encoding::Encoding;
pub use export::{
    EdgeImpulseSample, LabelColumn, SpanRow, write_labels, write_spans, write_table,
    write_untimed_table,
};
pub use findings::{Findings, Skipped};
pub use inspect::{
    ChannelSummary, ClassSummary, Gap, Inspection, NodeSummary, NumberSummary, ZoneSummary, inspect,
};
pub use label_number::{LabelNumber, NumberError};
pub use link_detail::{is_link_detail, is_of_wifi, is_signal_strength};
pub use mark::Mark;
pub use message::{
    BUILT_IN_FAMILIES, Decoder, Device, FamilyError, Heard, Listener, NamedValue, OwnLabel, Sample,
    payload_values,
};
pub use number::{DecimalMark, UnknownDecimalMark};
pub use number_zones::NotNumbers;
pub use outage::{MISSES_OF_A_DEAD_SENSOR, Outage, OutageKind};
pub use pairing::{Likeness, pair_channels};
pub use placement::{EarlierZone, Placement};
pub use presence::{UnknownEmptyClass, class_count, count_given_empty};
pub use read::{IntervalFault, Problem, ReadError, ReadOptions, read, read_bytes};
pub use recording::{
    Channel, HistoryStretch, NodeLog, Origin, Recording, Span, ZoneLog, compare_classes,
};
pub use select::{UnknownFeature, find_channels};
pub use stamp::{DateOrder, UnknownDateOrder};
pub use stillness::Stillness;
pub use timeline::Timeline;
