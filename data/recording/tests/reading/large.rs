//! Logs that are large enough to be read in many blocks and on several cores.

use fastrand::Rng;
use tacit_recording::time::{LabTime, Length, SECOND};
use tacit_recording::{Findings, NodeLog, Problem, ReadOptions};

use crate::support::*;

const ROWS: usize = 70_000;

fn time_of(row: usize) -> LabTime {
    instant("2026-01-01T00:00:00Z") + Length::minutes(row as i64)
}

/// A table whose rows have these cells after their time.
fn table(header: &str, mut cells: impl FnMut(usize) -> String) -> Vec<String> {
    let mut lines = vec![format!("time,{header}")];
    for row in 0..ROWS {
        lines.push(format!("{},{}", time_of(row).timestamp(), cells(row)));
    }
    lines
}

/// Each reading must be the number of its row and a half. The lists are too long to print.
fn assert_has_rows(node: &NodeLog, rows: impl Iterator<Item = usize> + Clone) {
    let times: Vec<_> = rows.clone().map(time_of).collect();
    let values: Vec<_> = rows.map(|row| row as f64 + 0.5).collect();
    assert!(node.times == times, "the times of {}", node.name);
    assert!(
        node.channels[0].values == values,
        "the values of {}",
        node.name
    );
}

fn skipped(findings: &Findings) -> Vec<String> {
    findings.skipped.iter().map(ToString::to_string).collect()
}

#[test]
fn tables_in_several_dialects() {
    let dialects = [
        ("time,a", "%Y-%m-%dT%H:%M:%S%.3fZ,ROW.5\n"),
        ("time\ta", "\"%Y-%m-%d %H:%M:%S+00:00\"\tROW.5\r\n"),
        ("date;time;a", "%d/%m/%Y;%H:%M:%S;ROW,5;\r\n"),
        ("time GMT+00:00,a", "%m/%d/%y %I:%M:%S %p,ROW.5\r"),
        ("time a", "%Y/%-m/%-d %-H:%M  ROW.5\n"),
        ("time,a", "%s%.3f,ROW.5\n"),
    ];
    for (header, format) in dialects {
        let mut text = format!("A title\n{header}\n");
        for row in 0..ROWS {
            let line = time_of(row).timestamp().strftime(format).to_string();
            text += &line.replace("ROW", &row.to_string());
        }
        assert_has_rows(&load(text).nodes[0], 0..ROWS);
    }
}

#[test]
fn quoted_line_ends_may_fall_between_blocks() {
    let mut lines = table("a,note", |row| {
        format!("{row}.5,\"door\n\"\"wide\"\"\nopen\nnow\"")
    });
    lines.push("# the end".to_owned());
    let (recording, findings) = load_with(lines.join("\n"), &ReadOptions::default());

    assert_has_rows(&recording.nodes[0], 0..ROWS);
    assert_eq!(
        skipped(&findings)[0],
        "rows: a comment or a total (1, at line 280002)"
    );
}

#[test]
fn a_quotation_mark_left_open_far_down_is_found() {
    let mut lines = table("a,note", |row| format!("{row}.5,"));
    lines[30_000].push_str("\"open");
    assert_error!(
        refusal(lines.join("\n")),
        Problem::OpenQuote { line: 30_001 },
        "swallows"
    );
}

#[test]
fn a_stray_row_far_down_is_named_by_its_line() {
    let strays = [
        ("# 2026-01-14T00:00:01Z,1", "a comment or a total"),
        ("2026-01-14T00:00:01Z", "too few cells"),
        ("2026-01-14T00:00:01Z,1,2", "more cells than headings"),
        ("rebooting,1", "no readable time"),
        ("2026-01-14T00:00:61Z,1", "no readable time"),
        ("time,a", "another header"),
    ];
    let lines = table("a", |row| format!("{row}.5"));
    for (stray, why) in strays {
        let mut lines = lines.clone();
        lines.insert(48_345, stray.to_owned());
        let (recording, findings) = load_with(lines.join("\n"), &ReadOptions::default());

        assert_has_rows(&recording.nodes[0], 0..ROWS);
        assert_eq!(
            skipped(&findings),
            [format!("rows: {why} (1, at line 48346)")]
        );
    }
}

#[test]
fn a_header_far_down_changes_the_order_of_the_columns() {
    const CHANGE: usize = 40_000;
    let mut lines = table("a,b", |row| match row {
        ..CHANGE => format!("{row}.5,7"),
        _ => format!("7,{row}.5"),
    });
    lines.insert(CHANGE + 1, "time,b,a".to_owned());
    assert_has_rows(&load(lines.join("\n")).nodes[0], 0..ROWS);
}

#[test]
fn nodes_in_one_table() {
    let names = ["desk", "Küche", "\"by the door\"", "DESK"];
    for heading in ["node", "who"] {
        let lines = table(&format!("a,{heading}"), |row| {
            format!("{row}.5,{}", names[row % 4])
        });
        let nodes = load(lines.join("\n")).nodes;

        assert_eq!(nodes.len(), 3);
        assert_has_rows(&nodes[0], (0..ROWS).filter(|row| matches!(row % 4, 0 | 3)));
        assert_has_rows(&nodes[1], (1..ROWS).step_by(4));
        assert_has_rows(&nodes[2], (2..ROWS).step_by(4));
    }
}

#[test]
fn a_long_table_with_states_labels_and_units() {
    let mut random = Rng::with_seed(3);
    let lines = table("entity_id,state,unit", |row| {
        let switch = ["on", "off"][random.usize(..2)];
        match random.u8(..100) {
            _ if row == 33_333 => "sensor.late,7,lx".to_owned(),
            0 => format!("input_boolean.working,{switch},"),
            1 => "sensor.desk_temperature,unavailable,".to_owned(),
            2..5 => "weather.home,cloudy,".to_owned(),
            5..20 => format!("binary_sensor.door,{switch},"),
            _ => format!("sensor.desk_temperature,{:.1},°C", 20.0 + random.f64()),
        }
    });
    let options = ReadOptions {
        labels: strings(&["working"]),
        ..ReadOptions::default()
    };
    let (recording, _) = load_with(lines.join("\n"), &options);

    assert_eq!(recording.nodes[0].channels.len(), 3);
    assert_eq!(recording.zones.len(), 1);
}

#[test]
fn numbers_of_every_length_round_as_the_standard_library_does() {
    let mut random = Rng::with_seed(4);
    let digits = |random: &mut Rng| -> String {
        (0..random.usize(1..11)).map(|_| random.digit(10)).collect()
    };
    let mut cells = Vec::new();
    for _ in 0..ROWS {
        let whole = digits(&mut random);
        let fraction = digits(&mut random);
        cells.push(match random.usize(..3) {
            0 => format!("{whole}.{fraction}"),
            1 => format!("-{whole}.{fraction}"),
            _ => whole,
        });
    }

    let (recording, _) = load_with(
        table("a", |row| cells[row].clone()).join("\n"),
        &uncleaned(),
    );
    let expected: Vec<f64> = cells.iter().map(|cell| cell.parse().unwrap()).collect();
    assert!(recording.nodes[0].channels[0].values == expected);
}

#[test]
fn json_lines_keep_their_order_and_line_numbers() {
    const BROKEN: usize = 25_000;
    let mut text = String::new();
    for row in 0..ROWS {
        let time = (time_of(row) - LabTime::UNIX_EPOCH) / SECOND;
        let damage = if row == BROKEN { "x" } else { "" };
        text += &format!("{{\"time\":{time},\"a\":{row}.5{damage}}}\n");
    }
    let (recording, findings) = load_with(text, &ReadOptions::default());

    assert_has_rows(&recording.nodes[0], (0..ROWS).filter(|&row| row != BROKEN));
    assert_eq!(skipped(&findings), ["rows: broken JSON (1, at line 25001)"]);
    assert!(!findings.notes.concat().contains("out of order"));
}
