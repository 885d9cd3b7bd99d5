//! The sizes past which a file is refused. All are well above real use.

/// Bytes in a line.
pub const LINE: usize = 1 << 20;
/// Bytes in a line of a JSON document, which is often written without any line end.
pub const JSON_LINE: usize = 32 << 20;
/// Columns in a table, or values in a JSON record.
pub const COLUMNS: usize = 4096;
/// Levels of JSON.
pub const NESTING: usize = 32;
/// Nodes in a file, or series in a long table.
pub const SERIES: usize = 20_000;
/// Bytes of text in a file, after unpacking.
pub const FILE: usize = 1 << 30;
/// How many times larger than its file a packed text may be. Logs reach about 50, gzip 1,000.
pub const EXPANSION: usize = 200;
/// Bytes of text that any file may unpack to.
pub const FREE_EXPANSION: usize = 16 << 20;
/// Rows times channels in one recording, counting the missing readings.
pub const CELLS: usize = 400_000_000;

/// The most bytes that so many may unpack to.
pub(crate) fn most_unpacked(packed: usize) -> usize {
    packed.saturating_mul(EXPANSION).max(FREE_EXPANSION)
}
