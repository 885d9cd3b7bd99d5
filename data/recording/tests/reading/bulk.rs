//! Large files take a short cut that bytes in memory do not, and both must give the same recording.

use fastrand::Rng;
use jiff::Timestamp;
use tacit_recording::time::LabTime;
use tacit_recording::{ReadOptions, Recording, read, read_bytes};

const ROWS: i64 = 30_000;

fn log(header: &str, format: &str, separator: &str, rng: &mut Rng) -> Vec<String> {
    let row = |row: i64| {
        let time = LabTime(1_767_225_600_000 + row * 61_250)
            .timestamp()
            .strftime(format);
        let reading = match rng.u8(..100) {
            0 => String::new(),
            1 => "NaN".to_owned(),
            2 => format!("{:e}", rng.f64()),
            3..10 => (rng.f64() * 1e3).to_string(),
            _ => format!("{:.*}", rng.usize(..6), rng.f64() * 200.0 - 100.0),
        };
        let reading = if separator == ";" {
            reading.replace('.', ",")
        } else {
            reading
        };
        let class = ["Empty", "empty", "\"busy\"", ""][(row / 700 % 4) as usize];
        [
            format!("\"{row}\""),
            time.to_string(),
            reading,
            rng.u16(..).to_string(),
            class.to_owned(),
        ]
        .join(separator)
    };
    ["A title".to_owned(), header.replace(',', separator)]
        .into_iter()
        .chain((0..ROWS).map(row))
        .collect()
}

fn assert_same_with(text: &str, options: &ReadOptions) -> Recording {
    assert!(text.len() > 1 << 20);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let ((quick, quick_findings), (usual, usual_findings)) = (
        read(&[&file], options).unwrap(),
        read_bytes(text.as_bytes(), options).unwrap(),
    );
    assert_eq!(
        (quick_findings, &quick.zones),
        (usual_findings, &usual.zones)
    );
    assert!(
        format!("{:?}", quick.nodes) == format!("{:?}", usual.nodes),
        "{:?}",
        text.lines().nth(2)
    );
    quick
}

fn assert_same(text: &str) {
    assert!(
        assert_same_with(text, &ReadOptions::default()).nodes[0]
            .times
            .len() as i64
            >= ROWS - 1
    );
}

/// A table whose rows are ten seconds apart, and have these cells after their time.
fn table(header: &str, mut cells: impl FnMut(i64) -> String) -> Vec<String> {
    let row = |row| {
        format!(
            "{},{}",
            Timestamp::from_second(1_767_225_600 + row * 10).unwrap(),
            cells(row)
        )
    };
    [format!("time,{header}")]
        .into_iter()
        .chain((0..ROWS * 3 / 2).map(row))
        .collect()
}

#[test]
fn plain_tables_in_several_dialects() {
    let dialects = [
        ("time,a,b,label", "%Y-%m-%dT%H:%M:%S%.3fZ", ",", "\n"),
        (
            "time,a,b,label",
            "\"%Y-%m-%d %H:%M:%S%.f+05:30\"",
            "\t",
            "\r\n",
        ),
        ("#,date,time,a,b,label", "%d/%m/%Y;%H:%M:%S", ";", ";\r\n"),
        (
            "#,time GMT-05:00,a,b,label",
            "%m/%d/%y %I:%M:%S %p",
            ",",
            "\n",
        ),
        ("time,a,b,label", "%Y/%-m/%-d %-H:%M", ",", "\n"),
        ("time,a,b,label", "%s%.3f", ",", "\n"),
    ];
    for (seed, (header, format, separator, line_end)) in (0..).zip(dialects) {
        assert_same(
            &(log(header, format, separator, &mut Rng::with_seed(seed)).join(line_end)
                + &line_end.repeat(seed as usize % 3)),
        );
    }
}

#[test]
fn one_odd_row_far_down() {
    let odd_rows = [
        "",
        "# 7,2026-01-14 00:00:01,1,2,empty",
        "7,2026-01-14 00:00:01,1",
        "7,rebooting,1,2,empty",
        "7,2026-01-14 00:00:01,fault 3,2,empty",
        "7,2026-01-14 00:00:01,1,2,empty,3",
        "7,2026-01-14 00:00:01,1,2,\"two\nlines\"",
        ",time,b,a,label",
        "7,2026-01-14 00:00:61,1,2,empty",
        "7,2026-01-14 00:00:01,1 V,\"2,000.5\",\"em\"\"pty\"",
    ];
    for odd in odd_rows {
        let mut lines = log(
            "time,a,b,label",
            "%Y-%m-%d %H:%M:%S",
            ",",
            &mut Rng::with_seed(1),
        );
        lines[18_345] = odd.to_owned();
        assert_same(&lines.join("\n"));
    }
}

#[test]
fn nodes_in_one_table() {
    let mut rng = Rng::with_seed(2);
    let names = ["desk", "Küche", "\"by the door\"", "hall"];
    type Name<'a> = &'a dyn Fn(i64) -> &'static str;
    let cases: [(&str, Name, usize); 5] = [
        ("node", &|row| names[row as usize % 4], 4),
        ("who", &|row| names[row as usize % 4], 4),
        ("node", &|row| names[(row * row / 7) as usize % 4], 4),
        (
            "node",
            &|row| {
                if row == 31_007 {
                    "guest"
                } else {
                    names[row as usize / 20_000]
                }
            },
            4,
        ),
        (
            "node",
            &|row| ["desk", "door", "DESK", "door"][row as usize % 4],
            2,
        ),
    ];
    for (heading, name, nodes) in cases {
        let cells = |row| format!("{:.2},{},{}", rng.f64() * 30.0, name(row), row / 901 % 2);
        let mut lines = table(&format!("a,{heading},label"), cells);
        lines.insert(20_000, "# restarted".to_owned());
        lines.insert(30_000, lines[0].clone());
        assert_eq!(
            assert_same_with(&lines.join("\n"), &ReadOptions::default())
                .nodes
                .len(),
            nodes
        );
    }
}

#[test]
fn a_long_table_with_states_labels_and_units() {
    let mut rng = Rng::with_seed(3);
    let cells = |row| match rng.u8(..100) {
        _ if row == 33_333 => "sensor.late,7,lx".to_owned(),
        0 => format!("input_boolean.working,{},", ["on", "off"][rng.usize(..2)]),
        1 => "sensor.desk_temperature,unavailable,".to_owned(),
        2..5 => "weather.home,cloudy,".to_owned(),
        5..20 => format!("binary_sensor.door,{},", ["on", "off"][rng.usize(..2)]),
        _ => format!("sensor.desk_temperature,{:.1},°C", 20.0 + rng.f64()),
    };
    let options = ReadOptions {
        labels: vec!["working".to_owned()],
        ..ReadOptions::default()
    };
    let recording = assert_same_with(&table("entity_id,state,unit", cells).join("\n"), &options);
    assert_eq!(
        (recording.nodes[0].channels.len(), recording.zones.len()),
        (3, 1)
    );
}

#[test]
fn numbers_of_every_length_round_as_the_standard_library_does() {
    let (mut rng, mut expected) = (Rng::with_seed(4), Vec::new());
    let cells = |_| {
        let mut digits = |most| {
            (0..rng.usize(1..most))
                .map(|_| rng.digit(10))
                .collect::<String>()
        };
        let (whole, fraction) = (digits(11), digits(11));
        let cell = [
            format!("{whole}.{fraction}"),
            format!("-{whole}.{fraction}"),
            whole,
        ][rng.usize(..3)]
        .clone();
        expected.push(cell.parse::<f64>().unwrap());
        cell
    };
    let options = ReadOptions {
        raw: true,
        ..ReadOptions::default()
    };
    let recording = assert_same_with(&table("a", cells).join("\n"), &options);
    assert!(recording.nodes[0].channels[0].values == expected);
}

#[test]
fn json_lines_keep_their_order_and_line_numbers_across_blocks() {
    let line = |row| {
        format!(
            "{{\"time\":{},\"a\":{}.5{}}}\n",
            1_767_225_600 + row,
            row,
            if row == 25_000 { "x" } else { "" }
        )
    };
    let (recording, findings) = super::with(
        (0..ROWS).map(line).collect::<String>(),
        &ReadOptions::default(),
    );
    let expected: Vec<_> = (0..ROWS)
        .filter(|&row| row != 25_000)
        .map(|row| row as f64 + 0.5)
        .collect();
    assert!(recording.nodes[0].channels[0].values == expected);
    assert_eq!(
        findings.skipped[0].to_string(),
        "rows: broken JSON (1, at line 25001)"
    );
    assert!(
        !findings
            .notes
            .iter()
            .any(|note| note.contains("out of order"))
    );
}
