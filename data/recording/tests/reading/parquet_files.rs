//! Parquet files, with the columns and notes that pandas gives them.

use std::sync::Arc;

use parquet::basic::Compression;
use parquet::column::writer::ColumnWriter;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use tacit_recording::{Problem, ReadOptions};

use crate::support::*;

/// 2026-03-14 12:00 and a minute later, in seconds since 1970.
const TIMES: [i64; 2] = [1_773_489_600, 1_773_489_660];

/// A column's values as 64-bit integers, from which its type is made. `None` is null.
type Values = Vec<Option<i64>>;

fn write(schema: &str, columns: &[Values], compression: Compression, pandas: &str) -> Vec<u8> {
    let schema = parse_message_type(&format!("message log {{ {schema} }}")).unwrap();
    let note = KeyValue::new("pandas".to_owned(), format!(r#"{{"columns": [{pandas}]}}"#));
    let properties = WriterProperties::builder()
        .set_compression(compression)
        .set_key_value_metadata(Some(vec![note]));
    let mut file =
        SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties.build()))
            .unwrap();
    let mut group = file.next_row_group().unwrap();
    for values in columns {
        let levels = Vec::from_iter(values.iter().map(|value| i16::from(value.is_some())));
        let filled = values.iter().flatten().copied();
        let mut column = group.next_column().unwrap().unwrap();
        match column.untyped() {
            ColumnWriter::Int64ColumnWriter(column) => {
                column.write_batch(&Vec::from_iter(filled), Some(&levels), None)
            }
            ColumnWriter::FloatColumnWriter(column) => {
                let tenths = Vec::from_iter(filled.map(|value| value as f32 / 10.0));
                column.write_batch(&tenths, Some(&levels), None)
            }
            _ => panic!("the tests write no other type"),
        }
        .unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    file.into_inner().unwrap()
}

fn times(per_second: i64) -> Values {
    TIMES.map(|time| Some(time * per_second)).to_vec()
}

fn log(compression: Compression) -> Vec<u8> {
    let schema = "optional int64 time (TIMESTAMP(NANOS,false)); optional float temp; \
        optional int64 volts (DECIMAL(9,3)); optional int64 __index_level_0__;";
    let columns = [
        times(1_000_000_000),
        vec![None, Some(211)],
        vec![Some(3312), Some(-5)],
        vec![Some(7), Some(2)],
    ];
    let index = r#"{"field_name": "__index_level_0__", "numpy_type": "int64"}"#;
    write(schema, &columns, compression, index)
}

#[test]
fn each_usual_compression_gives_the_readings_and_not_the_index() {
    let zstd = Compression::ZSTD(Default::default());
    let gzip = Compression::GZIP(Default::default());
    for compression in [
        Compression::UNCOMPRESSED,
        Compression::SNAPPY,
        Compression::LZ4_RAW,
        zstd,
        gzip,
    ] {
        let recording = load(log(compression));
        assert_eq!(readings(&recording), "temp=NaN,21.1 volts=3.312,-0.005");
        assert_eq!(recording.nodes[0].times[1], instant("2026-03-14T12:01Z"));
    }
}

#[test]
fn an_instant_keeps_its_zone_and_a_wall_clock_takes_the_user_s() {
    let file = |is_utc: bool, pandas| {
        let schema = format!(
            "optional int64 __index_level_0__ (TIMESTAMP(MICROS,{is_utc})); optional int64 a;"
        );
        write(
            &schema,
            &[times(1_000_000), vec![Some(1), Some(2)]],
            Compression::SNAPPY,
            pandas,
        )
    };
    let in_tokyo = r#"{"field_name": "__index_level_0__", "metadata": {"timezone": "Asia/Tokyo"}}"#;
    let recording = load(file(true, in_tokyo));
    let first = recording.nodes[0].times[0];
    assert_eq!(first, instant("2026-03-14T12:00Z"));
    assert_eq!(first.readable(&recording.time_zone), "2026-03-14 21:00:00");

    let options = ReadOptions {
        time_zone: jiff::tz::TimeZone::get("Europe/Paris").ok(),
        ..ReadOptions::default()
    };
    let first = |is_utc| load_with(file(is_utc, ""), &options).0.nodes[0].times[0];
    assert_eq!(first(true), instant("2026-03-14T12:00Z"));
    assert_eq!(first(false), instant("2026-03-14T11:00Z"));
}

#[test]
fn damage_is_an_error_and_never_a_panic() {
    let whole = log(Compression::UNCOMPRESSED);
    assert_error!(
        refusal(&whole[..whole.len() - 9]),
        Problem::Damaged(_),
        "cut short"
    );
    assert!(refusals_when_damaged(&whole) > 0);
}
