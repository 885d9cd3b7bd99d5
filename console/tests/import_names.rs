//! An import keeps apart what the files keep apart, and finds it again the next time.

mod common;

use std::fs;

use common::{Scratch, assert_contains};

fn import(scratch: &Scratch, text: &str) -> String {
    scratch.write("log.csv", text);
    scratch.run(&["import", "log.csv"])
}

/// A row a minute on that day of March, with these cells after the time.
fn log(day: u32, header: &str, rows: &[&str]) -> String {
    let mut text = format!("time,{header}\n");
    for (minute, row) in rows.iter().enumerate() {
        text += &format!("2026-03-{day}T09:{minute:02}:00Z,{row}\n");
    }
    text
}

fn classes(scratch: &Scratch) -> Vec<String> {
    let spans = scratch.recording().zones.remove(0).spans;
    spans.iter().map(|span| span.class.to_string()).collect()
}

#[test]
fn classes_stay_different_within_a_file_and_from_one_file_to_the_next() {
    let scratch = Scratch::new();
    let first = log(14, "lux,label", &["1,<5", "2,>5", "3,a?", "4,a!"]);
    import(&scratch, &first);
    import(&scratch, &log(15, "lux,label", &["1,a!", "2,a_", "3,a?"]));

    let expected = ["<5", ">5", "a_", "a_-2", "a_-2", "a_-3", "a_"];
    assert_eq!(classes(&scratch), expected);
    assert_contains(&import(&scratch, &first), "already");
}

#[test]
fn nodes_stay_different_even_where_their_names_are_cut() {
    let scratch = Scratch::new();
    let long = "n".repeat(70);
    let names = ["a:b", "a*b", &format!("{long}1"), &format!("{long}2")];
    for (day, reading) in [(14, 0), (15, 1), (16, 2), (17, 3), (18, 3), (19, 1)] {
        let row = format!("{},{reading}", names[reading]);
        import(&scratch, &log(day, "node,lux", &[&row, &row]));
    }

    let nodes = scratch.recording().nodes;
    let readings = nodes.iter().map(|node| &node.channels[0].values);
    assert_eq!(
        Vec::from_iter(readings),
        [&[0.0; 2][..], &[1.0; 4], &[2.0; 2], &[3.0; 4]]
    );
}

#[test]
fn zones_stay_different() {
    let scratch = Scratch::new();
    scratch.write("log.csv", &log(14, "lux", &["1", "2"]));
    let truth = "start,end,label,zone\n\
                 2026-03-14 09:00,2026-03-14 10:00,empty,a:1\n\
                 2026-03-14 09:00,2026-03-14 10:00,occupied,a*1\n";
    scratch.write("truth.csv", truth);
    let command = ["import", "log.csv", "--truth", "truth.csv"];
    scratch.run(&command);
    assert_contains(&scratch.run(&command), "already");

    let zones = scratch.recording().zones;
    let spans = zones.iter().flat_map(|zone| &zone.spans);
    assert_eq!(
        Vec::from_iter(spans.map(|span| &*span.class)),
        ["empty", "occupied"]
    );
}

#[test]
fn channels_are_found_again_in_any_order_and_in_another_unit() {
    let scratch = Scratch::new();
    import(&scratch, &log(14, "a:b,a*b,Power (W)", &["1,2,950"]));
    let second = log(15, "power (kW),a*b", &["1.2,2"]);
    import(&scratch, &second);
    import(&scratch, &log(16, "Power (VA)", &["7"]));
    assert_contains(&import(&scratch, &second), "already");

    let channels = scratch.recording().nodes.remove(0).channels;
    let described = channels
        .iter()
        .map(|channel| format!("{} {} {:?}", channel.name, channel.unit, channel.values));
    assert_eq!(
        Vec::from_iter(described),
        [
            "a_b  [1.0, NaN, NaN]",
            "a_b-2  [2.0, 2.0, NaN]",
            "Power W [950.0, 1200.0, NaN]",
            "Power-2 VA [NaN, NaN, 7.0]"
        ]
    );
}

/// A lab of format 1 with the node `a_b`, whose channel `pm_1` has these rows.
fn format_1_lab(rows: &str) -> Scratch {
    let scratch = Scratch::new();
    fs::create_dir_all(scratch.path("lab/samples/1-a_b")).unwrap();
    scratch.write("lab/lab.toml", "format = 1\ntime_zone = 'UTC'\n");
    let roster = "[[nodes]]\nnumber = 1\nname = 'a_b'\nchannels = [{ name = 'pm_1' }]";
    scratch.write("lab/nodes.toml", roster);
    let text = format!("time,pm_1\n{rows}");
    scratch.write("lab/samples/1-a_b/2026-03-14.csv", &text);
    scratch
}

#[test]
fn what_format_1_imported_is_not_added_again() {
    let scratch = format_1_lab("2026-03-14T09:00:00Z,1\n2026-03-14T09:01:00Z,2\n");
    let printed = import(&scratch, &log(14, "node,pm<1", &["a:b,1", "a:b,2"]));
    assert_contains(&printed, "already");
}

#[test]
fn a_heading_that_format_1_numbered_is_not_added_again() {
    let scratch = Scratch::new();
    import(&scratch, &log(14, "temp,Temp 3", &["1,2"]));
    let roster = scratch.read("lab/nodes.toml");
    scratch.write("lab/nodes.toml", &roster.replace("source_name", "#"));
    assert_contains(
        &import(&scratch, &log(14, "temp,Temp", &["1,2"])),
        "already",
    );
}

#[test]
fn a_burst_that_format_1_pushed_ahead_comes_back_whole_and_can_be_copied() {
    let arrival = |row: i64| row / 40;
    let mut rows = String::new();
    let mut last = -1;
    for row in 0..1_000 {
        let is_pushed = (0..250).contains(&(last - arrival(row)));
        last = if is_pushed { last + 1 } else { arrival(row) };
        rows += &format!("2026-03-14T09:00:00.{last:03}Z,{row}\n");
    }
    let scratch = format_1_lab(&rows);

    let node = scratch.recording().nodes.remove(0);
    let in_order = Vec::from_iter((0..1_000).map(f64::from));
    assert_eq!(node.channels[0].values, in_order);
    for (row, time) in (0..).zip(&node.times) {
        assert!((time - node.times[0]).0 <= arrival(row));
    }

    let copy = ["import", "lab", "--lab", "copy"];
    scratch.run(&copy);
    assert_contains(&scratch.run(&copy), "already");
    assert_eq!(scratch.run(&["export", "copy"]), scratch.run(&["export"]));
}
