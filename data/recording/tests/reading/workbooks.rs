//! Excel's and OpenDocument's workbooks, written here part by part.

use std::fs;
use std::io::{Cursor, Write};

use tacit_recording::{Problem, ReadOptions, read, read_bytes};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::*;

/// Written by the Python library xlwt, with three rows a minute apart from 2026-03-14 12:00.
const EXCEL_97: &[u8] = include_bytes!("excel-97.xls");
/// 2026-03-14 12:00 and the two quarters of an hour after it, as date cells.
const TIMES: [&str; 3] = ["@46095.5", "@46095.510416666664", "@46095.520833333336"];

fn zipped(parts: &[(impl AsRef<str>, String)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive
            .start_file(name.as_ref(), SimpleFileOptions::default())
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// `@` starts a date's number, `=` a formula's saved value and `#` an error.
fn excel_cell(cell: &str) -> String {
    match cell.split_at_checked(1) {
        None => "<c/>".to_owned(),
        Some(("@", days)) => format!(r#"<c s="1"><v>{days}</v></c>"#),
        Some(("=", value)) => format!("<c><f>A1*2</f><v>{value}</v></c>"),
        Some(("#", _)) => format!(r#"<c t="e"><v>{cell}</v></c>"#),
        _ if cell.parse::<f64>().is_ok() => format!("<c><v>{cell}</v></c>"),
        _ => format!(r#"<c t="inlineStr"><is><t>{cell}</t></is></c>"#),
    }
}

/// Each sheet is a name, and lines with `|` between the cells. `Old` is hidden.
fn excel(sheets: &[(&str, &str)]) -> Vec<u8> {
    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let links = |links: String| format!("<Relationships>{links}</Relationships>");
    let link = |id: &str, kind, to: &str| {
        format!(r#"<Relationship Id="{id}" Type="{KINDS}/{kind}" Target="{to}"/>"#)
    };
    let mut parts = Vec::new();
    let mut listed = String::new();
    let mut linked = String::new();
    for (number, &(name, lines)) in sheets.iter().enumerate() {
        let row = |line: &str| {
            format!(
                "<row>{}</row>",
                String::from_iter(line.split('|').map(excel_cell))
            )
        };
        let rows = String::from_iter(lines.lines().map(row));
        let path = format!("worksheets/sheet{number}.xml");
        let state = if name == "Old" { "hidden" } else { "visible" };
        listed += &format!(r#"<sheet name="{name}" state="{state}" r:id="r{number}"/>"#);
        linked += &link(&format!("r{number}"), "worksheet", &path);
        parts.push((
            format!("xl/{path}"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
    }
    let styles =
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>"#;
    let shared = [
        (
            "_rels/.rels",
            links(link("r", "officeDocument", "xl/workbook.xml")),
        ),
        (
            "xl/workbook.xml",
            format!(r#"<workbook xmlns:r="{KINDS}"><sheets>{listed}</sheets></workbook>"#),
        ),
        ("xl/_rels/workbook.xml.rels", links(linked)),
        ("xl/styles.xml", styles.to_owned()),
    ];
    parts.extend(shared.map(|(name, text)| (name.to_owned(), text)));
    zipped(&parts)
}

fn open_document(rows: &str) -> Vec<u8> {
    let table = format!(r#"<table:table table:name="Log">{rows}</table:table>"#);
    zipped(&[
        (
            "mimetype",
            "application/vnd.oasis.opendocument.spreadsheet".to_owned(),
        ),
        ("META-INF/manifest.xml", "<manifest:manifest/>".to_owned()),
        (
            "content.xml",
            format!("<office:document-content>{table}</office:document-content>"),
        ),
    ])
}

fn log(header: &str, rows: [&str; 3]) -> String {
    let rows = TIMES
        .iter()
        .zip(rows)
        .map(|(time, row)| format!("{time}|{row}\n"));
    format!("Time|{header}\n{}", String::from_iter(rows))
}

#[test]
fn a_sheet_is_read_as_its_csv_would_be() {
    let table = log(
        "Temp (°C)|Twice|Note",
        ["21.125|=42.25|\"room 1, ajar", "21.375|#DIV/0!", "|=43"],
    );
    let lines = format!("Office, 2nd floor\n\n{table}Average|21.25");
    let indented = String::from_iter(lines.lines().map(|line| format!("||{line}\n")));
    // Stored numbers have no decimal mark to choose.
    let options = ReadOptions {
        decimal: "comma".parse().ok(),
        ..ReadOptions::default()
    };
    let (recording, findings) = load_with(excel(&[("Log", &indented)]), &options);

    assert_eq!(
        readings(&recording),
        "Temp=21.125,21.375,NaN Twice=42.25,NaN,43"
    );
    assert_eq!(recording.nodes[0].times[0], instant("2026-03-14T12:00Z"));
    assert_eq!(seconds(&recording), [0.0, 900.0, 1800.0]);
    assert_eq!(
        findings.skipped[1].to_string(),
        "rows: a comment or a total (1, at line 7)"
    );
}

#[test]
fn dates_and_clocks_may_be_apart_or_pasted_in_as_lines() {
    let apart = "Date|Time|a\n@46095|@0.5|1\n|@0.75|2";
    let pasted = "time,a\n2026-03-14 12:00,1\n2026-03-14 18:00,2";
    for lines in [apart, pasted] {
        let recording = load(excel(&[("Log", lines)]));
        assert_eq!(readings(&recording), "a=1,2");
        assert_eq!(recording.nodes[0].times[1], instant("2026-03-14T18:00Z"));
    }
}

#[test]
fn details_above_the_table_and_notes_beside_it_cost_no_row() {
    let table = log("temp", ["1", "2||window opened", "3"]);
    let details = format!("Serial|123\n{}\n", TIMES[0]);
    assert_eq!(
        readings(&load(excel(&[("Log", &(details + &table))]))),
        "temp=1,2,3"
    );
}

#[test]
fn older_excel_and_open_document_are_read() {
    let recording = load(EXCEL_97);
    assert_eq!(readings(&recording), "temp=21.5,22.5,23.5");
    assert_eq!(recording.nodes[0].times[2], instant("2026-03-14T12:02Z"));

    let cell = |attribute: &str| format!("<table:table-cell {attribute}/>");
    let row = |cells: &[String]| format!("<table:table-row>{}</table:table-row>", cells.concat());
    let header =
        ["Date", "Time", "a", "b"].map(|name| cell(&format!("office:string-value='{name}'")));
    let reading = |hour, value| {
        row(&[
            cell("office:date-value='2026-03-14'"),
            cell(&format!("office:time-value='PT{hour}H30M00S'")),
            cell(&format!(
                "office:value='{value}' table:number-columns-repeated='2'"
            )),
            cell("table:number-columns-repeated='16000'"),
        ])
    };
    let blank_end = "<table:table-row table:number-rows-repeated='1048000'><table:table-cell/></table:table-row>";
    let recording = load(open_document(
        &(row(&header) + &reading(9, 1.5) + &reading(10, 2.0) + blank_end),
    ));
    assert_eq!(readings(&recording), "a=1.5,2 b=1.5,2");
    assert_eq!(recording.nodes[0].times[1], instant("2026-03-14T10:30Z"));
}

fn office() -> Vec<u8> {
    let [first, second, third] = TIMES;
    excel(&[
        ("About", "Property|Value\nSerial|12345\nInterval|15"),
        ("Desk", &log("temp", ["21", "22", "23"])),
        ("Door", &log("temp", ["16", "17", "18"])),
        ("Summary", &log("mean", ["18", "19", "20"])),
        ("Old", &log("temp", ["1", "2", "3"])),
        (
            "Truth",
            &format!("start|end|label\n{first}|{second}|0\n{second}|{third}|1"),
        ),
    ])
}

#[test]
fn each_sheet_of_readings_is_like_a_file() {
    let (recording, findings) = load_with(office(), &ReadOptions::default());
    assert_eq!(
        readings(&recording),
        "Desk.temp=21,22,23 Door.temp=16,17,18"
    );
    let skipped = Vec::from_iter(findings.skipped.iter().map(|skipped| &skipped.what));
    assert_eq!(
        skipped,
        ["sheet \"About\"", "sheet \"Summary\"", "sheet \"Truth\""]
    );

    let only = |name| ReadOptions {
        sheets: strings(&[name]),
        ..ReadOptions::default()
    };
    assert_eq!(readings(&load_with(office(), &only("old")).0), "temp=1,2,3");
    let problem = refusal_with(office(), &only("Hall"));
    assert_error!(problem, Problem::UnknownSheet { .. }, "About, Desk, Door");
    let error = read_bytes(&office(), &only("About")).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("sheet \"About\": no column holds times")
    );
}

#[test]
fn one_workbook_may_hold_the_log_and_its_truth_under_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("office.csv");
    fs::write(&path, office()).unwrap();
    let options = ReadOptions {
        truth: Some(path.clone()),
        ..ReadOptions::default()
    };
    let (recording, _) = read(&[path], &options).unwrap();
    let span = &recording.zones[0].spans[1];
    assert_eq!(
        (&*span.class, span.start),
        ("1", instant("2026-03-14T12:15Z"))
    );
}

#[test]
fn what_would_unpack_without_bounds_is_refused() {
    let spaces = zipped(&[("xl/workbook.xml", " ".repeat(17 << 20))]);
    let repeats = open_document(
        "<table:table-row table:number-rows-repeated='90000'>\
         <table:table-cell office:value='1' table:number-columns-repeated='1000'/>\
         </table:table-row>",
    );
    for bomb in [spaces, repeats] {
        assert_error!(refusal(bomb), Problem::Expansion, "200 times its size");
    }
    let wide = excel(&[("Log", &format!("1{}2", "|".repeat(5_000)))]);
    assert_error!(refusal(wide), Problem::TooManyColumns, "4096");
}

#[test]
fn damage_and_other_archives_are_named() {
    let logs = zipped(&[("log.csv", timed("a", &["1"]))]);
    assert_error!(refusal(logs), Problem::NotText(_), "Unpack it");
    for whole in [office(), EXCEL_97.to_vec()] {
        assert_error!(
            refusal(&whole[..whole.len() / 2]),
            Problem::Damaged(_),
            "cut short"
        );
        assert!(refusals_when_damaged(&whole) > 0);
    }
}
