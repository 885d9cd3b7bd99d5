//! Files past the stated limits are refused by name, and those just within them are read.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use tacit_recording::time::SECOND;
use tacit_recording::{NodeLog, Problem, limits};

use crate::support::*;

fn refused(bytes: impl AsRef<[u8]>) -> Problem {
    refusal_with(bytes, &every(SECOND))
}

fn only_node(text: String) -> NodeLog {
    let (mut recording, _) = load_with(text, &every(SECOND));
    recording.nodes.remove(0)
}

#[test]
fn the_length_of_a_line() {
    let text = format!("a\n1\n{}", "1".repeat(limits::LINE + 1));
    assert_error!(
        refused(text),
        Problem::LongLine { .. },
        "line 3 is longer than the limit of 1 MiB"
    );
}

#[test]
fn the_number_of_columns() {
    let table = |columns| format!("{}\n", vec!["1.5"; columns].join(",")).repeat(2);
    let records: String = (0..5000).map(|key| format!("{{\"k{key}\":1}}\n")).collect();

    assert_eq!(
        only_node(table(limits::COLUMNS)).channels.len(),
        limits::COLUMNS
    );
    assert_error!(
        refused(table(limits::COLUMNS + 1)),
        Problem::TooManyColumns,
        "4096 columns"
    );
    assert_error!(
        refused(records),
        Problem::TooManyColumns | Problem::TooManyCells,
        "limit"
    );
}

#[test]
fn the_depth_of_json() {
    let nested =
        |levels| format!("{}1{}\n", "{\"a\":".repeat(levels), "}".repeat(levels)).repeat(2);

    assert_eq!(only_node(nested(limits::NESTING)).times.len(), 2);
    for text in [
        nested(limits::NESTING + 1),
        nested(100_000),
        "[".repeat(100_000),
    ] {
        assert_error!(refused(text), Problem::TooDeep, "32 levels");
    }
}

#[test]
fn the_number_of_nodes() {
    let rows: String = (0..30_000).map(|node| format!("n{node},1.5\n")).collect();
    assert_error!(
        refused(format!("node,t\n{rows}")),
        Problem::TooManySeries,
        "20000 nodes"
    );
}

#[test]
fn the_expansion_of_gzip() {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    gzip.write_all("0,0\n".repeat(1 << 18).as_bytes()).unwrap();
    let bomb = gzip.finish().unwrap().repeat(1000);
    assert_error!(refused(bomb), Problem::Expansion, "200 times its size");
}
