//! What a Parquet column's stored values stand for, and their text.

use std::fmt::Write;

use jiff::fmt::temporal::DateTimePrinter;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::schema::types::ColumnDescriptor;

use crate::read::formats::binary::{write_clock, write_float};
use crate::read::time::FIRST_DAY;

/// No reading, name or label is longer, and a file may repeat one text on every row for free.
const MOST_TEXT_BYTES: usize = 256;

pub enum Meaning {
    Plain,
    Unsigned,
    /// An integer, with this many of its digits after the point.
    Decimal {
        places: i32,
    },
    Half,
    /// Days since 1970.
    Date,
    Clock {
        per_milli: i64,
    },
    /// Since 1970: an instant to show in the zone, or with none a wall clock's reading.
    Stamp {
        per_milli: i64,
        zone: Option<TimeZone>,
    },
}

impl Meaning {
    /// `None` for lists, which have no one value on a row.
    pub fn of(column: &ColumnDescriptor, zone: TimeZone) -> Option<Self> {
        let per_milli = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1,
            TimeUnit::MICROS => 1_000,
            TimeUnit::NANOS => 1_000_000,
        };
        let instant = |per_milli| Self::Stamp {
            per_milli,
            zone: Some(zone.clone()),
        };
        if column.max_rep_level() > 0 {
            return None;
        }
        // Older writers give only the converted type.
        Some(match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(stamp)), _) => Self::Stamp {
                per_milli: per_milli(&stamp.unit),
                zone: stamp.is_adjusted_to_u_t_c.then_some(zone),
            },
            (Some(LogicalType::Time(clock)), _) => Self::Clock {
                per_milli: per_milli(&clock.unit),
            },
            (Some(LogicalType::Float16), _) => Self::Half,
            (_, ConvertedType::TIMESTAMP_MILLIS) => instant(1),
            (_, ConvertedType::TIMESTAMP_MICROS) => instant(1_000),
            (_, ConvertedType::TIME_MILLIS) => Self::Clock { per_milli: 1 },
            (_, ConvertedType::TIME_MICROS) => Self::Clock { per_milli: 1_000 },
            (_, ConvertedType::DATE) => Self::Date,
            (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => Self::Unsigned,
            (_, ConvertedType::DECIMAL) => Self::Decimal {
                places: column.type_scale(),
            },
            _ if column.physical_type() == Type::INT96 => instant(1),
            _ => Self::Plain,
        })
    }

    /// A time that no calendar has is left empty.
    pub fn write_integer(&self, text: &mut String, value: i64) {
        match self {
            Self::Plain | Self::Half => text.push_str(&value.to_string()),
            Self::Unsigned => text.push_str(&(value as u64).to_string()),
            Self::Decimal { places } => write_float(text, value as f64 / 10_f64.powi(*places)),
            Self::Clock { per_milli } => write_clock(text, (value / per_milli) as u64),
            Self::Date => {
                let days = Span::new().try_days(value);
                if let Ok(date) = days.and_then(|days| FIRST_DAY.checked_add(days)) {
                    let _ = write!(text, "{date}");
                }
            }
            Self::Stamp { per_milli, zone } => {
                let Ok(time) = Timestamp::from_millisecond(value.div_euclid(*per_milli)) else {
                    return;
                };
                let printer = DateTimePrinter::new();
                let _ = match zone {
                    Some(zone) => {
                        printer.print_timestamp_with_offset(&time, zone.to_offset(time), text)
                    }
                    None => printer.print_datetime(&TimeZone::UTC.to_datetime(time), text),
                };
            }
        }
    }

    pub fn write_bytes(&self, text: &mut String, bytes: &[u8]) {
        match (self, bytes) {
            (Self::Half, &[low, high]) => {
                write_float(text, half::f16::from_le_bytes([low, high]).to_f32());
            }
            // These are in two's complement, with the highest byte first.
            (Self::Decimal { places }, [first, rest @ ..]) => {
                let append = |value: i128, byte: &u8| value << 8 | i128::from(*byte);
                let value = rest.iter().fold(i128::from(*first as i8), append);
                write_float(text, value as f64 / 10_f64.powi(*places));
            }
            _ => {
                let start = &bytes[..bytes.len().min(MOST_TEXT_BYTES)];
                match str::from_utf8(start) {
                    Ok(words) => text.push_str(words.trim()),
                    // Such as a UUID, which may name a node.
                    Err(_) => text.push_str(&hex::encode(start)),
                }
            }
        }
    }
}
