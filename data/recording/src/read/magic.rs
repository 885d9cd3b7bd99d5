//! The first bytes by which formats are known.

/// Excel since 2007 and OpenDocument, or an archive of something else.
pub const ZIP: &[u8] = b"PK\x03\x04";
/// Older Excel, or any Excel with a password.
pub const COMPOUND: &[u8] = b"\xD0\xCF\x11\xE0";
/// A heading may start with the four letters, but no text goes on with the fifth byte.
pub const PARQUET: &[u8] = b"PAR1\x15";
pub const GZIP: &[u8] = b"\x1F\x8B";
pub const SQLITE: &[u8] = b"SQLite format";
pub const PDF: &[u8] = b"%PDF";
pub const PNG: &[u8] = b"\x89PNG";
