//! Recordings with missed readings and long faults.

use std::ops::Range;

use tacit_learn::{Kind, Scheme};
use tacit_recording::Recording;
use tacit_study::{Options, Provenance, report};

use crate::room::{
    EVENTS, ON_CHANGE_PACKETS, ROWS, only_lda, prediction_rows, recording, result, shewhart, study,
    train, visits, written_files,
};

const TEMP: usize = 0;
const HUMIDITY: usize = 1;

// All of these lie where the zones are empty, and no light flickers.
const SINGLE_MISSES: [usize; 2] = [20, 300];
const FAULT: Range<usize> = 345..385;
const WITHIN_FAULT: Range<usize> = 360..370;

const INCOMPLETE_ROWS: usize = SINGLE_MISSES.len() + FAULT.end - FAULT.start;

fn lose_readings(room: &mut Recording, channel: usize, rows: Range<usize>) {
    room.nodes[0].channels[channel].values[rows].fill(f64::NAN);
}

/// The first node misses two single temperatures, and has a long fault of humidity.
fn faulty_room(zones: &[Vec<bool>]) -> Recording {
    let mut room = recording(zones);
    for row in SINGLE_MISSES {
        lose_readings(&mut room, TEMP, row..row + 1);
    }
    lose_readings(&mut room, HUMIDITY, FAULT);
    room
}

fn first_result_packets(room: &Recording, options: &Options) -> usize {
    study(room, options).results[0].cost.traffic.packets
}

#[test]
fn no_incomplete_row_is_scored_and_no_figure_is_nan() {
    let room = faulty_room(&[visits(0), visits(20)]);
    let options = Options {
        tune: false,
        ..Options::default()
    };
    let study = study(&room, &options);

    assert_eq!(study.rows, ROWS);
    assert_eq!(study.labelled_rows, ROWS - INCOMPLETE_ROWS);
    for result in &study.results {
        let title = result.title();
        assert_eq!(
            result.score.confusion.total(),
            study.labelled_rows as u64,
            "{title}"
        );
        assert!(!format!("{result:?}").contains("NaN"), "{title}");
    }
    assert!(result(&study, "full lda").score.macro_f1 > 0.9);
    assert!(result(&study, "on-change lda").score.macro_f1 > 0.9);
}

#[test]
fn training_scores_no_incomplete_row_and_a_sensor_that_is_off_cannot_fail() {
    let options = Options {
        models: vec![Kind::Lda, Kind::Tree],
        ..only_lda(&[Scheme::OnChange])
    };
    let mut room = faulty_room(&[visits(0)]);
    // The last two days are tested on.
    lose_readings(&mut room, TEMP, 600..605);
    let node = &train(&room, &options)[0];

    assert!(!format!("{node:?}").contains("NaN"));
    for candidate in &node.candidates {
        let scored_rows = candidate.score.as_ref().unwrap().confusion.total();
        assert_eq!(scored_rows, (ROWS / 2 - 5) as u64);
    }
    let lda_on_light = &node.candidates[2];
    assert_eq!(lda_on_light.channels, ["Light"]);
    assert_eq!(lda_on_light.cost.traffic.packets, ON_CHANGE_PACKETS);
}

#[test]
fn a_model_reports_the_start_and_end_of_a_fault_and_no_single_miss() {
    let room = faulty_room(&[visits(0)]);
    let packets = first_result_packets(&room, &only_lda(&[Scheme::OnChange]));
    assert_eq!(packets, ON_CHANGE_PACKETS + 2);
}

#[test]
fn a_node_reports_again_when_another_channel_is_the_first_that_fails() {
    let mut room = faulty_room(&[visits(0)]);
    lose_readings(&mut room, TEMP, WITHIN_FAULT);
    let packets = first_result_packets(&room, &only_lda(&[Scheme::OnChange]));
    assert_eq!(packets, ON_CHANGE_PACKETS + 4);
}

#[test]
fn a_streaming_node_reports_a_fault_beside_its_samples() {
    let room = faulty_room(&[visits(0)]);
    assert_eq!(
        first_result_packets(&room, &only_lda(&[Scheme::Full])),
        ROWS + 2
    );

    let node = &train(&room, &only_lda(&[]))[0];
    assert_eq!(node.streaming.as_ref().unwrap().traffic.packets, ROWS + 2);
}

#[test]
fn under_shewhart_any_reading_that_goes_or_returns_is_a_move() {
    let room = faulty_room(&[visits(0)]);
    let samples = ON_CHANGE_PACKETS + 2 * SINGLE_MISSES.len() + 2;
    let fault_reports = 2;
    for thresholds in ["5,5,50", "Light=50"] {
        let packets = first_result_packets(&room, &shewhart(thresholds));
        assert_eq!(packets, samples + fault_reports, "{thresholds}");
    }
}

#[test]
fn a_return_from_a_fault_with_the_same_class_is_no_false_change() {
    let options = only_lda(&[Scheme::OnChange]);
    let false_changes = |room| study(&room, &options).results[0].score.false_changes;
    assert_eq!(
        false_changes(faulty_room(&[visits(0)])),
        false_changes(recording(&[visits(0)]))
    );
}

#[test]
fn a_visit_that_a_fault_hides_is_no_event_under_any_scheme() {
    let mut room = recording(&[visits(0)]);
    lose_readings(&mut room, HUMIDITY, 95..145);
    for result in study(&room, &only_lda(&[])).results {
        assert_eq!(result.score.events, EVENTS - 2, "{}", result.title());
        assert_eq!(result.cost.ideal_packets, EVENTS - 2, "{}", result.title());
    }
}

#[test]
fn the_room_has_no_head_count_while_a_zone_has_no_label() {
    let room = faulty_room(&[visits(0), visits(20)]);
    let rows = prediction_rows(&study(&room, &only_lda(&[Scheme::OnChange])));

    let single_miss = &rows[SINGLE_MISSES[0]];
    assert_eq!(single_miss["truth"], "");
    assert_eq!(single_miss["on-change lda"], "0");

    let in_fault = &rows[WITHIN_FAULT.start];
    assert_eq!(in_fault["truth"], "");
    assert_eq!(in_fault["on-change lda"], "");

    assert_eq!(rows[FAULT.end]["on-change lda"], "0");
}

#[test]
fn a_figure_breaks_its_line_where_readings_are_missing() {
    const READING_LINE: &str = "stroke=\"#0072B2\"";
    let mut room = recording(&[visits(0)]);
    lose_readings(&mut room, HUMIDITY, FAULT);
    let options = only_lda(&[]);
    let provenance = Provenance::of_run(Vec::new(), &room, &options);
    let report = report::of_study(&study(&room, &options), &options, &provenance).unwrap();
    let files = written_files(&report);

    for (name, content) in &files {
        assert!(!content.contains("NaN"), "{name}");
    }
    let lines = files["study-readings-1.svg"].matches(READING_LINE).count();
    assert_eq!(lines, room.nodes[0].channels.len() + 1);
}
