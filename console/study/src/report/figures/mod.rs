//! The figures of the reports, as SVG. Sizes and offsets are in pixels.

mod canvas;
mod clusters;
mod excerpts;
mod heat_map;
mod labels;
mod packet_bars;
mod result_names;
mod strips;
mod supply;
mod trade_off;
mod zone_history;

pub use clusters::clusters_svg;
pub(super) use excerpts::{beliefs_svg, readings_svg};
pub(super) use heat_map::heat_map_svg;
pub(super) use packet_bars::packet_bars_svg;
pub(super) use supply::supply_svg;
pub(super) use trade_off::trade_off_svg;
pub(super) use zone_history::zone_history_svg;

/// More nodes than this would leave the bars too thin to read. The tables have them all.
pub(super) const MAX_NODES: usize = 8;
