//! Separators, headers, numbers and stray rows.

use tacit_recording::time::SECOND;
use tacit_recording::{DecimalMark, Problem, ReadOptions, Recording};

use crate::support::*;

/// Pairs each text with `expected`. In the texts, `@1` to `@4` stand for times a minute apart.
fn cases(texts: &[&str], expected: &'static str) -> Vec<(String, &'static str)> {
    let with_times = |text: &str| {
        let mut text = text.to_owned();
        for minute in 1..=4 {
            text = text.replace(
                &format!("@{minute}"),
                &format!("2026-03-14 12:0{minute}:00"),
            );
        }
        text
    };
    texts
        .iter()
        .map(|text| (with_times(text), expected))
        .collect()
}

const BOTH_CHANNELS: &str = "temp=21.5,22,22.5 hum=40,41,42";

#[test]
fn tables_in_many_dialects() {
    let texts = [
        "time;temp;hum\n@1;21,5;40\n@2;22;41\n@3;22,5;42",
        "time\ttemp\thum\n@1\t21,5\t40\n@2\t22\t41\n@3\t22,5\t42\n",
        "time|temp|hum\n@1|21.5|40\n@2|22|41\n@3|22.5|42\n",
        "| time | temp | hum |\n|---|---|---|\n| @1 | 21.5 | 40 |\n| @2 | 22 | 41 |\n\
         | @3 | 22.5 | 42 |\n",
        "time temp hum\n@1 21.5 40\n@2   22 41\n@3 22.5   42\n",
        "# date  time  temp (°C)  hum (%)\n@1  21,5  40\n@2  22  41\n@3  22,5  42\n",
        "\"time\" \"temp\" \"hum\"\n\"1\" \"@1\" 21.5 40\n\"2\" \"@2\" 22 41\n\
         \"3\" \"@3\" 22.5 42\n",
        "time, \"temp, °C\", hum\n@1, \"21,5\", 40\n@2, 22, 41\n@3, \"22,5\", 42\n",
        "sep=;\ntime;temp;hum;\n@1;21.5;40;\n@2;22;41;\n@3;22.5;42;\n;;;\n",
        "time,temp,hum\n@1,21.5,40,\n@2,22,41,\n@3,22.5,42,\n",
        ",time,temp,hum\n0,@1,21.5,40\n1,@2,22,41\n2,@3,22.5,42\n",
        "Unnamed: 0,time,temp,hum\n7,@1,21.5,40\n9,@2,22,41\n15,@3,22.5,42\n",
        "time,temp,hum,\n7,@1,21.5,40,\n8,@2,22,41,\n9,@3,22.5,42,\n",
        "EasyLog,time,temp,hum,Serial Number\n1,@1,21.5,40,0101\n2,@2,22,41\n3,@3,22.5,42\n",
        "temp,hum\n@1,21.5,40\n@2,22,41\n@3,22.5,42\n",
        "time,temp,hum\n@1,21.5 °C,40%\n@2,22 °C,41%\n@3,22.5 °C,42%\n",
        "time,millis,temp,hum\n@1,1000,21.5,40\n@2,61000,22,41\n@3,121000,22.5,42\n",
    ];
    check_readings(&cases(&texts, BOTH_CHANNELS));
}

#[test]
fn titles_comments_events_and_repeats_are_passed_over() {
    let texts = [
        "Logger 7,,\nSerial,12345,\nExported,2026-03-15,\n,,\ntime,temp,hum\n@1,21.5,40\n\
         @2,22,41\n@3,22.5,42\n",
        "Interval: 60\nFirmware: 2.1\ntime,temp,hum\n@1,21.5,40\n@2,22,41\n@3,22.5,42\n",
        "time,temp,hum\n,°C,%\n@1,21.5,40\n@2,22,41\n@3,22.5,42\nTotal,66,123\n",
        "When,Climate,\ntime,temp,hum\n@1,21.5,40\n# moved, at noon\n@2,22,41\n\n   \n@3,22.5,42\n",
        "\"TOA5\",\"desk\",\"CR1000\",\"1\",\"Std.32\"\n\
         \"TIMESTAMP\",\"RECORD\",\"temp\",\"hum\"\n\"TS\",\"RN\",\"Deg C\",\"%\"\n\
         \"\",\"\",\"Smp\",\"Avg\"\n\"@1\",0,21.5,40\n\"@2\",1,22,41\n\"@3\",2,22.5,42\n",
        "time,temp,hum\n@1,21.5,40\nrebooting after 2 errors\ntime,temp,hum\n@2,22,41\n\
         @3,22.5,42\n@4,2",
        "time,temp,hum\n@1,21.5,40\ntime,hum,temp\n@2,41,22\n@3,42,22.5\n",
        "time,temp,hum\n@3,22.5,42\n@1,21.5,40\n@2,22,41\n@1,21.5,40\n",
        "time,temp,hum,note\n@1,21.5,40,\"door\nopen\"\n@2,22,41\n@3,22.5,42\n",
        "```csv\ntime,temp,hum\n@1,21.5,40\n@2,22,41\n@3,22.5,42\n```\n",
    ];
    check_readings(&cases(&texts, BOTH_CHANNELS));
}

#[test]
fn records_that_name_their_values() {
    let texts = [
        r#"[{"time":"@1","temp":21.5,"hum":40},{"time":"@2","temp":"22","hum":41},
            {"hum":42,"temp":22.5,"time":"@3"}]"#,
        concat!(
            r#"[{"time":"@1","temp":21.5,"hum":40},{"time":"@2","temp":"22","hum":41},"#,
            r#"{"hum":42,"temp":22.5,"time":"@3"}]"#
        ),
        r#"{"channel":{"id":9},"feeds":[{"created_at":"@1","entry_id":1,"temp":"21.5","hum":"40"},
           {"created_at":"@2","entry_id":2,"temp":"22","hum":"41"},
           {"created_at":"@3","entry_id":3,"temp":"22.5","hum":"42"}]}"#,
        "{\n\"time\":\"@1\",\"temp\":21.5,\"hum\":40\n}\n{\n\
         \"time\":\"@2\",\"temp\":22,\"hum\":41}\n{\"time\":\"@3\",\"temp\":22.5,\"hum\":42}",
        "@1 {\"temp\":21.5,\"hum\":40}\n@2 {\"temp\":22,\"hum\":41}\n\
         @3 {\"temp\":22.5,\"hum\":42}\n@4 {\"temp\":2",
        r#"{"hourly":{"time":["@1","@2","@3"],"temp":[21.5,22,22.5],"hum":[40,41,42]}}"#,
        r#"{"ts":"@1","":[{"name":"temp","value":21.5},{"name":"hum","value":40}]}
 {"ts":"@2","":[{"name":"hum","value":41},{"name":"temp","value":22}],}
 {"ts":"@3","temp":{"value":22.5,"unit":"C"},"hum":{"value":42}}"#,
        "@1,000 - INFO - temp=21.5 hum=40\n@2,000 - INFO - temp=22 hum=41\n\
         @3,000 - INFO - temp=22.5 hum=42\n",
        "@1 temp=21.5 hum=40\n@2 temp=22 hum=41\n@3 temp=22.5 hum=42\n",
        "[@1] temp: 21,5; hum: 40\n[@2] temp: 22; hum: 41\n[@3] temp: 22,5; hum: 42\n",
        "12:00:58.1 -> temp,hum\n12:01:00.0 -> 21.5,40\n12:01:09.0 -> WiFi lost\n\
         12:02:00.0 -> 22,41\n12:03:00.0 -> 22.5,42\n",
        "12:00:59.9 -> Interval: 60\n12:01:00.000 -> temp = 21.5 *C\n12:01:00.040 -> hum = 40 %\n\
         12:02:00.000 -> temp = 22 *C\n\
         12:02:00.000 -> hum = 41 %\n12:03:00.000 -> temp = 22.5 *C\n12:03:00.035 -> hum = 42 %\n",
        "climate temp=21.5,hum=40i 1773489660000000000\n\
         climate temp=22,hum=41i 1773489720000000000\n\
         climate temp=22.5,hum=42i 1773489780000000000\n",
    ];
    let without_measurement = |recording: &Recording| readings(recording).replace("climate ", "");
    check_all(
        &cases(&texts, BOTH_CHANNELS),
        &ReadOptions::default(),
        without_measurement,
    );
}

#[test]
fn logs_without_times_take_a_period() {
    let texts = [
        "temp,hum\n21.5,40\n22,41\n22.5,42\n",
        "\"temp\",\"hum\"\n\"1\",21.5,40\n\"2\",22,41\n\"3\",22.5,42\n",
        "Serial,12345\ntemp,hum\n21.5,40\n22,41\n22.5,42\nTotal,123\n",
        "mp:21.4\ntemp:21.5\nhum:40\n\ntemp:22\nhum:41\n\ntemp:22.5\nhum:42\n",
    ];
    let mut all = cases(&texts, BOTH_CHANNELS);
    all.extend(cases(
        &["temp\n21,5\n22\n22,5\n", "temp\n21.5\n22\n22.5"],
        "temp=21.5,22,22.5",
    ));
    all.extend(cases(
        &["5 40\n21.5 40 1\n22 41 1\n"],
        "column1=21.5,22 column2=40,41 column3=1,1",
    ));
    check_all(&all, &every(SECOND), readings);
    assert_error!(refusal(texts[0]), Problem::NoTime, "--period");
}

#[test]
fn symbols_that_differ_only_in_case_are_two_channels() {
    let text = "12:01:00 -> p:1 P:2\n12:00:00 -> p:3 P:4\n12:00:00 -> p:3 P:4\n";
    assert_eq!(readings(&load(text)), "p=3,1 P=4,2");
}

#[test]
fn missing_readings_stay_missing() {
    let cells = [
        "",
        "nan",
        "NA",
        "unavailable",
        "#DIV/0!",
        "about 7",
        "8",
        "9",
    ];
    let rows: Vec<_> = (1..).zip(cells).map(|(a, b)| format!("{a},{b}")).collect();
    let (recording, findings) = load_with(timed("a,b", &rows), &ReadOptions::default());
    assert_eq!(
        readings(&recording),
        "a=1,2,3,4,5,6,7,8 b=NaN,NaN,NaN,NaN,NaN,NaN,8,9"
    );
    assert_eq!(
        findings.skipped[0].to_string(),
        "b: not a number, or in another unit (1, at line 7)"
    );
}

#[test]
fn thousands_marks_are_told_from_decimal_ones() {
    let texts = [
        "time;co2;temp\n@1;987;21,5\n@2;1.012;22\n",
        "time;co2;temp\n@1;987;21,5\n@2;1\u{a0}012;22\n",
        "time,co2,temp\n@1,987,21.5\n@2,\"1,012\",22\n",
        "time;co2;temp\n@1;987,0;21,500\n@2;1.012,0;22,000\n",
    ];
    check_readings(&cases(&texts, "co2=987,1012 temp=21.5,22"));

    let unclear = timed("co2", &["987", "\"1,012\""]);
    assert_error!(
        refusal(&unclear),
        Problem::AmbiguousNumber { .. },
        "\"1,012\" on line 3 is ambiguous"
    );

    let comma = ReadOptions {
        decimal: Some(DecimalMark::Comma),
        ..ReadOptions::default()
    };
    let (recording, _) = load_with(&unclear, &comma);
    assert_eq!(readings(&recording), "co2=987,1.012");
}

#[test]
fn files_that_cannot_be_trusted_are_refused_with_the_cause() {
    let refused = |text: &str| refusal_with(text, &every(SECOND));

    let text = timed("temp,hum", &["21,5,40,25", "21,6,40,5"]);
    assert_error!(
        refused(&text),
        Problem::Ragged { .. },
        "line 2 has 5 cells under 3 headings"
    );
    let text = timed("temp", &["21,5", "21,6"]);
    assert_error!(
        refused(&text),
        Problem::Ragged { .. },
        "line 2 has 3 cells under 2 headings"
    );
    let text = timed("temp,note", &["21,", "22,\"open", "23,", "24,"]);
    assert_error!(refused(&text), Problem::OpenQuote { .. }, "line 3 swallows");

    assert_error!(refused("time,temp\n"), Problem::NoReadings, "no readings");
    assert_error!(refused(" \n"), Problem::Empty, "empty");
    assert_error!(refused("PK\x03\x04"), Problem::Damaged(_), "cut short");
    assert_error!(
        refused("[{\"a\":1},{\"a\":"),
        Problem::Json(_),
        "JSON is broken"
    );
}
